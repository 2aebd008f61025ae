# What Slurm's clients print on a busy cluster: several partitions, holds, requeues, arrays, and nodes in every state.
#> 12m squeue
#> 12m squeue -l
#> 12m squeue --start
#> 12m squeue -r -u carol,dave
#> 12m squeue -p cpu,short
#> 12m squeue -j 3,5,17_4
#> 12m squeue -h -t PD -o %i,%P,%Q,%r,%S,%e,%Y,%E
#> 12m squeue -t all -o %.10i|%9P|%.8j|%8u|%a|%q|%T|%t|%M|%l|%L|%D|%C|%c|%m|%b|%f|%N|%R|%V|%S|%e|%v|%y|%n|%x|%W|%F|%K|%p|%U|%B
#> 12m squeue -S -p,i -A physics
#> 12m squeue -O JobArrayID,UserName:8,State:.10,tres-alloc:60,tres-per-node,NumCPUs,Reason
#> 12m sinfo
#> 12m sinfo -s
#> 12m sinfo -l
#> 12m sinfo -N -l -p gpu,cpu
#> 12m sinfo -R
#> 12m sinfo -p gpu,short -o %P|%a|%l|%L|%D|%T|%N|%G|%C|%c|%m|%f|%F|%A
#> 12m sinfo -o %20N%.6D%.10c%.10m%25f%20G
#> 12m sinfo -N -p gpu,cpu -O NodeList:8,Gres:20,GresUsed:30,AllocMem,CPUsState,StateLong
#> 12m sinfo -t idle,mix
#> 12m sprio
#> 12m sprio -l
#> 12m sprio -n -l
#> 12m sprio -w
#> 12m sprio -u bob -p gpu
#> 12m sprio -j 5 -o %.8i%.9r%.8u%.8Y%.8y%.8A%.10a%.8F%.10f%.8J%.8P%.8Q%.6N%.30T
#> 12m sshare
#> 12m sshare -a
#> 12m sshare -a -l -P
#> 12m sshare -u alice,carol
#> 12m sshare -U -u alice
#> 12m sshare -A physics -a -m
#> 12m scontrol show job 1
#> 12m scontrol show job 2
#> 12m scontrol show job 5
#> 12m scontrol show job 8
#> 12m scontrol show job 10
#> 12m scontrol show job 14
#> 12m scontrol show node g[1-2],c[4-5]
#> 12m scontrol show partition
#> 12m scontrol show reservation
#> 12m sacct -a
#> 12m sacct -a -X -P -o JobID,JobName,User,Account,Partition,QOS,State,ExitCode,Submit,Eligible,Start,End,Elapsed,Timelimit,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,NodeList,CPUTime,Planned
#> 12m sacct -a --format=jobid,jobname,submit,partition,nodelist
#> 40m squeue
#> 40m squeue --start
#> 40m sinfo
#> 40m sprio -l
#> 40m sshare -a -l -P
#> 40m sacct -a -X
#> 40m sacct -a -X -D -o JobID,State%20,Submit,Start,End
#> 40m sacct -X -u bob -r gpu -S 2024-04-01T00:15 -E 2024-04-01T00:25 -o JobID%-8,State,Start,End
#> 40m sacct -j 2,10 -o JobID,JobName,State,ExitCode,NCPUS,NNodes,NodeList,AllocTRES%50,Elapsed
#> 40m sacct -a -X -s CD,TO,F -S 2024-04-01 -E now -n -p -o JobID,State,ElapsedRaw,TimelimitRaw
start: 2024-04-01T00:00
config:
  DefMemPerCPU: 1000
  SchedulerParameters: bf_interval=60
  Licenses: "solver:2"
  PriorityWeightAge: 1000
  PriorityMaxAge: "2:00:00"
  PriorityWeightFairshare: 10000
  PriorityWeightJobSize: 500
  PriorityWeightPartition: 200
  PriorityWeightQOS: 300
  PriorityWeightTRES: cpu=100,gres/gpu=400
  PriorityDecayHalfLife: "6:00:00"
nodes:
  c[1-5]: {CPUs: 8, Sockets: 1, CoresPerSocket: 4, ThreadsPerCore: 2, RealMemory: 16000, Features: "intel,ib"}
  g[1-3]: {CPUs: 16, Sockets: 2, CoresPerSocket: 8, RealMemory: 64000, Gres: "gpu:a100:4", Weight: 10}
  g4: {CPUs: 24, Sockets: 2, CoresPerSocket: 12, RealMemory: 131072, Gres: "gpu:h100:2", Weight: 20}
partitions:
  gpu: {Nodes: "g[1-4]", MaxTime: 1-00:00:00, Default: YES, TRESBillingWeights: "CPU=1.0,GRES/gpu=8", PriorityJobFactor: 2}
  cpu: {Nodes: "c[1-5]", DefaultTime: 45, AllowAccounts: "science,biology"}
  short: {Nodes: "c[1-2],g1", MaxTime: 30, PriorityTier: 2, MaxNodes: 2, DefMemPerCPU: 500, QOS: capped}
  closed: {Nodes: "c5", MaxTime: 60, State: DOWN}
qos:
  high: {Priority: 10}
  capped: {MaxJobsPerUser: 1}
accounts:
  science: {Fairshare: 3, GrpTRESMins: cpu=100000}
  physics: {Parent: science, Fairshare: 2}
  chemistry: {Parent: science}
  biology: {}
users:
  alice: [{Account: physics, QOS: "normal,high"}, {Account: chemistry}]
  bob: {Account: physics, Fairshare: 5}
  carol: {Account: biology}
  dave: {Account: biology, Fairshare: parent}
jobs:
  - {at: 0, user: alice, runtime: 20m, sbatch: "-A physics -N 2 --gres=gpu:4 -c 4 -t 25 -J simulation-long-name"}
  - {at: 0, user: bob, runtime: 8m, exit_code: 3, sbatch: "--gres=gpu:h100:1 --mem=20G -t 10 -J fails"}
  - {at: 0, user: carol, runtime: 1h, sbatch: "-p cpu -n 12 -C intel -L solver:1"}
  - {at: 0, user: bob, runtime: 1h, sbatch: "--gpus=2 -n 2 -t 15 -w g3"}
  - {at: 1m, user: bob, runtime: 10m, sbatch: "-p gpu,short -N 1 --gres=gpu:a100:4 -t 20 --nice=50"}
  - {at: 1m, user: alice, runtime: 10m, sbatch: "-A physics -q high -N 3 --gres=gpu:4 --exclusive -t 2:00:00"}
  - {at: 2m, user: dave, runtime: 10m, sbatch: "-H -p cpu"}
  - {at: 2m, user: carol, runtime: 10m, sbatch: "-d afterok:1,afterany:3 -t 10 --mem-per-cpu=2G -c 2"}
  - {at: 2m, user: carol, runtime: 10m, sbatch: "--begin=2024-04-01T00:50 -t 10"}
  - {at: 3m, user: alice, runtime: 1h, sbatch: "-A chemistry -p cpu -n 2 -x c[1-2] -t 50 -J moved"}
  - {at: 3m, user: dave, runtime: 1h, sbatch: "-p closed"}
  - {at: 3m, user: dave, runtime: 1h, sbatch: "-N 1-2 --gres=gpu:4 -J gone"}
  - {at: 4m, user: bob, runtime: 5m, sbatch: "--reservation=course -p cpu -t 5"}
  - {at: 4m, user: carol, runtime: 5m, sbatch: "-p cpu -N 2 --ntasks-per-node=8"}
  - {at: 4m, user: bob, runtime: 1h, sbatch: "-p cpu -t 2-00:00:00 -w c5 --exclusive -J victim"}
  - {at: 5m, user: dave, runtime: 5m, sbatch: "-p short --gres=gpu:1 -t 2:00:00"}
  - {at: 6m, user: dave, runtime: 4m, sbatch: "-p short -a 0-12:2%3 -t 5 -J scan"}
events:
  - {at: 1m, command: "scontrol create reservation ReservationName=course StartTime=2024-04-01T00:10 Duration=30 Nodes=c4 Users=bob"}
  - {at: 5m, command: "scontrol update NodeName=g2 State=DRAIN Reason=fan"}
  - {at: 9m, command: "scancel 12"}
  - {at: 11m, command: "scontrol requeue 10"}
  - {at: 11m, command: "scontrol update NodeName=c5 State=DOWN Reason=power"}
  - {at: 25m, command: "scancel 3", user: carol}
