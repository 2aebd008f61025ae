# A user's third one-GPU job waits beside idle GPUs.
#
# The guide's first example. ga80-1gpu lets a user hold two GPUs, so job 3 starts only when job 2 ends, an hour later.
# bob has a quota of his own, and starts at once.
extends: cfca
jobs:
  - {at: 0, user: alice, runtime: 2h, sbatch: "-p ga80-1gpu --gres=gpu:1 -t 3:00:00"}
  - {at: 0, user: alice, runtime: 1h, sbatch: "-p ga80-1gpu --gres=gpu:1 -t 3:00:00"}
  - {at: 0, user: alice, runtime: 1h, sbatch: "-p ga80-1gpu --gres=gpu:1 -t 3:00:00"}
  - {at: 10m, user: bob, runtime: 1h, sbatch: "-p ga80-1gpu --gres=gpu:1 -t 3:00:00"}
