# Jobs of one name run one after another with -d singleton.
#
# The guide's way to run longer than a partition allows. The name makes the chain, and a link that fails does not
# break it: job 3 follows job 2 although that exits with 1. bob's job of the same name is no part of alice's chain.
extends: cfca
jobs:
  - {at: 0, user: alice, runtime: 1h, sbatch: "-J hoge -p dgx-full --gres=gpu:1 -t 2:00:00"}
  - {at: 0, user: alice, runtime: 1h, sbatch: "-J hoge -d singleton -p dgx-full --gres=gpu:1 -t 2:00:00", exit_code: 1}
  - {at: 0, user: alice, runtime: 1h, sbatch: "-J hoge -d singleton -p dgx-full --gres=gpu:1 -t 2:00:00"}
  - {at: 0, user: bob, runtime: 1h, sbatch: "-J hoge -d singleton -p dgx-full --gres=gpu:1 -t 2:00:00"}
