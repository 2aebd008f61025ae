// The data accumulated from a cluster's files and client output, as Slurm's keys and text values.

import type { Caveat } from '../../model/caveat.ts';
import type { Release } from '../../model/release.ts';
import type { ScontrolJob } from '../../slurm/files/scontrol-job.ts';
import { createLimitedExpander } from '../../slurm/hostlist.ts';

/** Normalized values by canonical setting name. Settings at their default are omitted. */
export type Settings = Map<string, string>;

/** The nodes of one NodeName line share this map, so replace it instead of mutating it. */
export type NodeSettings = ReadonlyMap<string, string>;

/** A line of gres.conf. */
export interface GpuDevices {
  /** If undefined, the line applies to every node that has GPUs. */
  readonly nodes?: ReadonlySet<string>;
  readonly type?: string;
  readonly files: readonly string[];
  readonly cores?: readonly number[];
  readonly links?: string;
}

/** A gres.conf line for shards or MPS that has `File`. */
export interface SharedDevices extends Pick<GpuDevices, 'nodes' | 'files'> {
  readonly countPerFile: number;
}

/** The resources that a node reports as allocated, to any job. */
export interface NodeLoad {
  readonly cpuCount: number;
  readonly memoryMiB: number;
  readonly gpus: readonly number[];
  /** By GPU index, the shard or MPS units. */
  readonly gpuShares: readonly number[];
}

export type ImportedTopology = Pick<ImportedCluster, 'switches' | 'blocks' | 'blockSizes'>;

export class ImportedCluster {
  /** The code of job_submit.lua and of the files that it loads, by file name. */
  filterFiles: ReadonlyMap<string, string> | undefined;
  /** Selects the associations to import, if the accounting database serves several clusters. */
  name?: string;
  /** The cluster names in sacctmgr's rows and commands, in lower case. */
  readonly listedClusterNames = new Set<string>();
  /** True if `name` was not given, and is the first that sacctmgr listed. */
  isNameInferred = false;
  release?: Release;
  /** Undefined until a configuration has been read. */
  config?: Settings;
  /** The date in the header of `scontrol show config`, unparsed. */
  configDate?: string;
  /** The latest EndTime of the finished jobs in the input, unparsed. */
  lastJobEndDate?: string;
  /** By licence name: the counts in use by this cluster's jobs and by the licence server's other clients. */
  readonly licenseLoads = new Map<string, { readonly used: number; readonly external: number }>();
  /** The values of PrivateData. */
  privateData: readonly string[] = [];
  readonly nodes = new Map<string, NodeSettings>();
  readonly nodeLoads = new Map<string, NodeLoad>();
  readonly gpuDevices: GpuDevices[] = [];
  readonly sharedDevices: SharedDevices[] = [];
  /** By the name of a shared GRES, whether it has Flags=one_sharing. */
  readonly isOneSharingByGres = new Map([['mps', true]]);
  /** The AutoDetect lines of gres.conf, in file order. One without `nodes` applies to every node. */
  readonly autoDetections: { readonly nodes?: ReadonlySet<string>; readonly isEnabled: boolean }[] = [];
  /** The GRES with Flags=explicit, which Slurm applies to every node. */
  readonly explicitGres = new Set<string>();
  /** Its name in topology.yaml. */
  defaultTopologyName = 'default';
  /** Without the default topology, which the cluster's own `switches` and `blocks` are. */
  readonly topologies = new Map<string, ImportedTopology>();
  readonly switches = new Map<string, Settings>();
  readonly blocks = new Map<string, Settings>();
  blockSizes: number[] = [];
  readonly partitions = new Map<string, Settings>();
  readonly qos = new Map<string, Settings>();
  readonly accounts = new Map<string, Settings>();
  /** The associations of each user. */
  readonly users = new Map<string, Settings[]>();
  /** Associations that sacctmgr did not list, but that a job implies. */
  readonly inferredAssociations = new Set<Settings>();
  readonly usedQosNames = new Set<string>();
  readonly defaultAccounts = new Map<string, string>();
  readonly groups = new Map<string, Set<string>>();
  /** Past usage. Each record identifies an association or a QOS. */
  readonly usage: Settings[] = [];
  readonly reservations = new Map<string, Settings>();
  readonly jobs: ScontrolJob[] = [];
  /** Caveat messages by setting path. They are written to the scenario, and so appear in every result. */
  readonly caveats = new Map<string, string>();
  /** Like `caveats`, with an effect or a scope. */
  readonly scopedCaveats: Caveat[] = [];
  readonly notes = new Set<string>();
  /** Expands every hostlist in the input, and limits their total size. */
  readonly expandHostlist = createLimitedExpander();
}

export function addCaveat(cluster: ImportedCluster, caveat: Caveat): void {
  cluster.scopedCaveats.push(caveat);
}

/** Returns `cluster.caveats` and `cluster.scopedCaveats`, without duplicates. */
export function listCaveats(cluster: ImportedCluster): Caveat[] {
  const caveats = [
    ...Array.from(cluster.caveats, ([setting, message]) => ({ setting, message })),
    ...cluster.scopedCaveats,
  ];
  return [...new Map(caveats.map((caveat) => [JSON.stringify(caveat), caveat])).values()];
}

export function getOrCreateSettings(section: Map<string, Settings>, name: string): Settings {
  return section.getOrInsertComputed(name, () => new Map());
}

function findAssociation(
  cluster: ImportedCluster,
  user: string,
  account: string,
  partition?: string,
): Settings | undefined {
  return cluster.users
    .get(user)
    ?.find((association) => association.get('Account') === account && association.get('Partition') === partition);
}

export function getOrCreateAssociation(
  cluster: ImportedCluster,
  user: string,
  account: string,
  partition?: string,
): Settings {
  let settings = findAssociation(cluster, user, account, partition);
  if (settings === undefined) {
    settings = new Map([['Account', account]]);
    if (partition !== undefined) settings.set('Partition', partition);
    cluster.users.set(user, [...(cluster.users.get(user) ?? []), settings]);
  }
  return settings;
}

export function deleteAssociations(
  cluster: ImportedCluster,
  users: readonly string[],
  isSelected: (association: Settings) => boolean,
): void {
  for (const user of users) {
    const remainingAssociations = (cluster.users.get(user) ?? []).filter((association) => !isSelected(association));
    if (remainingAssociations.length > 0) cluster.users.set(user, remainingAssociations);
    else cluster.users.delete(user);
  }
}

/** Whether to import a row or command for the cluster `name`. If `cluster.name` is undefined, sets it to `name`. */
export function isSelectedCluster(cluster: ImportedCluster, name: string | undefined): boolean {
  if (!name) return true;
  cluster.listedClusterNames.add(name.toLowerCase());
  cluster.isNameInferred ||= cluster.name === undefined;
  cluster.name ??= name;
  if (cluster.name.toLowerCase() === name.toLowerCase()) return true;
  cluster.notes.add(`left out the associations of cluster ${name}, as this is ${cluster.name}; choose with --cluster`);
  return false;
}
