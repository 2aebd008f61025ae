import type { Simulation } from '../engine/query.ts';
import { compareHostnames, expandHostlist } from '../slurm/hostlist.ts';
import { createUnknownNameError } from '../util/bad-value.ts';
import type { Client, ClientArguments } from './client.ts';
import { type Column, formatColumnLines, selectColumns } from './columns.ts';
import { formatDateHeader } from './format.ts';
import { computeStateRank, createNodeViews, hasAllocation, type NodeView } from './node-view.ts';
import { type NodeGroup, SINFO_FIELDS, type SinfoField } from './sinfo-fields.ts';

/** The default format of each view, followed by its --long format. */
const FORMATS = {
  summarize: ['%9P %.5a %.10l %.16F %N'],
  Node: ['%N %.6D %.9P %6t', '%N %.6D %.9P %.11T %4c %.8z %.6m %.8d %.6w %.8f %20E'],
  'list-reasons': ['%20E %9u %19H %N', '%20E %12U %19H %6t %N'],
  partitions: ['%9P %.5a %.10l %.6D %.6t %N', '%9P %.5a %.10l %.10s %.4r %.8h %.10g %.6D %.11T %.11i %N'],
};

const isDrain = ({ flags }: NodeView): boolean => flags.includes('DRAIN');

/** An abbreviated state selects the first key with that prefix. */
const STATE_PREDICATES: Readonly<Record<string, (view: NodeView) => boolean>> = {
  idle: ({ baseState }) => baseState === 'IDLE',
  down: ({ baseState }) => baseState === 'DOWN',
  allocated: hasAllocation,
  mixed: ({ baseState }) => baseState === 'MIXED',
  drain: isDrain,
  drained: (view) => isDrain(view) && !hasAllocation(view),
  draining: (view) => isDrain(view) && hasAllocation(view),
  drng: (view) => isDrain(view) && hasAllocation(view),
  maint: ({ flags }) => flags.includes('MAINTENANCE'),
  reserved: ({ flags }) => flags.includes('RESERVED'),
  resv: ({ flags }) => flags.includes('RESERVED'),
  planned: ({ flags }) => flags.includes('PLANNED'),
  plnd: ({ flags }) => flags.includes('PLANNED'),
  completing: ({ flags }) => flags.includes('COMPLETING'),
  cloud: ({ flags }) => flags.includes('CLOUD'),
  power_down: ({ flags }) => flags.includes('POWER_DOWN'),
  powered_down: ({ flags }) => flags.includes('POWERED_DOWN'),
  powering_down: ({ flags }) => flags.includes('POWERING_DOWN'),
  powering_up: ({ flags }) => flags.includes('POWERING_UP'),
};

function createNodeFilter(args: ClientArguments): (view: NodeView) => boolean {
  const names = Object.keys(STATE_PREDICATES);
  const predicates = (args.getList('states') ?? (args.has('list-reasons') ? ['down', 'drain'] : undefined))?.map(
    (token) => {
      const name = names.find((stateName) => stateName.startsWith(token.toLowerCase()));
      if (name === undefined) throw createUnknownNameError('node state', token, names);
      return STATE_PREDICATES[name];
    },
  );
  const hosts = args.has('nodes') ? new Set(expandHostlist(args.getValue('nodes') as string)) : undefined;
  return (view) => (hosts?.has(view.node.name) ?? true) && (predicates?.some((predicate) => predicate(view)) ?? true);
}

function groupNodes(simulation: Simulation, args: ClientArguments, fields: readonly SinfoField[]): NodeGroup[] {
  const { state } = simulation;
  const views = createNodeViews(simulation);
  const isSelected = createNodeFilter(args);
  const matchesPartition = args.createFilter('partition');
  const partitions = state.cluster.setup.partitions.filter(({ name }) => matchesPartition(name));
  const singleNodeGroups = partitions.map((partition) =>
    partition.Nodes.map((node) => views[node])
      .filter(isSelected)
      .map((view): NodeGroup => ({ state, partition, views: [view] })),
  );
  if (args.has('Node'))
    return singleNodeGroups.flat().sort((a, b) => compareHostnames(a.views[0].node.name, b.views[0].node.name));

  const groupingFields = fields.filter(
    ({ splitsGroups }) => splitsGroups === 'always' || (splitsGroups === 'if-exact' && args.has('exact')),
  );
  const hasPartitionColumn = fields.some(({ title }) => title === 'PARTITION');
  const members = new Map<string, Set<NodeView>>();
  return singleNodeGroups
    .flatMap((singles, partitionIndex) => {
      const newGroups: Set<NodeView>[] = singles.length === 0 && hasPartitionColumn ? [new Set()] : [];
      for (const single of singles) {
        const key = groupingFields.map((field) => field.format(single)).join('\n');
        if (!members.has(key)) members.set(key, newGroups[newGroups.push(new Set()) - 1]);
        members.get(key)?.add(single.views[0]);
      }
      const getRank = ([first]: Set<NodeView>): number => (first === undefined ? 0 : computeStateRank(first));
      return newGroups
        .sort((a, b) => getRank(b) - getRank(a))
        .map((group) => ({ partition: partitions[partitionIndex], group }));
    })
    .map(({ partition, group }) => ({ state, partition, views: [...group].sort((a, b) => a.index - b.index) }));
}

/** In the default formats, the partition and node columns are widened to fit their longest value. */
function widenColumn(
  column: Column<NodeGroup>,
  groups: readonly NodeGroup[],
  isNodeOriented: boolean,
): Column<NodeGroup> {
  const { field } = column;
  if (field.letter !== 'P' && !(isNodeOriented && field.letter === 'N')) return column;
  const minWidth = field.letter === 'P' ? field.title.length : field.title.length + 1;
  return {
    ...column,
    width: groups.reduce((max, group) => Math.max(max, String(field.format(group)).length), minWidth),
  };
}

function formatOutput(simulation: Simulation, args: ClientArguments): string[] {
  const view = (['summarize', 'Node', 'list-reasons'] as const).find((name) => args.has(name)) ?? 'partitions';
  const defaultFormat = FORMATS[view].at(args.has('long') ? -1 : 0) as string;
  const columns = selectColumns(args, defaultFormat, SINFO_FIELDS);
  const groups = groupNodes(
    simulation,
    args,
    columns.map(({ field }) => field),
  );
  const isDefaultFormat = !args.has('Format') && !args.has('format');
  const hasHeader = !args.has('noheader');
  const lines = formatColumnLines(
    isDefaultFormat ? columns.map((column) => widenColumn(column, groups, view === 'Node')) : columns,
    groups,
    hasHeader,
  );
  return hasHeader && args.has('long')
    ? [formatDateHeader(simulation.now, simulation.state.calendar), ...lines]
    : lines;
}

// biome-ignore format: options grouped by purpose
export const sinfo: Client = {
  options: [
    'p,partition=', 'n,nodes=', 't,states=', 'o,format=', 'O,Format=',
    's,summarize', 'N,Node', 'R,list-reasons', 'l,long', 'e,exact', 'h,noheader', 'a,all',
  ],
  simulationOptions: { estimates: true },
  formatOutput,
};
