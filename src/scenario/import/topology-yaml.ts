// Reads topology.yaml, which replaces topology.conf and TopologyPlugin from Slurm 25.05.
import { parseBlockSizes } from '../../slurm/settings/block.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import type { Source } from '../source.ts';
import {
  expectJoinedText,
  expectList,
  expectMapping,
  getSection,
  getValue,
  type Mapping,
  readField,
  readValue,
  type TreeValue,
} from '../tree.ts';
import { parseYaml } from '../yaml.ts';
import type { ImportedCluster, ImportedTopology } from './imported-cluster.ts';
import { addBlock, addSwitch, addTopology } from './switches.ts';

export function isTopologyYaml(text: string): boolean {
  return /^[ \t]*(?:-[ \t]+\{?[ \t]*)?"?topology"?[ \t]*:/m.test(text);
}

const MODELLED_KEYS = ['topology', 'cluster_default', 'flat', 'tree', 'block'];

/** The first release that reads the file. */
const FIRST_RELEASE = '25.05';

/** A topology of another kind, such as a ring, is left out. That makes it a caveat wherever it is used. */
export function readTopologyYaml(cluster: ImportedCluster, source: Source, diagnostics: DiagnosticCollector): void {
  const records = listRecords(parseYaml(source, diagnostics), diagnostics);
  const isDefault = (record: Mapping): boolean =>
    readField(record, 'cluster_default', diagnostics, (text) => /^(?:true|yes)$/i.test(text)) ?? false;
  const defaultRecord = records.find(isDefault) ?? records.at(0);
  if (defaultRecord === undefined) return;
  cluster.release ??= FIRST_RELEASE;
  for (const section of ['switches', 'blocks'] as const) {
    cluster[section].clear();
    cluster.caveats.delete(section);
  }
  cluster.blockSizes = [];
  cluster.config?.delete('TopologyPlugin');
  for (const record of records) {
    const name = readField(record, 'topology', diagnostics, String) ?? '';
    const otherKind = record.entries.keys().find((key) => !MODELLED_KEYS.includes(key));
    if (record === defaultRecord) {
      cluster.defaultTopologyName = name;
      if (otherKind !== undefined)
        cluster.caveats.set('config.TopologyPlugin', `a ${otherKind} topology is not modelled`);
      readTopology(cluster, cluster, record, diagnostics);
    } else if (otherKind === undefined)
      diagnostics.tryRead(record, () => readTopology(cluster, addTopology(cluster, name), record, diagnostics));
  }
}

function listRecords(list: TreeValue | undefined, diagnostics: DiagnosticCollector): Mapping[] {
  return expectList(list, diagnostics).map((item) => expectMapping(item, diagnostics));
}

function readTopology(
  cluster: ImportedCluster,
  topology: ImportedTopology,
  record: Mapping,
  diagnostics: DiagnosticCollector,
): void {
  const [tree, block] = ['tree', 'block'].map((kind) => getSection(record, kind, diagnostics));
  const readTexts = (item: Mapping, ...keys: string[]): (string | undefined)[] =>
    keys.map((key) => readValue(item, key, diagnostics, expectJoinedText));
  for (const item of listRecords(getValue(tree, 'switches'), diagnostics)) {
    const [name = '', nodes, children] = readTexts(item, 'switch', 'nodes', 'children');
    diagnostics.tryRead(item, () => addSwitch(cluster, name, nodes, children, topology));
  }
  for (const item of listRecords(getValue(block, 'blocks'), diagnostics)) {
    const [name = '', nodes] = readTexts(item, 'block', 'nodes');
    diagnostics.tryRead(item, () => addBlock(cluster, name, nodes, topology));
  }
  const [sizes] = readTexts(block, 'block_sizes');
  if (sizes) topology.blockSizes = diagnostics.tryRead(block, () => parseBlockSizes(sizes)) ?? [];
}
