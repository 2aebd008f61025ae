# sbatch's line on why no node will do stands until a partition that is tested has nodes of the right kind. Under
# EnforcePartLimits=ANY, one whose limits the job breaks is not tested.
extends: clusters/small.yaml
config: {EnforcePartLimits: ANY}
nodes:
  big1: {CPUs: 64, RealMemory: 64000}
partitions:
  brief: {Nodes: big1, MaxTime: 5}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-p gpu,brief -c 32 -t 10"}
