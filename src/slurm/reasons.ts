// Formats and parses squeue's Reason column.
import type { Node } from '../model/cluster.ts';
import {
  type LimitCode,
  type Reason,
  type ReasonCode,
  SCHEDULER_CODES,
  TOPOLOGY_NOTES,
  type TopologyNote,
} from '../model/reason.ts';
import { foldHostlist } from './hostlist.ts';

/** What squeue prints as a job's Reason: its code, or for some a sentence. */
export type SqueueReason =
  | ReasonCode
  | 'Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions'
  | `ReqNodeNotAvail, ${string}`
  | (typeof TOPOLOGY_NOTES)[TopologyNote]
  | 'job requeued in held state'
  | 'launch failure limit exceeded requeued held'
  | `Reservation ${string} was deleted`
  | `Job's QOS not permitted to use this partition (${string})`
  | `uid ${number} not in group permitted to use this partition (${string}). groups allowed: ${string}`;

export function formatSqueueReason({ code, note }: Reason, nodes: readonly Node[]): SqueueReason {
  if (note === undefined) return code;
  switch (note.kind) {
    case 'nodes-closed':
      return 'Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions';
    case 'maybe-reserved':
      return 'ReqNodeNotAvail, May be reserved for other job';
    case 'maintenance':
      return 'ReqNodeNotAvail, Reserved for maintenance';
    case 'unavailable-nodes':
      return `ReqNodeNotAvail, UnavailableNodes:${foldHostlist(note.nodes.map((node) => nodes[node].name))}`;
    case 'requeued-held':
      return 'job requeued in held state';
    case 'requeue-limit':
      return 'launch failure limit exceeded requeued held';
    case 'reservation-deleted':
      return `Reservation ${note.reservation} was deleted`;
    case 'qos-not-allowed':
      return `Job's QOS not permitted to use this partition (${note.partition} allows ${note.list} not ${note.qos})`;
    case 'qos-denied':
      return `Job's QOS not permitted to use this partition (${note.partition} denies ${note.list} including ${note.qos})`;
    case 'group-not-allowed':
      return `uid ${note.uid} not in group permitted to use this partition (${note.partition}). groups allowed: ${note.list}`;
    default:
      return TOPOLOGY_NOTES[note.kind];
  }
}

export const REASONS_WITH_NOTES: readonly Reason[] = [
  { code: 'Resources', note: { kind: 'nodes-closed' } },
  ...(Object.keys(TOPOLOGY_NOTES) as TopologyNote[]).map((kind): Reason => ({ code: 'Resources', note: { kind } })),
  { code: 'ReqNodeNotAvail', note: { kind: 'maybe-reserved' } },
  { code: 'ReqNodeNotAvail', note: { kind: 'maintenance' } },
  { code: 'JobHeldUser', note: { kind: 'requeued-held' } },
  { code: 'JobHeldAdmin', note: { kind: 'requeue-limit' } },
];

/** Parses squeue's text, discarding any names in it. An unmodelled reason is parsed as `None`. */
export function parseReason(text: string): Reason {
  if (/^(?:QOS(?:Grp|Max|Min)|Assoc(?:Grp|Max)|Max\w+Per(?:Account|User)$)/.test(text))
    return { code: text as LimitCode };
  if (/^Reservation \S+ was deleted/.test(text)) return { code: 'ReservationDeleted' };
  const [codeText] = text.split(',');
  const reasonWithNote = REASONS_WITH_NOTES.find((reason) => formatSqueueReason(reason, []) === text);
  return reasonWithNote ?? { code: SCHEDULER_CODES.find((code) => code === codeText) ?? 'None' };
}
