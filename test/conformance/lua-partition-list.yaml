# part_list, slurm.reservations, slurm.jobs, and the constants and functions of the table slurm.
start: 2024-04-01T00:00
config: {Licenses: "matlab:10", DefMemPerCPU: 100}
nodes:
  g[1-4]: {Sockets: 2, CoresPerSocket: 4, ThreadsPerCore: 2, RealMemory: 64000, Gres: "gpu:a100:4,mic:2", Features: "a,b"}
partitions:
  main: {Nodes: "g[1-4]", Default: YES}
  zeta: {Nodes: "g[1-2]", MaxTime: 60, DefaultTime: 10, MaxNodes: 2, MinNodes: 1, DefMemPerCPU: 200, MaxMemPerNode: 3000, AllowQos: "high,normal", AllowAccounts: "root,phys", QOS: high, PriorityTier: 3, MaxCPUsPerNode: 8, OverSubscribe: EXCLUSIVE, Hidden: YES, LLN: YES, State: DOWN}
  alpha: {Nodes: "g[1-4]", DenyQos: high, State: DRAIN, ExclusiveUser: YES, ReqResv: YES, AllowGroups: ana, DefMemPerNode: 50, MaxMemPerCPU: 500}
  rooted: {Nodes: g1, RootOnly: YES}
  gpu: {Nodes: g2, PriorityTier: 9}
  cpu: {Nodes: g3}
  long: {Nodes: g3}
qos: {high: {Priority: 7}}
accounts: {phys: {}}
users: {ana: {Account: phys}, bob: {Account: phys}}
job_submit:
  job_submit.lua: |
    local print_fields = require("print_fields")
    local reports = {}
    function reports.partitions(partitions)
      for _, partition in pairs(partitions) do
        print_fields(partition, [[name allow_accounts allow_groups allow_qos alternate def_mem_per_cpu def_mem_per_node
          default_time deny_qos flag_default flags max_cpus_per_node max_mem_per_cpu max_mem_per_node max_nodes max_share
          max_time min_nodes nodes priority_job_factor priority_tier qos state_up total_cpus total_nodes]])
      end
    end
    function reports.names(partitions)
      for name in pairs(partitions) do slurm.log_user(name) end
    end
    function reports.constants()
      print_fields(slurm, [[SUCCESS ERROR FAILURE NO_VAL NO_VAL8 NO_VAL16 NO_VAL64 INFINITE INFINITE64 NICE_OFFSET
        MEM_PER_CPU SHARED_FORCE JOB_SHARED_USER KILL_INV_DEP GRES_ENFORCE_BIND MAIL_JOB_TIME890 CLUSTER_NAME
        ESLURM_INVALID_GRES ESLURM_MISSING_TIME_LIMIT NO_SUCH_CONSTANT]])
      for _, time in ipairs({"1-0", "90", "1:30", "UNLIMITED", "soon"}) do slurm.log_user(slurm.time_str2mins(time)) end
      slurm.log_user("%s %s", slurm.get_qos_priority("high"), _VERSION)
      slurm.log_user("%d %s %s", 2.9, os.date("%F %T %a %j"), os.time())
    end
    function reports.jobs()
      local jobs = {}
      for _, job in pairs(slurm.jobs) do table.insert(jobs, job) end
      table.sort(jobs, function(a, b) return a.name < b.name end)
      for _, job in ipairs(jobs) do
        print_fields(job, [[name account array_task_cnt array_task_id gres job_state min_cpus min_nodes nice nodes partition
          qos restart_cnt submit_time time_limit time_min tres_fmt_alloc_str tres_fmt_req_str tres_per_job tres_per_task user_id]])
      end
      print_fields(slurm.reservations.course, "duration end_time node_cnt node_list start_time users accounts")
    end
    function slurm_job_submit(job, partitions)
      if reports[job.name] == nil then return slurm.SUCCESS end
      reports[job.name](partitions)
      return slurm.ERROR
    end
    function slurm_job_modify() return slurm.SUCCESS end
  print_fields.lua: |
    return function(record, names)
      local values = {}
      for name in names:gmatch("%S+") do table.insert(values, name .. "=" .. tostring(record[name])) end
      slurm.log_user("%s", table.concat(values, " "))
    end
jobs:
  - {user: ana, runtime: 1m, sbatch: "-J partitions"}
  - {user: bob, runtime: 1m, sbatch: "-J names"}
  - {user: root, runtime: 1m, sbatch: "-J names"}
  - {user: ana, runtime: 1m, sbatch: "-J constants"}
  - {user: ana, runtime: 20m, sbatch: "-J a --gres=gpu:2 -t 30 --mem=1G"}
  - {user: ana, runtime: 5m, sbatch: "-J b -H -a 1-3 -p main,gpu -n2 -c2 --gpus=1"}
  - {user: bob, runtime: 1m, sbatch: "-J c -t 5"}
  - {at: 2m, user: ana, runtime: 1m, sbatch: "-J jobs"}
  - {at: 12m, user: ana, runtime: 1m, sbatch: "-J jobs"}
events:
  - {at: 0, command: "scontrol create reservation ReservationName=course StartTime=now+3600 Duration=10 Nodes=g4 Users=ana"}
