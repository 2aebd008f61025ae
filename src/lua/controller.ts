// What a filter can see of slurmctld, as the engine provides it for one call.
import type { User } from '../model/accounting.ts';
import type { Partition } from '../model/cluster.ts';
import type { JobState } from '../model/outcome.ts';
import type { Request } from '../model/request.ts';
import type { Setup } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import type { Calendar } from '../slurm/calendar.ts';
import type { LuaValue } from './interpreter.ts';

/** A value that slurmsim lacks. The filter gets `substitute`, and the result is inconclusive. */
export interface MissingValue {
  readonly substitute: LuaValue;
}

export type FieldValue = LuaValue | MissingValue;

/** Accessors by field name. A name that is absent is nil, as in Slurm. */
export type FieldTable<Source> = ReadonlyMap<string, (source: Source) => FieldValue>;

/** A key may list several names, separated by whitespace. */
export function createFieldTable<Source>(
  fields: Readonly<Record<string, FieldValue | ((source: Source) => FieldValue)>>,
): FieldTable<Source> {
  return new Map(
    Object.entries(fields).flatMap(([names, field]) =>
      names.split(/\s+/).map((name) => [name, typeof field === 'function' ? field : () => field] as const),
    ),
  );
}

export interface JobView {
  readonly id: number;
  /** Set for an array: its own ID, and the task's index or else the number of tasks that are not split off. */
  readonly array?: { readonly id: number; readonly taskId?: number; readonly taskCount?: number };
  readonly user: User;
  readonly state: JobState;
  readonly request: Request;
  readonly account: string | undefined;
  readonly qos: string;
  readonly partitions: readonly string[];
  readonly timeLimitMin: number | undefined;
  readonly isHeld: boolean;
  readonly restartCount: number;
  readonly submitTime: Instant;
  readonly tresNames: readonly string[];
  readonly requestedTres: readonly number[];
  readonly run?: { readonly start: Instant; readonly nodeNames: readonly string[]; readonly tres: readonly number[] };
}

export interface ReservationView {
  readonly start: Instant;
  readonly end: Instant;
  readonly nodeNames: readonly string[];
  readonly PartitionName?: string;
  readonly Users?: readonly string[];
  readonly Accounts?: readonly string[];
}

export interface AssociationView {
  readonly qosNames: readonly string[];
  readonly defaultQos: string | undefined;
}

export interface FilterSetup extends Pick<Setup, 'release' | 'nodes' | 'partitions' | 'qos'> {
  readonly config: Pick<Setup['config'], 'ClusterName'>;
}

export interface Controller {
  readonly setup: FilterSetup;
  readonly calendar: Calendar;
  readonly now: Instant;
  /** The job's owner. */
  readonly user: User;
  /** The user who runs the command. */
  readonly callerUid: number;
  /** Whether the call finds the line that rejects a job, which makes it several times slower. */
  readonly tracesLines: boolean;
  /** Whether slurmctld was already running when the simulation began. */
  readonly isSnapshot: boolean;
  /** The partitions that `user` may use. */
  listPartitions(): readonly Partition[];
  /** Functions that create the views, by job ID. */
  listJobs(): ReadonlyMap<string, () => JobView>;
  listReservations(): ReadonlyMap<string, ReservationView>;
  findAssociation(account: string | undefined, partition: string | undefined): AssociationView | undefined;
}
