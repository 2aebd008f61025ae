// Any configuration that slurmctld accepts can be imported, and every setting that affects a result is kept.
import { expect, test } from 'vitest';
import { listCaveatSettings } from '../../live/support.ts';
import { createTestWorkspace } from '../../support/command.ts';
import { runImport, SLURM_CONF } from './support.ts';

const importAndLoad = (files) => runImport(files).load().scenario;

test.for([
  {
    line: 'SchedulerParameters  = bf_window=2880,bf_interval=60',
    config: { SchedulerParameters: { bf_window: 2880 } },
  },
  { line: 'PriorityWeightTRES = CPU=1000', config: { PriorityWeightTRES: new Map([['cpu', 1000]]) } },
  {
    line: 'SchedulerParameters==bf_max_job_user=20,max_job_bf=9',
    config: { SchedulerParameters: { bf_max_job_user: 20, bf_max_job_test: 9 } },
  },
  { line: 'PriorityMaxAge=UNLIMITED', config: { PriorityMaxAge: 2 ** 32 - 60 } },
  { line: 'DefaultStorageHost=db', config: { MaxJobCount: 10_000 } },
])('imports $line without a caveat', ({ line, config }) => {
  expect(importAndLoad({ 'slurm.conf': SLURM_CONF + line })).toMatchObject({ config, caveats: [] });
});

test.for([
  { line: 'KeyOfALaterRelease=1', setting: 'config.KeyOfALaterRelease', affects: undefined },
  { line: 'PartitionName=q Nodes=g1 SomethingNew=1', setting: 'partitions.q.SomethingNew', affects: undefined },
  { line: 'SchedulerParameters=word_of_a_later_release', setting: 'config.SchedulerParameters', affects: 'timing' },
  { line: 'SchedulerParameters=bf_windw=60', setting: 'config.SchedulerParameters', affects: 'none' },
  { line: 'SchedulerParameters=max_switch_wait=24:00:00', setting: 'config.SchedulerParameters', affects: 'none' },
  { line: 'PriorityFlags=MAX_TRES,INCR_ONLI', setting: 'config.PriorityFlags', affects: 'none' },
  { line: 'PartitionName=DEFAULT ExclusiveUser=YES', setting: 'partitions.DEFAULT.ExclusiveUser', affects: 'none' },
  { line: 'PartitionName=q Nodes=g1 AllocNodes=portal', setting: 'partitions.q.AllocNodes', affects: 'submission' },
  { line: 'PriorityWeightTRES=gres/gpu:a10=5', setting: 'config.PriorityWeightTRES', affects: 'none' },
  { line: 'GresTypes=mic', setting: 'config.GresTypes', affects: undefined },
  { line: 'MaxNodeCount=9\nPartitionName=q Nodes=ALL', setting: 'partitions.q.Nodes', affects: undefined },
])('imports $line with a caveat on $setting', ({ line, setting, affects }) => {
  const { caveats } = importAndLoad({ 'slurm.conf': SLURM_CONF + line });
  expect(caveats.map((caveat) => ({ setting: caveat.setting, affects: caveat.affects }))).toEqual([
    { setting, affects },
  ]);
});

test('only cred_expire of AuthInfo is copied', () => {
  const { text } = runImport({ 'slurm.conf': `${SLURM_CONF}AuthInfo=socket=/private/path,cred_expire=10` });
  expect(text).toContain('AuthInfo: cred_expire=10\n');
});

test.for([
  { gresConf: '', expected: [] },
  { gresConf: 'Name=gpu Type=a100 File=/dev/nvidia[0-7] Flags=nvidia_gpu_env', expected: [] },
  { gresConf: 'Name=gpu Type=a100 File=/dev/nvidia[0-2]', expected: ['gres.File'] },
  { gresConf: 'Name=gpu Type=v100 File=/dev/nvidia[0-3]', expected: ['gres.File'] },
  { gresConf: 'Name=gpu Type=a100 File=/dev/nvidia[0-3] Cores=0-99', expected: ['gres.Cores'] },
  { gresConf: 'Name=gpu Type=a100 File=/dev/nvidia[0-3] Links=-1,0,0,0', expected: ['gres.Links'] },
  {
    gresConf: 'Name=gpu Type=a100 File=/dev/nvidia[0-3] Flags=flag_of_later_release',
    expected: ['gres.Flags.flag_of_later_release'],
  },
  { gresConf: 'AutoDetect=nvml', expected: ['gres.AutoDetect'] },
  { gresConf: 'AutoDetect=nvml\nNodeName=g[1-2] AutoDetect=off', expected: [] },
])('gres.conf with $gresConf gives the caveats $expected', ({ gresConf, expected }) => {
  expect(listCaveatSettings(importAndLoad({ 'slurm.conf': SLURM_CONF, 'gres.conf': gresConf }))).toEqual(expected);
});

test('Flags=explicit in gres.conf sets ExplicitGres', () => {
  const gres = 'NodeName=g1 Name=gpu Type=a100 File=/dev/nvidia[0-3] Flags=Explicit,nvidia_gpu_env';
  expect(importAndLoad({ 'slurm.conf': SLURM_CONF, 'gres.conf': gres }).config.ExplicitGres).toEqual(['gpu']);
});

const TOPOLOGY = `- topology: blocks
  block: {blocks: [{block: b1, nodes: "g[1-2]"}]}
- topology: one
  cluster_default: true
  tree:
    switches:
      - {switch: top, children: "leaf[1-2]"}
      - {switch: leaf1, nodes: "g[1-2]"}
      - {switch: leaf2, nodes: gone}
`;

test("topology.yaml's default tree becomes the switches, and a partition can select another topology", () => {
  const conf = `${SLURM_CONF}PartitionName=a Nodes=g1 Topology=one\nPartitionName=b Nodes=g2 Topology=blocks`;
  const scenario = importAndLoad({ 'slurm.conf': conf, 'topology.yaml': TOPOLOGY });
  expect(scenario.switches.map(({ Nodes }) => Nodes)).toEqual([[], [0, 1], []]);
  expect(scenario.partitions.slice(-2).map(({ Topology }) => Topology)).toEqual([undefined, 'blocks']);
  expect(scenario.topologies.get('blocks').blockTopology).toBeDefined();
  expect(scenario).toMatchObject({ release: '25.05', caveats: [] });
  const blockScenario = importAndLoad({ 'slurm.conf': SLURM_CONF, 'topology.yaml': TOPOLOGY.replace('true', 'false') });
  expect(blockScenario).toMatchObject({ blockTopology: expect.any(Object), switches: [], caveats: [] });
});

test('dynamic nodes come from `scontrol show node`, and join the NodeSets of slurm.conf', () => {
  const conf = 'MaxNodeCount=100\nNodeSet=pool Feature=pool\nPartitionName=batch Nodes=pool Default=YES';
  expect(runImport({ 'slurm.conf': conf }).notes.at(-1)).toContain('`scontrol show node`');
  const nodes =
    'NodeName=d1 CoresPerSocket=4\n   CPUAlloc=0 CPUTot=4 Sockets=1\n   ActiveFeatures=pool\n   State=IDLE\n';
  const scenario = importAndLoad({ 'slurm.conf': conf, 'nodes.txt': nodes });
  expect(scenario).toMatchObject({ partitions: [{ Nodes: [0] }], caveats: [] });
});

test.for([
  { name: 'is listed', line: 'ClusterName=South', expected: [] },
  { name: 'is not listed', line: 'ClusterName=east', expected: ['sacctmgr.Cluster'] },
  { name: 'is not set', line: '', expected: ['sacctmgr.Cluster'] },
])('a table of several clusters gives the caveats $expected if ClusterName $name', ({ line, expected }) => {
  const table = 'Cluster|Account|User|ParentName|GrpTRES\nnorth|root|||\nsouth|root|||';
  expect(listCaveatSettings(importAndLoad({ 'slurm.conf': SLURM_CONF + line, table }))).toEqual(expected);
});

test('a QOS table may have GraceTime as a duration, and a decimal comma', () => {
  const { qos } = importAndLoad({
    'slurm.conf': SLURM_CONF,
    qos: 'Name|GraceTime|UsageFactor|GrpTRES\nlow|00:01:00|1,500000|',
  });
  expect(qos[1]).toMatchObject({ GraceTime: 60, UsageFactor: 1.5 });
});

test.for([
  { name: 'an ambiguous decimal point', text: 'Name|Priority\ngpus|1.000', expectedError: /:2: '1.000' is ambiguous/ },
  { name: 'an ambiguous decimal comma', text: 'Name|Priority\ngpus|2,500', expectedError: /:2: '2,500' is ambiguous/ },
  {
    name: 'a table of events without jobs',
    text: 'Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User\nsim|g2|2025-03-03T00:00:00||DRAIN|x|root(0)',
    expectedError: /no jobs to replay with them/,
  },
  { name: 'unknown columns', text: 'Colour|Size|Weight\nred|1|2', expectedError: /got 'Colour\|Size\|Weight'/ },
])('rejects $name with an error that names the cause', ({ text, expectedError }) => {
  expect(() => runImport({ 'table.txt': text })).toThrow(expectedError);
});

test('importing a directory reads only the files that slurmctld reads, and saved client output', () => {
  const { sh } = createTestWorkspace({
    'etc/slurm.conf': `${SLURM_CONF}Include /opt/slurm/etc/sub/more.conf`,
    'etc/sub/more.conf': 'PartitionName=more Nodes=g1',
    'etc/gres.conf': '',
    'etc/slurm.conf.bak': 'NodeName=old1',
    'etc/draft.conf': 'NodeName=old2',
    'etc/nodes.txt': 'NodeName=old3',
    'etc/README.txt': 'Ask before editing.',
    'etc/qos.txt': 'Name|Priority|GrpTRES\nhigh|5|',
  });
  const { status, stdout, stderr } = sh('slurmsim import etc');
  expect(status).toBe(0);
  expect(stdout).toMatch(/more: \{Nodes: g1\}.*high: \{Priority: 5\}/s);
  expect(stdout).not.toContain('old');
  expect(stderr).toContain('did not read README.txt, draft.conf, nodes.txt, slurm.conf.bak');
  expect(sh('mkdir empty && slurmsim import empty')).toMatchObject({ status: 2, stdout: '' });
});

test('DefMemPerNode=0 disables DefMemPerCPU, and is omitted if that is not set', () => {
  const { config, caveats } = importAndLoad({ 'slurm.conf': `${SLURM_CONF}DefMemPerNode=0\nDefMemPerCPU=100` });
  expect(config.DefMemPerNode).toBeUndefined();
  expect(config.DefMemPerCPU).toBeUndefined();
  expect(caveats).toMatchObject([{ setting: 'config.DefMemPerCPU', affects: 'none' }]);
  expect(runImport({ 'slurm.conf': `${SLURM_CONF}DefMemPerNode=0` }).text).not.toContain('DefMemPerNode');
});

test('partitions with their own SuspendTime import without a caveat', () => {
  const conf = `${SLURM_CONF}SuspendProgram=/bin/true\nResumeProgram=/bin/true\nPartitionName=q Nodes=g1 SuspendTime=300`;
  const { partitions, caveats } = importAndLoad({ 'slurm.conf': conf });
  expect([partitions.at(-1).SuspendTime, caveats]).toEqual([300, []]);
});
