# A begin time that passes while a job waits for another is erased, so its age counts from when it is free.
# Job 3 is then younger than job 4.
extends: clusters/small.yaml
config: {PriorityWeightAge: 100000, PriorityMaxAge: 60, PriorityCalcPeriod: 1}
jobs:
  - {at: 0, user: alice, runtime: 10m, sbatch: "-N 4 -n 32 -t 20"}
  - {at: 0, user: alice, runtime: 6m, sbatch: "-t 20"}
  - {at: 0, user: bob, runtime: 2m, sbatch: "-N 4 --exclusive -t 5 -d afterany:2 --begin=now+60"}
  - {at: 3m, user: carol, runtime: 2m, sbatch: "-N 4 --exclusive -t 5"}
