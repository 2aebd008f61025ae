# A new limit is tested on what backfill's last trial left in the job's record, from before there was any limit: job 2
# counts as the 16 CPUs of a whole node, and so closes nothing to job 3.
extends: clusters/small.yaml
config: {SchedulerParameters: bf_interval=300}
jobs:
  - {at: 0, user: alice, runtime: 7m, sbatch: "-N 4 -t 10"}
  - {at: 0, user: bob, runtime: 1m, sbatch: "--exclusive -t 5"}
  - {at: 3m, user: carol, runtime: 1m, sbatch: "-t 5"}
events:
  - {at: 2m, command: "sacctmgr modify qos normal set MaxTRESPerJob=cpu=8"}
