# Incident: ga1002 runs with three 40 GB cards and one of 80 GB.
#
# From 31 May to 12 September 2023. A plain --gres=gpu:4 takes the odd card with the rest, so bob notices nothing.
# carol names the 40 GB type, of which only ga1001 still has four: she waits for it even after ga1002 has emptied.
extends: cfca
start: 2023-05-31T00:00
nodes:
  ga1002: {Gres: "gpu:a100_40:3,gpu:a100_80:1"} # assumed: the spare is the last card, and Slurm knows its type
jobs:
  - {at: 0, user: alice, runtime: 3h, sbatch: "-p ga40-4gpu --gres=gpu:4 -t 4:00:00"}
  - {at: 0, user: bob, runtime: 1h, sbatch: "-p ga40-4gpu --gres=gpu:4 -t 4:00:00"}
  - {at: 10m, user: carol, runtime: 1h, sbatch: "-p ga40-4gpu --gres=gpu:a100_40:4 -t 4:00:00"}
