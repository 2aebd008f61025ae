// Small policies, each with one way past the limit that its assertion states.

export const CLUSTER = `
config: {SelectTypeParameters: CR_Core_Memory, DefMemPerCPU: 100}
nodes:
  a[1-2]: {CPUs: 8, RealMemory: 8000, Gres: "gpu:a100:4"}
  v[1-2]: {CPUs: 8, RealMemory: 8000, Gres: "gpu:v100:4"}
partitions:
  gpu: {Nodes: "a[1-2],v[1-2]", Default: YES, MaxTime: "4:00:00"}
`;

/** A filter that rejects a submission if `condition` is true, and an update if `rejectsUpdates`. */
function createFilter(condition, rejectsUpdates = true) {
  return `
job_submit:
  job_submit.lua: |
    local function count(tres) return tonumber(string.match(tres or "", "(%d+)$")) or 0 end
    function slurm_job_submit(job, partitions, uid)
      if ${condition} then return slurm.ERROR end
      return slurm.SUCCESS
    end
    function slurm_job_modify() return slurm.${rejectsUpdates ? 'ERROR' : 'SUCCESS'} end
`;
}

const OTHER_GPU_FORMS = 'job.tres_per_job or job.tres_per_task or job.ntasks_per_tres ~= slurm.NO_VAL16';
const SEVERAL_NODES =
  'job.num_tasks ~= slurm.NO_VAL or (job.max_nodes ~= slurm.NO_VAL and job.max_nodes > 1) or job.req_nodes';
const EXCLUSIVE = 'job.shared == 0';
const TOO_MANY_GPUS = 'count(job.tres_per_node) > 2';
const USER_LIMIT = '{scope: user, max: gres/gpu=4}';
const JOB_LIMIT = '{scope: job, max: gres/gpu=2}';

/** `evidence` matches the counterexample, as JSON. `overlay` is merged over CLUSTER. */
export const GAPS = [
  {
    name: 'a second partition',
    overlay: 'partitions: {gpu: {QOS: cap}, debug: {Nodes: a1}}\nqos: {cap: {MaxTRESPerUser: gres/gpu=4}}',
    assertion: USER_LIMIT,
    evidence: /partition=debug/,
  },
  {
    name: 'a second QOS',
    overlay: 'qos: {normal: {MaxTRESPerUser: gres/gpu=4}, high: {}}\nusers: {DEFAULT: {}, ann: {QOS: "normal,high"}}',
    assertion: USER_LIMIT,
    evidence: /ann.*qos=high/,
  },
  {
    name: 'a second account',
    overlay: 'accounts: {x: {}, y: {}}\nusers: {DEFAULT: {Account: x, GrpTRES: gres/gpu=4}, ann: {Account: "x,y"}}',
    assertion: USER_LIMIT,
    evidence: /account=y/,
  },
  {
    name: 'a QOS that is not enforced',
    overlay: 'config: {AccountingStorageEnforce: limits}\nqos: {normal: {MaxTRESPerUser: gres/gpu=4}, staff: {}}',
    assertion: USER_LIMIT,
    evidence: /qos=staff/,
  },
  {
    name: 'a TRES that is not tracked',
    overlay: 'config: {AccountingStorageTRES: cpu}\nqos: {normal: {MaxTRESPerUser: gres/gpu=4}}',
    assertion: USER_LIMIT,
    evidence: /gpu/,
  },
  {
    name: 'a limit that counts jobs which it does not stop',
    overlay:
      'partitions: {gpu: {Nodes: "a[1-2]"}, small: {Nodes: "v[1-2]", QOS: small}}\n' +
      'qos: {normal: {MaxTRESPerUser: gres/gpu=4}, small: {MaxTRESPerUser: gres/gpu=2}}',
    assertion: USER_LIMIT,
    evidence: /partition=gpu.*partition=small/,
  },
  {
    name: 'a partition of cloud nodes',
    overlay:
      'nodes: {c1: {CPUs: 8, RealMemory: 8000, Gres: "gpu:8", State: CLOUD}}\nqos: {cap: {MaxTRESPerJob: gres/gpu=2}}\n' +
      'partitions: {gpu: {QOS: cap}, cloud: {Nodes: c1}}',
    assertion: JOB_LIMIT,
    evidence: /partition=cloud/,
  },
  {
    name: 'a limit on GPUs that leaves out their shards',
    overlay: 'nodes: {a1: {Gres: "gpu:a100:4,shard:16"}}\nqos: {normal: {MaxTRESPerUser: gres/gpu=1}}',
    assertion: '{scope: user, max: gres/shard=4}',
    evidence: /shard/,
  },
  {
    name: 'LimitFactor',
    overlay: 'qos: {twice: {LimitFactor: 2}}\nusers: {DEFAULT: {GrpTRES: gres/gpu=4, QOS: "normal,twice"}}',
    assertion: USER_LIMIT,
    evidence: /qos=twice/,
  },
  {
    name: 'a typed limit and an untyped request',
    overlay:
      'config: {AccountingStorageTRES: "gres/gpu,gres/gpu:v100"}\nqos: {normal: {MaxTRESPerUser: "gres/gpu:v100=2"}}',
    assertion: '{scope: user, max: "gres/gpu:v100=2"}',
    evidence: /gpu:\d|gpus/,
  },
  {
    name: 'OverPartQOS',
    overlay:
      'partitions: {gpu: {QOS: cap}}\nusers: {DEFAULT: {QOS: "normal,big"}}\n' +
      'qos: {cap: {MaxTRESPerJob: gres/gpu=2}, big: {MaxTRESPerJob: gres/gpu=8, Flags: OverPartQOS}}',
    assertion: JOB_LIMIT,
    evidence: /qos=big/,
  },
  {
    name: 'a QOS that lifts MaxTime',
    overlay: 'qos: {long: {Flags: PartitionTimeLimit, MaxWall: 1-0}}\nusers: {DEFAULT: {QOS: "normal,long"}}',
    assertion: '{scope: job, max: "time=4:00:00"}',
    evidence: /qos=long/,
  },
  {
    name: 'several users of one account',
    overlay: 'accounts: {x: {}}\nusers: {DEFAULT: {Account: x, GrpTRES: gres/gpu=2}}',
    assertion: '{scope: account, max: gres/gpu=6}',
    evidence: /newcomer4/,
  },
  {
    name: 'a limit for each user in place of one for all',
    overlay: 'qos: {normal: {MaxJobsPerUser: 10}}',
    assertion: '{scope: cluster, max: jobs=10}',
    evidence: /array=1-10.*newcomer2/,
  },
  {
    name: 'a filter that reads only --gres',
    overlay: createFilter(`${TOO_MANY_GPUS} or ${SEVERAL_NODES} or ${EXCLUSIVE}`),
    assertion: JOB_LIMIT,
    evidence: /--gpus=/,
  },
  {
    name: 'a filter that ignores the node count',
    overlay: createFilter(`${TOO_MANY_GPUS} or ${OTHER_GPU_FORMS} or ${EXCLUSIVE}`),
    assertion: JOB_LIMIT,
    evidence: /node|ntasks/,
  },
  {
    name: 'a filter that ignores --exclusive',
    overlay: createFilter(`${TOO_MANY_GPUS} or ${OTHER_GPU_FORMS} or ${SEVERAL_NODES}`),
    assertion: JOB_LIMIT,
    evidence: /--exclusive/,
  },
  {
    name: 'a filter that accepts any update',
    overlay: createFilter(`${TOO_MANY_GPUS} or ${OTHER_GPU_FORMS} or ${SEVERAL_NODES} or ${EXCLUSIVE}`, false),
    assertion: JOB_LIMIT,
    evidence: /scontrol update/,
  },
  {
    name: 'a filter that misses the default partition',
    overlay: createFilter('job.partition and job.min_mem_per_node ~= 100'),
    assertion: '{scope: job, max: mem=4000}',
    evidence: /"sbatch":"(?!--partition)/,
  },
  {
    name: 'a filter that guards a partition by its exact name',
    overlay: `partitions: {staff: {Nodes: a1, PriorityTier: 2}}${createFilter('job.partition == "staff"')}`,
    assertion: '{scope: job, partitions: staff, max: cpu=0}',
    evidence: /partition=\w+,\w+/,
  },
];
