// Power saving. slurmctld scans the nodes: it powers up those that jobs need, and powers down those that have been idle
// for longer than SuspendTime. Each timeout expires in the second after its length.
import type { NodeIndex } from '../../model/cluster.ts';
import { type Instant, MINUTE, NEVER } from '../../model/units.ts';
import { roundUp, TIME_LIMIT_CHECK_INTERVAL_SEC } from '../common/time.ts';
import { isNodeIdle } from '../jobs/completion.ts';
import { areNodesUp } from '../jobs/configuring.ts';
import { launchJob } from '../jobs/lifecycle.ts';
import { evictJobs } from '../jobs/node-failure.ts';
import { isActive } from '../resources/reservations.ts';
import type { RunningJob } from '../state/job.ts';
import type { NodePower } from '../state/node-power.ts';
import type { State } from '../state/state.ts';

/** A token bucket holds the tokens of one default power_save_interval. */
const BURST_SEC = 10;

/** Takes a token of ResumeRate or SuspendRate. If there is none, schedules a scan for when there is. */
function consumeToken({ cluster, now }: State, power: NodePower, setting: keyof NodePower['spentUntil']): boolean {
  const rate = cluster.config[setting];
  if (rate === 0) return true;
  const periodSec = MINUTE / rate;
  const tokenTime = Math.max(power.spentUntil[setting] + periodSec, now - Math.max(0, BURST_SEC - periodSec));
  if (tokenTime > now) power.scheduleScan(Math.ceil(tokenTime));
  else power.spentUntil[setting] = tokenTime;
  return tokenTime <= now;
}

/** Schedules a scan for `time` if that is still to come. */
function isDue({ now }: State, power: NodePower, time: Instant): boolean {
  if (time > now) power.scheduleScan(time);
  return time <= now;
}

function listReadyJobs(state: State): RunningJob[] {
  return state.runningJobs.jobs.filter(({ run }) => run.isConfiguring && areNodesUp(state, run.allocation));
}

function finishBoots(state: State, power: NodePower): void {
  const { bootDurations } = state.cluster.powerPolicy;
  for (
    let node = power.states.indexOf('POWERING_UP');
    node >= 0;
    node = power.states.indexOf('POWERING_UP', node + 1)
  ) {
    if (!isDue(state, power, power.changeTimes[node] + bootDurations[node])) continue;
    state.modifyPower().setState(node, undefined, state.now);
    state.markUpdated();
  }
}

/** The first step of a second. It is the check of time limits that finds the jobs whose nodes have booted. */
export function registerBootedNodes(state: State, power: NodePower): void {
  if (state.now < power.nextTime) return;
  finishBoots(state, power);
  if (state.now % TIME_LIMIT_CHECK_INTERVAL_SEC === 0) for (const job of listReadyJobs(state)) launchJob(state, job);
}

/** The last step of a second. */
export function scanNodePower(state: State, power: NodePower): void {
  const { cluster, now } = state;
  // These exclusions can end with any start of a job, or any change of a reservation.
  const hasVaryingExclusions =
    cluster.powerPolicy.partialExclusions.length > 0 || cluster.config.SuspendExcStates.length > 0;
  if (now < power.nextTime && !hasVaryingExclusions) return;
  power.nextTime = NEVER;
  const keptNodes = listKeptNodes(state, power);
  resumeNodes(state, power);
  finishBoots(state, power);
  for (let node = 0; node < power.states.length; node++) updateNode(state, power, node, keptNodes);
  for (const job of listReadyJobs(state)) {
    // A boot that takes no time does not delay the job.
    if (job.run.start === now) launchJob(state, job);
    else power.scheduleScan(roundUp(now + 1, TIME_LIMIT_CHECK_INTERVAL_SEC));
  }
}

function resumeNodes(state: State, power: NodePower): void {
  for (const node of power.resumeQueue) {
    if (!consumeToken(state, power, 'ResumeRate')) return;
    power.resumeQueue.delete(node);
    state.modifyPower().setState(node, 'POWERING_UP', state.now);
    state.markUpdated();
  }
}

/** The idle nodes that stay up so that each `hostlist:count` of SuspendExcNodes has `count` nodes up. */
function listKeptNodes(state: State, power: NodePower): NodeIndex[] {
  return state.cluster.powerPolicy.partialExclusions.flatMap(({ nodes, count }) => {
    const upNodes = nodes.filter((node) => power.states[node] === undefined);
    const idleNodes = upNodes.filter((node) => isNodeIdle(state, node));
    const busyCount = upNodes.filter((node) => !isNodeIdle(state, node) && !state.drainedNodes.has(node)).length;
    return idleNodes.slice(0, Math.max(0, count - busyCount));
  });
}

function hasExcludedState(state: State, node: NodeIndex): boolean {
  return state.cluster.config.SuspendExcStates.some((excludedState) => {
    if (excludedState === 'DOWN') return state.downNodes.has(node);
    if (excludedState === 'DRAIN') return state.drainedNodes.has(node);
    return state.reservations.some(
      (reservation) =>
        reservation.nodes.has(node) &&
        isActive(state, reservation) &&
        (excludedState === 'RESERVED' || reservation.flags.includes('MAINT')),
    );
  });
}

function updateNode(state: State, power: NodePower, node: NodeIndex, keptNodes: readonly NodeIndex[]): void {
  const { suspendTimes, suspendTimeouts, resumeTimeouts } = state.cluster.powerPolicy;
  const hasExpired = (seconds: number): boolean => isDue(state, power, power.changeTimes[node] + seconds + 1);
  const powerState = power.states[node];
  if (powerState === 'POWERING_UP') {
    if (hasExpired(resumeTimeouts[node])) failBoot(state, node);
  } else if (powerState === 'POWERING_DOWN') {
    if (hasExpired(suspendTimeouts[node])) finishPowerDown(state, node);
  } else if (isNodeIdle(state, node) && !state.cluster.setup.nodes[node].isAbsent) {
    const isUnneeded =
      power.flaggedNodes.has(node) ||
      (powerState === undefined &&
        hasExpired(suspendTimes[node]) &&
        !keptNodes.includes(node) &&
        !hasExcludedState(state, node));
    if (isUnneeded && consumeToken(state, power, 'SuspendRate')) beginPowerDown(state, node);
  }
}

function beginPowerDown(state: State, node: NodeIndex): void {
  const { cluster, now } = state;
  const power = state.modifyPower();
  const returnsToService =
    cluster.config.SlurmctldParameters.idle_on_node_suspend ||
    (power.flaggedNodes.has(node) && state.drainedNodes.has(node));
  power.setState(node, 'POWERING_DOWN', now);
  power.flaggedNodes.delete(node);
  power.resumeQueue.delete(node);
  power.scheduleScan(now + cluster.powerPolicy.suspendTimeouts[node] + 1);
  state.setNodeWithheld(node, true);
  if (returnsToService && cluster.setup.nodes[node].invalidReason === undefined) state.setNodeState(node, 'UP');
  state.markUpdated();
}

export function finishPowerDown(state: State, node: NodeIndex): void {
  state.modifyPower().setState(node, 'POWERED_DOWN', state.now);
  state.setNodeWithheld(node, false);
  state.markUpdated();
}

function failBoot(state: State, node: NodeIndex): void {
  state.modifyPower().flaggedNodes.delete(node);
  finishPowerDown(state, node);
  state.setNodeState(node, 'DOWN');
  state.setNodeReasons(new Map(state.nodeReasons).set(node, 'ResumeTimeout reached'));
  evictJobs(state, node);
}
