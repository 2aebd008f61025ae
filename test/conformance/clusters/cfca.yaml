# The NAOJ CfCA g00 cluster as these cases were recorded on it. scenarios/cfca/cfca.yaml separates facts from assumptions.
start: 2024-04-01T00:00
config:
  SelectTypeParameters: CR_Core
  SchedulerParameters: bf_interval=60,bf_window=10080
  PriorityWeightFairshare: 10000
  PriorityDecayHalfLife: 0
  PriorityUsageResetPeriod: MONTHLY
nodes:
  gxa[1-2]: {CPUs: 128, Sockets: 2, CoresPerSocket: 64, RealMemory: 2000000, Gres: "gpu:a100_sxm:8"}
  ga[1001-1002]:
    {CPUs: 24, Sockets: 1, CoresPerSocket: 24, RealMemory: 512000, Gres: "gpu:a100_40:4",
     GpuLinks: ["-1,1,0,0", "1,-1,0,0", "0,0,-1,1", "0,0,1,-1"]}
  ga[1003-1004]:
    {CPUs: 28, Sockets: 1, CoresPerSocket: 28, RealMemory: 512000, Gres: "gpu:a100_80:4",
     GpuLinks: ["-1,1,0,0", "1,-1,0,0", "0,0,-1,1", "0,0,1,-1"]}
partitions:
  DEFAULT: {TRESBillingWeights: GRES/gpu=1.0}
  dgx-full: {Nodes: "gxa[1-2]", MaxTime: 1-00:00:00, QOS: dgx}
  ga80-4gpu: {Nodes: "ga[1003-1004]", MaxTime: 2-00:00:00, QOS: ga-4gpu}
  ga80-2gpu: {Nodes: "ga[1003-1004]", MaxTime: 4-00:00:00, QOS: ga-2gpu}
  ga80-1gpu: {Nodes: "ga[1003-1004]", MaxTime: 7-00:00:00, QOS: ga-1gpu}
  ga40-4gpu: {Nodes: "ga[1001-1002]", MaxTime: 2-00:00:00, QOS: ga-4gpu}
  ga40-2gpu: {Nodes: "ga[1001-1002]", MaxTime: 4-00:00:00, QOS: ga-2gpu}
  ga40-1gpu: {Nodes: "ga[1001-1002]", MaxTime: 7-00:00:00, QOS: ga-1gpu, Default: YES}
qos:
  dgx: {MaxTRESPerJob: "cpu=128,gres/gpu=8"}
  ga-4gpu: {MaxTRESPerJob: "cpu=28,gres/gpu=4", MaxTRESPerUser: gres/gpu=4}
  ga-2gpu: {MaxTRESPerJob: "cpu=28,gres/gpu=2", MaxTRESPerUser: gres/gpu=2}
  ga-1gpu: {MaxTRESPerJob: "cpu=28,gres/gpu=1", MaxTRESPerUser: gres/gpu=2}
accounts:
  cfca: {}
users:
  DEFAULT: {Account: cfca, GrpTRES: gres/gpu=16}
