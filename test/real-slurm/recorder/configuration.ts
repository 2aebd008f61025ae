// A scenario as Slurm's own files and sacctmgr commands.

import type { NodeSettings, Scenario, Settings } from '../scenario.ts';
import { getLifecycleConfig } from './node-lifecycle.ts';
import { formatTopologyYaml } from './topology-yaml.ts';

export const BASE_CONFIG = `ClusterName=sim SlurmctldHost=localhost(127.0.0.1) SlurmUser=root AuthType=auth/none
CredType=cred/none StateSaveLocation=/rig/state SlurmctldLogFile=/rig/slurmctld.log
SlurmctldPidFile=/rig/slurmctld.pid SlurmdSpoolDir=/rig/spool/%n SlurmdLogFile=/rig/spool/%n.log
SlurmdPidFile=/rig/spool/%n.pid SlurmdParameters=config_overrides ProctrackType=proctrack/pgid
MpiDefault=none MailProg=/bin/true SlurmdTimeout=0 SlurmctldTimeout=0 BatchStartTimeout=65000
EpilogMsgTime=1 AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1`.split(/\s/);

export const SLURMDBD_CONF = `AuthType=auth/none DbdHost=localhost SlurmUser=root StorageType=accounting_storage/mysql
StorageHost=127.0.0.1 StorageUser=root PidFile=/rig/slurmdbd.pid LogFile=/rig/slurmdbd.log`.split(/\s/);

/** What a scenario cannot express. */
export interface DaemonOptions {
  /** The source code of a job_submit.lua that the scenario does not state. */
  jobSubmit?: string;
  /** Further lines of slurmdbd.conf. */
  slurmdbd?: string[];
}

/** Lists that the recorder extends. Slurm uses the first value of a parameter, so the scenario's own takes precedence. */
const APPENDED_PARAMETERS = {
  SchedulerParameters: 'sched_min_interval=0,batch_sched_delay=0',
  SlurmdParameters: 'config_overrides',
};

const formatPairs = (settings: NodeSettings): string[] =>
  Object.entries(settings).map(([key, value]) => `${key}=${value}`);
const formatSection = (key: string, section: Record<string, Settings> = {}): string[] =>
  Object.entries(section).map(([name, settings]) => formatPairs({ [key]: name, ...settings }).join(' '));

function parseGres(node: NodeSettings): { name: string; type?: string; count: number }[] {
  return `${node.Gres ?? ''}`
    .split(',')
    .filter(Boolean)
    .map((text) => {
      const [name, ...rest] = text.split(':');
      return { name, count: Number(rest.pop()), type: rest.pop() };
    });
}

export const getMaxGpuCount = (scenario: Scenario): number =>
  Math.max(
    ...Object.values(scenario.nodes).map((node) =>
      parseGres(node).reduce((sum, { name, count }) => sum + (name === 'gpu' ? count : 0), 0),
    ),
  );

const SHARED_GRES = ['shard', 'mps'];

/** The flags of gres.conf, which a scenario states as lists of GRES names in `config`. */
function listGresFlags(name: string, { ExplicitGres = '', OneSharingGres = 'mps' }: Settings): string[] {
  const isListed = (names: string | number): boolean => `${names}`.split(',').includes(name);
  const flags = isListed(ExplicitGres) ? ['explicit'] : [];
  if (SHARED_GRES.includes(name)) return [...flags, isListed(OneSharingGres) ? 'one_sharing' : 'all_sharing'];
  return name === 'gpu' ? flags : ['CountOnly', ...flags];
}

/** The units of a shard or MPS entry on each GPU that has some: from `GpuShares`, or else evenly by type. */
function listGpuShares(node: NodeSettings, type: string | undefined, count: number): [gpu: number, count: number][] {
  const gpuTypes = parseGres(node).flatMap((gres) => (gres.name === 'gpu' ? Array(gres.count).fill(gres.type) : []));
  const gpus = [...gpuTypes.keys()].filter((gpu) => type === undefined || gpuTypes[gpu] === type);
  return gpus
    .map((gpu, index): [number, number] => [
      gpu,
      node.GpuShares ? Number((node.GpuShares as string[])[gpu]) : Math.floor((count + index) / gpus.length),
    ])
    .filter(([, shareCount]) => shareCount > 0);
}

function* formatGresLines(hostlist: string, node: NodeSettings, config: Settings): Generator<string> {
  let gpu = 0;
  for (const { name, type, count } of parseGres(node)) {
    const head = `NodeName=${hostlist} Name=${name}${type ? ` Type=${type}` : ''}`;
    const flags = listGresFlags(name, config);
    const flagSetting = flags.length ? [`Flags=${flags.join()}`] : [];
    if (SHARED_GRES.includes(name) && (type || node.GpuShares)) {
      for (const [sharedGpu, shareCount] of listGpuShares(node, type, count))
        yield [head, `File=/rig/dev/gpu${sharedGpu}`, `Count=${shareCount}`, ...flagSetting].join(' ');
    } else if (name !== 'gpu') yield [head, `Count=${count}`, ...flagSetting].join(' ');
    for (const end = gpu + count; name === 'gpu' && gpu < end; gpu++) {
      const topologySettings = ['Links', 'Cores'].flatMap((key) =>
        node[`Gpu${key}`] ? `${key}=${(node[`Gpu${key}`] as string[])[gpu]}` : [],
      );
      yield [head, `File=/rig/dev/gpu${gpu}`, ...topologySettings, ...flagSetting].join(' ');
    }
  }
}

const hasSwitches = ({ switches = {} }: Scenario): boolean => Object.keys(switches).length > 0;

function buildConfig(scenario: Scenario, { jobSubmit }: DaemonOptions): Settings {
  const gres = Object.values(scenario.nodes).flatMap(parseGres);
  const tres = gres.flatMap(({ name, type }) => [`gres/${name}`, ...(type ? [`gres/${name}:${type}`] : [])]);
  const lists = Object.entries(APPENDED_PARAMETERS).map(([name, parameters]) => {
    const key = Object.keys(scenario.config ?? {}).find((own) => own.toLowerCase() === name.toLowerCase()) ?? name;
    return [key, [scenario.config?.[key], parameters].filter(Boolean).join()];
  });
  return {
    AccountingStorageEnforce: 'associations,limits,qos',
    ...(gres.length > 0 && {
      GresTypes: [...new Set(gres.map(({ name }) => name))].join(),
      AccountingStorageTRES: [...new Set(tres)].join(),
    }),
    ...(hasSwitches(scenario) && { TopologyPlugin: 'topology/tree' }),
    ...(scenario.blocks && { TopologyPlugin: 'topology/block' }),
    ...((jobSubmit ?? scenario.job_submit) !== undefined && { JobSubmitPlugins: 'lua' }),
    // As in a scenario. The default of 22.05, select/linear, does not start with these parameters.
    ...(/CR_(CPU|Core|Socket)/i.test(`${scenario.config?.SelectTypeParameters}`) && { SelectType: 'select/cons_tres' }),
    ...scenario.config,
    ...getLifecycleConfig(scenario),
    ...Object.fromEntries(lists),
  };
}

/** The lines of each file, by name. Every node gets a slurmd of its own, on its own port. */
export function formatConfigurationFiles(
  scenario: Scenario,
  options: DaemonOptions,
  expandHostlist: (hostlist: string) => string[],
): Record<string, string[]> {
  const nodes = Object.entries(scenario.nodes);
  // The GRES lists stand for flags of gres.conf. node-lifecycle.ts applies the durations.
  const { ExplicitGres, OneSharingGres, BootDuration, PrologDuration, EpilogDuration, ...config } = buildConfig(
    scenario,
    options,
  );
  // Slurm prints an error in every client for a key that is given twice.
  const defaults = BASE_CONFIG.filter((line) => !(line.split('=')[0] in config));
  let port = 7000;
  const nodeLines = nodes.flatMap(([hostlist, { GpuLinks, GpuCores, GpuShares, BootDuration, ...node }]) =>
    expandHostlist(hostlist).map((name) =>
      formatPairs({ NodeName: name, NodeAddr: '127.0.0.1', Port: ++port, ...node }).join(' '),
    ),
  );
  return {
    'slurm.conf': [
      ...defaults,
      ...formatPairs(config),
      ...nodeLines,
      ...formatSection('PartitionName', scenario.partitions),
    ],
    ...Object.fromEntries(Object.entries(scenario.job_submit ?? {}).map(([name, text]) => [name, [text]])),
    ...(options.jobSubmit !== undefined && { 'job_submit.lua': [options.jobSubmit] }),
    'gres.conf': nodes.flatMap(([hostlist, node]) => [...formatGresLines(hostlist, node, scenario.config ?? {})]),
    ...(scenario.topologies && { 'topology.yaml': [formatTopologyYaml(scenario)] }),
    ...(hasSwitches(scenario) && { 'topology.conf': formatSection('SwitchName', scenario.switches) }),
    ...(scenario.blocks && {
      'topology.conf': [
        ...formatSection('BlockName', scenario.blocks),
        ...(scenario.block_sizes ? [`BlockSizes=${scenario.block_sizes}`] : []),
      ],
    }),
  };
}

/** Root, and then every user named, in name order. */
export function assignUserIds(scenario: Scenario): Map<string, number> {
  const names = new Set([...scenario.jobs.map((job) => job.user), ...Object.keys(scenario.users ?? {})]);
  const others = [...names].filter((name) => name !== 'DEFAULT' && name !== 'root').sort();
  return new Map([['root', 0], ...others.map((name, index): [string, number] => [name, 2000 + index])]);
}

function listAssociations(scenario: Scenario): [user: string, Settings][] {
  const users: NonNullable<Scenario['users']> = scenario.users ?? { DEFAULT: {} };
  const userNames = [...assignUserIds(scenario).keys()].slice(1).filter((name) => name in users || 'DEFAULT' in users);
  return userNames.flatMap((name) =>
    [users[name] || {}]
      .flat()
      .map((own): [string, Settings] => [name, { Account: 'root', ...(users.DEFAULT as Settings), ...own }]),
  );
}

export function formatUnixFiles(scenario: Scenario): Record<'passwd' | 'group', string[]> {
  const members = new Map<string, string[]>();
  for (const [user, { Groups }] of listAssociations(scenario)) {
    for (const group of Groups ? `${Groups}`.split(',') : []) members.set(group, [...(members.get(group) ?? []), user]);
  }
  const users = [...assignUserIds(scenario)];
  return {
    passwd: users.map(([name, id]) => `${name}:x:${id}:${id}::/rig:/bin/sh`),
    group: [
      ...users.map(([name, id]) => `${name}:x:${id}:`),
      ...[...members].map(([group, names], index) => `${group}:x:${5000 + index}:${names.join()}`),
    ],
  };
}

/** The sacctmgr commands that set up the policy, once every QOS exists. */
export function* listAccountingCommands(scenario: Scenario): Generator<string[]> {
  for (const [name, qos] of Object.entries(scenario.qos ?? {})) {
    if (formatPairs(qos).length) yield ['modify', 'qos', name, 'set', ...formatPairs(qos)];
  }
  for (const [name, account] of Object.entries(scenario.accounts ?? {})) {
    yield [
      ...(name === 'root' ? ['modify', 'account', name, 'set'] : ['add', 'account', name]),
      ...formatPairs(account),
    ];
  }
  for (const [name, { Groups, ...association }] of listAssociations(scenario))
    yield ['add', 'user', name, ...formatPairs(association)];
}
