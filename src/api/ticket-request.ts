// Converts a job from a ticket to a job of the site's scenario.

import { DEFAULT_USER_NAME } from '../explain/hypothetical-job.ts';
import { RELEASES } from '../model/release.ts';
import type { JobSpec, Scenario } from '../model/scenario.ts';
import { UNLIMITED } from '../model/units.ts';
import { inferSbatchOptions } from '../slurm/files/scontrol-request.ts';
import { readSubmission } from '../slurm/sbatch/submission.ts';
import type { PastedJob } from '../slurm/ticket/pasted-job.ts';
import { catchBadValue } from '../util/bad-value.ts';

export interface TicketRequest {
  /** Absent if the scenario lacks one of the job's partitions. */
  readonly spec?: JobSpec;
  /** Whether the text has the job's whole request, and not only its user and partition. */
  readonly isComplete: boolean;
  readonly notes: readonly string[];
}

/** The widths of squeue's default format. */
const [PARTITION_WIDTH, USER_WIDTH] = [9, 8];
const REQUIRED_FIELDS = ['Partition', 'TimeLimit', 'NumNodes', 'NumTasks'];

/** The one name that squeue has printed as `text`, or else `text`. */
function completeName(text: string, names: readonly string[], width: number): string {
  const matches = text.length < width || names.includes(text) ? [] : names.filter((name) => name.startsWith(text));
  return matches.length === 1 ? matches[0] : text;
}

/** Restores the names that squeue has truncated, and finds those in a line of an unknown format. */
export function resolvePastedNames(job: PastedJob, { partitions, users }: Scenario): PastedJob {
  const [partitionNames, userNames] = [partitions, users].map((records) => records.map(({ name }) => name));
  const findName = (text: string | undefined, names: string[], width: number): string | undefined => {
    if (text === undefined) return job.tokens?.find((token) => names.includes(token));
    return job.record === undefined ? completeName(text, names, width) : text;
  };
  return {
    ...job,
    partition: findName(job.partition, partitionNames, PARTITION_WIDTH),
    user: findName(job.user, userNames, USER_WIDTH),
  };
}

function inferArgs({ record, tres }: PastedJob, scenario: Scenario, partitionName: string): string[] | undefined {
  if (record === undefined || !REQUIRED_FIELDS.every((key) => record.fields.has(key))) return undefined;
  const partition = scenario.partitions.find(({ name }) => name === partitionName);
  const getDefault = (setting: string): string | undefined => {
    const value = Reflect.get(partition ?? {}, setting) ?? Reflect.get(scenario.config, setting);
    return value === undefined ? undefined : String(Number(value));
  };
  const args = catchBadValue(() => inferSbatchOptions(record, { getDefault, behaviours: RELEASES[scenario.release] }));
  // The GPU options are the last lines of the record, which are often cut off.
  const gpuCount = args?.some((arg) => /^(?:--gres|--gpus|-G)/.test(arg)) ? undefined : tres?.get('gres/gpu');
  return args && gpuCount ? [...args, `--gpus=${gpuCount}`] : args;
}

export function createTicketRequest(job: PastedJob, scenario: Scenario): TicketRequest {
  const partitions = job.partition?.split(',') ?? [];
  const unknownPartition = partitions.find((partition) => !scenario.partitions.some(({ name }) => name === partition));
  const isTruncated = job.record === undefined && job.partition?.length === PARTITION_WIDTH;
  if (unknownPartition !== undefined)
    return {
      isComplete: false,
      notes: [
        `The scenario has no partition ${unknownPartition}${isTruncated ? ', or squeue has truncated its name' : ''}.`,
      ],
    };
  if (partitions.length === 0) return { isComplete: false, notes: [] };
  const context = { calendar: scenario, release: scenario.release, now: () => 0 };
  const args = inferArgs(job, scenario, partitions[0]);
  const inferred = args && catchBadValue(() => readSubmission(args, undefined, context).request);
  const isComplete = inferred !== undefined && inferred.sbatchErrors === undefined;
  // The jobs and the reservations that these refer to are not in the scenario.
  const { dependency, reservation, ...request } = isComplete
    ? inferred
    : readSubmission([], undefined, context).request;
  const findKnown = (name: string | undefined, records: readonly { name: string }[]): string | undefined =>
    records.find((record) => record.name === name?.toLowerCase())?.name;
  const [account, qos] = [findKnown(job.account, scenario.accounts), findKnown(job.qos, scenario.qos)];
  const notes = [job.account && !account && `account ${job.account}`, job.qos && !qos && `QOS ${job.qos}`].flatMap(
    (name) => (name ? `The scenario has no ${name}, so the user's default stands for it.` : []),
  );
  const spec = {
    id: Number.parseInt(job.id, 10),
    at: 0,
    user: job.user ?? DEFAULT_USER_NAME,
    runtimeSec: UNLIMITED,
    exitCode: 0,
    request: { ...request, partitions, account, qos },
    isFiltered: true,
  };
  return { spec, isComplete, notes };
}
