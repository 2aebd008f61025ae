// Reads an event's `set`, which is `--set` at a simulated time. It also covers the changes for which real Slurm
// requires an edit and a reconfigure.
import type { Node } from '../../model/cluster.ts';
import type { Changes, Command } from '../../model/command.ts';
import type { CommandContext, ParsedAssignments } from '../../slurm/commands/context.ts';
import { createAccountChange, createQosChange, createUserChange } from '../../slurm/commands/sacctmgr.ts';
import { createPartitionUpdate, parseNodeStateChange } from '../../slurm/commands/scontrol.ts';
import { ACCOUNT_SETTINGS, QOS_SETTINGS, USER_SETTINGS } from '../../slurm/settings/accounting.ts';
import { CONFIG_SETTINGS } from '../../slurm/settings/config.ts';
import { checkGpuTopology, findRegistrationError, NODE_SETTINGS } from '../../slurm/settings/node.ts';
import { PARTITION_SETTINGS } from '../../slurm/settings/partition.ts';
import { mergePreemptParameters } from '../../slurm/settings/scheduler-parameters.ts';
import type { SettingTable } from '../../slurm/settings/table.ts';
import { BadValue, quoteInput, suggestName } from '../../util/bad-value.ts';
import { mergeMappings } from '../merge.ts';
import { parseOverride } from '../override.ts';
import { canonicalizeKeys, DEFAULT } from '../section-table.ts';
import {
  createMapping,
  expectMapping,
  expectText,
  getValue,
  type Mapping,
  readField,
  type TreeValue,
  toValueList,
} from '../tree.ts';
import { type ParseContext, readSettings } from './settings.ts';

const MUTABLE_SECTIONS = ['config', 'nodes', 'partitions', 'qos', 'accounts', 'users'];

const IMMUTABLE_NODE_SETTINGS = [
  'CPUs',
  'Boards',
  'SocketsPerBoard',
  'Sockets',
  'CoresPerSocket',
  'ThreadsPerCore',
  'CoreSpecCount',
  'CpuSpecList',
];

/** Tracks the config and nodes as the events change them, so it must get events in chronological order. */
export class SettingChangeReader {
  readonly #nodes: Node[];
  #config: Mapping;

  constructor(config: Mapping, nodes: readonly Node[]) {
    this.#config = config;
    this.#nodes = [...nodes];
  }

  /** Undefined unless ClusterName is set explicitly. */
  get clusterName(): string | undefined {
    const name = getValue(this.#config, 'ClusterName');
    return name?.kind === 'text' ? name.text.toLowerCase() || undefined : undefined;
  }

  /** `value` is `PATH=VALUE`, a list of those, or a partial scenario. */
  readChanges(
    value: TreeValue,
    context: CommandContext,
    parseContext: ParseContext,
    addEvents: (text: string, commands: readonly Command[]) => void,
  ): void {
    const { diagnostics } = parseContext;
    const overlays = toValueList(value).flatMap(
      (item) =>
        diagnostics.tryRead(item, () =>
          item.kind === 'map'
            ? expectMapping(canonicalizeKeys(item, diagnostics), diagnostics)
            : parseOverride(expectText(item), item, diagnostics),
        ) ?? [],
    );
    const overlay = overlays.reduce((merged, nextOverlay) => mergeMappings(merged, nextOverlay), createMapping(value));
    for (const [sectionKey, entry] of overlay.entries) {
      if (!MUTABLE_SECTIONS.includes(sectionKey)) {
        diagnostics.addError(
          entry,
          `an event cannot change ${quoteInput(sectionKey)}`,
          suggestName(sectionKey, MUTABLE_SECTIONS),
        );
        continue;
      }
      const records = expectMapping(entry.value, diagnostics, sectionKey);
      if (sectionKey === 'config') {
        addEvents(formatAssignments(sectionKey, records), [this.#createReconfigureCommand(records, parseContext)]);
        continue;
      }
      if (entry.value.kind === 'null') diagnostics.addError(entry, `an event cannot delete ${quoteInput(sectionKey)}`);
      for (const [name, recordEntry] of records.entries) {
        const record = expectMapping(recordEntry.value, diagnostics, `${sectionKey}.${name}`);
        const command = diagnostics.tryRead(recordEntry, () =>
          this.#createUpdateCommand(sectionKey, name, record, context, parseContext),
        );
        if (command !== undefined) addEvents(formatAssignments(`${sectionKey}.${name}`, record), [command]);
      }
    }
  }

  /** Setting one parameter keeps the rest of its list, including the changes of earlier events. */
  #createReconfigureCommand(record: Mapping, parseContext: ParseContext): Command {
    this.#config = mergeMappings(this.#config, record);
    const changedEntries = new Map([...this.#config.entries].filter(([key]) => record.entries.has(key)));
    const changes = CONFIG_SETTINGS.toChanges(
      readSettings(CONFIG_SETTINGS, { ...record, entries: changedEntries }, 'config', parseContext),
    );
    if (!changes.SchedulerParameters && !changes.PreemptParameters) return { kind: 'reconfigure', changes };
    // Both SchedulerParameters and PreemptParameters can contain the preemption parameters.
    const config = CONFIG_SETTINGS.applyDefaults(readSettings(CONFIG_SETTINGS, this.#config, 'config', parseContext));
    return { kind: 'reconfigure', changes: { ...changes, PreemptParameters: mergePreemptParameters(config) } };
  }

  #createUpdateCommand(
    sectionKey: string,
    name: string,
    record: Mapping,
    context: CommandContext,
    parseContext: ParseContext,
  ): Command {
    const readAssignments = <Fields>(table: SettingTable<Fields>): ParsedAssignments<Fields> => ({
      draft: readSettings(table, record, `${sectionKey}.${name}`, parseContext),
      amendments: [],
    });
    if (record.entries.size === 0)
      throw new BadValue(`an event can change the settings of ${quoteInput(name)}, but not add or delete it`);
    if (sectionKey === 'nodes') return this.#createNodeUpdateCommand(name, record, context, parseContext);
    if (sectionKey === 'partitions')
      return {
        ...createPartitionUpdate(name, readAssignments(PARTITION_SETTINGS).draft, context),
        isReconfigure: true,
      } as Command;
    if (sectionKey === 'qos') return createQosChange([name], readAssignments(QOS_SETTINGS), context);
    if (sectionKey === 'accounts') return createAccountChange([name], readAssignments(ACCOUNT_SETTINGS), context);
    return createUserChange(name === DEFAULT ? {} : { users: [name] }, readAssignments(USER_SETTINGS), context);
  }

  #createNodeUpdateCommand(
    hostlist: string,
    record: Mapping,
    context: CommandContext,
    parseContext: ParseContext,
  ): Command {
    const nodes = context.nodes.parse(hostlist);
    const immutableKey = IMMUTABLE_NODE_SETTINGS.find((key) => record.entries.has(key));
    if (immutableKey !== undefined)
      throw new BadValue(
        `a node's ${immutableKey} cannot change during a run`,
        'define two nodes, and use events to resume one and set the other DOWN',
      );
    const state = readField(record, 'State', parseContext.diagnostics, (text) => parseNodeStateChange(text, context));
    const entries = new Map([...record.entries].filter(([key]) => key !== 'State'));
    const changes: Changes<Node> = NODE_SETTINGS.toChanges(
      readSettings(NODE_SETTINGS, { ...record, entries }, `nodes.${hostlist}`, parseContext),
    );
    for (const index of nodes) {
      const updatedFields = Object.entries({ ...this.#nodes[index], ...changes }).filter(
        ([, setting]) => setting !== null,
      );
      this.#nodes[index] = Object.fromEntries(updatedFields) as unknown as Node;
      checkGpuTopology(this.#nodes[index]);
    }
    const command = { kind: 'update-nodes', nodes, ...(state && { state }), changes } as const;
    if (changes.GpuCores === undefined) return command;
    // A change of GpuCores can make the registration valid or invalid.
    const invalidReason = nodes
      .map((index) => findRegistrationError(this.#nodes[index], parseContext.clock.release))
      .find(Boolean);
    if (invalidReason === undefined) return { ...command, changes: { ...changes, invalidReason: null } };
    context.reportNote(`Slurm sets the node INVAL and starts no job on it: ${invalidReason}`);
    return { ...command, state: 'DRAIN', changes: { ...changes, invalidReason, Reason: invalidReason } };
  }
}

function formatAssignments(path: string, value: TreeValue): string {
  if (value.kind === 'map')
    return Array.from(value.entries.values(), (entry) => formatAssignments(`${path}.${entry.key}`, entry.value)).join(
      ' ',
    );
  return `${path}=${toValueList(value)
    .map((item) => (item.kind === 'text' ? item.text : 'null'))
    .join(' ')}`;
}
