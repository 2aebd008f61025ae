// The settings of power saving, and of the durations of a boot, a prolog and an epilog.

import type { NodeLifecycleConfig, SuspendExclusion } from '../../model/node-lifecycle.ts';
import { UNLIMITED } from '../../model/units.ts';
import { expandHostlist, foldHostlist } from '../hostlist.ts';
import { formatScenarioDuration, parseScenarioDuration } from '../scenario-time.ts';
import { createFlagsType } from './keywords.ts';
import { CONF_COUNT_TYPE, createConfIntegerType, UINT16_MAX } from './numbers.ts';
import { createParametersType } from './parameters.ts';
import { SLURMCTLD_PARAMETERS } from './scheduler-parameters.ts';
import type { TableDefinition, UnmodelledFeature, ValueType } from './table.ts';
import * as value from './values.ts';

export const DURATION_TYPE: ValueType<number> = { parse: parseScenarioDuration, format: formatScenarioDuration };

/** scontrol prints GLOBAL for a partition that has the value of the cluster. */
const INHERITED = /^global$/i;

export const POWER_TIMEOUT_TYPE = value.createOptionalType(
  INHERITED,
  value.replaceBeforeParsing(
    /^none$/i,
    '0',
    value.replaceBeforeParsing(/^(?:infinite|unlimited)$/i, String(UINT16_MAX), createConfIntegerType(0, UINT16_MAX)),
  ),
);

export const SUSPEND_TIME_TYPE = value.createOptionalType<number>(INHERITED, {
  parse: (text, context) =>
    /^(?:-1|none|infinite|unlimited)$/i.test(text) ? UNLIMITED : CONF_COUNT_TYPE.parse(text, context),
  format: (seconds) => (seconds === UNLIMITED ? 'INFINITE' : String(seconds)),
});

/** Splits SuspendExcNodes at the commas outside brackets, into hostlists and the counts that follow them. */
function splitSuspendExclusions(text: string): { hostlist: string; countText: string | undefined }[] {
  return (text.match(/(?:[^,[]|\[[^\]]*\]?)+/g) ?? []).map((item) => {
    const [hostlist, countText] = item.trim().split(':');
    return { hostlist, countText };
  });
}

/** Replaces each node name in the text of SuspendExcNodes with any number of names. */
export function mapExcludedNodes(text: string, mapName: (name: string) => readonly string[]): string {
  const items = splitSuspendExclusions(text).flatMap(({ hostlist, countText }) => {
    const names = expandHostlist(hostlist).flatMap(mapName);
    return names.length === 0 ? [] : foldHostlist(names) + (countText === undefined ? '' : `:${countText}`);
  });
  return items.join(',');
}

const EXCLUDED_NODES_TYPE = value.createOptionalType<readonly SuspendExclusion[]>(/^\(null\)$/, {
  parse: (text, { nodes, origin }) =>
    splitSuspendExclusions(text).map(({ hostlist, countText = '0' }) => ({
      // The nodes are not known yet while Slurm's files are imported.
      nodes: nodes.expand(origin === undefined ? nodes.format(nodes.parse(hostlist)) : hostlist),
      count: value.parseInteger(countText) || undefined,
    })),
  format: (exclusions) =>
    exclusions.map(({ nodes, count }) => foldHostlist(nodes) + (count ? `:${count}` : '')).join(','),
});

const EXCLUSION_BY_FLAG: UnmodelledFeature = { feature: 'keeping nodes powered up by this state', affects: 'timing' };

const EXCLUDED_STATES_TYPE = createFlagsType(['DOWN', 'DRAIN', 'MAINTENANCE', 'RESERVED'], {
  aliases: { FAIL: 'DRAIN', MAINT: 'MAINTENANCE', RES: 'RESERVED' },
  inert: { 'states that no node enters in a scenario': 'INVALID_REG NOT_RESPONDING' },
  unmodelled: Object.fromEntries(
    ['CLOUD', 'DYNAMIC_FUTURE', 'DYNAMIC_NORM', 'PLANNED'].map((flag) => [flag, EXCLUSION_BY_FLAG]),
  ),
});

export const NODE_LIFECYCLE_SETTINGS: TableDefinition<NodeLifecycleConfig>['settings'] = {
  BootDuration: { type: DURATION_TYPE, default: 0, description: 'How long a powered-down node takes to boot' },
  PrologDuration: { type: DURATION_TYPE, default: 0, description: 'How long the prolog of a job takes' },
  EpilogDuration: { type: DURATION_TYPE, default: 0, description: 'How long a job is COMPLETING after its end' },
  CompleteWait: {
    type: CONF_COUNT_TYPE,
    default: 0,
    description: 'Maximum seconds for which the schedulers wait for a COMPLETING job',
  },
  ResumeRate: { type: CONF_COUNT_TYPE, default: 300, description: 'Nodes powered up per minute; 0 for no limit' },
  ResumeTimeout: { type: POWER_TIMEOUT_TYPE, default: 60, description: 'Seconds after which a booting node is DOWN' },
  SlurmctldParameters: {
    type: createParametersType(SLURMCTLD_PARAMETERS),
    default: SLURMCTLD_PARAMETERS.applyDefaults(),
    description: 'Options of slurmctld',
  },
  SuspendExcNodes: {
    type: EXCLUDED_NODES_TYPE,
    default: [],
    description: 'The nodes that are not powered down, as hostlist[:count]',
  },
  SuspendExcParts: {
    type: value.NAME_LIST_TYPE,
    default: [],
    description: 'The partitions whose nodes are not powered down',
  },
  SuspendExcStates: {
    type: EXCLUDED_STATES_TYPE,
    default: [],
    description: 'The states in which a node is not powered down',
  },
  SuspendRate: { type: CONF_COUNT_TYPE, default: 60, description: 'Nodes powered down per minute; 0 for no limit' },
  SuspendTime: {
    type: SUSPEND_TIME_TYPE,
    default: UNLIMITED,
    description: 'Idle seconds after which a node is powered down',
  },
  SuspendTimeout: { type: POWER_TIMEOUT_TYPE, default: 30, description: 'Seconds that a node takes to power down' },
};
