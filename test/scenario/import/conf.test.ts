import { expect, test } from 'vitest';
import { runImport, SLURM_CONF } from './support.ts';

const MAIN_CONF = `# A site
ClusterName = north
SlurmctldHost=head(192.0.2.1)
AccountingStorageType=accounting_storage/slurmdbd
accountingstorageenforce=associations,limits,qos   # as a scenario has it
AccountingStorageTRES=gres/gpu
KillWait=30
SchedulerParameters=bf_continue,bf_window=2880,bf_interval=30,defer
JobSubmitPlugins=lua
Include /etc/slurm/nodes.conf
NodeSet=fast Feature=ib
PartitionName=default MaxTime=2-0 State=UP
PartitionName=gpu Nodes=fast,c1 \\
  Default=YES
PartitionName=long\tNodes=c[1-2] MaxTime=INFINITE
DownNodes=c2 State=DRAIN Reason="fan \\#2"
`;

const NODES_CONF = `NodeName=DEFAULT Sockets=2 CoresPerSocket=4 State=UNKNOWN
NodeName=c[1-2] NodeAddr=192.0.2.[1-2]
NodeName=DEFAULT Gres=gpu:2 Feature="ib"
NodeName=g1
NodeName=g2
`;

test('importing slurm.conf expands its Includes, NodeSets and DEFAULT lines', () => {
  const { body, notes } = runImport(
    { 'etc/slurm.conf': MAIN_CONF, 'etc/nodes.conf': NODES_CONF },
    { paths: ['etc/slurm.conf'] },
  );
  expect(body).toBe(`config:
  ClusterName: north
  MaxJobCount: 10000
  SchedulerParameters: bf_window=2880,defer
  JobSubmitPlugins: lua
nodes:
  c[1-2]: {Sockets: 2, CoresPerSocket: 4}
  g[1-2]: {Sockets: 2, CoresPerSocket: 4, Features: ib, Gres: gpu:2}
  c2: {State: DRAIN, Reason: "fan #2"}
partitions:
  gpu: {Nodes: "c1,g[1-2]", Default: YES, MaxTime: 2-00:00:00}
  long: {Nodes: "c[1-2]"}
`);
  expect(notes).toEqual([expect.stringContaining('config.JobSubmitPlugins')]);
});

test.for([
  { name: 'CRLF and a byte-order mark', transform: (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}` },
  { name: 'no final newline', transform: (text) => text.trimEnd() },
  { name: 'indented lines', transform: (text) => text.replace(/^/gm, '  ') },
])('the result is the same with $name, and with an included file passed explicitly', ({ transform }) => {
  const expected = runImport({ 'slurm.conf': MAIN_CONF, 'nodes.conf': NODES_CONF }, { paths: ['slurm.conf'] });
  expect(runImport({ 'nodes.conf': transform(NODES_CONF), 'slurm.conf': transform(MAIN_CONF) }).body).toBe(
    expected.body,
  );
});

test("Slurm's defaults are written where a scenario's differ", () => {
  const withDatabase = runImport({ 'slurm.conf': SLURM_CONF.replace(/AccountingStorage(Enforce|TRES).*/g, '') }).load()
    .scenario;
  expect(withDatabase.config).toMatchObject({ AccountingStorageEnforce: [], AccountingStorageTRES: ['cpu'] });
  const withoutDatabase = runImport({ 'slurm.conf': SLURM_CONF.replace(/Accounting.*/g, 'ClusterName=a') }).load()
    .scenario;
  expect(withoutDatabase.config.AccountingStorageType).toBe('accounting_storage/none');
});

test('gres.conf orders GPUs by device file, and sets their core affinity', () => {
  const conf = 'NodeName=g1 Sockets=2 CoresPerSocket=2 Gres=gpu:a:1,gpu:b:2\nPartitionName=p Nodes=ALL';
  const gres =
    'Name=gpu Type=a File=/dev/nvidia10 Cores=2-3\nNodeName=g1 Name=gpu Type=b File=/dev/nvidia[8-9] CPUs=0,1,4,5,';
  expect(runImport({ 'slurm.conf': conf, 'gres.conf': gres }).body).toContain(
    'Gres: "gpu:b:2,gpu:a:1", GpuCores: [0-1, 0-1, 2-3]',
  );
});

test('topology.conf applies only under topology/tree, and only to defined nodes', () => {
  const topology = 'SwitchName=leaf Nodes=g[1-9] LinkSpeed=1';
  const tree = `${SLURM_CONF}TopologyPlugin=topology/tree`;
  expect(runImport({ 'slurm.conf': tree, 'topology.conf': topology }).body).toContain('leaf: {Nodes: "g[1-2]"}');
  expect(runImport({ 'slurm.conf': SLURM_CONF, 'topology.conf': topology }).body).not.toContain('leaf');
  expect(runImport({ 'slurm.conf': tree }).load().scenario.caveats).toMatchObject([{ setting: 'switches' }]);
});

test('a QOS that only a partition names is defined and allowed to all users, with a caveat', () => {
  const { scenario } = runImport({ 'slurm.conf': `${SLURM_CONF}PartitionName=vip Nodes=g1 AllowQos=high` }).load();
  expect(scenario.accounts[0].QOS).toEqual(['normal', 'high']);
  expect(scenario.caveats).toMatchObject([{ setting: 'qos' }]);
});

test.for([
  { line: 'PartitionName=p Nodes=g1 MaxTme=1', expectedError: /:6: a partition has no setting 'MaxTme'/ },
  {
    line: 'PartitionName=p Nodes=h1',
    expectedError: /:6: partition 'p': Nodes: expected a node or a NodeSet, got 'h1'/,
  },
  {
    line: 'PartitionName=p Nodes=g1 MaxTime=soon',
    expectedError: /:6: expected a duration in Slurm's format, got 'soon'/,
  },
  { line: 'NodeName=g2', expectedError: /:6: node 'g2' is defined twice/ },
  { line: 'NodeName=n[1-999999999]', expectedError: /:6: the input exceeds slurmsim's limit of 200000 nodes/ },
  { line: 'PriorityWeightAge=-5', expectedError: /:6: expected an integer of at least 0, got '-5'/ },
  { line: 'PartitionName=p Nodes', expectedError: /:6: expected Key=Value, got 'Nodes'/ },
  { line: 'Include missing.conf', expectedError: /:6: cannot include 'missing.conf'/ },
  { line: 'Include slurm.conf', expectedError: /:6: 'slurm.conf' includes itself/ },
])('rejects $line with its line number', ({ line, expectedError }) => {
  expect(() => runImport({ 'slurm.conf': SLURM_CONF + line })).toThrow(expectedError);
});

test('exponentially many Includes are rejected at the limit', () => {
  const files = { 'slurm.conf': 'Include 0.conf', '20.conf': '' };
  for (let level = 0; level < 20; level++) files[`${level}.conf`] = `Include ${level + 1}.conf\n`.repeat(5);
  expect(() => runImport(files, { paths: ['slurm.conf'] })).toThrow('limit of 10000 Include lines');
});

test.for([
  {
    name: 'squeue output',
    text: 'JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n1 gpu a bob R 0:01 1 g1',
    expectedError: 'output of squeue',
  },
  { name: 'a table without a header', text: '1|bob|2025-01-01T00:00:00', expectedError: 'expected a header row' },
  { name: 'prose', text: 'Dear support,', expectedError: 'expected a Slurm configuration file or client output' },
  { name: 'an empty file', text: '\n', expectedError: 'empty' },
])('rejects $name with an error that identifies it', ({ text, expectedError }) => {
  expect(() => runImport({ 'file.txt': text })).toThrow(expectedError);
});
