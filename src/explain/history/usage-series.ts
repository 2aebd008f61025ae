// The usage that each possible limit would have counted: at every recorded start, and at every missed one.

import {
  LIMITS,
  type Limit,
  listAncestry,
  type PartitionRequest,
  type PinnedRun,
  type ReadonlyState,
} from '../../engine/query.ts';
import type { LimitName } from '../../model/accounting.ts';
import { NODE } from '../../model/tres.ts';
import { type Instant, MINUTE, NEVER, YEAR_MIN } from '../../model/units.ts';
import { memoize } from '../../util/memoize.ts';
import type { LimitOwner } from '../limit-owner.ts';
import type { MissedStart } from './missed-starts.ts';

type Cluster = ReadonlyState['cluster'];

/** One limit that could exist, for one TRES. A level is the usage including that of the job in question. */
export interface UsageSeries {
  readonly owner: LimitOwner;
  readonly partition: string | undefined;
  readonly limit: Limit;
  /** The TRES index, or -1 for a limit on jobs or on time. */
  readonly tres: number;
  /** For each recorded start, three numbers: its time, its level and its own amount. */
  readonly starts: number[];
  readonly missedStarts: MissedStart[];
  readonly missedLevels: number[];
}

/** The limits that can be inferred, for each kind of owner, most common first. */
const SETTINGS_BY_OWNER: Readonly<Record<LimitOwner['kind'], readonly LimitName[]>> = {
  qos: [
    'MaxTRESPerUser',
    'MaxJobsPerUser',
    'MaxTRESPerAccount',
    'MaxJobsPerAccount',
    'GrpTRES',
    'GrpJobs',
    'GrpTRESRunMins',
    'MaxTRESPerJob',
    'MaxWall',
  ],
  account: ['GrpTRES', 'GrpJobs', 'MaxJobs', 'GrpTRESRunMins'],
  user: ['GrpTRES', 'MaxJobs'],
};

/** The running jobs that one limit counts together. */
class UsagePool {
  jobCount = 0;
  readonly tres: number[];
  nodeCount = 0;
  readonly jobCountByNode: Uint16Array;
  /** By TRES index: the weighted amounts, and their products with the end of each job's time limit. */
  readonly #rates: number[];
  readonly #weightedEnds: number[];

  constructor(tresCount: number, nodeCount: number) {
    this.jobCountByNode = new Uint16Array(nodeCount);
    [this.tres, this.#rates, this.#weightedEnds] = [0, 0, 0].map(() => new Array<number>(tresCount).fill(0));
  }

  addRun({ allocation, attempt, timeLimitMin, partitionRequest }: PinnedRun, sign: 1 | -1): void {
    const limitEnd = (attempt.start as Instant) + Math.min(timeLimitMin, YEAR_MIN) * MINUTE;
    this.jobCount += sign;
    for (let index = 0; index < this.tres.length; index++) {
      const amount = sign * allocation.tres[index];
      const rate = amount * partitionRequest.limits.qos.UsageFactor;
      this.tres[index] += amount;
      this.#rates[index] += rate;
      this.#weightedEnds[index] += rate * limitEnd;
    }
    for (const { node } of allocation.shares) {
      if (this.jobCountByNode[node] === (sign > 0 ? 0 : 1)) this.nodeCount += sign;
      this.jobCountByNode[node] += sign;
    }
  }

  /** An upper bound on the TRES minutes that the jobs have left, as counted at the priority calculation at `tick`. */
  getCommittedMinutes(tres: number, tick: Instant): number {
    return Math.ceil((this.#weightedEnds[tres] - this.#rates[tres] * tick) / MINUTE);
  }
}

interface OwnerSeries {
  readonly series: readonly UsageSeries[];
  readonly pools: Map<string, UsagePool>;
}

interface Membership {
  readonly pools: readonly UsagePool[];
  /** Each series, with the pool that it counts for the job. */
  readonly counted: readonly (readonly [UsageSeries, UsagePool])[];
}

function createSeries(cluster: Cluster, owner: LimitOwner, partition: string | undefined): UsageSeries[] {
  const { names } = cluster.tres;
  // GPUs come first, since the first of several limits that explain as much is preferred.
  const tresIndices = [...names.keys()].sort(
    (a, b) => Number(names[b].startsWith('gres/gpu')) - Number(names[a].startsWith('gres/gpu')),
  );
  return SETTINGS_BY_OWNER[owner.kind].flatMap((setting) => {
    const limit = LIMITS.find((row) => row.setting === setting) as Limit;
    const isTested = (tres: number): boolean =>
      limit.measure !== 'minutes-committed' || ['cpu', 'gres/gpu'].includes(names[tres]);
    return (setting.includes('TRES') ? tresIndices.filter(isTested) : [-1]).map((tres) => ({
      owner,
      partition,
      limit,
      tres,
      starts: [],
      missedStarts: [],
      missedLevels: [],
    }));
  });
}

/** The QOSs and associations of a job. A partition without a QOS gets a new one. */
function listOwners(
  cluster: Cluster,
  { limits, partition }: PartitionRequest,
): { owner: LimitOwner; partition?: string }[] {
  const { name, QOS } = cluster.setup.partitions[partition];
  let newQosName = `part_${name.toLowerCase()}`;
  while (cluster.qos.has(newQosName)) newQosName += '_';
  const associations = listAncestry(limits.association)
    .filter(({ parent }) => parent !== undefined)
    .reverse();
  return [
    ...limits.qosGroupCounters.map(({ qos }) => ({ owner: { kind: 'qos', name: qos.name } as const })),
    ...associations.map(({ user, account }): { owner: LimitOwner } => ({
      owner: user === undefined ? { kind: 'account', name: account } : { kind: 'user', name: user, account },
    })),
    ...(QOS === undefined ? [{ owner: { kind: 'qos', name: newQosName } as const, partition: name }] : []),
  ];
}

/** Returns the series of the QOSs and associations of the jobs in `missedStarts`. Both lists are in order of time. */
export function computeUsageSeries(
  cluster: Cluster,
  runs: readonly PinnedRun[],
  missedStarts: readonly MissedStart[],
): UsageSeries[] {
  const seriesByOwner = new Map<string, OwnerSeries>();
  const getOwnerKey = ({ kind, name, account }: LimitOwner): string => `${kind} ${name} ${account}`;
  for (const request of new Set(missedStarts.map(({ partitionRequest }) => partitionRequest))) {
    for (const { owner, partition } of listOwners(cluster, request))
      seriesByOwner.getOrInsertComputed(getOwnerKey(owner), () => ({
        series: createSeries(cluster, owner, partition),
        pools: new Map(),
      }));
  }
  const createMembership = (request: PartitionRequest): Membership => {
    const { user, association } = request.limits;
    const keyByScope = { group: '', job: '', user: `user ${user}`, account: `account ${association?.account}` };
    const counted = listOwners(cluster, request).flatMap(({ owner }) => {
      const { series = [], pools = new Map<string, UsagePool>() } = seriesByOwner.get(getOwnerKey(owner)) ?? {};
      const getPool = (key: string): UsagePool =>
        pools.getOrInsertComputed(key, () => new UsagePool(cluster.tres.names.length, cluster.hardware.nodeCount));
      return series.map((item) => [item, getPool(owner.kind === 'user' ? '' : keyByScope[item.limit.scope])] as const);
    });
    return { counted, pools: [...new Set(counted.map(([, pool]) => pool))] };
  };
  const getPartitionMemberships = memoize((_: PartitionRequest['limits']) => new Map<number, Membership>());
  const getMembership = (request: PartitionRequest): Membership =>
    getPartitionMemberships(request.limits).getOrInsertComputed(request.partition, () => createMembership(request));
  const periodSec = cluster.config.PriorityCalcPeriod;

  /** Calls `record` for each series that the job adds to. */
  const measureJob = (
    request: PartitionRequest,
    {
      tres,
      nodes,
      timeLimitMin,
      time,
    }: { tres: readonly number[]; nodes: readonly number[]; timeLimitMin: number; time: Instant },
    record: (series: UsageSeries, level: number, amount: number) => void,
  ): void => {
    const limitMin = Math.min(timeLimitMin, YEAR_MIN);
    for (const [series, pool] of getMembership(request).counted) {
      const { measure } = series.limit;
      let used = 0;
      let amount = series.tres < 0 ? 1 : tres[series.tres];
      if (amount === 0) continue;
      if (measure === 'running-jobs') used = pool.jobCount;
      else if (measure === 'time-limit') amount = limitMin;
      else if (measure === 'minutes-committed') {
        used = pool.getCommittedMinutes(series.tres, time - (time % periodSec));
        amount *= limitMin;
      } else if (measure === 'held' && series.tres === NODE) {
        used = pool.nodeCount;
        amount = nodes.reduce((count, node) => count + Number(pool.jobCountByNode[node] === 0), 0);
      } else if (measure === 'held') used = pool.tres[series.tres];
      if (amount > 0) record(series, used + amount, amount);
    }
  };

  const getEnd = ({ attempt }: PinnedRun): Instant => attempt.end ?? NEVER;
  const runsByEnd = runs
    .filter((run) => getEnd(run) > (run.attempt.start as Instant))
    .sort((a, b) => getEnd(a) - getEnd(b));
  let [endIndex, missedIndex] = [0, 0];
  const endRunsUntil = (time: Instant): void => {
    for (; endIndex < runsByEnd.length && getEnd(runsByEnd[endIndex]) <= time; endIndex++)
      for (const pool of getMembership(runsByEnd[endIndex].partitionRequest).pools)
        pool.addRun(runsByEnd[endIndex], -1);
  };
  const measureMissedStartsBefore = (end: Instant): void => {
    for (; missedStarts[missedIndex]?.from < end; missedIndex++) {
      const missedStart = missedStarts[missedIndex];
      const { from: time, start, partitionRequest, record } = missedStart;
      endRunsUntil(time);
      const timeLimitMin = record.job.timeLimitMin ?? YEAR_MIN;
      measureJob(
        partitionRequest,
        { tres: start.testedTres, nodes: start.nodes.toArray(), timeLimitMin, time },
        (series, level) => {
          series.missedStarts.push(missedStart);
          series.missedLevels.push(level);
        },
      );
    }
  };
  for (const run of runs) {
    const { partitionRequest, testedTres: tres, allocation, timeLimitMin } = run;
    const time = run.attempt.start as Instant;
    measureMissedStartsBefore(time);
    endRunsUntil(time);
    const nodes = allocation.shares.map(({ node }) => node);
    measureJob(partitionRequest, { tres, nodes, timeLimitMin, time }, (series, level, amount) =>
      series.starts.push(time, level, amount),
    );
    if (getEnd(run) > time) for (const pool of getMembership(partitionRequest).pools) pool.addRun(run, 1);
  }
  measureMissedStartsBefore(Infinity);
  return [...seriesByOwner.values()].flatMap(({ series }) => series);
}
