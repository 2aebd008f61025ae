// The keys and value types of a scenario's `snapshot` section.

import type { SnapshotAllocation } from '../../model/snapshot.ts';
import type { Instant, TresMap } from '../../model/units.ts';
import { formatIndices, parseIndices } from '../../slurm/hostlist.ts';
import { splitList } from '../../slurm/lists.ts';
import { parseArray } from '../../slurm/sbatch/array.ts';
import { formatJobRef, parseJobId } from '../../slurm/sbatch/dependency.ts';
import { createEnumType } from '../../slurm/settings/keywords.ts';
import { type ReadContext, SettingTable, type ValueType } from '../../slurm/settings/table.ts';
import * as value from '../../slurm/settings/values.ts';
import { parseInteger } from '../../slurm/settings/values.ts';
import { parseMemory } from '../../slurm/size.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';

/** Increment this when a snapshot gains data that an older slurmsim would misread. */
export const SNAPSHOT_FORMAT = 1;

export const SNAPSHOT_KEYS = [
  'format',
  'at',
  'user',
  'cluster',
  'real_names',
  'last_backfill',
  'last_job_end',
  'external_licenses',
  'running',
  'pending',
  'ended',
  'reservations',
  'usage',
];

function parseAllocations(text: string, { nodes }: ReadContext): SnapshotAllocation[] {
  const [, hostlist, cpuIds, memory, gpuIds = '', gpuShares] =
    /^\s*(\S+) +CPU_IDs=(\S+) +Mem=(\S+)(?: +GPU_IDs=(\S+))?(?: +GPU_Shares=(\S+))?\s*$/i.exec(text) ?? [];
  if (hostlist === undefined) {
    throw new BadValue(
      `expected a hostlist with CPU_IDs and Mem, got ${quoteInput(text)}`,
      'for example: g[1-2] CPU_IDs=0-3 Mem=4000 GPU_IDs=0',
    );
  }
  const allocation = {
    threads: parseIndices(cpuIds),
    memoryMiB: parseMemory(memory),
    gpus: parseIndices(gpuIds),
    ...(gpuShares !== undefined && { gpuShares: splitList(gpuShares).map((count) => parseInteger(count)) }),
  };
  return nodes.parse(hostlist).map((node) => ({ node, ...allocation }));
}

const ALLOCATIONS_TYPE: ValueType<readonly SnapshotAllocation[]> = {
  parse: (text, context) =>
    text
      .split(';')
      .flatMap((item) => parseAllocations(item, context))
      .sort((a, b) => a.node - b.node),
  format: (allocations, { nodes }) =>
    allocations
      .map(({ node, threads, memoryMiB, gpus, gpuShares }) =>
        formatAllocation(nodes.format([node]), formatIndices(threads), memoryMiB, gpus, gpuShares),
      )
      .join(';'),
  separator: ';',
};

export function formatAllocation(
  nodes: string,
  cpuIds: string,
  memoryMiB: number | string,
  gpus: readonly number[],
  gpuShares: readonly number[] = [],
): string {
  const gpuFields =
    (gpus.length > 0 ? ` GPU_IDs=${formatIndices(gpus)}` : '') +
    (gpuShares.some(Boolean) ? ` GPU_Shares=${gpuShares}` : '');
  return `${nodes} CPU_IDs=${cpuIds} Mem=${memoryMiB}${gpuFields}`;
}

/** One entry of `running`, `pending` or `ended`. */
export interface SnapshotJobEntry {
  readonly JobId?: number;
  readonly Tasks?: readonly number[];
  readonly Sbatch?: string;
  readonly AlternativeSbatch?: string;
  readonly SubmitTime?: Instant;
  readonly JobState?: string;
  readonly Restarts?: number;
  readonly Priority?: number;
  readonly Reason?: string;
  readonly LastSchedEval?: Instant;
  readonly EligibleTime?: Instant;
  readonly AccrueTime?: Instant;
  readonly ExpectedStart?: Instant;
  readonly StartTime?: Instant;
  readonly EndTime?: Instant;
  readonly PreemptTime?: Instant;
  readonly Partition?: string;
  readonly TimeLimit?: number;
  readonly Nodes?: readonly SnapshotAllocation[];
  readonly State?: 'COMPLETED' | 'FAILED';
}

export const SNAPSHOT_JOB_SETTINGS = new SettingTable<SnapshotJobEntry>({
  displayName: "a snapshot's job",
  settings: {
    JobId: {
      type: { parse: parseJobId, format: (id) => formatJobRef({ id }) },
      description: 'The id of the job under `jobs`',
    },
    Tasks: {
      type: { parse: (text) => parseArray(text).tasks, format: formatIndices },
      description: 'The array task indices',
    },
    Sbatch: { type: value.FREE_TEXT_TYPE, description: 'The options of tasks that differ from their array' },
    AlternativeSbatch: {
      type: value.FREE_TEXT_TYPE,
      description: 'Other options that scontrol would show in the same way',
    },
    SubmitTime: { type: value.TIME_TYPE, description: 'The submit time of requeued tasks' },
    JobState: { type: value.NAME_TYPE, description: 'The state, if it is neither PENDING nor RUNNING' },
    Restarts: { type: value.COUNT_TYPE, description: 'The requeue count' },
    Priority: { type: value.createIntegerType(0, 0xffff_ffff), description: 'The priority; 0 for a held job' },
    Reason: { type: value.FREE_TEXT_TYPE, description: 'The Reason that squeue reported' },
    LastSchedEval: { type: value.TIME_TYPE, description: 'The time of the last scheduler evaluation' },
    EligibleTime: { type: value.TIME_TYPE, description: 'The time at which the job became eligible to run' },
    AccrueTime: { type: value.TIME_TYPE, description: 'The time from which the job accrues age priority' },
    ExpectedStart: { type: value.TIME_TYPE, description: 'The start time that squeue --start reported' },
    StartTime: { type: value.TIME_TYPE, description: 'The start time' },
    EndTime: { type: value.TIME_TYPE, description: 'The end time, if it differs from the end of the time limit' },
    PreemptTime: { type: value.TIME_TYPE, description: 'The start of the preemption grace time' },
    Partition: { type: value.NAME_TYPE, description: 'The partition that the job runs in' },
    TimeLimit: { type: value.MINUTES_TYPE, description: 'The time limit of the running job' },
    Nodes: { type: ALLOCATIONS_TYPE, description: 'The CPUs, memory and GPUs allocated on each node' },
    State: { type: createEnumType(['COMPLETED', 'FAILED']), description: 'The final state' },
  },
});

export interface UsageEntry {
  readonly Account?: string;
  readonly User?: string;
  readonly Partition?: string;
  readonly QOS?: string;
  readonly RawUsage: number;
  readonly GrpWall: number;
  readonly GrpTRESMins: TresMap;
  readonly TRESRunMins?: TresMap;
  readonly RunningJobs?: number;
}

export const USAGE_SETTINGS = new SettingTable<UsageEntry>({
  displayName: 'past usage',
  settings: {
    Account: { type: value.ACCOUNTING_NAME_TYPE, description: "The association's account" },
    User: { type: value.NAME_TYPE, description: "The association's user" },
    Partition: { type: value.NAME_TYPE, description: "The association's partition" },
    QOS: {
      type: value.ACCOUNTING_NAME_TYPE,
      description: 'A QOS, in place of an association; with Account or User, their part of it',
    },
    RawUsage: { type: value.FACTOR_TYPE, default: 0, description: 'Billing seconds, for fair-allocation' },
    GrpWall: { type: value.FACTOR_TYPE, default: 0, description: 'Minutes used of GrpWall' },
    GrpTRESMins: { type: value.TRES_LIMIT_TYPE, default: new Map(), description: 'Minutes used of GrpTRESMins' },
    TRESRunMins: { type: value.TRES_LIMIT_TYPE, description: 'The remaining TRES run minutes that Slurm reported' },
    RunningJobs: { type: value.COUNT_TYPE, description: 'The running job count that Slurm reported with TRESRunMins' },
  },
});
