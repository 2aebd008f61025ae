# Each kind of GPU has its own queue, and so has each size of MIG slice.
#
# alice's array wants five of the four large slices, so its last task waits although 26 smaller ones are idle.
# A small slice, an MI210, an H200 and a whole A100 are all to be had at once.
extends: austral
jobs:
  - {at: 0, user: alice, runtime: 1h, sbatch: "-p hpda_mig --gres=gpu:a100_3g.40gb:1 -t 2:00:00 --array=1-5"}
  - {at: 5m, user: bob, runtime: 30m, sbatch: "-p hpda_mig --gres=gpu:a100_1g.10gb:1 -t 0:40:00"}
  - {at: 5m, user: bob, runtime: 30m, sbatch: "-p amdgpu --gres=gpu:1 -t 0:40:00"}
  - {at: 5m, user: bob, runtime: 30m, sbatch: "-p gpu_h200 --gres=gpu:1 -t 0:40:00"}
  - {at: 5m, user: bob, runtime: 30m, sbatch: "-p gpu_all --gres=gpu:1 -t 0:40:00"}
