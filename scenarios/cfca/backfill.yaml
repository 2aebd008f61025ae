# A short --time lets a job jump the queue.
#
# carol waits for a whole DGX node, so the two free GPUs of gxa1 are promised to her from about 4h. Jobs 4 and 5 both
# need ten minutes. Job 5 says so and starts at once; job 4 does not, is taken to need a day, and waits behind carol.
extends: cfca
jobs:
  - {at: 0, user: alice, runtime: 4h, sbatch: "-p dgx-full --gres=gpu:6 -t 4:01:00"}
  - {at: 0, user: bob, runtime: 6h, sbatch: "-p dgx-full --gres=gpu:8 -t 6:01:00"}
  - {at: 1m, user: carol, runtime: 1h, sbatch: "-p dgx-full --gres=gpu:8 -t 2:00:00"}
  - {at: 10m, user: bob, runtime: 10m, sbatch: "-p dgx-full --gres=gpu:1"}
  - {at: 10m, user: bob, runtime: 10m, sbatch: "-p dgx-full --gres=gpu:1 -t 0:20:00"}
