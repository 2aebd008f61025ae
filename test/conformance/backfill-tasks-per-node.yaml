# For a later start, backfill first tries a job as if --ntasks-per-node did not bound what a node offers. Job 4 is
# thus planned on the run of nodes with fewer free CPUs, n[4-5], which lets job 5 start on n1.
start: 2024-04-01T00:00
config: {SelectTypeParameters: CR_Core, SchedulerParameters: "bf_interval=60,sched_max_job_start=2"}
nodes:
  n[1-5]: {CPUs: 16, Sockets: 2, CoresPerSocket: 8, RealMemory: 64000}
partitions:
  batch: {Nodes: "n[1-5]", Default: YES}
accounts:
  physics: {}
users:
  alice: {Account: physics}
jobs:
  - {at: 0, user: alice, runtime: 10m, sbatch: "-w n4 -c 8 -t 30"}
  - {at: 0, user: alice, runtime: 3m, sbatch: "-w n5 -c 16 -t 3"}
  - {at: 0, user: alice, runtime: 2m, sbatch: "-w n[2,4-5] -c 4 -t 2"}
  - {at: 0, user: alice, runtime: 2m, sbatch: "-N 2 --ntasks-per-node=4 -x n3 -t 10"}
  - {at: 0, user: alice, runtime: 2m, sbatch: "-w n1 -t 20"}
