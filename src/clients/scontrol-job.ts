import { canRequeue } from '../engine/query.ts';
import { forcesOversubscription, getJobsPerCore, type Partition } from '../model/cluster.ts';
import { getComponentOffset, getSubmittedId } from '../model/het-job.ts';
import { computeActiveSec } from '../model/outcome.ts';
import type { Resources } from '../model/request.ts';
import { type Instant, UNLIMITED } from '../model/units.ts';
import { formatDate } from '../slurm/calendar.ts';
import { formatDuration, formatMinutes } from '../slurm/duration.ts';
import { formatWholeMemory } from '../slurm/size.ts';
import { NULL } from './format.ts';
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
import type { JobView } from './job-view.ts';

/** The start of a job replaces what it has requested by what its partition imposes. */
function formatOverSubscribe(
  { exclusive, oversubscribe }: Resources,
  partition: Partition,
  hasStarted: boolean,
): string {
  const isForced = forcesOversubscription(partition) && getJobsPerCore(partition) > 1;
  const isExclusive = partition.OverSubscribe === 'EXCLUSIVE';
  if (hasStarted && (isForced || isExclusive)) return isForced ? 'YES' : 'NO';
  if (oversubscribe) return 'YES';
  if (exclusive === 'node' || isExclusive) return 'NO';
  return exclusive === 'user' ? 'USER' : isForced ? 'YES' : 'OK';
}

/** Lines of `Key=value` pairs. Pairs with an undefined value are omitted. */
export type ScontrolRecord = readonly Readonly<Record<string, string | number | undefined>>[];

/** A pending job also reports its maximum node count, which equals the minimum until it has had a trial placement. */
function formatNodeRange({ state, job, partitionRequest, nodeCount }: JobView): string {
  const { maxNodes, cpusPerTask, tasksPerNode } = partitionRequest.selection.details;
  const isEstimated = job.request.hold && !tasksPerNode && cpusPerTask <= 1;
  const max = isEstimated ? Math.max(nodeCount, maxNodes) : maxNodes;
  return state === 'PENDING' && max > 0 ? `${nodeCount}-${max}` : String(nodeCount);
}

export function createJobRecord(view: JobView): ScontrolRecord {
  const { job, partitionRequest, tasks, simulation } = view;
  const { state } = simulation;
  const { request, run, submission } = job;
  const { resources } = request;
  const { selection } = partitionRequest;
  const suspension = run?.suspensions?.at(-1);
  const formatTime = (time: Instant | undefined, fallback = 'Unknown'): string =>
    time === undefined || time === UNLIMITED ? fallback : formatDate(time, state.calendar);
  const hetJobId = getSubmittedId(submission.spec.id);
  const hetJob = state.hetJobs.get(hetJobId);
  const perTask = [
    resources.cpusPerTask ? `cpu=${resources.cpusPerTask}` : '',
    formatGresLists(resources.gpusPerTask).replace(/:(\d+)(?=,|$)/g, '=$1'),
  ];
  return [
    {
      JobId: view.numericId,
      HetJobId: hetJob && hetJobId,
      HetJobOffset: hetJob && getComponentOffset(submission.spec.id),
      ArrayJobId: tasks && submission.spec.id,
      ArrayTaskId: tasks && view.taskText,
      ArrayTaskThrottle: view.throttle,
      JobName: request.name,
    },
    { HetJobIdSet: hetJob && `${hetJobId}-${hetJobId + hetJob.componentCount - 1}` },
    { UserId: `${submission.spec.user}(${getUid(view)})`, MCS_label: 'N/A' },
    {
      Priority: view.priority,
      Nice: request.nice ?? 0,
      Account: getAccountName(view),
      QOS: view.qos,
    },
    {
      JobState: view.controllerState,
      Reason: view.reason.replaceAll(' ', '_'),
      Dependency: formatUnmetDependencies(view),
    },
    {
      Requeue: Number(canRequeue(state, job)),
      Restarts: job.restartCount,
      BatchFlag: 1,
      Reboot: 0,
      ExitCode: `${view.exitStatus}:${view.wasKilled && view.exitStatus === 0 ? 15 : 0}`,
    },
    {
      RunTime: formatDuration(view.elapsedSec),
      TimeLimit: formatMinutes(view.timeLimitMin),
      TimeMin: job.timeMinMin === undefined ? 'N/A' : formatMinutes(job.timeMinMin),
    },
    { SubmitTime: formatTime(job.submittedAt), EligibleTime: formatTime(job.beginTime) },
    { AccrueTime: formatTime(job.accrueTime) },
    { StartTime: formatTime(view.start), EndTime: formatTime(view.end), Deadline: formatTime(job.deadline, 'N/A') },
    {
      SuspendTime: formatTime(suspension?.until ?? suspension?.from, 'None'),
      SecsPreSuspend: run && suspension ? computeActiveSec(run, run.start, suspension.from) : 0,
      Scheduler: run && (run.backfilled ? 'Backfill' : 'Main'),
    },
    { Partition: view.partitions.join() },
    {
      ReqNodeList: formatNodeNames(resources.nodeList) || NULL,
      ExcNodeList: formatNodeNames(resources.excludedNodes) || NULL,
    },
    { NodeList: view.nodeList, SchedNodeList: view.plannedNodeList },
    { BatchHost: run && state.cluster.setup.nodes[view.nodes[0]].name },
    {
      NumNodes: formatNodeRange(view),
      NumCPUs: view.cpuCount,
      NumTasks: view.endedRun && !run && !selection.details.tasks ? 'N/A' : getTaskCount(view),
      'CPUs/Task': Math.max(1, selection.cpusPerTask),
    },
    { ReqTRES: formatJobTres(view, partitionRequest.tres) },
    { AllocTRES: run ? formatJobTres(view, run.allocation.tres) : NULL },
    {
      MinCPUsNode: selection.minCpusPerNode,
      [selection.memory.perCpu ? 'MinMemoryCPU' : 'MinMemoryNode']: selection.memoryPerGpu
        ? undefined
        : formatMinMemory(view),
      MinTmpDiskNode: resources.tmpDiskPerNode ? formatWholeMemory(resources.tmpDiskPerNode) : 0,
    },
    { Features: formatJobFeatures(view), DelayBoot: '00:00:00' },
    { Reservation: run?.reservation ?? request.reservation },
    {
      OverSubscribe: formatOverSubscribe(
        resources,
        state.cluster.setup.partitions[partitionRequest.partition],
        job.run !== undefined,
      ),
      Contiguous: Number(selection.isContiguous),
      Licenses: formatJobLicenses(view),
      Network: NULL,
    },
    { SegmentSize: state.cluster.behaviours.showsSegmentSize ? resources.segmentSize : undefined },
    { TresPerJob: formatGresLists(resources.gpus) || undefined },
    { TresPerNode: formatGresPerNode(view) || undefined },
    { TresPerTask: perTask.filter(Boolean).join() || undefined },
  ];
}
