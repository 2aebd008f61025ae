import { type Instant, MINUTE, UNLIMITED } from '../model/units.ts';
import { formatDate } from '../slurm/calendar.ts';
import type { Field } from './columns.ts';
import { formatFixed, formatShortDuration, formatShortMinutes, NULL } from './format.ts';
import {
  formatGresLists,
  formatGresPerNode,
  formatJobFeatures,
  formatJobLicenses,
  formatJobTres,
  formatMinMemory,
  formatNodeNames,
  formatUnmetDependencies,
  getAccountName,
  getTaskCount,
  getUid,
} from './job-fields.ts';
import { FLAG_STATE_CODES, STATE_CODES } from './job-states.ts';
import type { JobView } from './job-view.ts';

const STATES_WITH_REASON = ['PENDING', 'FAILED', 'TIMEOUT', 'DEADLINE'];

function formatTime({ simulation }: JobView, time: Instant | undefined): string {
  if (time === UNLIMITED) return 'NONE';
  return time === undefined ? 'N/A' : formatDate(time, simulation.state.calendar);
}

export function getStateCode({ controllerState }: JobView): string {
  return { ...STATE_CODES, ...FLAG_STATE_CODES }[controllerState];
}

const alwaysOverflows = (): boolean => true;
/** A duration is never truncated, but text such as `UNLIMITED` in the same column is. */
const isDuration = (text: string): boolean => /^\d/.test(text);

// biome-ignore format: one field per line
export const SQUEUE_FIELDS: readonly Field<JobView>[] = [
  { letter: 'i', name: 'JobArrayID', title: 'JOBID', format: (view) => view.id },
  { letter: 'A', name: 'JobID', title: 'JOBID', format: (view) => view.numericId },
  { letter: 'F', name: 'ArrayJobID', title: 'ARRAY_JOB_ID', format: (view) => view.numericId },
  { letter: 'K', name: 'ArrayTaskID', title: 'ARRAY_TASK_ID', format: (view) => view.taskText || 'N/A' },
  { letter: 'j', name: 'Name', title: 'NAME', format: ({ job }) => job.request.name },
  { letter: 'u', name: 'UserName', title: 'USER', format: ({ job }) => job.submission.spec.user },
  { letter: 'U', name: 'UserID', title: 'UID', format: getUid },
  { letter: 'a', name: 'Account', title: 'ACCOUNT', format: getAccountName },
  { letter: 'q', name: 'QOS', title: 'QOS', format: ({ qos }) => qos },
  { letter: 'P', name: 'Partition', title: 'PARTITION', format: (view) => view.partitions.join() },
  { letter: 'v', name: 'Reservation', title: 'RESERVATION', format: ({ job }) => job.request.reservation ?? NULL },
  { letter: 't', name: 'StateCompact', title: 'ST', format: getStateCode },
  { letter: 'T', name: 'State', title: 'STATE', format: (view) => view.controllerState },
  { letter: 'r', name: 'Reason', title: 'REASON', format: (view) => view.reason },
  { letter: 'R', name: 'ReasonList', title: 'NODELIST(REASON)', format: (view) => (STATES_WITH_REASON.includes(view.state) ? `(${view.reason})` : view.nodeList), canOverflow: (text) => text[0] !== '(' },
  { letter: 'E', name: 'Dependency', title: 'DEPENDENCY', format: formatUnmetDependencies },
  { letter: 'Q', name: 'PriorityLong', title: 'PRIORITY', format: (view) => view.priority },
  { letter: 'p', name: 'Priority', title: 'PRIORITY', format: (view) => formatFixed(view.priority / 0xffffffff, 14) },
  { letter: 'y', name: 'Nice', title: 'NICE', format: ({ job }) => job.request.nice ?? 0 },
  { letter: 'V', name: 'SubmitTime', title: 'SUBMIT_TIME', format: (view) => formatTime(view, view.job.submittedAt) },
  { name: 'EligibleTime', title: 'ELIGIBLE_TIME', format: (view) => formatTime(view, view.job.beginTime) },
  { letter: 'S', name: 'StartTime', title: 'START_TIME', format: (view) => formatTime(view, view.start) },
  { letter: 'e', name: 'EndTime', title: 'END_TIME', format: (view) => formatTime(view, view.end) },
  { letter: 'M', name: 'TimeUsed', title: 'TIME', format: (view) => formatShortDuration(view.elapsedSec), canOverflow: isDuration },
  { letter: 'l', name: 'TimeLimit', title: 'TIME_LIMIT', format: (view) => formatShortMinutes(view.timeLimitMin, 'UNLIMITED'), canOverflow: isDuration },
  { letter: 'L', name: 'TimeLeft', title: 'TIME_LEFT', format: ({ timeLimitMin, elapsedSec }) => (timeLimitMin === UNLIMITED ? 'UNLIMITED' : formatShortDuration(timeLimitMin * MINUTE - elapsedSec)), canOverflow: isDuration },
  { letter: 'D', name: 'NumNodes', title: 'NODES', format: (view) => view.nodeCount },
  { letter: 'C', name: 'NumCPUs', title: 'CPUS', format: (view) => view.cpuCount },
  { name: 'NumTasks', title: 'TASKS', format: getTaskCount },
  { letter: 'c', name: 'MinCPUs', title: 'MIN_CPUS', format: ({ partitionRequest }) => partitionRequest.selection.minCpusPerNode },
  { letter: 'm', name: 'MinMemory', title: 'MIN_MEMORY', format: formatMinMemory },
  { letter: 'b', name: 'tres-per-node', title: 'TRES_PER_NODE', format: (view) => formatGresPerNode(view) || 'N/A' },
  { name: 'Gres', title: 'TRES_PER_NODE', format: (view) => formatGresPerNode(view) || 'N/A' },
  { name: 'tres-per-job', title: 'TRES_PER_JOB', format: ({ job }) => formatGresLists(job.request.resources.gpus) || 'N/A' },
  { name: 'tres-alloc', title: 'TRES_ALLOC', format: (view) => formatJobTres(view, view.job.run?.allocation.tres ?? view.partitionRequest.tres) },
  { letter: 'f', name: 'Feature', title: 'FEATURES', format: formatJobFeatures },
  { letter: 'W', name: 'Licenses', title: 'LICENSES', format: formatJobLicenses },
  { letter: 'n', name: 'ReqNodes', title: 'REQ_NODES', format: ({ job }) => formatNodeNames(job.request.resources.nodeList) },
  { letter: 'x', name: 'ExcNodes', title: 'EXC_NODES', format: ({ job }) => formatNodeNames(job.request.resources.excludedNodes) },
  { letter: 'N', name: 'NodeList', title: 'NODELIST', format: (view) => view.nodeList, canOverflow: alwaysOverflows },
  { letter: 'Y', name: 'SchedNodes', title: 'SCHEDNODES', format: (view) => view.plannedNodeList ?? NULL, canOverflow: alwaysOverflows },
  { letter: 'B', name: 'BatchHost', title: 'EXEC_HOST', format: ({ nodes, simulation }) => simulation.state.cluster.setup.nodes[nodes[0]]?.name ?? 'n/a' },
  { name: 'RestartCnt', title: 'RESTART_COUNT', format: ({ job }) => job.restartCount },
];
