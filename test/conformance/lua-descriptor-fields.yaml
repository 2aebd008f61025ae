# The fields of job_desc as sbatch sends them. The first job prints all, and each later one those that differ.
start: 2024-04-01T00:00
config: {Licenses: "matlab:10", DefMemPerCPU: 100}
nodes:
  g[1-4]: {Sockets: 2, CoresPerSocket: 4, ThreadsPerCore: 2, RealMemory: 64000, Gres: "gpu:a100:4,mic:2", Features: "a,b"}
partitions:
  main: {Nodes: "g[1-4]", Default: YES}
  short: {Nodes: g1}
qos: {high: {}, debug: {}}
accounts: {phys: {}}
users: {ana: {Account: phys, QOS: "normal,high,debug", DefaultQOS: high}, bob: {Account: phys}}
job_submit:
  job_submit.lua: |
    local FIELDS = [[account acctg_freq admin_comment array_inx assoc_qos batch_features begin_time bitflags
      boards_per_node burst_buffer clusters comment container contiguous core_spec cores_per_socket cpu_freq_min
      cpus_per_task cpus_per_tres cron_job default_account default_qos delay_boot dependency end_time exc_nodes extra
      features gres het_job_offset immediate licenses mail_type mail_user max_cpus max_nodes mcs_label mem_per_tres
      min_cpus min_mem_per_cpu min_mem_per_node min_nodes name network nice no_such_field ntasks_per_core ntasks_per_gpu
      ntasks_per_node ntasks_per_socket num_tasks oversubscribe partition pn_min_cpus pn_min_memory pn_min_tmp_disk
      prefer priority qos reboot req_nodes req_switch requeue reservation segment_size site_factor sockets_per_node
      spank_job_env std_err std_in threads_per_core time_limit time_min tres_per_job tres_per_node tres_per_socket
      tres_per_task user_id user_name wait4switch wckey]]
    local first
    function slurm_job_submit(job, partitions, uid)
      local values, differences = {}, {}
      for name in FIELDS:gmatch("%S+") do
        values[name] = tostring(job[name])
        if first == nil or first[name] ~= values[name] then table.insert(differences, name .. "=" .. values[name]) end
      end
      first = first or values
      slurm.log_user("uid %d: %s", uid, table.concat(differences, " "))
      return slurm.ERROR
    end
    function slurm_job_modify() return slurm.SUCCESS end
jobs:
  - {user: ana, runtime: 2m, sbatch: ""}
  - {user: ana, runtime: 2m, sbatch: "-N2"}
  - {user: ana, runtime: 2m, sbatch: "-N2-3 --ntasks-per-node=2"}
  - {user: ana, runtime: 2m, sbatch: "-n4 -c2"}
  - {user: ana, runtime: 2m, sbatch: "-c 3 --mincpus=5"}
  - {user: ana, runtime: 2m, sbatch: "--gres=gpu"}
  - {user: ana, runtime: 2m, sbatch: "--gres=gpu:a100:2,mic:1 -N2"}
  - {user: ana, runtime: 2m, sbatch: "--gres=gres/gpu:2 --gpus-per-node=1"}
  - {user: ana, runtime: 2m, sbatch: "--gpus=4"}
  - {user: ana, runtime: 2m, sbatch: "--gpus=a100:4 --gpus-per-node=a100:2"}
  - {user: ana, runtime: 2m, sbatch: "--gpus=4 --gpus-per-task=2"}
  - {user: ana, runtime: 2m, sbatch: "-n2 --gpus-per-task=a100:1 -c2"}
  - {user: ana, runtime: 2m, sbatch: "--tres-per-task=cpu=2,gres/gpu=1 -n2"}
  - {user: ana, runtime: 2m, sbatch: "--gpus=2 --ntasks-per-gpu=2"}
  - {user: ana, runtime: 2m, sbatch: "--gres=gpu:2 --cpus-per-gpu=3 --mem-per-gpu=2G"}
  - {user: ana, runtime: 2m, sbatch: "--gpus=2 --cpus-per-gpu=3"}
  - {user: ana, runtime: 2m, sbatch: "--mem=2G -t 1:30 --time-min=1"}
  - {user: ana, runtime: 2m, sbatch: "--mem-per-cpu=100 -t 0"}
  - {user: ana, runtime: 2m, sbatch: "--exclusive --contiguous --spread-job --use-min-nodes --kill-on-invalid-dep=yes -H --nice=5 --no-requeue"}
  - {user: ana, runtime: 2m, sbatch: "--exclusive=user --requeue --gres=gpu:1 --gres-flags=enforce-binding --switches=1@5:00"}
  - {user: ana, runtime: 2m, sbatch: "-s -A PHYS -q HIGH -p short,main -J x --comment=hi --wckey=k --mail-type=END,FAIL --mail-user=a@b"}
  - {user: ana, runtime: 2m, sbatch: "-w g2,g1 -x g3,g4 -C (a&b) --prefer=a -L matlab -a 1-7:2%2 -d singleton --begin=now+60 --reservation=r"}
  - {user: ana, runtime: 2m, sbatch: "--hint=nomultithread -N2"}
  - {user: ana, runtime: 2m, sbatch: "--hint=compute_bound"}
  - {user: ana, runtime: 2m, sbatch: "--hint=memory_bound"}
  - {user: ana, runtime: 2m, sbatch: "--hint=multithread"}
  - {user: ana, runtime: 2m, sbatch: "--threads-per-core=2 --ntasks-per-core=2 -e e.txt -D /tmp --tmp=1G --ntasks-per-socket=2 --sockets-per-node=1"}
  - {user: ana, runtime: 2m, sbatch: "-n 4 --ntasks-per-node=3 --mem=0"}
  - {user: ana, runtime: 2m, sbatch: "-n 1 -N 2"}
  - {user: ana, runtime: 2m, sbatch: "--nice=-5"}
  - {user: ana, runtime: 2m, sbatch: "--gres=foo:1"}
  - {user: ana, runtime: 2m, sbatch: "--gres=none"}
  - {user: bob, runtime: 2m, sbatch: ""}
  - {user: ana, runtime: 2m, sbatch: "--gpus-per-node=2 -N 2 --ntasks-per-node=2 --gpus-per-task=1 -n 4"}
  - {user: ana, runtime: 2m, sbatch: "--gres=gpu=2 --gres-flags=disable-binding --kill-on-invalid-dep=no -C a|"}
  - {user: ana, runtime: 2m, sbatch: "--gpus=1 -N 2"}
  - {user: ana, runtime: 2m, sbatch: "--gpus-per-socket=1 --sockets-per-node=2 --mail-type=begin --extra=x"}
