import {
  computePriorityTerms,
  getPriority,
  type Job,
  type PartitionRequest,
  type PriorityFactor,
  type ReadonlyState,
  type Simulation,
} from '../engine/query.ts';
import type { Config } from '../model/config.ts';
import { isNamedBy } from '../model/het-job.ts';
import { formatJobRef } from '../slurm/sbatch/dependency.ts';
import { BadValue } from '../util/bad-value.ts';
import type { Client, ClientArguments } from './client.ts';
import { type Field, formatColumnLine, formatColumnLines, selectColumns } from './columns.ts';
import { formatFixed, NULL } from './format.ts';

/** A pending job in one of its partitions. */
interface Row {
  readonly state: ReadonlyState;
  readonly job: Job;
  readonly partitionRequest: PartitionRequest;
  readonly terms: Readonly<Record<PriorityFactor, number>>;
}

interface SprioField extends Field<Row> {
  /** The value that `--weights` prints. */
  readonly getWeight?: (config: Config) => string | number;
}

// biome-ignore format: one factor per line
const FACTORS = [
  { letter: 'A', title: 'AGE', setting: 'PriorityWeightAge', factor: 'age' },
  { letter: 'B', title: 'ASSOC', setting: 'PriorityWeightAssoc', factor: 'association' },
  { letter: 'F', title: 'FAIRSHARE', setting: 'PriorityWeightFairshare', factor: 'fair-share' },
  { letter: 'J', title: 'JOBSIZE', setting: 'PriorityWeightJobSize', factor: 'size' },
  { letter: 'P', title: 'PARTITION', setting: 'PriorityWeightPartition', factor: 'partition' },
  { letter: 'Q', title: 'QOS', setting: 'PriorityWeightQOS', factor: 'qos' },
] as const;

/** A priority that an administrator has set has no factors. */
function hasDirectPriority({ job }: Row): boolean {
  return job.fixedPriority !== undefined;
}

function formatTresTerms(row: Row, formatTerm: (term: number, weight: number) => string): string {
  const { tres, config } = row.state.cluster;
  const terms = hasDirectPriority(row) ? [] : row.partitionRequest.priorityTerms.tres;
  return terms
    .flatMap((term, index) =>
      term ? `${tres.names[index]}=${formatTerm(term, config.PriorityWeightTRES.get(tres.names[index]) ?? 1)}` : [],
    )
    .join();
}

// biome-ignore format: one field per line
const FIELDS: readonly SprioField[] = [
  { letter: 'i', title: 'JOBID', format: ({ job }) => formatJobRef({ id: job.submission.spec.id }), getWeight: () => 'Weights' },
  { letter: 'r', title: 'PARTITION', format: ({ state, partitionRequest }) => state.cluster.setup.partitions[partitionRequest.partition].name },
  { letter: 'u', title: 'USER', format: ({ job }) => job.submission.spec.user },
  { letter: 'o', title: 'ACCOUNT', format: ({ partitionRequest }) => partitionRequest.limits.association?.account ?? NULL },
  { letter: 'n', title: 'QOSNAME', format: ({ partitionRequest }) => partitionRequest.limits.qos.name },
  { letter: 'Y', title: 'PRIORITY', format: ({ state, job, partitionRequest }) => getPriority(state, job, partitionRequest) },
  { letter: 'y', title: 'PRIORITY', format: (row) => formatFixed(getPriority(row.state, row.job, row.partitionRequest) / (hasDirectPriority(row) ? 1 : 0xffffffff), 14) },
  { letter: 'S', title: 'SITE', format: () => 0, getWeight: () => 1 },
  { letter: 'N', title: 'NICE', format: (row) => (hasDirectPriority(row) ? 0 : (row.job.request.nice ?? 0)) },
  { letter: 'T', title: 'TRES', format: (row) => formatTresTerms(row, (term) => formatFixed(term, 0)), getWeight: (config) => Array.from(config.PriorityWeightTRES, (pair) => pair.join('=')).join() },
  { letter: 't', title: 'TRES', format: (row) => formatTresTerms(row, (term, weight) => formatFixed(term / weight, 2)) },
  ...FACTORS.flatMap(({ letter, title, setting, factor }): SprioField[] => [
    { letter, title, format: (row) => (hasDirectPriority(row) ? 0 : formatFixed(row.terms[factor], 0)), getWeight: (config) => config[setting] },
    { letter: letter.toLowerCase(), title, format: (row) => (hasDirectPriority(row) ? 0 : formatFixed(row.terms[factor] / (row.state.cluster.config[setting] || 1), 7)), getWeight: (config) => config[setting] },
  ]),
];

/** Without --long, the format includes only the factors with a nonzero weight. */
function getDefaultFormat(config: Config, args: ClientArguments): string {
  const isNormalised = args.has('norm');
  if (args.has('long')) {
    return isNormalised
      ? '%.15i %9r %.8u %.8o %10y %10a %10b %10f %10j %10p %10n %10q %20t'
      : '%.15i %9r %.8u %.8o %.10Y %.10S %.10A %.10B %.10F %.10J %.10P %.10n %.10Q %.11N %.20T';
  }
  const factors = FACTORS.flatMap(({ letter, setting }) => (config[setting] > 0 ? `%.10${letter}` : []));
  const weighted = [
    '%.10Y',
    ...(isNormalised ? [] : ['%.10S']),
    ...factors,
    ...(config.PriorityWeightTRES.size > 0 ? ['%.20T'] : []),
  ].join(' ');
  return `%.15i %9r ${args.has('user') ? '%.8u ' : ''}${isNormalised ? weighted.replaceAll('.', '').toLowerCase() : weighted}`;
}

/** Only jobs that are eligible have factors. */
function listRows(state: ReadonlyState, args: ClientArguments): Row[] {
  const [matchesUser, matchesPartition] = [args.createFilter('user'), args.createFilter('partition')];
  const ids = args.getJobRefs()?.map(({ id }) => id);
  const { weights, setup } = state.cluster;
  const hasPriorityFactors = (job: Job): boolean =>
    job.isPending &&
    !job.isHeld &&
    (weights.accruesAlways || (job.beginTime !== undefined && job.beginTime <= state.now));
  return state
    .listLiveJobs(
      (job) =>
        hasPriorityFactors(job) &&
        matchesUser(job.submission.spec.user) &&
        (ids?.some((id) => isNamedBy(job.submission.spec.id, id)) ?? true),
    )
    .sort((a, b) => a.slurmJobId - b.slurmJobId)
    .flatMap((job) =>
      job.partitionRequests
        .filter(
          (partitionRequest) =>
            !partitionRequest.isPreferred && matchesPartition(setup.partitions[partitionRequest.partition].name),
        )
        .map((partitionRequest) => ({
          state,
          job,
          partitionRequest,
          terms: computePriorityTerms(state, job, partitionRequest),
        })),
    );
}

function formatOutput({ state }: Simulation, args: ClientArguments): string[] {
  const { config, weights } = state.cluster;
  if (!weights.isMultifactor)
    throw new BadValue('sprio requires PriorityType=priority/multifactor, but this cluster has priority/basic');
  const columns = selectColumns(args, getDefaultFormat(config, args), FIELDS);
  const hasHeader = !args.has('noheader');
  if (!args.has('weights')) return formatColumnLines(columns, listRows(state, args), hasHeader);
  return [
    ...formatColumnLines(columns, [], hasHeader),
    formatColumnLine(columns, ({ getWeight }: SprioField) => getWeight?.(config) ?? ''),
  ];
}

export const sprio: Client = {
  options: ['u,user=', 'p,partition=', 'j,jobs=', 'o,format=', 'l,long', 'n,norm', 'w,weights', 'h,noheader'],
  simulationOptions: {},
  formatOutput,
};
