# The site's submit filter refuses a job before Slurm's limits are asked.
#
# Job 1 leaves out --mem, which is compulsory. Job 2 wants eight CPUs with one V100, and so would leave another GPU of
# the node without its share. Job 3 is the same request with five.
extends: cc-in2p3
jobs:
  - {at: 0, user: carol, runtime: 30m, sbatch: "-p gpu_v100 --gpus 1 -c 5 -t 1:00:00"}
  - {at: 1m, user: carol, runtime: 30m, sbatch: "-p gpu_v100 --gpus 1 -c 8 --mem 10G -t 1:00:00"}
  - {at: 2m, user: carol, runtime: 30m, sbatch: "-p gpu_v100 --gpus 1 -c 5 --mem 10G -t 1:00:00"}
