// Summaries of `why`, `check` and `idle` as CSV. JSON has the full results.
import { formatIndices } from '../../slurm/hostlist.ts';
import { formatCaveat } from '../caveats.ts';
import { formatCsv } from '../csv.ts';
import type { CheckData } from './check-data.ts';
import type { AnswerData } from './explanation-data.ts';
import type { IdleData } from './idle-data.ts';

export function formatExplanationsCsv(explanations: Iterable<AnswerData>): Iterable<string> {
  return formatCsv(
    ['id', 'at', 'state', 'reason', 'verdict', 'start', 'kind', 'setting', 'summary', 'conclusive', 'caveats', 'end'],
    Array.from(
      explanations,
      ({ id, at, state, reason, verdict, start, blockers: [mainBlocker], summary, conclusive, caveats, end }) => [
        id,
        at,
        state,
        reason,
        verdict,
        start,
        mainBlocker?.kind,
        mainBlocker?.setting,
        summary,
        String(conclusive),
        caveats.map(formatCaveat).join('; '),
        end,
      ],
    ),
  );
}

const PLAN_COLUMNS = ['end', 'probability', 'segmentCount', 'segmentSec'] as const;

/** One row for the job as submitted, then one row per partition. */
export function formatCheckCsv({ jobs: [job], partitions, ...plan }: CheckData): Iterable<string> {
  return formatCsv(
    ['partition', 'verdict', 'start', 'cause', 'conclusive', 'summary', 'caveats', ...PLAN_COLUMNS],
    [{ ...job, ...plan, partition: '' }, ...partitions].map(
      ({ partition, verdict, start, blockers, conclusive, ...row }, index) => [
        partition,
        verdict,
        start,
        blockers[0]?.summary,
        String(conclusive),
        ...(index === 0 ? [plan.summary ?? job.summary, job.caveats.map(formatCaveat).join('; ')] : ['', '']),
        ...PLAN_COLUMNS.map((column) => row[column]),
      ],
    ),
  );
}

export function formatIdleCsv({ nodes }: IdleData): Iterable<string> {
  return formatCsv(
    ['node', 'free', 'gpus', 'cause', 'jobs'],
    nodes.map(({ node, gpus, cause, jobs }) => [node, gpus.length, formatIndices(gpus), cause, jobs.join(' ')]),
  );
}
