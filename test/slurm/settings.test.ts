import { expect, test } from 'vitest';
import { NodeNames } from '../../src/slurm/node-names.ts';
import { QOS_SETTINGS } from '../../src/slurm/settings/accounting.ts';
import { CONFIG_SETTINGS } from '../../src/slurm/settings/config.ts';
import { completeNode, NODE_SETTINGS } from '../../src/slurm/settings/node.ts';
import { PARTITION_SETTINGS } from '../../src/slurm/settings/partition.ts';
import { SCHEDULER_PARAMETERS } from '../../src/slurm/settings/scheduler-parameters.ts';
import { formatMemory } from '../../src/slurm/size.ts';
import { formatAllocatedTres } from '../../src/slurm/tres.ts';

const nodes = new NodeNames([{ name: 'n1' }, { name: 'n2' }]);
const calendar = { epochSec: 0, timezone: 'UTC' };

function parseLine(table, line) {
  const [draft, messages] = [{}, []];
  const recordMessage = (text) => messages.push(text);
  for (const pair of line.split(' ')) {
    const [key, ...value] = pair.split('=');
    table.readSetting(draft, key, value.join('='), { nodes, reportCaveat: recordMessage, reportNote: recordMessage });
  }
  return { fields: table.applyDefaults(draft), messages };
}

test.for([
  {
    table: CONFIG_SETTINGS,
    line: 'Licenses=matlab:4 PriorityDecayHalfLife=14-00:00:00 PriorityWeightTRES=cpu=10,gres/gpu=200',
  },
  {
    table: CONFIG_SETTINGS,
    line: 'JobRequeue=0 SchedulerParameters=bf_licenses,bf_window=60 SelectTypeParameters=CR_Core,CR_LLN',
  },
  { table: NODE_SETTINGS, line: 'CPUs=8 Features=a,b Gres=gpu:K80:2,mic:1 GpuLinks=-1,1;1,-1 GpuCores=0-3;4-7' },
  { table: PARTITION_SETTINGS, line: 'Nodes=n[1-2] Default=YES MaxTime=1-00:00:00 TRESBillingWeights=cpu=1,mem=0.25G' },
  {
    table: QOS_SETTINGS,
    line: 'Flags=DenyOnLimit MaxWall=02:00:00 MaxTRESPerUser=mem=32G,gres/gpu:a100=2 UsageFactor=0.5',
  },
])('formatSettings reproduces the parsed line $line', ({ table, line }) => {
  const pairs = table.formatSettings(parseLine(table, line).fields, { nodes, calendar });
  expect(pairs.map((pair) => pair.join('=')).join(' ')).toBe(line);
});

test('keys and keywords are case-insensitive, and aliases are accepted', () => {
  expect(parseLine(QOS_SETTINGS, 'maxtrespu=GRES/GPU=2 flags=denyonlimit MaxJobs=3').fields).toMatchObject({
    MaxTRESPerUser: new Map([['gres/gpu', 2]]),
    Flags: ['DenyOnLimit'],
    MaxJobsPerUser: 3,
  });
  expect(parseLine(CONFIG_SETTINGS, 'SelectType=select/cons_res').fields.SelectType).toBe('select/cons_tres');
});

test.for([
  {
    table: CONFIG_SETTINGS,
    line: 'PreemptMode=REQUEUE,PRIORITY',
    expected: ['preemption by job priority is not modelled (PRIORITY)'],
  },
  {
    table: CONFIG_SETTINGS,
    line: 'SuspendTime=600 SuspendExcStates=down,planned',
    expected: ['keeping nodes powered up by this state is not modelled (PLANNED)'],
  },
  {
    table: CONFIG_SETTINGS,
    line: 'SuspendTime=-1 SlurmctldPort=6817 TopologyPlugin=topology/tree MCSPlugin=mcs/none',
    expected: [],
  },
  {
    table: CONFIG_SETTINGS,
    line: 'TopologyPlugin=topology/3d_torus',
    expected: ['a topology other than a tree or blocks is not modelled (TopologyPlugin=topology/3d_torus)'],
  },
  {
    table: PARTITION_SETTINGS,
    line: 'OverSubscribe=FORCE:4',
    expected: ['oversubscription under select/linear is not modelled (FORCE:4)'],
  },
  { table: PARTITION_SETTINGS, line: 'OverSubscribe=FORCE:1', expected: [] },
  {
    table: NODE_SETTINGS,
    line: 'Gres=gpu:t4:1,shard:a100:8',
    expected: ['a shared GRES without GPUs of its own is not modelled (shard:a100:8)'],
  },
])('reports a caveat only for what can affect scheduling in $line', ({ table, line, expected }) => {
  expect(parseLine(table, line).messages).toEqual(expected);
});

test('an out-of-range parameter falls back to its default, with a note', () => {
  const { fields, messages } = parseLine(CONFIG_SETTINGS, 'SchedulerParameters=bf_window=50000');
  expect(fields.SchedulerParameters.bf_window).toBe(1440);
  expect(messages).toHaveLength(1);
});

test.for([
  { line: 'CPUs=8', expected: { CPUs: 8, Sockets: 8 } },
  { line: 'CPUs=32 CoresPerSocket=8 ThreadsPerCore=2', expected: { CPUs: 32, Sockets: 2 } },
  { line: 'Sockets=2 CoresPerSocket=8 ThreadsPerCore=2', expected: { CPUs: 32, Sockets: 2 } },
  { line: 'CPUs=16 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2', expected: { CPUs: 16, Sockets: 2 } },
  { line: 'CPUs=12 Sockets=2 CoresPerSocket=8', expected: { CPUs: 16, Sockets: 2 } },
  { line: 'Boards=2 SocketsPerBoard=2 CoresPerSocket=4', expected: { CPUs: 16, Sockets: 4 } },
])('completeNode derives CPUs and Sockets from $line', ({ line, expected }) => {
  expect(completeNode(parseLine(NODE_SETTINGS, line).fields, () => {})).toMatchObject(expected);
});

test.for([
  { mebibytes: 4000, expected: '4000M' },
  { mebibytes: 64_000, expected: '62.50G' },
  { mebibytes: 40_960, expected: '40G' },
  { mebibytes: 1_048_576, expected: '1T' },
])('formatMemory formats $mebibytes MiB as $expected, as squeue does', ({ mebibytes, expected }) => {
  expect(formatMemory(mebibytes)).toBe(expected);
});

test('formatAllocatedTres omits zero amounts, as squeue does', () => {
  expect(formatAllocatedTres(['cpu', 'mem', 'node', 'gres/gpu'], [4, 0, 1, 2])).toBe('cpu=4,node=1,gres/gpu=2');
});

test.for([CONFIG_SETTINGS, NODE_SETTINGS, PARTITION_SETTINGS, QOS_SETTINGS, SCHEDULER_PARAMETERS])(
  'the table for $displayName defines each key only once',
  ({ allKeyNames }) => {
    const keys = allKeyNames.map((keyName) => keyName.toLowerCase());
    expect(keys.filter((key, index) => keys.indexOf(key) !== index)).toEqual([]);
  },
);
