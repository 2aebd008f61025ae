# On 26.05 an array's last task is still the array, and so accrues age while throttled. Cancelled, it keeps its record.
extends: clusters/small.yaml
config: {PriorityWeightAge: 1000, PriorityMaxAge: 10, PriorityCalcPeriod: 1}
qos:
  normal: {MaxJobsAccruePerUser: 1}
jobs:
  - {at: 0, user: bob, runtime: 2m, sbatch: "-N 4 -c 8 -t 5 -a 1-2%1"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "-t 5 -d afterok:1_2"}
  - {at: 4m, user: alice, runtime: 4m, sbatch: "-N 4 -c 9 -t 5 -a 1-3%1"}
  - {at: 10m, user: carol, runtime: 1m, sbatch: "-N 4 -c 9 -t 5"}
  - {at: 6m, user: dave, runtime: 1m, sbatch: "-N 4 -c 9 -t 5 --nice=300"}
events:
  - {at: 1m, command: "scancel 1_2"}
