// The results of `limits` as plain data, as `--format json` prints them and the library returns them.
import type { Audience } from '../../explain/limits/audience.ts';
import { LIMIT_SCOPES } from '../../explain/limits/effective-limit.ts';
import type { LimitChange } from '../../explain/limits/limit-changes.ts';
import type { LimitNote } from '../../explain/limits/limit-notes.ts';
import type { PartitionLimit, PartitionLimits } from '../../explain/limits/list-limits.ts';
import type { CaveatData } from '../../model/caveat.ts';
import { listGresTresNames } from '../../model/gres-names.ts';
import type { Setup } from '../../model/scenario.ts';
import { foldHostlist } from '../../slurm/hostlist.ts';
import { formatList } from '../format.ts';

export interface PartitionData {
  readonly name: string;
  /** A host list. */
  readonly nodes: string;
  /** The TRES names of the devices on those nodes. */
  readonly gres: readonly string[];
  readonly isDefault: boolean;
  /** Who may submit to it. Absent if nobody may. */
  readonly access?: Audience & { readonly groups?: readonly string[] };
}

export interface LimitsData {
  readonly limits: readonly PartitionLimit[];
  /** Limits that are set, but that Slurm does not test in the partition. Each has `maskedBy`. */
  readonly maskedLimits: readonly PartitionLimit[];
  readonly partitions: readonly PartitionData[];
  readonly notes: readonly string[];
  readonly caveats: readonly CaveatData[];
}

export interface LimitChangesData {
  readonly changes: readonly LimitChange[];
  readonly caveats: readonly CaveatData[];
}

function formatNote(note: LimitNote): string {
  const names = 'names' in note ? formatList(note.names) : '';
  return {
    'not-enforced': 'No limit of a QOS or an association is in force: AccountingStorageEnforce lacks "limits".',
    untracked: `No limit on ${names} is in force: Slurm does not track it (AccountingStorageTRES).`,
    typed: `A limit on ${names} does not stop a job that requests no type.`,
    'several-accounts': `A limit on a user's association applies in each account separately. Users with several accounts: ${names}.`,
    rules: `Site rules also reject or change jobs: ${names}.`,
    filter: 'job_submit.lua may reject or change jobs. Limits that it sets are not listed.',
    events: 'These are the limits at the start. Events change the configuration later.',
  }[note.kind];
}

export function createLimitsData(
  partitionLimits: readonly PartitionLimits[],
  notes: readonly LimitNote[],
  caveats: readonly CaveatData[],
  { nodes, partitions }: Setup,
): LimitsData {
  const rows = partitionLimits.flatMap(({ limits }) =>
    limits.toSorted((a, b) => LIMIT_SCOPES.indexOf(a.scope) - LIMIT_SCOPES.indexOf(b.scope)),
  );
  return {
    limits: rows.filter(({ maskedBy }) => maskedBy === undefined),
    maskedLimits: rows.filter(({ maskedBy }) => maskedBy !== undefined),
    partitions: partitions.map(({ name, Nodes, Default, AllowGroups }, index) => {
      const { access } = partitionLimits[index];
      return {
        name,
        nodes: foldHostlist(Nodes.map((node) => nodes[node].name)),
        gres: [...new Set(Nodes.flatMap((node) => nodes[node].Gres.flatMap(listGresTresNames)))],
        isDefault: Default,
        access: access && { ...access, groups: AllowGroups },
      };
    }),
    notes: notes.map(formatNote),
    caveats,
  };
}
