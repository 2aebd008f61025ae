# Under select/linear, a job without --mem needs on every node as much memory as the first node on offer has. So job 3 is
# not planned on the small nodes that come after a large one, and job 4 is backfilled there in its way.
start: 2024-04-01T00:00
config: {SelectType: select/linear, SelectTypeParameters: CR_Memory, SchedulerParameters: bf_interval=60}
nodes:
  a1: {CPUs: 16, RealMemory: 128000}
  b[1-2]: {CPUs: 16, RealMemory: 32000}
partitions:
  all: {Nodes: "a1,b[1-2]", Default: YES}
accounts: {physics: {}}
users: {alice: {Account: physics}}
jobs:
  - {at: 0, user: alice, runtime: 10m, sbatch: "-w a1 -t 15"}
  - {at: 0, user: alice, runtime: 3m, sbatch: "-w b1 -t 4"}
  - {at: 1m, user: alice, runtime: 2m, sbatch: "-N 2 -t 5"}
  - {at: 1m, user: alice, runtime: 6m, sbatch: "--mem=1G -t 8"}
