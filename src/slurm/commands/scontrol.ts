import type { Node } from '../../model/cluster.ts';
import type { Command, JobFilter, NodeStateChange } from '../../model/command.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { splitList } from '../lists.ts';
import { createEnumType } from '../settings/keywords.ts';
import { NODE_SETTINGS } from '../settings/node.ts';
import { expandLegacyPriority, PARTITION_SETTINGS, type PartitionLine } from '../settings/partition.ts';
import { formatNotModelled, type ReadContext, type SettingsDraft } from '../settings/table.ts';
import { parseName } from '../settings/values.ts';
import {
  type Assignment,
  type CommandContext,
  parseAssignment,
  parseKeyword,
  readAssignments,
  takeValue,
} from './context.ts';
import { readNodeDefinition } from './create-node.ts';
import { RESERVATION_NAME_KEYS, readNewReservation, readReservationUpdate } from './reservation.ts';
import { parseJobList } from './scancel.ts';
import { readJobUpdate } from './update-job.ts';

const UNMODELLED_VERBS = {
  top: 'scontrol top',
  reboot: 'rebooting nodes',
};
const VERBS = [
  'update',
  'create',
  'delete',
  'hold',
  'uhold',
  'release',
  'requeue',
  'requeuehold',
  'suspend',
  'resume',
  'reconfigure',
  ...(Object.keys(UNMODELLED_VERBS) as (keyof typeof UNMODELLED_VERBS)[]),
] as const;

/** Options that affect only the output, or that select a cluster, which is assumed to be the scenario's. */
const GLOBAL_OPTION = /^-(?:[Qvdoa]+|M.*|-(?:quiet|verbose|details|oneliner|all|clusters?(?:=.*)?))$/;

function dropGlobalOptions(args: readonly string[]): string[] {
  return args.filter((arg, index) => !GLOBAL_OPTION.test(arg) && !/^-(?:M|-clusters?)$/.test(args[index - 1] ?? ''));
}

export function readScontrol(args: readonly string[], context: CommandContext): Command[] {
  const [verbArg, ...rest] = dropGlobalOptions(args);
  const verb = parseKeyword(verbArg, VERBS, 'a supported scontrol command');
  switch (verb) {
    case 'update':
      return readUpdate(readTarget(rest.map(completeBareKey)), context);
    case 'create':
      return [readCreate(rest, context)];
    case 'delete':
      return readDelete(readTarget(rest), context);
    case 'reconfigure':
      throw new BadValue(
        'scontrol reconfigure is not supported, because it does not specify the changed settings',
        'write an event like {at: 1h, set: config.PriorityWeightAge=1000}',
      );
    case 'top':
    case 'reboot':
      context.reportCaveat(formatNotModelled(UNMODELLED_VERBS[verb]));
      return [];
    default:
      return [{ kind: verb, filter: readJobFilter(rest) }];
  }
}

/** Adds the implicit value of `Nice` and `ResetAccrueTime`, the two job keys that need none. */
function completeBareKey(arg: string, _: number, [target]: readonly string[]): string {
  if (!/^job/i.test(target)) return arg;
  return /^nice$/i.test(arg) ? 'Nice=100' : arg.replace(/^ResetAccrueTime$/i, '$&=');
}

function readJobFilter(args: readonly string[]): JobFilter {
  const name = /^(?:job)?name=(.*)$/is.exec(args.join(' '))?.[1];
  if (name !== undefined) return { name };
  const jobLists = args.filter((arg) => !/^job(?:id)?$/i.test(arg)).map((arg) => arg.replace(/^job(?:id)?=/i, ''));
  return { jobs: parseJobList(jobLists.join(',')) };
}

/** `job 5 …` is equivalent to `JobId=5 …`. An entity keyword such as `reservation` may precede the assignments. */
function readTarget([first, ...rest]: readonly string[]): Assignment[] {
  if (first === undefined) return [];
  if (first.includes('=')) return [first, ...rest].map(parseAssignment);
  const hasName = rest.length > 0 && !rest[0].includes('=');
  return (hasName ? [`${first}=${rest[0]}`, ...rest.slice(1)] : rest).map(parseAssignment);
}

function hasKey(assignments: readonly Assignment[], ...keys: string[]): boolean {
  return assignments.some(({ key }) => keys.includes(key.toLowerCase()));
}

const NODE_KEYS = ['nodename', 'node'];
const PARTITION_KEYS = ['partitionname', 'partition'];

function readUpdate(assignments: Assignment[], context: CommandContext): Command[] {
  if (hasKey(assignments, 'jobid', 'job', 'jobname')) return readJobUpdate(assignments, context);
  if (hasKey(assignments, ...NODE_KEYS)) return [readNodeUpdate(assignments, context)];
  if (hasKey(assignments, ...RESERVATION_NAME_KEYS)) return [readReservationUpdate(assignments, context)];
  const name = takeValue(assignments, ...PARTITION_KEYS);
  if (name === undefined) {
    throw new BadValue(
      'scontrol update requires a job, node, partition or reservation',
      'add JobId=, NodeName=, PartitionName= or ReservationName=',
    );
  }
  return [createPartitionUpdate(name, readPartition(assignments, context), context)];
}

/** `JobDefaults` sets both DefCpuPerGPU and DefMemPerGPU, and clears the one that it omits. */
function readPartition(assignments: Assignment[], context: CommandContext): SettingsDraft<PartitionLine> {
  const jobDefaults = takeValue(assignments, 'jobdefaults');
  const allAssignments = [...assignments, ...splitList(jobDefaults ?? '').map(parseAssignment)];
  const { draft } = readAssignments(PARTITION_SETTINGS, allAssignments, context);
  return jobDefaults === undefined ? draft : { DefCpuPerGPU: null, DefMemPerGPU: null, ...draft };
}

export function createPartitionUpdate(
  name: string,
  draft: SettingsDraft<PartitionLine>,
  context: CommandContext,
): Command {
  if (draft.QOS) context.requireName('QOS', draft.QOS);
  return {
    kind: 'update-partition',
    name: context.requireName('partition', name),
    changes: PARTITION_SETTINGS.toChanges(expandLegacyPriority(draft)),
  };
}

const NODE_STATE_TYPE = createEnumType(
  ['DOWN', 'DRAIN', 'RESUME', 'UNDRAIN', 'POWER_UP', 'POWER_DOWN', 'POWER_DOWN_ASAP', 'POWER_DOWN_FORCE'],
  {
    aliases: { IDLE: 'RESUME', FAIL: 'DRAIN', DRAINED: 'DRAIN', FUTURE: 'DOWN' },
  },
);

export function parseNodeStateChange(text: string, context: ReadContext): NodeStateChange | undefined {
  return NODE_STATE_TYPE.parse(text, context);
}

function readNodeUpdate(assignments: Assignment[], context: CommandContext): Command {
  const nodes = context.nodes.parse(takeValue(assignments, ...NODE_KEYS) ?? '');
  const state = parseNodeStateChange(takeValue(assignments, 'state') ?? '', context);
  if (takeValue(assignments, 'resumeafter') !== undefined)
    context.reportCaveat(formatNotModelled('ResumeAfter (a later RESUME is)'));
  const normalizedAssignments = assignments.map((assignment) => ({
    ...assignment,
    key: assignment.key.replace(/^(?:active|available)features$/i, 'Features'),
  }));
  const changes = NODE_SETTINGS.toChanges(readAssignments(NODE_SETTINGS, normalizedAssignments, context).draft);
  const immutableKey = Object.keys(changes).find((key) => !['Features', 'Gres', 'Reason', 'Weight'].includes(key));
  if (immutableKey !== undefined) {
    throw new BadValue(
      `scontrol cannot change a node's ${immutableKey}`,
      `write an event like {at: 1h, set: nodes.NAME.${immutableKey}=…}`,
    );
  }
  if ((state === 'DOWN' || state === 'DRAIN') && !changes.Reason) {
    throw new BadValue(`scontrol requires a Reason to set a node to ${state}`, 'add Reason=…');
  }
  return { kind: 'update-nodes', nodes, ...(state && { state }), changes };
}

/** The nodes that the scontrol command with `args` creates, if any. They must be known before any command is read. */
export function listCreatedNodes(args: readonly string[], context: ReadContext): Node[] {
  const [verbArg, ...rest] = dropGlobalOptions(args);
  if (parseKeyword(verbArg, VERBS, 'a supported scontrol command') !== 'create') return [];
  const assignments = readTarget(rest);
  const hostlist = /^res/i.test(rest[0] ?? '') ? undefined : takeValue(assignments, ...NODE_KEYS);
  if (hostlist === undefined) return [];
  const settings = readNodeDefinition(assignments, context);
  return context.nodes.expand(hostlist).map((name) => ({ ...settings, name: parseName(name) }));
}

function readCreate(args: readonly string[], context: CommandContext): Command {
  const assignments = readTarget(args);
  if (/^res/i.test(args[0] ?? '') || hasKey(assignments, ...RESERVATION_NAME_KEYS))
    return readNewReservation(assignments, context);
  const hostlist = takeValue(assignments, ...NODE_KEYS);
  if (hostlist !== undefined)
    return {
      kind: 'create-nodes',
      settings: readNodeDefinition(assignments, context),
      nodes: context.nodes.parse(hostlist),
    };
  const name = takeValue(assignments, ...PARTITION_KEYS);
  if (name === undefined)
    throw new BadValue(
      'scontrol create requires a reservation, a node or a partition',
      'add ReservationName=, NodeName= or PartitionName=',
    );
  const draft = expandLegacyPriority(readPartition(assignments, context));
  if (draft.QOS) context.requireName('QOS', draft.QOS);
  return {
    kind: 'create-partition',
    partition: { name: context.declareName('partition', parseName(name)), ...PARTITION_SETTINGS.applyDefaults(draft) },
  };
}

function readDelete(assignments: Assignment[], context: CommandContext): Command[] {
  const name = takeValue(assignments, ...RESERVATION_NAME_KEYS);
  if (name !== undefined) return [{ kind: 'delete-reservation', name: context.requireName('reservation', name) }];
  const hostlist = takeValue(assignments, ...NODE_KEYS);
  if (hostlist !== undefined) return [{ kind: 'delete-nodes', nodes: context.nodes.parse(hostlist) }];
  if (!hasKey(assignments, ...PARTITION_KEYS)) {
    throw new BadValue(
      `scontrol delete: expected ReservationName, NodeName or PartitionName, got ${quoteInput(assignments[0]?.key ?? '')}`,
      'write scontrol delete ReservationName=…',
    );
  }
  context.reportCaveat(formatNotModelled('deleting a partition (changing its State is)'));
  return [];
}
