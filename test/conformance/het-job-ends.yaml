# How heterogeneous jobs are rejected, changed and ended.
start: 2024-04-01T00:00
config: {DefMemPerCPU: 500, Licenses: "tool:2"}
nodes:
  c[1-8]: {CPUs: 8, RealMemory: 64000}
partitions:
  cpu: {Nodes: "c[1-8]", Default: YES}
qos:
  one: {MaxJobsPerUser: 1}
  small: {MaxTRESPerUser: cpu=6}
  deny: {MaxTRESPerUser: cpu=6, Flags: DenyOnLimit}
  few: {MaxSubmitJobsPerUser: 3}
users:
  DEFAULT: {QOS: "normal,one,small,deny,few"}
jobs:
  - {id: 1, at: 0, user: ana, runtime: 9m, sbatch: "-t 2 : -t 5"}
  - {id: 2, at: 0, user: ana, runtime: 4m, sbatch: "-t 5 : -t 2"}
  - {id: 3, at: 0, user: ana, runtime: 1m, exit_code: 3, sbatch: "-t 5 : -n 2"}
  - {id: 4, at: 0, user: ana, runtime: 9m, sbatch: "-t 2 : -n 2"}
  - {id: 5, at: 4m, user: ana, runtime: 5m, sbatch: "-t 9 -w c2 : -n 2 -w c1"}
  - {id: 6, at: 4m, user: ana, runtime: 5m, sbatch: "-t 9 : -n 2"}
  - {id: 7, at: 4m, user: ana, runtime: 5m, sbatch: "-t 9 : -n 2"}
  - {id: 8, at: 4m, user: ana, runtime: 1m, sbatch: "-t 9 --hold : -n 2"}
  - {id: 11, at: 10m, user: ben, runtime: 1m, sbatch: "-t 2 : -n 100"}
  - {id: 12, at: 10m, user: ben, runtime: 1m, sbatch: "-t 2 : -L tool"}
  - {id: 13, at: 10m, user: ben, runtime: 1m, sbatch: "-t 2 -L tool : -n 1"}
  - {id: 14, at: 10m, user: ben, runtime: 1m, sbatch: "-t 2 -a 1-2 : -n 1"}
  - {id: 15, at: 10m, user: ben, runtime: 1m, sbatch: "-t 2 --mem=1G : --mem-per-cpu=1G"}
  - {id: 16, at: 10m, user: ben, runtime: 1m, sbatch: "-t 2 -p nowhere : -n 1"}
  - {id: 20, at: 10m, user: cai, runtime: 1m, sbatch: "-t 2 -q few : -n 1"}
  - {id: 21, at: 10m, user: cai, runtime: 1m, sbatch: "-t 2 -q few : -n 1"}
  - {id: 22, at: 10m, user: dee, runtime: 1m, sbatch: "-t 2 -J only -d singleton : -n 1"}
  - {id: 23, at: 12m, user: cai, runtime: 1m, sbatch: "-t 2 -q one : -n 1"}
  - {id: 24, at: 12m, user: cai, runtime: 1m, sbatch: "-t 2 -q small -n 4 : -n 4"}
  - {id: 25, at: 12m, user: cai, runtime: 1m, sbatch: "-t 2 -q deny -n 4 : -n 4"}
events:
  - {at: 5m, command: "scancel 6+1"}
  - {at: 330s, command: "scancel 6+0"}
  - {at: 6m, command: "scontrol update NodeName=c1 State=DOWN Reason=test"}
  - {at: 6m, command: "scontrol requeue 7+1"}
  - {at: 6m, command: "scancel 8+1"}
  - {at: 6m, command: "scontrol release 8+0"}
  - {at: 7m, command: "scontrol requeue 7"}
  - {at: 7m, command: "scontrol release 8"}
  - {at: 8m, command: "scontrol update NodeName=c1 State=RESUME"}
