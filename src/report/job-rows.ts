// A job in Slurm's terms, as `run` prints it in JSON and the library returns it.
import {
  getReportedEnd,
  type JobRecord,
  type JobState,
  type Outcome,
  type Run,
  type TransientState,
} from '../model/outcome.ts';
import type { Scenario } from '../model/scenario.ts';
import { type Instant, MINUTE, UNLIMITED } from '../model/units.ts';
import { type Calendar, formatDate } from '../slurm/calendar.ts';
import { formatSbatchErrorLines } from '../slurm/error-messages.ts';
import { createHostlistFormatter } from '../slurm/hostlist.ts';
import { formatSqueueReason, type SqueueReason } from '../slurm/reasons.ts';
import { formatJobRef } from '../slurm/sbatch/dependency.ts';
import { formatAllocatedTres } from '../slurm/tres.ts';
import { computeWaitSec, countRunGpus, getEligibleTime } from '../study/job-metrics.ts';

/** Times are seconds from the scenario's start. A field is undefined where it does not apply. */
export interface JobRow {
  /** `5`, or `5_2` for a task of an array. */
  readonly id: string;
  readonly user: string;
  readonly account?: string;
  readonly qos?: string;
  readonly name: string;
  readonly state: JobState | TransientState;
  /** The time of the first submission. */
  readonly submit: Instant;
  /** This field and the next six describe the last run, if the job was requeued. */
  readonly start?: Instant;
  readonly end?: Instant;
  readonly partition?: string;
  readonly nodes?: string;
  readonly tres?: string;
  /** GPU indices by node. */
  readonly gpus?: Readonly<Record<string, readonly number[]>>;
  readonly backfilled?: boolean;
  readonly restarts?: number;
  /** sbatch's error lines, for a rejected job. */
  readonly errors?: readonly string[];
  /** The Reason of a pending job. Set only if the run recorded Reasons or has settled. */
  readonly reason?: SqueueReason;
  /** Each change of squeue's Reason, if the run recorded Reasons. */
  readonly reasons?: readonly (readonly [Instant, SqueueReason])[];
  /** When no hold, dependency or begin time was left. */
  readonly eligible?: Instant;
  /** The seconds for which a job that has started was pending. */
  readonly wait?: number;
  /** Of the last run. */
  readonly gpuCount?: number;
  /** In seconds: that of the last run, or else the requested one. Undefined if it is unlimited. */
  readonly timeLimit?: number;
  /** `submit`, `start` and `end` as dates in the scenario's time zone. */
  readonly submitDate: string;
  readonly startDate?: string;
  readonly endDate?: string;
}

export function formatJobId({ spec, task }: JobRecord): string {
  return formatJobRef({ id: spec.id, task });
}

export function createJobRow(
  job: JobRecord,
  scenario: Pick<Scenario, 'nodes'> & Calendar,
  outcome: Pick<Outcome, 'tresNames' | 'settled'>,
): JobRow {
  const { spec, run, reasons, reason } = job;
  const { nodes } = scenario;
  const timeLimitMin = run?.timeLimitMin ?? spec.request.timeLimitMin ?? UNLIMITED;
  return {
    id: formatJobId(job),
    user: spec.user,
    account: job.account,
    qos: job.qos,
    name: spec.request.name,
    state: job.transientState ?? job.state,
    submit: spec.at,
    start: run?.start,
    end: getReportedEnd(run, job.end),
    partition: run?.partition,
    nodes: run && formatRunNodes(run, scenario),
    tres: run && formatAllocatedTres(outcome.tresNames, run.tres),
    gpus: run && groupGpusByNode(run, scenario),
    backfilled: run?.backfilled,
    restarts: job.restarts || undefined,
    errors: job.refusal && formatSbatchErrorLines(job.refusal),
    reason:
      reason && job.state === 'PENDING' && (reasons || outcome.settled) ? formatSqueueReason(reason, nodes) : undefined,
    reasons: job.refusal ? undefined : reasons?.map((change) => [change.at, formatSqueueReason(change.reason, nodes)]),
    eligible: getEligibleTime(job),
    wait: run && computeWaitSec(job, run.start),
    gpuCount: run && countRunGpus(run),
    timeLimit: timeLimitMin < UNLIMITED ? timeLimitMin * MINUTE : undefined,
    submitDate: formatDate(spec.at, scenario),
    startDate: run && formatDate(run.start, scenario),
    endDate: job.end === undefined ? undefined : formatDate(job.end, scenario),
  };
}

export function formatRunNodes(run: Run, { nodes }: Pick<Scenario, 'nodes'>): string {
  const { shares } = run;
  if (shares.length === 1) return nodes[shares[0].node].name;
  const formatHostlist = hostlistFormatters.getOrInsertComputed(nodes, () =>
    createHostlistFormatter(nodes.map(({ name }) => name)),
  );
  return formatHostlist(shares.map(({ node }) => node));
}

const hostlistFormatters = new WeakMap<Scenario['nodes'], ReturnType<typeof createHostlistFormatter>>();

function groupGpusByNode(run: Run, { nodes }: Pick<Scenario, 'nodes'>): Record<string, readonly number[]> {
  const byNode: Record<string, readonly number[]> = Object.create(null);
  for (const { node, gpus } of run.shares) if (gpus.length > 0) byNode[nodes[node].name] = gpus;
  return byNode;
}
