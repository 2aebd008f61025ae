// The fields of the records in `part_list`, `slurm.jobs` and `slurm.reservations`.
import type { Partition } from '../model/cluster.ts';
import type { JobState } from '../model/outcome.ts';
import { CPU } from '../model/tres.ts';
import { MINUTE, UNLIMITED } from '../model/units.ts';
import { foldHostlist } from '../slurm/hostlist.ts';
import { formatAllocatedTres, formatTresWeights } from '../slurm/tres.ts';
import { INFINITE, NICE_OFFSET, NO_VAL } from './constants.ts';
import {
  type Controller,
  createFieldTable,
  type FieldValue,
  type JobView,
  type ReservationView,
} from './controller.ts';
import {
  encodeMinutes,
  formatPerGpu,
  formatTresPerJob,
  formatTresPerNode,
  formatTresPerTask,
} from './descriptor-fields.ts';
import { getOptionText } from './option-text.ts';

interface Source<Record> {
  readonly record: Record;
  readonly controller: Controller;
}

const encodeLimit = (limit: number): number => (limit === UNLIMITED ? INFINITE : limit);

const PARTITION_STATES = { INACTIVE: 0, DOWN: 1, DRAIN: 2, UP: 3 };

/** By bit number in `flags`. */
const PARTITION_FLAGS = ['Default', 'Hidden', undefined, 'RootOnly', 'ReqResv', 'LLN', 'ExclusiveUser'] as const;

function encodeMaxShare(overSubscribe: string): number {
  const [mode, count = 1] = overSubscribe.split(':');
  return mode === 'EXCLUSIVE' ? 0 : Number(count) + (mode === 'FORCE' ? 2 ** 15 : 0);
}

export const PARTITION_FIELDS = createFieldTable<Source<Partition>>({
  allow_accounts: ({ record }) => record.AllowAccounts?.join(),
  allow_alloc_nodes: ({ record }) => record.AllocNodes && foldHostlist(record.AllocNodes),
  allow_groups: ({ record }) => record.AllowGroups?.join(),
  allow_qos: ({ record }) => record.AllowQos?.join(),
  alternate: ({ record }) => record.Alternate,
  // The text in slurm.conf is not kept.
  billing_weights_str: ({ record: { TRESBillingWeights } }) =>
    TRESBillingWeights && { substitute: formatTresWeights(TRESBillingWeights) },
  def_mem_per_cpu: ({ record }) => record.DefMemPerCPU,
  def_mem_per_node: ({ record }) => (record.DefMemPerCPU === undefined ? (record.DefMemPerNode ?? 0) : undefined),
  default_time: ({ record }) => encodeMinutes(record.DefaultTime),
  deny_accounts: ({ record }) => record.DenyAccounts?.join(),
  deny_qos: ({ record }) => record.DenyQos?.join(),
  flag_default: ({ record }) => Number(record.Default),
  flags: ({ record }) => PARTITION_FLAGS.reduce((sum, flag, bit) => (flag && record[flag] ? sum + 2 ** bit : sum), 0),
  max_cpus_per_node: ({ record }) => encodeLimit(record.MaxCPUsPerNode),
  max_cpus_per_socket: INFINITE,
  max_mem_per_cpu: ({ record }) => record.MaxMemPerCPU,
  max_mem_per_node: ({ record }) => (record.MaxMemPerCPU === undefined ? (record.MaxMemPerNode ?? 0) : undefined),
  'max_nodes max_nodes_orig': ({ record }) => encodeLimit(record.MaxNodes),
  'max_oversubscribe max_share': ({ record }) => encodeMaxShare(record.OverSubscribe),
  max_time: ({ record }) => encodeLimit(record.MaxTime),
  'min_nodes min_nodes_orig': ({ record }) => record.MinNodes,
  name: ({ record }) => record.name,
  nodes: ({ record, controller }) => foldHostlist(record.Nodes.map((node) => controller.setup.nodes[node].name)),
  priority_job_factor: ({ record }) => record.PriorityJobFactor,
  priority_tier: ({ record }) => record.PriorityTier,
  qos: ({ record }) => record.QOS,
  state_up: ({ record }) => PARTITION_STATES[record.State],
  total_cpus: ({ record, controller }) =>
    record.Nodes.reduce((sum, node) => sum + controller.setup.nodes[node].CPUs, 0),
  total_nodes: ({ record }) => record.Nodes.length,
});

export const RESERVATION_FIELDS = createFieldTable<Source<ReservationView>>({
  accounts: ({ record }) => record.Accounts?.join(),
  duration: ({ record }) => (record.end - record.start) / MINUTE,
  end_time: ({ record, controller }) => controller.calendar.epochSec + record.end,
  full_nodes: true,
  node_cnt: ({ record }) => record.nodeNames.length,
  node_list: ({ record }) => foldHostlist(record.nodeNames),
  partition: ({ record }) => record.PartitionName,
  start_time: ({ record, controller }) => controller.calendar.epochSec + record.start,
  users: ({ record }) => record.Users?.join(),
  'assoc_list features flags_set_node licenses': { substitute: undefined },
  flags: { substitute: 0 },
});

/** By the value of `job_state`. */
const JOB_STATES: readonly (JobState | 'SUSPENDED' | 'BOOT_FAIL')[] = [
  'PENDING',
  'RUNNING',
  'SUSPENDED',
  'COMPLETED',
  'CANCELLED',
  'FAILED',
  'TIMEOUT',
  'NODE_FAIL',
  'PREEMPTED',
  'BOOT_FAIL',
  'DEADLINE',
];

/** For a field that slurmctld derives unless the request states it. */
const getStated = (value: number | undefined, substitute: number): FieldValue => value ?? { substitute };

export const JOB_FIELDS = createFieldTable<Source<JobView>>({
  account: ({ record }) => record.account,
  array_job_id: ({ record }) => record.array?.id ?? 0,
  array_task_cnt: ({ record }) => record.array?.taskCount,
  array_task_id: ({ record }) => record.array?.taskId ?? NO_VAL,
  batch_host: ({ record }) => record.run?.nodeNames[0],
  cpus_per_tres: ({ record }) => formatPerGpu(record.request.resources.cpusPerGpu),
  features: ({ record, controller }) => getOptionText(record.request, 'constraint', controller),
  'gres tres_per_node': ({ record, controller }) => formatTresPerNode(record.request, controller),
  'gres_req tres_fmt_req_str': ({ record }) => formatAllocatedTres(record.tresNames, record.requestedTres),
  'het_job_id het_job_offset pack_job_id pack_job_offset reboot resizing site_factor spank_job_env_size': 0,
  job_id: ({ record }) => record.id,
  job_state: ({ record }) => JOB_STATES.indexOf(record.state),
  licenses: ({ record, controller }) => getOptionText(record.request, 'licenses', controller),
  max_cpus: NO_VAL,
  max_nodes: ({ record }) => getStated(record.request.resources.maxNodes, 0),
  mem_per_tres: ({ record }) => formatPerGpu(record.request.resources.memoryPerGpu),
  min_cpus: ({ record }) => record.requestedTres[CPU],
  'min_mem_per_cpu min_mem_per_node': { substitute: undefined },
  min_nodes: ({ record }) => record.requestedTres[record.tresNames.indexOf('node')],
  name: ({ record }) => record.request.name,
  nice: ({ record }) => NICE_OFFSET + (record.request.nice ?? 0),
  nodes: ({ record }) => record.run && foldHostlist(record.run.nodeNames),
  partition: ({ record }) => ((record.state === 'PENDING' && record.request.partitions) || record.partitions).join(),
  priority: ({ record }) => (record.isHeld ? 0 : { substitute: 1 }),
  qos: ({ record }) => record.qos,
  req_switch: ({ record }) => record.request.resources.switches?.count ?? 0,
  restart_cnt: ({ record }) => record.restartCount,
  resv_name: ({ record }) => record.request.reservation,
  start_time: ({ record: { run }, controller }) => getStated(run && controller.calendar.epochSec + run.start, 0),
  submit_time: ({ record, controller }) => controller.calendar.epochSec + record.submitTime,
  time_limit: ({ record }) => encodeMinutes(record.timeLimitMin),
  time_min: ({ record }) => encodeLimit(record.request.timeMinMin ?? 0),
  total_cpus: ({ record }) => getStated(record.run?.tres[CPU], record.requestedTres[CPU]),
  total_nodes: ({ record }) => record.run?.nodeNames.length ?? 0,
  tres_fmt_alloc_str: ({ record }) => record.run && formatAllocatedTres(record.tresNames, record.run.tres),
  tres_per_job: ({ record, controller }) => formatTresPerJob(record.request, controller),
  tres_per_task: ({ record }) => formatTresPerTask(record.request),
  user_id: ({ record }) => record.user.uid,
  // Slurm sets it only in some configurations.
  user_name: ({ record }) => ({ substitute: record.user.name }),
  [`admin_comment alloc_node argv batch_features burst_buffer comment container core_spec curr_dependency extra
  gres_used mcs_label orig_dependency original_sluid script selinux_context sluid spank_job_env std_err std_in std_out
  thread_spec tres_alloc_str tres_bind tres_freq tres_per_socket tres_req_str wckey work_dir`]: {
    substitute: undefined,
  },
  [`best_switch delay_boot derived_ec direct_set_prio end_time exit_code group_id pn_min_cpus pn_min_memory
  segment_size wait4switch wait4switch_start`]: { substitute: 0 },
});
