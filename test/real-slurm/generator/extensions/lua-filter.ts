// A random job_submit.lua, assembled from the kinds of policy that sites write.
import type { Scenario } from '../../scenario.ts';
import type { SeededRandom } from '../seeded-random.ts';

const HELPERS = `local function count_gpus(text)
  local total = 0
  for item in string.gmatch(text or "", "[^,]+") do
    if item:find("gpu") then total = total + (tonumber(item:match("[:=](%d+)$")) or 1) end
  end
  return total
end
local function get_or(value, default)
  if value == slurm.NO_VAL or value == slurm.NO_VAL16 then return default end
  return value
end
local submission_count = 0`;

const REQUEST_FIELDS = `account array_inx begin_time bitflags contiguous cpus_per_task cpus_per_tres default_account
default_qos exc_nodes features licenses max_nodes mem_per_tres min_cpus min_mem_per_cpu min_mem_per_node min_nodes name
nice ntasks_per_core ntasks_per_gpu ntasks_per_node num_tasks partition pn_min_cpus prefer priority qos req_nodes
req_switch requeue reservation shared threads_per_core time_limit time_min tres_per_job tres_per_node tres_per_task
user_name wait4switch`.split(/\s/);

const ERRORS = ['ERROR', 'ESLURM_INVALID_GRES', 'ESLURM_ACCESS_DENIED', 'ESLURM_INVALID_TIME_LIMIT'];

type PolicyGenerator = (random: SeededRandom, scenario: Scenario) => string;

const generateRejection = (random: SeededRandom, messageArgs: string): string =>
  `slurm.log_user(${messageArgs}) return slurm.${random.pick(ERRORS)}`;
const pickPartition: PolicyGenerator = (random, { partitions }) => random.pick(Object.keys(partitions));

/** Statements of slurm_job_submit, by feature name. */
const SUBMIT_POLICIES: Record<string, PolicyGenerator> = {
  'gpu-limit': (random) =>
    `if gpus > ${random.nextInt(2, 6)} then ${generateRejection(random, '"%d GPUs are too many", gpus')} end`,
  'cpus-per-gpu-limit': (random) =>
    `if gpus > 0 and job.min_cpus / gpus > ${random.pick([2, 4, 8])} then ${generateRejection(random, '"CPUs per GPU: " .. job.min_cpus / gpus')} end`,
  'print-fields': (random) =>
    `if submission_count % 5 == 0 then for _, name in ipairs({"${REQUEST_FIELDS.join('", "')}"}) do slurm.log_user("%s=%s", name, tostring(job[name])) end return slurm.${random.pick(ERRORS)} end`,
  'job-count-limit': (random) =>
    `local count = 0 for _, other in pairs(slurm.jobs) do if other.user_id == job.user_id and other.job_state == 1 then count = count + 1 end end if count >= ${random.nextInt(2, 4)} then ${generateRejection(random, '"%d jobs are running", count')} end`,
  routing: (random, scenario) =>
    `if job.partition == nil and gpus ${random.pick(['>', '=='])} 0 then job.partition = "${pickPartition(random, scenario)}" end`,
  'extra-partition': (random, scenario) =>
    `if job.partition and job.time_limit < ${random.nextInt(5, 20)} and not job.partition:find(",") then job.partition = job.partition .. ",${pickPartition(random, scenario)}" end`,
  'partition-time': () =>
    'local part = parts[job.partition or ""] if part and get_or(job.time_limit, 0) > part.max_time then job.time_limit = part.max_time end',
  'time-limit': (random) =>
    `if job.time_limit > ${random.nextInt(15, 40)} then job.time_limit = ${random.nextInt(10, 15)} slurm.log_user("The time limit was reduced") end`,
  qos: (random, { qos = {} }) =>
    `if job.qos == nil and gpus > 1 then job.qos = "${random.pick(['normal', ...Object.keys(qos)])}" end`,
  'default-memory': (random) =>
    `if job.min_mem_per_node == nil and job.min_mem_per_cpu == nil and job.mem_per_tres == nil then job.${random.pick(['min_mem_per_cpu = 500', 'min_mem_per_node = 3000'])} end`,
  'default-gpu': (random) =>
    `if gpus == 0 and submission_count % 3 == 0 then job.${random.pick(['gres = "gpu:1"', 'tres_per_node = "gres/gpu:1"'])} end`,
  'default-cpus': (random) =>
    `if gpus > 0 and job.cpus_per_task == slurm.NO_VAL16 and job.cpus_per_tres == nil then job.${random.pick(['cpus_per_task = 2', 'cpus_per_tres = "gres/gpu:2"', 'pn_min_cpus = 2'])} end`,
  exclusive: () => 'if get_or(job.min_nodes, 1) > 1 then job.shared = 0 end',
  'single-node': () => 'if job.min_nodes == slurm.NO_VAL then job.min_nodes = 1 job.max_nodes = 1 end',
  nice: (random) => `if job.array_inx or gpus == 0 then job.nice = slurm.NICE_OFFSET + ${random.pick([10, 5000])} end`,
  'array-throttle': () =>
    'if job.array_inx and not job.array_inx:find("%%") then job.array_inx = job.array_inx .. "%1" end',
  clock: () => 'if os.date("*t").min % 10 < 2 then job.begin_time = os.time() + 120 end',
  hold: (random) => `if submission_count == ${random.nextInt(3, 20)} then job.priority = 0 end`,
  'runtime-error': (random) =>
    `if submission_count % ${random.nextInt(5, 9)} == 0 then job.name = job.features:upper() end`,
};

/** Statements of slurm_job_modify, by feature name. */
const MODIFY_POLICIES: Record<string, PolicyGenerator> = {
  'fixed-partition': (random) =>
    `if job.partition and job.partition ~= record.partition then ${generateRejection(random, '"The partition is fixed"')} end`,
  'modified-time': (random) => `if get_or(job.time_limit, 0) > 5 then job.time_limit = ${random.nextInt(3, 8)} end`,
  'administrators-only': (random) => `if uid ~= 0 then ${generateRejection(random, '"Ask an administrator"')} end`,
};

export function addLuaFilter(scenario: Scenario, random: SeededRandom): void {
  const generateStatements = (policies: Record<string, PolicyGenerator>): string[] =>
    random
      .sample(Object.entries(policies), Number.POSITIVE_INFINITY)
      .filter(([name]) => random.hasFeature(`lua-${name}`, 0.25))
      .map(([, generatePolicy]) => `  ${generatePolicy(random, scenario)}`);
  random.hasFeature('lua-filter', 1);
  const lines = [
    HELPERS,
    'function slurm_job_submit(job, parts, uid)',
    '  submission_count = submission_count + 1',
    '  local gpus = count_gpus(job.tres_per_node) * get_or(job.min_nodes, 1) + count_gpus(job.tres_per_job)',
    '  gpus = gpus + count_gpus(job.tres_per_task) * get_or(job.num_tasks, 1)',
    ...generateStatements(SUBMIT_POLICIES),
    '  return slurm.SUCCESS',
    'end',
    'function slurm_job_modify(job, record, parts, uid)',
    ...generateStatements(MODIFY_POLICIES),
    '  return slurm.SUCCESS',
    'end',
  ];
  scenario.job_submit = { 'job_submit.lua': `${lines.join('\n')}\n` };
}
