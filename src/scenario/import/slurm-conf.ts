// Reads slurm.conf with its Includes, gres.conf and topology.conf. The keys of each line determine its kind.

import { type ConfPair, parseConfPairs, parseIncludePath, splitConfLines } from '../../slurm/files/conf.ts';
import { getBaseName } from '../../slurm/files/paths.ts';
import { parseNodeGres } from '../../slurm/gres.ts';
import { countHostlist, foldHostlist } from '../../slurm/hostlist.ts';
import { splitList } from '../../slurm/lists.ts';
import { BLOCK_SETTINGS, parseBlockSizes } from '../../slurm/settings/block.ts';
import { CONFIG_SETTINGS } from '../../slurm/settings/config.ts';
import { NODE_SETTINGS, SWITCH_SETTINGS } from '../../slurm/settings/node.ts';
import { KEYS_WITHOUT_DEFAULT, NOT_INHERITED_NOTE, PARTITION_SETTINGS } from '../../slurm/settings/partition.ts';
import { parseName } from '../../slurm/settings/values.ts';
import { checkSize, LimitCounter } from '../../slurm/size-limits.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { memoize } from '../../util/memoize.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import { Source } from '../source.ts';
import { getOrCreateConfig, normalizePairs, selectNearestRelease } from './config.ts';
import { readGresLine } from './gres-conf.ts';
import { addCaveat, type ImportedCluster, type NodeSettings, type Settings } from './imported-cluster.ts';
import { collectLineErrors } from './line-errors.ts';
import { applyFileSetting, createSettingsTarget, reportUnknownKey } from './normalize.ts';
import { replaceExcludedNodes } from './power-saving.ts';
import { addBlock, addSwitch } from './switches.ts';

interface NodeSet {
  readonly nodes?: string;
  readonly feature?: string;
}

export class ConfReader {
  readonly #cluster: ImportedCluster;
  readonly #diagnostics: DiagnosticCollector;
  readonly #readText: (path: string) => string;
  readonly #nodeDefaults: Settings = new Map();
  readonly #partitionDefaults: Settings = new Map();
  readonly #nodeSets = new Map<string, NodeSet>();
  /** The source location of each partition, for errors in its node list, which is resolved after all files are read. */
  readonly #partitionLines = new Map<string, readonly [file: Source, line: number]>();
  /** Counts the nodes in hostlists before they are expanded: expanding up to the limit would take over a second. */
  readonly #nodeMentionCounter = new LimitCounter('listedNodeNames');
  #nodesByFeature: ReadonlyMap<string, string[]> | undefined;
  #includeCount = 0;
  #topologyPlugin = '';
  #isCompleteConf = false;
  /** MaxNodeCount. Dynamic nodes can exist if it exceeds the count of configured nodes. */
  #maxNodeCount = 0;

  constructor(cluster: ImportedCluster, diagnostics: DiagnosticCollector, readText: (path: string) => string) {
    this.#cluster = cluster;
    this.#diagnostics = diagnostics;
    this.#readText = readText;
  }

  readonly readPaths = new Set<string>();

  /**
   * A file that another of `files` includes is read only at its Include line. `readScontrolOutput` can add nodes, such
   * as dynamic ones, before the partitions' node lists are resolved.
   */
  readAll(files: readonly Source[], readScontrolOutput?: () => void): void {
    const includedPaths = files.flatMap(({ text }) =>
      splitConfLines(text).flatMap((line) => parseIncludePath(line.text) ?? []),
    );
    const includedNames = new Set(includedPaths.map(getUncompressedFileName));
    const topLevelFiles = files.filter(({ file }) => !includedNames.has(getUncompressedFileName(file)));
    for (const file of topLevelFiles.length > 0 ? topLevelFiles : files.slice(0, 1)) this.#readFile(file, [], files);
    this.#reconcileTopology();
    this.#checkGresTypes();
    const confPartitions = new Map(this.#cluster.partitions);
    readScontrolOutput?.();
    replaceExcludedNodes(this.#cluster, (name) => this.#resolveNodeSet(name) ?? [name]);
    for (const [name, [file, line]] of this.#partitionLines) {
      const isReplaced = this.#cluster.partitions.get(name) !== confPartitions.get(name);
      if (!isReplaced) collectLineErrors(this.#diagnostics, file, line, () => this.#resolvePartitionNodes(name));
    }
  }

  #readFile(file: Source, ancestors: readonly Source[], inputFiles: readonly Source[]): void {
    selectNearestRelease(this.#cluster, /^# For Slurm (\S+)\. /m.exec(file.text)?.[1] ?? '');
    this.readPaths.add(file.file);
    const lines = splitConfLines(file.text);
    for (const { line, text } of lines)
      collectLineErrors(this.#diagnostics, file, line, () => this.#nodeMentionCounter.add(countListedNodes(text)));
    for (const { line, text } of lines) {
      collectLineErrors(this.#diagnostics, file, line, () => {
        const path = parseIncludePath(text);
        if (path === undefined) return this.#readLine(parseConfPairs(text), [file, line]);
        const includeStack = [...ancestors, file];
        checkSize('includeDepth', includeStack.length);
        checkSize('includes', ++this.#includeCount);
        const included = this.#resolveInclude(
          path.replaceAll('%c', this.#cluster.config?.get('ClusterName') ?? this.#cluster.name ?? '%c'),
          includeStack,
          inputFiles,
        );
        if (includeStack.some((ancestor) => ancestor.text === included.text))
          throw new BadValue(`${quoteInput(path)} includes itself`);
        this.#readFile(included, includeStack, inputFiles);
      });
    }
  }

  /**
   * Files are often copied off the cluster, so tries `inputFiles`, then paths relative to the including files, then
   * `path`.
   */
  #resolveInclude(path: string, includeStack: readonly Source[], inputFiles: readonly Source[]): Source {
    const matchingFiles = inputFiles.filter(
      (file) => getUncompressedFileName(file.file) === getUncompressedFileName(path),
    );
    if (matchingFiles.length === 1) return matchingFiles[0];
    const suffixes = path.split('/').map((_, index, parts) => parts.slice(index).join('/'));
    const localPaths = suffixes
      .filter((suffix) => !suffix.startsWith('/'))
      .flatMap((suffix) =>
        [includeStack[0], includeStack[includeStack.length - 1]].map((file) => file.resolvePath(suffix)),
      );
    let cause = '';
    for (const candidate of new Set(path.startsWith('/') ? [...localPaths, path] : localPaths)) {
      try {
        return new Source(candidate, this.#readText(candidate));
      } catch (error) {
        cause = (error as Error).message;
      }
    }
    throw new BadValue(
      `cannot include ${quoteInput(path)}: ${cause}`,
      'put a file of that name in the directory of this one',
    );
  }

  #readLine(pairs: readonly ConfPair[], location: readonly [Source, number]): void {
    const [[firstKey, name], ...rest] = pairs;
    const kind = firstKey.toLowerCase();
    const getValue = (key: string): string | undefined =>
      pairs.findLast(([pairKey]) => pairKey.toLowerCase() === key)?.[1];
    if (getValue('name') !== undefined || getValue('autodetect') !== undefined) readGresLine(this.#cluster, pairs);
    else if (kind === 'nodename') this.#readNodes(name, rest);
    else if (kind === 'partitionname') this.#readPartition(name, rest, location);
    else if (kind === 'nodeset') this.#nodeSets.set(name, { nodes: getValue('nodes'), feature: getValue('feature') });
    else if (kind === 'switchname') this.#readSwitch(name, rest, getValue);
    else if (kind === 'downnodes') this.#readDownNodes(name, getValue);
    else if (kind === 'blockname') this.#readBlock(name, rest, getValue);
    else if (kind === 'blocksizes') this.#cluster.blockSizes = parseBlockSizes(name);
    else if (!/^(?:frontendname|frontendaddr)$/.test(kind))
      for (const pair of normalizePairs(pairs)) this.#readConfig(pair);
  }

  #readConfig([key, text]: ConfPair): void {
    const cluster = this.#cluster;
    applyFileSetting(createSettingsTarget(cluster, CONFIG_SETTINGS, getOrCreateConfig(cluster), 'config'), key, text);
    if (/^clustername$/i.test(key)) cluster.name ??= text;
    if (/^topologyplugin$/i.test(key)) this.#topologyPlugin = text.toLowerCase();
    if (/^(?:slurmuser|statesavelocation)$/i.test(key)) this.#isCompleteConf = true;
    if (/^maxnodecount$/i.test(key)) this.#maxNodeCount = Number.parseInt(text, 10);
  }

  #readNodes(hostlist: string, pairs: readonly ConfPair[]): void {
    const isDefault = hostlist.toUpperCase() === 'DEFAULT';
    const settings = isDefault ? this.#nodeDefaults : new Map(this.#nodeDefaults);
    const node = createSettingsTarget(this.#cluster, NODE_SETTINGS, settings, `nodes.${hostlist}`);
    for (const [key, text] of pairs) applyFileSetting(node, key, text);
    for (const name of isDefault ? [] : this.#cluster.expandHostlist(hostlist)) {
      if (this.#cluster.nodes.has(name)) throw new BadValue(`node ${quoteInput(name)} is defined twice`);
      checkSize('nodes', this.#cluster.nodes.size + 1);
      this.#cluster.nodes.set(name, settings);
    }
  }

  #readDownNodes(hostlist: string, getValue: (key: string) => string | undefined): void {
    const cluster = this.#cluster;
    const applyDownState = memoize((settings: NodeSettings) => {
      const node = createSettingsTarget(cluster, NODE_SETTINGS, new Map(settings), `nodes.${hostlist}`);
      applyFileSetting(node, 'State', getValue('state') ?? 'DOWN');
      applyFileSetting(node, 'Reason', getValue('reason') ?? '');
      return node.settings;
    });
    for (const name of cluster.expandHostlist(hostlist)) {
      const settings = cluster.nodes.get(name);
      if (settings !== undefined) cluster.nodes.set(name, applyDownState(settings));
    }
  }

  #readPartition(name: string, pairs: readonly ConfPair[], location: readonly [Source, number]): void {
    const isDefault = name.toUpperCase() === 'DEFAULT';
    const settings = isDefault ? this.#partitionDefaults : new Map(this.#partitionDefaults);
    const partition = createSettingsTarget(this.#cluster, PARTITION_SETTINGS, settings, `partitions.${name}`);
    for (const [key, text] of normalizePairs(pairs)) {
      if (/^nodes$/i.test(key)) settings.set('Nodes', text.replace(/\s+/g, ','));
      else applyFileSetting(partition, key, text);
    }
    if (isDefault) {
      for (const key of KEYS_WITHOUT_DEFAULT.filter((key) => settings.delete(key)))
        addCaveat(this.#cluster, {
          setting: `partitions.DEFAULT.${key}`,
          message: NOT_INHERITED_NOTE,
          affects: 'none',
        });
      return;
    }
    this.#cluster.partitions.set(parseName(name), settings);
    this.#partitionLines.set(name, location);
  }

  #readBlock(name: string, pairs: readonly ConfPair[], getValue: (key: string) => string | undefined): void {
    const target = createSettingsTarget(this.#cluster, BLOCK_SETTINGS, new Map(), `blocks.${name}`);
    for (const [key, value] of pairs) if (!BLOCK_SETTINGS.findKey(key)) reportUnknownKey(target, key, value);
    addBlock(this.#cluster, name, getValue('nodes'));
  }

  #readSwitch(name: string, pairs: readonly ConfPair[], getValue: (key: string) => string | undefined): void {
    const target = createSettingsTarget(this.#cluster, SWITCH_SETTINGS, new Map(), `switches.${name}`);
    for (const [key, value] of pairs) if (!SWITCH_SETTINGS.findKey(key)) reportUnknownKey(target, key, value);
    addSwitch(this.#cluster, name, getValue('nodes'), getValue('switches'));
  }

  /**
   * Expands NodeSets in the node list of `partition`. Unknown nodes are allowed if there is no NodeName line: another
   * file may define them.
   */
  #resolvePartitionNodes(partition: string): void {
    const { nodes, partitions } = this.#cluster;
    const settings = partitions.get(partition) as Settings;
    const nodeList = settings.get('Nodes') ?? '';
    const isAll = nodeList.toUpperCase() === 'ALL';
    const isOpenEnded = isAll || splitList(nodeList).some((name) => this.#nodeSets.get(name)?.feature !== undefined);
    if (isOpenEnded && this.#maxNodeCount > nodes.size && this.#cluster.nodeLoads.size === 0) {
      const message = 'dynamic nodes, which slurm.conf does not list, may be missing; import `scontrol show node` too';
      this.#cluster.caveats.set(`partitions.${partition}.Nodes`, message);
    }
    if (isAll) return;
    const names = new Set(this.#cluster.expandHostlist(nodeList).flatMap((name) => this.#resolveNodeSet(name) ?? name));
    const unknownNode = nodes.size > 0 ? [...names].find((name) => !nodes.has(name)) : undefined;
    if (unknownNode !== undefined) {
      throw new BadValue(
        `partition ${quoteInput(partition)}: Nodes: expected a node or a NodeSet, got ${quoteInput(unknownNode)}`,
      );
    }
    if (names.size > 0) settings.set('Nodes', foldHostlist([...names]));
    else settings.delete('Nodes');
  }

  #resolveNodeSet(name: string): string[] | undefined {
    const nodeSet = this.#nodeSets.get(name);
    if (nodeSet === undefined) return undefined;
    const { nodes, expandHostlist } = this.#cluster;
    this.#nodesByFeature ??= groupNodesByFeature(nodes);
    const listedNodes =
      nodeSet.nodes?.toUpperCase() === 'ALL' ? [...nodes.keys()] : expandHostlist(nodeSet.nodes ?? '');
    if (/[,&|]/.test(nodeSet.feature ?? ''))
      this.#cluster.caveats.set(
        `NodeSet=${name}`,
        'a Feature with several names is not read, so its nodes may be missing',
      );
    const members = listedNodes.concat(this.#nodesByFeature.get(nodeSet.feature ?? '') ?? []);
    this.#nodeMentionCounter.add(members.length);
    return members;
  }

  /** A missing GresTypes is not reported for an excerpt: a file with neither SlurmUser nor StateSaveLocation. */
  #checkGresTypes(): void {
    const types = this.#cluster.config?.get('GresTypes');
    if (types === undefined && !this.#isCompleteConf) return;
    const findUnlistedGres = memoize((settings: NodeSettings) =>
      parseNodeGres(settings.get('Gres')).find(
        ({ name }) => !splitList(types?.toLowerCase() ?? '').includes(name.toLowerCase()),
      ),
    );
    for (const [name, group] of Map.groupBy(this.#cluster.nodes, ([, settings]) => findUnlistedGres(settings)?.name)) {
      if (name === undefined) continue;
      const message = `it does not list ${name}, so Slurm ignores that GRES; slurmsim keeps it`;
      addCaveat(this.#cluster, { setting: 'config.GresTypes', message, scope: { nodes: group.map(([node]) => node) } });
    }
  }

  /** Slurm uses switches and blocks only under their plugin, which a scenario enables by having them. */
  #reconcileTopology(): void {
    const cluster = this.#cluster;
    for (const [section, kind] of [
      ['switches', 'tree'],
      ['blocks', 'block'],
    ] as const) {
      const isSelected = this.#topologyPlugin.endsWith(kind);
      if (isSelected && cluster[section].size === 0) {
        cluster.caveats.set(section, `slurm.conf sets topology/${kind}, but no topology.conf was imported`);
      } else if (!isSelected && cluster[section].size > 0 && cluster.config !== undefined) {
        const message = `Slurm does not read topology.conf, since this is not topology/${kind}`;
        addCaveat(cluster, { setting: 'config.TopologyPlugin', message, affects: 'none' });
        cluster[section].clear();
      }
    }
    if (cluster.blocks.size === 0) cluster.blockSizes = [];
  }
}

function countListedNodes(line: string): number {
  const lists = line.match(/(?<=\b(?:NodeName|(?:Down)?Nodes|Switches)=)\S*\[\S*/gi) ?? [];
  return lists.reduce((sum, list) => sum + countHostlist(list), 0);
}

function groupNodesByFeature(nodes: ReadonlyMap<string, NodeSettings>): Map<string, string[]> {
  const pairs = [...nodes].flatMap(([node, settings]) =>
    splitList(settings.get('Features') ?? '').map((feature) => ({ feature, node })),
  );
  const groups = Map.groupBy(pairs, ({ feature }) => feature);
  return new Map(Array.from(groups, ([feature, group]) => [feature, group.map(({ node }) => node)]));
}

/** The base name of `path`, without a `.gz` suffix. */
export function getUncompressedFileName(path: string): string {
  return getBaseName(path).replace(/\.gz$/, '');
}
