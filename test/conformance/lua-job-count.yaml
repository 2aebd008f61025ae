# A quota that counts slurm.jobs. Slurm refreshes that table only after an update in a later second.
start: 2024-04-01T00:00
nodes:
  n1: {CPUs: 4}
partitions:
  main: {Nodes: n1, Default: YES}
job_submit:
  job_submit.lua: |
    function slurm_job_submit(job, partitions, uid)
      local count = 0
      for _, other in pairs(slurm.jobs) do
        if other.user_id == uid and other.job_state <= 1 then count = count + (other.array_task_cnt or 1) end
      end
      if count < 2 then return slurm.SUCCESS end
      slurm.log_user("You have %d jobs", count)
      return slurm.ESLURM_ACCOUNTING_POLICY
    end
    function slurm_job_modify() return slurm.SUCCESS end
jobs:
  - {user: ana, runtime: 3m, sbatch: "-t 10"}
  - {user: ana, runtime: 3m, sbatch: "-t 10"}
  - {user: ana, runtime: 4m, sbatch: "-t 10"}
  - {user: ana, runtime: 9m, sbatch: "-t 10"}
  - {at: 1m, user: ana, runtime: 1m, sbatch: "-t 10"}
  - {at: 2m, user: bob, runtime: 2m, sbatch: "-t 10 -a 1-6"}
  - {at: 2m, user: bob, runtime: 2m, sbatch: "-t 10"}
  - {at: 3m, user: ana, runtime: 1m, sbatch: "-t 10"}
  - {at: 4m, user: bob, runtime: 2m, sbatch: "-t 10"}
  - {at: 6m, user: ana, runtime: 1m, sbatch: "-t 10"}
  - {at: 8m, user: bob, runtime: 2m, sbatch: "-t 10"}
