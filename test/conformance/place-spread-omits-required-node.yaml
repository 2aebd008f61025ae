# On 26.05, --spread-job omits a --nodelist node that has free CPUs but cannot run the job's tasks, and uses others.
# Job 2 needs two tasks on n1's one free core. Job 4 needs the CPUs of its GPU on that GPU's socket, which is full.
# Jobs 5 and 6 need all three nodes: a retry without the binding starts job 5, and job 6 waits.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100, SelectTypeParameters: CR_Core_Memory}
nodes:
  n[1-3]: {CPUs: 4, Sockets: 1, CoresPerSocket: 4, RealMemory: 8000, Gres: "gpu:2"}
  s[1-3]: {CPUs: 8, Sockets: 2, CoresPerSocket: 4, RealMemory: 8000, Gres: "gpu:a100:1", GpuCores: ["0-3"]}
partitions:
  plain: {Nodes: "n[1-3]", Default: "YES"}
  bound: {Nodes: "s[1-3]"}
accounts:
  physics: {}
users:
  alice: {Account: physics}
jobs:
  - {at: 0m, user: alice, runtime: 3m, sbatch: "-w n1 -c 3 -t 4"}
  - {at: 10s, user: alice, runtime: 20s, sbatch: "-w n1 -N 2 --ntasks-per-core=2 --gres=gpu:1 --spread-job -t 2"}
  - {at: 40s, user: alice, runtime: 3m, sbatch: "-p bound -w s1 -c 3 -t 4"}
  - {at: 50s, user: alice, runtime: 20s, sbatch: "-p bound -w s1 -N 2 --gres=gpu:1 --cpus-per-gpu=2 --spread-job -t 2"}
  - {at: 80s, user: alice, runtime: 20s, sbatch: "-p bound -w s1 -N 3 --gres=gpu:1 --cpus-per-gpu=2 --spread-job -t 2"}
  - {at: 90s, user: alice, runtime: 20s, sbatch: "-w n1 -N 3 --ntasks-per-core=2 --gres=gpu:1 --spread-job -t 2"}
