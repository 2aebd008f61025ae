# Compile in an interactive session, then take whichever batch GPU is free.
#
# carol has every batch H100, yet alice's session starts at once: the interactive partitions have nodes of their own.
# Her batch job names both kinds of GPU, H100 first, and gets a V100. dave's fifth session waits for one of his four.
extends: cc-in2p3
jobs:
  - {at: 0, user: carol, runtime: 2h, sbatch: "-p gpu_h100 --gpus 4 -c 20 --mem 100G -t 3:00:00 --array=1-3"}
  - {at: 5m, user: alice, runtime: 20m, sbatch: "-J nvcc -p gpu_h100_interactive --gpus 1 -c 1 --mem 10G -t 0:30:00"}
  - {at: 25m, user: alice, runtime: 50m, sbatch: "-t 0-01:00 -c 1 --mem 10G -p gpu_h100,gpu_v100 --gpus 1"}
  - {at: 30m, user: dave, runtime: 1h, sbatch: "-p htc_interactive -c 1 --mem 2G -t 2:00:00 --array=1-5"}
