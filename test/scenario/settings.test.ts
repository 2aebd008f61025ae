// Each setting is modelled, produces a caveat, or is inert, and its value is parsed as Slurm parses it.
import { describe, expect, test } from 'vitest';
import { loadScenario } from '../../src/scenario/load.ts';

const CLUSTER = `nodes:
  g1: {CPUs: 8, Sockets: 2, CoresPerSocket: 4, RealMemory: 8000, Gres: "gpu:a100:2"}
partitions:
  p: {Nodes: g1, Default: YES}
qos: {cap: {}}
accounts: {physics: {}}
`;

function loadOverlay(overlay, ...set) {
  const files = { 'base.yaml': CLUSTER, 'main.yaml': `${overlay}\nextends: base.yaml` };
  const { scenario, notes } = loadScenario('main.yaml', { read: (path) => files[path], set });
  expect(notes).toEqual([]);
  return scenario;
}

const listEffects = ({ caveats }) => caveats.map(({ setting, affects }) => [setting, affects]);

describe("a value that Slurm parses unexpectedly is parsed the same way, with a caveat that affects 'none'", () => {
  test.for([
    {
      line: 'SchedulerParameters: "max_switch_wait=12:00:00"',
      expected: { SchedulerParameters: { max_switch_wait: 12 } },
    },
    { line: 'SchedulerParameters: "bf_window=2d"', expected: { SchedulerParameters: { bf_window: 2 } } },
    { line: 'SchedulerParameters: "bf_window=60,bf_window=90"', expected: { SchedulerParameters: { bf_window: 60 } } },
    {
      line: 'SchedulerParameters: "assoc_limit_stop=0"',
      expected: { SchedulerParameters: { assoc_limit_stop: true } },
    },
    { line: 'SchedulerParameters: no_defer', expected: { SchedulerParameters: { defer: true } } },
    {
      line: 'SchedulerParameters: correspond_after_task_cnt=2',
      expected: { SchedulerParameters: { correspond_after_task_cnt: 10 } },
    },
    { line: 'SchedulerParameters: kill_invalid_depend', expected: { DependencyParameters: [] } },
    { line: 'PreemptParameters: youngest_first=no', expected: { PreemptParameters: { youngest_first: true } } },
    {
      line: 'DependencyParameters: kill_invalid_depend=false',
      expected: { DependencyParameters: ['kill_invalid_depend'] },
    },
    { line: 'PriorityFlags: NO_FAIR_TREE=0', expected: { PriorityFlags: ['NO_FAIR_TREE'] } },
    { line: 'PriorityWeightAge: 01000', expected: { PriorityWeightAge: 512 } },
    { line: 'MinJobAge: 0', expected: { MinJobAge: 2 } },
  ])('parses $line as Slurm does', ({ line, expected }) => {
    const scenario = loadOverlay(`config: {${line}}`);
    expect(scenario.config).toMatchObject(expected);
    expect(listEffects(scenario)).toEqual([[`config.${line.split(':')[0]}`, 'none']]);
  });

  test('DefMemPerNode takes precedence within a file, and the later setting across files', () => {
    const { config } = loadOverlay('config: {DefMemPerNode: 500, DefMemPerCPU: 100}');
    expect(config.DefMemPerNode).toBe(500);
    expect(config.DefMemPerCPU).toBeUndefined();
    const overridden = loadOverlay('config: {DefMemPerNode: 500}', 'config.DefMemPerCPU=100').config;
    expect(overridden.DefMemPerNode).toBeUndefined();
    expect(overridden.DefMemPerCPU).toBe(100);
  });

  test('Priority takes precedence over PriorityTier within a file, but not over --set', () => {
    const overlay = 'partitions: {p: {Priority: 3, PriorityTier: 9}}';
    expect(loadOverlay(overlay).partitions[0]).toMatchObject({ PriorityTier: 3, PriorityJobFactor: 3 });
    const [partition] = loadOverlay(overlay, 'partitions.p.PriorityTier=5').partitions;
    expect(partition).toMatchObject({ PriorityTier: 5, PriorityJobFactor: 3 });
  });

  test("sacctmgr reads the leading digits of a QOS's GraceTime, and rejects a leading zero", () => {
    expect(loadOverlay('qos: {cap: {GraceTime: "10:00"}}').qos[1].GraceTime).toBe(10);
    const { events } = loadOverlay('events: [{at: 0, command: "sacctmgr modify qos cap set GraceTime=00:01:00"}]');
    expect(events[0].command.changes).toEqual({});
  });

  test.for([
    { release: '24.11', cores: '[0-3, 4-7]', isInvalid: false },
    { release: '24.11', cores: '[0-7, 0-7]', isInvalid: false },
    { release: '24.11', cores: '[0-1, 4-7]', isInvalid: true },
    { release: '26.05', cores: '[0-7, 4-7]', isInvalid: false },
  ])('on $release, GpuCores $cores gives isInvalid=$isInvalid', ({ release, cores, isInvalid }) => {
    const { nodes } = loadOverlay(`slurm: "${release}"\nnodes: {g1: {GpuCores: ${cores}}}`);
    expect(nodes[0].invalidReason !== undefined).toBe(isInvalid);
    expect(nodes[0].State).toBe(isInvalid ? 'DRAIN' : 'IDLE');
  });

  test('TopologyPlugin=topology/default disables the switches', () => {
    const scenario = loadOverlay('switches: {leaf: {Nodes: g1}}', 'config.TopologyPlugin=topology/default');
    expect(scenario.switches).toEqual([]);
    expect(listEffects(scenario)).toEqual([['config.TopologyPlugin', 'none']]);
  });
});

test.for([
  { line: 'DefMemPerCPU: 4k', expected: { DefMemPerCPU: 4096 } },
  { line: 'DefMemPerCPU: 4G', expected: { DefMemPerCPU: 4096 } },
  { line: 'MaxJobCount: 0x100, MaxArraySize: 2K', expected: { MaxJobCount: 256, MaxArraySize: 2048 } },
  { line: 'JobRequeue: 2, ClusterName: North', expected: { JobRequeue: true, ClusterName: 'north' } },
  {
    line: 'SchedulerParameters: {defer: false, bf_licenses: true}',
    expected: { SchedulerParameters: { defer: false, bf_licenses: true } },
  },
  {
    line: 'SchedulerParameters: "defer_batch;bf_window=60"',
    expected: { SchedulerParameters: { defer: false, bf_window: 60 } },
  },
  {
    line: 'SchedulerParameters: "preempt_strict_order,preempt_reorder_count=3"',
    expected: { PreemptParameters: { strict_order: true, reorder_count: 3 } },
  },
])('parses $line without a caveat', ({ line, expected }) => {
  expect(loadOverlay(`config: {${line}}`)).toMatchObject({ config: expected, caveats: [] });
});

test('an override of one parameter does not change how the others are parsed', () => {
  const overlay = 'config: {SchedulerParameters: "assoc_limit_stop=0,defer"}';
  const { config } = loadOverlay(overlay, 'config.SchedulerParameters.defer=false');
  expect(config.SchedulerParameters).toMatchObject({ assoc_limit_stop: true, defer: false });
});

const formatJobs = (sbatch) => `\njobs: [{user: ann, runtime: 1m, sbatch: "${sbatch}"}]`;

test.for([
  {
    overlay: 'config: {AccountingStorageEnforce: wckeys}',
    setting: 'config.AccountingStorageEnforce',
    affects: 'submission',
  },
  { overlay: 'config: {PriorityFlags: DEPTH_OBLIVIOUS}', setting: 'config.PriorityFlags', affects: 'order' },
  {
    overlay: 'config: {SchedulerParameters: batch_sched_delay=300}',
    setting: 'config.SchedulerParameters',
    affects: 'timing',
  },
  {
    overlay: 'config: {SchedulerParameters: max_script_size=0}',
    setting: 'config.SchedulerParameters',
    affects: 'submission',
  },
  {
    overlay: 'config: {SchedulerParameters: word_of_a_later_release}',
    setting: 'config.SchedulerParameters',
    affects: 'timing',
  },
  {
    overlay: 'config: {SlurmctldParameters: word_of_a_later_release}',
    setting: 'config.SlurmctldParameters',
    affects: 'timing',
  },
  {
    overlay: 'config: {PreemptType: preempt/qos, AuthInfo: cred_expire=10}',
    setting: 'config.AuthInfo',
    affects: 'timing',
  },
  { overlay: 'config: {TopologyPlugin: topology/tree}', setting: 'config.TopologyPlugin', affects: 'timing' },
  { overlay: 'partitions: {p: {PreemptMode: ON}}', setting: 'partitions.p.PreemptMode', affects: 'timing' },
  {
    overlay: `config: {SelectType: select/linear}\npartitions: {p: {OverSubscribe: YES}}${formatJobs('--oversubscribe')}`,
    setting: 'partitions.p.OverSubscribe',
    affects: 'timing',
  },
  {
    overlay: `users: {ann: {AdminLevel: Operator}}${formatJobs('--nice=-5')}`,
    setting: 'users.ann.AdminLevel',
    affects: undefined,
  },
  { overlay: 'qos: {cap: {GrpTRES: gres/fpga=1}}', setting: 'qos.cap.GrpTRES', affects: undefined },
  {
    overlay: 'config: {AccountingStorageTRES: cpu}\nqos: {cap: {GrpTRES: gres/gpu=1}}',
    setting: 'qos.cap.GrpTRES',
    affects: undefined,
  },
  { overlay: 'partitions: {p: {DenyAccounts: physcs}}', setting: 'partitions.p.DenyAccounts', affects: 'none' },
])('$overlay produces a caveat on $setting', ({ overlay, setting, affects }) => {
  expect(listEffects(loadOverlay(overlay))).toEqual([[setting, affects]]);
});

test.for([
  { overlay: `partitions: {p: {OverSubscribe: YES}}${formatJobs('-n 1')}` },
  { overlay: `users: {ann: {AdminLevel: Operator}}${formatJobs('-n 1')}` },
  { overlay: `config: {RequeueExit: 99}${formatJobs('-n 1')}` },
  { overlay: 'config: {PreemptParameters: reclaim_licenses, AuthInfo: cred_expire=10, TopologyParam: Dragonfly}' },
  {
    overlay:
      'config: {SchedulerParameters: "bf_continue,batch_sched_delay=10,sched_min_interval=2000000", MaxJobId: 67043328}',
  },
  { overlay: 'config: {SlurmctldParameters: "enable_configless,rl_enable,rl_bucket_size=50", SuspendTime: INFINITE}' },
  { overlay: 'partitions: {p: {AllocNodes: ALL, DisableRootJobs: NO, AllowAccounts: PHYSICS}}' },
])('$overlay produces no caveat, because it cannot change a result', ({ overlay }) => {
  expect(loadOverlay(overlay).caveats).toEqual([]);
});

test("a reservation's caveat is scoped to its nodes", () => {
  const command = 'scontrol create reservation StartTime=now Duration=10 Users=root Nodes=g1 Flags=WEEKDAY';
  expect(loadOverlay(`events: [{at: 0, command: "${command}"}]`).caveats).toMatchObject([{ scope: { nodes: ['g1'] } }]);
});

test.for([
  { overlay: 'qos: {cap: {MaxTRESPerUser: gres/gpus=4}}', overrides: [], expectedMessage: 'gres/gpus' },
  {
    overlay: 'users: {DEFAULT: {GrpTRES: "gres/gpu:a1000=4"}, ann: {}}',
    overrides: [],
    expectedMessage: 'gres/gpu:a1000',
  },
  {
    overlay: 'events: [{at: 0, command: "sacctmgr modify qos cap set GrpTRES=gres/gups=1"}]',
    overrides: [],
    expectedMessage: 'gres/gups',
  },
  {
    overlay: 'config: {SchedulerParameters: bf_windw=60}',
    overrides: [],
    expectedMessage: "unknown parameter 'bf_windw'",
  },
  { overlay: 'qos: {cap: {Priority: "1.000"}}', overrides: [], expectedMessage: 'ambiguous' },
  { overlay: '', overrides: ['config.PriorityWeightTRES=gres/gpus=1000'], expectedMessage: 'gres/gpus' },
  { overlay: '', overrides: ['partitions.p.TRESBillingWeights=gres/gpus=8'], expectedMessage: 'gres/gpus' },
  { overlay: '', overrides: ['partitions.p.DenyAccounts=physcs'], expectedMessage: "no account 'physcs'" },
  { overlay: '', overrides: ['partitions.p.AllowQos=norml'], expectedMessage: "no QOS 'norml'" },
  {
    overlay: 'users: {ann: {Groups: staff}}',
    overrides: ['partitions.p.AllowGroups=staf'],
    expectedMessage: "no group 'staf'",
  },
])('rejects $overlay with --set $overrides', ({ overlay, overrides, expectedMessage }) => {
  expect(() => loadOverlay(overlay, ...overrides)).toThrow(expectedMessage);
});

test('a sacctmgr event for another cluster changes no association, but does change a QOS', () => {
  const countEvents = (command) =>
    loadOverlay(`config: {ClusterName: North}\nevents: [{at: 0, command: "sacctmgr modify ${command} set GrpJobs=1"}]`)
      .events.length;
  expect(countEvents('account physics cluster=south')).toBe(0);
  expect(countEvents('account physics cluster=north')).toBe(1);
  expect(countEvents('qos cap cluster=south')).toBe(1);
});

test("an event that changes GpuCores revalidates the node's registration", () => {
  const getCommand = (cores) =>
    loadOverlay(`events: [{at: 1h, set: {nodes: {g1: {GpuCores: ${cores}}}}}]`).events[0].command;
  expect(getCommand('[0-1, 4-7]')).toMatchObject({ state: 'DRAIN', changes: { invalidReason: expect.any(String) } });
  expect(getCommand('[0-3, 4-7]').changes.invalidReason).toBeNull();
});
