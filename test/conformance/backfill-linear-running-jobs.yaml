# Under select/linear, bf_running_job_reserve puts no running job in backfill's map. So job 3 is still shown n1, asks
# for all of that node's memory and is planned there, which leaves n3 to job 4.
start: 2024-04-01T00:00
config:
  SelectType: select/linear
  SelectTypeParameters: CR_Memory
  SchedulerParameters: bf_interval=60,bf_running_job_reserve
nodes:
  n1: {CPUs: 16, RealMemory: 64000}
  n[2-3]: {CPUs: 8, RealMemory: 32000}
partitions:
  gpu: {Nodes: "n[1-3]", Default: YES}
accounts: {physics: {}}
users: {alice: {Account: physics}}
jobs:
  - {at: 0, user: alice, runtime: 5m, sbatch: "-w n1 -t 6"}
  - {at: 0, user: alice, runtime: 3m, sbatch: "-w n2 -t 4"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-n 16 -t 2"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "--mem=1000 -t 20"}
