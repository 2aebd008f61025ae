# An alternative dependency that has failed stays failed, even after its job has been purged.
extends: clusters/small.yaml
config: {MinJobAge: 60}
jobs:
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -a 1-2 --begin=now+4minutes"}
  - {at: 0, user: alice, runtime: 1m, sbatch: "-t 5 -d afternotok:1?afterany:2"}
