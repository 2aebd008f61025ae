# The other reading of the guide: each cap is shared by all users.
#
# The guide gives its caps "per partition" and names no user. Read that way, alice and bob use up the two GPUs of the
# -1gpu partitions, and carol, who holds none, waits for an hour beside 14 idle ones.
extends: cfca
qos:
  ga-4gpu: {MaxTRESPerUser: null, GrpTRES: gres/gpu=4}
  ga-2gpu: {MaxTRESPerUser: null, GrpTRES: gres/gpu=2}
  ga-1gpu: {MaxTRESPerUser: null, GrpTRES: gres/gpu=2}
jobs:
  - {at: 0, user: alice, runtime: 2h, sbatch: "-p ga80-1gpu --gres=gpu:1 -t 3:00:00"}
  - {at: 0, user: bob, runtime: 1h, sbatch: "-p ga40-1gpu --gres=gpu:1 -t 3:00:00"}
  - {at: 0, user: carol, runtime: 1h, sbatch: "-p ga80-1gpu --gres=gpu:1 -t 3:00:00"}
