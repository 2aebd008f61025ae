# One member uses up a group's GPUs, and another waits.
#
# alice holds the theory group's 8 GPUs. bob, of the same group, holds none and still waits two hours, for either kind
# of GPU. carol's group has a cap of its own. Her second job asks for more than the QOS's seven days, and never starts.
extends: cc-in2p3
jobs:
  - {at: 0, user: alice, runtime: 2h, sbatch: "-p gpu_v100 --gpus 4 -c 20 --mem 100G -t 3:00:00"}
  - {at: 0, user: alice, runtime: 3h, sbatch: "-p gpu_v100 --gpus 4 -c 20 --mem 100G -t 4:00:00"}
  - {at: 10m, user: bob, runtime: 1h, sbatch: "-p gpu_v100,gpu_h100 --gpus 1 -c 5 --mem 10G -t 2:00:00"}
  - {at: 10m, user: carol, runtime: 1h, sbatch: "-p gpu_v100 --gpus 1 -c 5 --mem 10G -t 2:00:00"}
  - {at: 10m, user: carol, runtime: 1h, sbatch: "-p gpu_v100 --gpus 1 -c 5 --mem 10G -t 10-00:00:00"}
