# slurm_job_modify sees updates, holds and releases, and can reject or change them.
start: 2024-04-01T00:00
config: {Licenses: "matlab:10", DefMemPerCPU: 100}
nodes:
  g[1-4]: {Sockets: 2, CoresPerSocket: 4, ThreadsPerCore: 2, RealMemory: 64000, Gres: "gpu:a100:4,mic:2", Features: "a,b"}
partitions:
  main: {Nodes: "g[1-3]", Default: YES}
  short: {Nodes: g4}
job_submit:
  job_submit.lua: |
    local log = {}
    function slurm_job_submit(job)
      if job.name ~= "report" then return slurm.SUCCESS end
      slurm.log_user("%s", table.concat(log, "\n"))
      return slurm.ERROR
    end
    function slurm_job_modify(job, record, partitions, uid)
      local values = {record.name, record.partition, record.job_state, record.time_limit, uid}
      for name in ([[partition qos time_limit priority min_nodes max_nodes num_tasks cpus_per_task gres min_mem_per_node
        nice name features dependency comment user_id bitflags script]]):gmatch("%S+") do
        table.insert(values, tostring(job[name]))
      end
      table.insert(log, table.concat(values, " "))
      if record.name == "locked" and uid ~= 0 then return slurm.ESLURM_ACCESS_DENIED end
      if record.name == "capped" and job.time_limit ~= slurm.NO_VAL then job.time_limit = 2 end
      if record.name == "moved" then job.partition = "short" end
      if record.name == "failing" then error("failed") end
      return slurm.SUCCESS
    end
jobs:
  - {user: ana, runtime: 5m, sbatch: "-J locked -t 10 --begin=now+180"}
  - {user: ana, runtime: 5m, sbatch: "-J capped -t 10"}
  - {user: ana, runtime: 5m, sbatch: "-J moved -t 10 -H"}
  - {user: ana, runtime: 5m, sbatch: "-J failing -t 10"}
  - {user: ana, runtime: 5m, sbatch: "-J plain -t 10 --begin=now+180 -C b"}
  - {at: 3m, user: ana, runtime: 1m, sbatch: "-J report"}
events:
  - {at: 1m, user: ana, command: "scontrol hold 1"}
  - {at: 1m, user: ana, command: "scontrol update JobId=1 Partition=short"}
  - {at: 1m, command: "scontrol update JobId=1 TimeLimit=3"}
  - {at: 1m, user: ana, command: "scontrol update JobId=2 TimeLimit-=2"}
  - {at: 1m, user: ana, command: "scontrol release 3"}
  - {at: 1m, user: ana, command: "scontrol update JobId=4 TimeLimit=3"}
  - {at: 1m, user: ana, command: "scontrol update JobId=5 NumNodes=2 NumTasks=4 CPUsPerTask=2 Gres=gpu:2 MinMemoryNode=100 Nice=4"}
  - {at: 1m, user: ana, command: "scontrol update JobId=5 Features= Dependency=afterany:2 Comment=hello"}
