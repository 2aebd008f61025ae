// One step of a cluster's clock. See "How time passes" in docs/real-slurm.md.
import type { Cluster, QueueRow } from './cluster.ts';

interface StepActions {
  /** Lets the jobs exit that have run their `runtime`. */
  endJobs?: () => void;
  /** Runs commands and submits jobs. */
  applyInput?: () => void;
}

interface StepResult {
  /** Whether slurmctld logged anything. */
  hasChanged: boolean;
  /** The queue after the step, if the step had to read it. */
  rows?: QueueRow[];
}

/**
 * Lets jobs that the last pass killed finish, and the main scheduler use what they freed.
 * Returns the resulting queue, or undefined if the pass logged nothing.
 */
function waitForKilledJobs(cluster: Cluster): QueueRow[] | undefined {
  let log = cluster.readNewLog();
  if (!log) return undefined;
  for (;;) {
    const { rows, hadTransition } = cluster.readStableQueue();
    if (!hadTransition && !log.includes('preempted JobId')) return rows;
    cluster.runMain();
    log = cluster.readNewLog();
  }
}

/** Runs the main scheduler and then backfill, each if it is due. */
export function runSchedulers(cluster: Cluster): StepResult {
  cluster.runMain();
  const rowsAfterMain = waitForKilledJobs(cluster);
  if (cluster.hasBackfill) cluster.sandbox.runPass('backfill');
  const rows = waitForKilledJobs(cluster);
  return { hasChanged: (rowsAfterMain ?? rows) !== undefined, rows };
}

/** The scan can wake backfill. Returns the queue if anything has changed. */
function runPowerScan(cluster: Cluster, now: number): QueueRow[] | undefined {
  cluster.sandbox.runPass('power');
  const rows = waitForKilledJobs(cluster);
  if (cluster.hasBackfill) cluster.sandbox.runPass('backfill');
  const rowsAfterBackfill = waitForKilledJobs(cluster);
  cluster.lifecycle.applyPowerStates(now);
  return rowsAfterBackfill ?? rows;
}

/** Sets the clock to `epoch + now`. In order: priorities, boots, ends, `applyInput`, the schedulers, power. */
export function runStep(cluster: Cluster, epoch: number, now: number, actions: StepActions): StepResult {
  const { sandbox, priorityPeriod } = cluster;
  sandbox.setClock(epoch + now);
  if (priorityPeriod && now % priorityPeriod === 0) sandbox.runPass('priority');
  cluster.lifecycle.finishDueWork(now);
  actions.endJobs?.();
  sandbox.runPass('timers');
  const hasAnyEnded = cluster.readNewLog() !== '';
  if (hasAnyEnded) cluster.readStableQueue();
  actions.applyInput?.();
  const { hasChanged, rows } = runSchedulers(cluster);
  const rowsAfterScan = cluster.lifecycle.hasPowerSaving ? runPowerScan(cluster, now) : undefined;
  return { hasChanged: hasAnyEnded || hasChanged || rowsAfterScan !== undefined, rows: rowsAfterScan ?? rows };
}
