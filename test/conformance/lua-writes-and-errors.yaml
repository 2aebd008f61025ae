# Each job's comment is the Lua code that the filter runs for it: assignments, messages, return values and errors.
start: 2024-04-01T00:00
config: {Licenses: "matlab:10", DefMemPerCPU: 100}
nodes:
  g[1-4]: {Sockets: 2, CoresPerSocket: 4, ThreadsPerCore: 2, RealMemory: 64000, Gres: "gpu:a100:4,mic:2", Features: "a,b"}
partitions:
  main: {Nodes: "g[1-4]", Default: YES, MaxTime: 120}
  short: {Nodes: g4, MaxTime: 5}
qos: {high: {MaxWall: 3, Flags: DenyOnLimit}}
accounts: {phys: {}, chem: {MaxJobs: 0}}
users: {ana: [{Account: phys, QOS: "normal,high"}, {Account: chem}]}
job_submit:
  job_submit.lua: |
    function slurm_job_submit(job_desc)
      job = job_desc
      return assert(loadstring(job.comment, "=comment"))()
    end
    function slurm_job_modify() return slurm.SUCCESS end
jobs:
  - {at: 0m, user: ana, runtime: 2m, sbatch: '--comment="job.partition = [[short]]"'}
  - {at: 0m, user: ana, runtime: 2m, sbatch: '-p short --comment="job.partition = [[]]"'}
  - {at: 0m, user: ana, runtime: 2m, sbatch: '--comment="job.partition = [[missing]] slurm.log_user([[routed]])"'}
  - {at: 2m, user: ana, runtime: 2m, sbatch: '--comment="job.qos = [[high]] slurm.log_user([[first]]) slurm.log_user([[second]])"'}
  - {at: 2m, user: ana, runtime: 2m, sbatch: '-t 10 --comment="job.qos = [[high]] slurm.log_user([[first]])"'}
  - {at: 2m, user: ana, runtime: 2m, sbatch: '--comment="job.account = [[CHEM]]"'}
  - {at: 4m, user: ana, runtime: 2m, sbatch: '-t 10 --comment="job.time_limit = 1.9"'}
  - {at: 4m, user: ana, runtime: 2m, sbatch: '--comment="job.time_limit = [[1]]"'}
  - {at: 4m, user: ana, runtime: 2m, sbatch: '-t 1 --comment="job.time_limit = slurm.NO_VAL"'}
  - {at: 6m, user: ana, runtime: 2m, sbatch: '--comment="job.gres = [[gpu:2]]"'}
  - {at: 6m, user: ana, runtime: 2m, sbatch: '--comment="job.tres_per_node = [[gres/gpu:a100:1,gres/mic]]"'}
  - {at: 6m, user: ana, runtime: 2m, sbatch: '--gres=gpu:2 --comment="job.tres_per_node = [[]]"'}
  - {at: 8m, user: ana, runtime: 2m, sbatch: '--comment="job.tres_per_job = [[gres/gpu:5]]"'}
  - {at: 8m, user: ana, runtime: 2m, sbatch: '-n 2 --comment="job.tres_per_task = [[gres/gpu=1]]"'}
  - {at: 8m, user: ana, runtime: 2m, sbatch: '--comment="job.gres = [[foo:1]]"'}
  - {at: 10m, user: ana, runtime: 2m, sbatch: '--gres=gpu:2 --comment="job.cpus_per_tres = [[gres/gpu:4]] job.mem_per_tres = [[gres/gpu:1000]]"'}
  - {at: 10m, user: ana, runtime: 2m, sbatch: '--gpus=2 --mem-per-gpu=100 --comment="job.tres_per_job = [[]]"'}
  - {at: 10m, user: ana, runtime: 2m, sbatch: '--mem=1G -c 2 --comment="job.min_mem_per_cpu = 300"'}
  - {at: 12m, user: ana, runtime: 2m, sbatch: '--mem-per-cpu=1G --comment="job.min_mem_per_node = 300"'}
  - {at: 12m, user: ana, runtime: 2m, sbatch: '--comment="job.pn_min_memory = 2048 + slurm.MEM_PER_CPU"'}
  - {at: 12m, user: ana, runtime: 2m, sbatch: '-n 4 --comment="job.cpus_per_task = 2"'}
  - {at: 14m, user: ana, runtime: 2m, sbatch: '-c 4 --comment="job.cpus_per_task = 2"'}
  - {at: 14m, user: ana, runtime: 2m, sbatch: '-c 4 --comment="job.cpus_per_task = 2 job.min_cpus = 2 job.pn_min_cpus = 2"'}
  - {at: 14m, user: ana, runtime: 2m, sbatch: '-n 8 --comment="job.num_tasks = 2"'}
  - {at: 16m, user: ana, runtime: 2m, sbatch: '--comment="job.num_tasks = 6"'}
  - {at: 16m, user: ana, runtime: 2m, sbatch: '--comment="job.min_cpus = 6"'}
  - {at: 16m, user: ana, runtime: 2m, sbatch: '--comment="job.pn_min_cpus = 6"'}
  - {at: 18m, user: ana, runtime: 2m, sbatch: '--comment="job.min_nodes = 2"'}
  - {at: 18m, user: ana, runtime: 2m, sbatch: '-N 3 --comment="job.min_nodes = 1 job.max_nodes = 1"'}
  - {at: 18m, user: ana, runtime: 2m, sbatch: '-n 20 --comment="job.max_nodes = 1"'}
  - {at: 20m, user: ana, runtime: 2m, sbatch: '-N 2 --comment="job.ntasks_per_node = 4"'}
  - {at: 20m, user: ana, runtime: 2m, sbatch: '--comment="job.shared = 0"'}
  - {at: 22m, user: ana, runtime: 2m, sbatch: '--exclusive --comment="job.shared = slurm.NO_VAL16"'}
  - {at: 22m, user: ana, runtime: 2m, sbatch: '--comment="job.features = [[c]]"'}
  - {at: 22m, user: ana, runtime: 2m, sbatch: '--comment="job.features = [[a&]]"'}
  - {at: 24m, user: ana, runtime: 2m, sbatch: '--comment="job.exc_nodes = [[g1,g2]]"'}
  - {at: 24m, user: ana, runtime: 2m, sbatch: '--comment="job.req_nodes = [[g2,g3]]"'}
  - {at: 24m, user: ana, runtime: 2m, sbatch: '--comment="job.licenses = [[matlab:11]]"'}
  - {at: 26m, user: ana, runtime: 2m, sbatch: '-a 1-2 --comment="job.array_inx = [[1-2%1]]"'}
  - {at: 26m, user: ana, runtime: 2m, sbatch: '--comment="job.begin_time = os.time() + 120"'}
  - {at: 26m, user: ana, runtime: 2m, sbatch: '--comment="job.priority = 0"'}
  - {at: 28m, user: ana, runtime: 2m, sbatch: '-H --comment="job.priority = slurm.NO_VAL"'}
  - {at: 28m, user: ana, runtime: 2m, sbatch: '--comment="job.nice = slurm.NICE_OFFSET - 10"'}
  - {at: 28m, user: ana, runtime: 2m, sbatch: '--comment="job.reservation = [[missing]]"'}
  - {at: 30m, user: ana, runtime: 2m, sbatch: '--comment="job.no_such_field = 1 job.user_id = 0 return job.no_such_field"'}
  - {at: 32m, user: ana, runtime: 2m, sbatch: '--comment="return slurm.FAILURE"'}
  - {at: 32m, user: ana, runtime: 2m, sbatch: '--comment="slurm.log_user([[%d%% of %s]], 50.7, [[it]]) return slurm.ESLURM_INVALID_GRES"'}
  - {at: 32m, user: ana, runtime: 2m, sbatch: '--comment="slurm.user_msg([[a]] .. string.char(10, 10) .. [[b]] .. string.char(10)) return 2051"'}
  - {at: 34m, user: ana, runtime: 2m, sbatch: '--comment="slurm.log_info([[%s]], [[hidden]]) slurm.log_error([[hidden]]) return 1"'}
  - {at: 34m, user: ana, runtime: 2m, sbatch: '--comment="return 9999"'}
  - {at: 34m, user: ana, runtime: 2m, sbatch: '--comment="return [[2002]]"'}
  - {at: 36m, user: ana, runtime: 2m, sbatch: '--comment="return false"'}
  - {at: 36m, user: ana, runtime: 2m, sbatch: '--comment="job.partition = [[short]] slurm.log_user([[before]]) return job.qos:upper()"'}
  - {at: 36m, user: ana, runtime: 2m, sbatch: '--comment="job.partition = nil return slurm.ERROR"'}
  - {at: 38m, user: ana, runtime: 2m, sbatch: '--comment="job.time_limit = [[soon]] return slurm.ERROR"'}
  - {at: 38m, user: ana, runtime: 2m, sbatch: '--comment="return job.min_mem_per_cpu > 1 and slurm.ERROR"'}
