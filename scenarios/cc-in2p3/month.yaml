# A plausible month on the GPU partitions: three groups under their caps, and interactive sessions.
#
# The users and the load are assumed. The shapes are rounded figures from public logs of other clusters:
# docs/workloads.md says which. The CPU farm shares no node with them, and is left empty.
extends: cc-in2p3
users:
  survey1: {Account: survey}
  survey2: {Account: survey}
  survey3: {Account: survey}
  survey4: {Account: survey}
  survey5: {Account: survey}
  theory1: {Account: theory}
  theory2: {Account: theory}
  theory3: {Account: theory}
workload:
  span: 30d
  groups:
    # The site makes -t, -c and --mem compulsory, so no job leaves its time out.
    DEFAULT:
      skew: 0.6
      daily: [5, 3, 7, 15, 17, 15, 9, 10]
      weekly: [12, 13, 11, 11, 10, 6, 7]
      overstate: {median: 2, p95: 20, min: 1}
      time_step: 30m
      bursts: {share: 20%, size: {median: 2, p95: 10, min: 2, max: 10}}
      max_time: 7d
      runtime: {median: 1h30m, p95: 1d12h}
      sbatch:
        "-p gpu_v100 --gpus 1 -c 5 --mem 40G": 10
        "-p gpu_v100 --gpus 2 -c 10 --mem 80G": 1
        "-p gpu_v100 --gpus 4 -c 20 --mem 160G": 1
        "-p gpu_h100 --gpus 1 -c 12 --mem 100G": 2
        "-p gpu_v100,gpu_h100 --gpus 1 -c 5 --mem 40G": 4
    # Loads are shares of all 84 GPUs. The caps are 32, 24 and 8.
    collider: {users: 12, load: 27%}
    survey: {users: 5, load: 20%}
    theory: {users: 3, load: 6%}
    sessions:
      users: collider[01-12],survey[1-5],theory[1-3]
      jobs_per_day: 12
      sbatch: ["-p gpu_v100_interactive -c 5 --mem=20G", "-p gpu_h100_interactive -c 5 --mem=20G"]
      gpus: 1
      runtime: {median: 20m, p95: 4h}
      max_time: 8h
      bursts: null
