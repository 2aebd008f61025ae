import type { ResultCounts } from './judge.ts';
import type { Fault } from './stop-record.ts';

/** Of the results at stops where nothing is hidden or unmodelled. */
const MIN_CONCLUSIVE_PERCENT = 90;

export interface StopReport {
  seed: number;
  stopNumber: number;
  outputDirectory: string;
  user: string;
  unknowns: string[];
  faults: Fault[];
  counts: ResultCounts;
  /** The distinct caveats of the stop's results. */
  caveats: string[];
  /** How late the fix was applied. Undefined if none was. */
  fixDelaySec?: number;
}

export function formatStopReport(report: StopReport, slurm?: string): string {
  const { seed, stopNumber, outputDirectory, user, unknowns, faults, counts, caveats } = report;
  const context = [`${counts.conclusive}/${counts.total} conclusive`, ...unknowns].join('; ');
  const heading = `seed ${seed} stop ${stopNumber}: ${faults.length ? 'FAULT' : 'ok'} (${context})`;
  const lines = [heading, ...(unknowns.length ? [] : caveats.map((caveat) => `  caveat: ${caveat}`))];
  if (faults.length === 0) return lines.join('\n');
  return [
    ...lines,
    ...faults.map(({ kind, message }) => `  ${kind}: ${message}`),
    `  snapshots by ${user}, slurmsim's output and Slurm's log: ${outputDirectory}`,
    `  repeat: npm run -s real-slurm -- live --from ${seed} --count ${stopNumber}${slurm ? ` --slurm ${slurm}` : ''}`,
  ].join('\n');
}

function sumCounts(reports: StopReport[]): ResultCounts {
  const sum = (key: keyof ResultCounts): number => reports.reduce((total, { counts }) => total + counts[key], 0);
  return { total: sum('total'), conclusive: sum('conclusive') };
}

const formatCounts = ({ conclusive, total }: ResultCounts): string =>
  `${conclusive}/${total}${total ? ` (${((100 * conclusive) / total).toFixed(1)}%)` : ''}`;

export function summarizeReports(reports: StopReport[], expectedCount: number): { text: string; hasPassed: boolean } {
  const passedCount = reports.filter(({ faults }) => faults.length === 0).length;
  const fixDelays = reports.flatMap(({ fixDelaySec }) => fixDelaySec ?? []);
  const fullyKnown = sumCounts(reports.filter(({ unknowns }) => unknowns.length === 0));
  const isConclusiveEnough = 100 * fullyKnown.conclusive >= MIN_CONCLUSIVE_PERCENT * fullyKnown.total;
  const lines = [
    `${passedCount}/${expectedCount} stops without a fault`,
    `fixes applied: ${fixDelays.length}, of which ${fixDelays.filter((delaySec) => delaySec > 0).length} late`,
    `conclusive results: ${formatCounts(sumCounts(reports))}`,
    `where nothing is hidden or unmodelled: ${formatCounts(fullyKnown)}`,
    ...(isConclusiveEnough ? [] : [`FAULT: expected at least ${MIN_CONCLUSIVE_PERCENT}%`]),
  ];
  return { text: lines.join('\n'), hasPassed: passedCount > 0 && passedCount === expectedCount && isConclusiveEnough };
}
