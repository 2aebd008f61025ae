# GPUs held in ga40 count against the cap in ga80.
#
# alice holds 2 of her 4 GPUs in ga40-4gpu, so 2 more start in ga80-4gpu and 3 do not. Job 2 waits until both of her
# other -4gpu jobs have ended. The -2gpu partitions have a cap of their own, so job 4 starts at once.
extends: cfca
jobs:
  - {at: 0, user: alice, runtime: 2h, sbatch: "-p ga40-4gpu --gres=gpu:2 -t 3:00:00"}
  - {at: 1m, user: alice, runtime: 1h, sbatch: "-p ga80-4gpu --gres=gpu:3 -t 3:00:00"}
  - {at: 2m, user: alice, runtime: 1h, sbatch: "-p ga80-4gpu --gres=gpu:2 -t 3:00:00"}
  - {at: 3m, user: alice, runtime: 1h, sbatch: "-p ga80-2gpu --gres=gpu:2 -t 3:00:00"}
