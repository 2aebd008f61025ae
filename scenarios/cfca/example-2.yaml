# Four GPUs are four GPUs, in one job or in four.
#
# The guide's second example. In ga80-4gpu a user may run 4, or 3 + 1, or 2 + 2, or 1 + 1 + 1 + 1 GPUs at once.
# Each round below fills the cap and then asks for one GPU more, which waits for an hour.
extends: cfca
jobs:
  - {at: 0, user: alice, runtime: 1h, sbatch: "-p ga80-4gpu --gres=gpu:4 -t 2:00:00"}
  - {at: 0, user: alice, runtime: 1h, sbatch: "-p ga80-4gpu --gres=gpu:1 -t 2:00:00"} # waits

  - {at: 3h, user: alice, runtime: 1h, sbatch: "-p ga80-4gpu --gres=gpu:3 -t 2:00:00"}
  - {at: 3h, user: alice, runtime: 1h, sbatch: "-p ga80-4gpu --gres=gpu:1 -t 2:00:00"}
  - {at: 3h, user: alice, runtime: 1h, sbatch: "-p ga80-4gpu --gres=gpu:1 -t 2:00:00"} # waits

  - {at: 6h, user: alice, runtime: 1h, sbatch: "-p ga80-4gpu --gres=gpu:2 -t 2:00:00"}
  - {at: 6h, user: alice, runtime: 1h, sbatch: "-p ga80-4gpu --gres=gpu:2 -t 2:00:00"}
  - {at: 6h, user: alice, runtime: 1h, sbatch: "-p ga80-4gpu --gres=gpu:1 -t 2:00:00"} # waits

  - {at: 9h, user: alice, runtime: 1h, sbatch: "-p ga80-4gpu --gres=gpu:1 -t 2:00:00"}
  - {at: 9h, user: alice, runtime: 1h, sbatch: "-p ga80-4gpu --gres=gpu:1 -t 2:00:00"}
  - {at: 9h, user: alice, runtime: 1h, sbatch: "-p ga80-4gpu --gres=gpu:1 -t 2:00:00"}
  - {at: 9h, user: alice, runtime: 1h, sbatch: "-p ga80-4gpu --gres=gpu:1 -t 2:00:00"}
  - {at: 9h, user: alice, runtime: 1h, sbatch: "-p ga80-4gpu --gres=gpu:1 -t 2:00:00"} # waits
