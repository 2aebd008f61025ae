# MinNodes gives the job a node that has none of its tasks. With block distribution it keeps that node's cores, but
# they bring no memory.
extends: clusters/small.yaml
config: {SelectTypeParameters: 'CR_Core_Memory,CR_CORE_DEFAULT_DIST_BLOCK'}
partitions:
  gpu: {MinNodes: 2}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-n 1 -c 2 -t 2"}
