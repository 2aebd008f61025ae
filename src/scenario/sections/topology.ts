import type { Topology } from '../../model/cluster.ts';
import type { Setup } from '../../model/scenario.ts';
import { suggestName } from '../../util/bad-value.ts';
import { TOPOLOGY_SECTIONS } from '../section-table.ts';
import { checkKeys, expectMapping, getSection, listNonNullEntries, type Mapping, readField } from '../tree.ts';
import { readBlockTopology } from './blocks.ts';
import { createSettingContext, type ParseContext } from './settings.ts';
import { readSwitches } from './switches.ts';

/** Defining switches or blocks enables their plugin, unless `config` sets another TopologyPlugin. */
export function readTopology(root: Mapping, config: Mapping, parseContext: ParseContext): Topology {
  const { diagnostics } = parseContext;
  const switches = readSwitches(getSection(root, 'switches', diagnostics), parseContext);
  const blockTopology = readBlockTopology(root, parseContext, root.entries.has('snapshot'));
  const plugin = readField(config, 'TopologyPlugin', diagnostics, String) || undefined;
  if (plugin === undefined && switches.length > 0 && blockTopology !== undefined)
    diagnostics.addError(
      root.entries.get('blocks') ?? root,
      'the scenario has both `switches` and `blocks`',
      'remove one of them, or set config.TopologyPlugin',
    );
  const context = createSettingContext('config.TopologyPlugin', parseContext);
  const isEnabled = (section: string, kind: string, isDefined: boolean): boolean => {
    const isSelected = plugin?.toLowerCase().endsWith(kind);
    if (isSelected && !isDefined)
      context.reportCaveat(`it is topology/${kind}, but the scenario has no \`${section}\``, { affects: 'timing' });
    if (isSelected === false && isDefined) context.reportNote(`under ${plugin}, Slurm does not read the ${section}`);
    return isDefined && isSelected !== false;
  };
  return {
    switches: isEnabled('switches', 'tree', switches.length > 0) ? switches : [],
    ...(isEnabled('blocks', 'block', blockTopology !== undefined) && { blockTopology }),
  };
}

/** Reads the section `topologies`. Each entry has the keys of the default topology, or none if it is flat. */
export function readNamedTopologies(root: Mapping, parseContext: ParseContext): Pick<Setup, 'topologies'> {
  const { diagnostics } = parseContext;
  const entries = listNonNullEntries(getSection(root, 'topologies', diagnostics)).map((entry): [string, Topology] => {
    const path = `topologies.${entry.key}`;
    const record = expectMapping(entry.value, diagnostics, path);
    checkKeys(record, 'a topology', Object.keys(TOPOLOGY_SECTIONS), diagnostics);
    const switches = readSwitches(getSection(record, 'switches', diagnostics), parseContext);
    const blockTopology = readBlockTopology(record, parseContext, root.entries.has('snapshot'));
    if (switches.length > 0 && blockTopology !== undefined)
      diagnostics.addError(entry, `${path} has both \`switches\` and \`blocks\``, 'remove one of them');
    diagnostics.recordSource(path, entry);
    return [entry.key, { switches, ...(blockTopology && { blockTopology }) }];
  });
  return entries.length === 0 ? {} : { topologies: new Map(entries) };
}

/** An unknown name is not an error, since slurm.conf may have been imported without its topology.yaml. */
export function checkPartitionTopologies({ partitions, topologies }: Setup, parseContext: ParseContext): void {
  const names = ['default', ...(topologies?.keys() ?? [])];
  for (const { name, Topology } of partitions) {
    if (Topology === undefined || names.includes(Topology)) continue;
    const help = topologies === undefined ? 'topology.yaml defines it' : suggestName(Topology, names);
    createSettingContext(`partitions.${name}.Topology`, parseContext).reportCaveat(
      `\`topologies\` has no ${Topology}, so the default topology is assumed; ${help}`,
    );
  }
}
