// Random scenarios in which most submissions are rejected, for every cause that the engine has.
import * as fc from 'fast-check';
import { countGpus } from '../../src/model/quantities.ts';
import { parseNodeGres } from '../../src/slurm/gres.ts';
import {
  arrayOf,
  constantFrom,
  integerBetween,
  joinDefined,
  optionalOneIn,
  sparseRecord,
  stringTemplate,
} from '../properties/arbitraries.ts';
import { ScenarioArbitrary, toYaml } from '../properties/scenario-arbitrary.ts';

const USERS = ['alice', 'bob', 'carol'];
const PARTITIONS = ['main', 'fast', 'side'];

/** A cluster without jobs that has all the nodes, features, GPU types, QOSs and licenses that the options below refer to. */
const cluster = new ScenarioArbitrary({
  maxJobCount: 0,
  oddsFactor: 1.5,
  featureOdds: {
    gpus: 1,
    'gpu-types': 1,
    features: 1,
    'job-qos': 1,
    licences: 1,
    'partition-associations': 0,
    alternate: 0,
    'drained-from-start': 0,
  },
}).filter(({ nodes }) => Object.keys(nodes).length === 3);

const smallCount = integerBetween(1, 5);
const gpuType = constantFrom('', '', 'g100:', 'v100:', 'h100:');

const sizeOptions = joinDefined(
  ' ',
  optionalOneIn(3, stringTemplate`-N ${constantFrom(1, 1, 2, 3, 7, '1-2', '2-4')}`),
  optionalOneIn(2, stringTemplate`-n ${constantFrom(1, 2, 3, 4, 8, 15, 16, 30, 60, 200)}`),
  optionalOneIn(6, stringTemplate`--ntasks-per-node=${constantFrom(1, 2, 4, 12, 40)}`),
  optionalOneIn(
    3,
    fc.oneof(
      stringTemplate`-c ${constantFrom(2, 3, 5, 9, 16, 40)}`,
      stringTemplate`--cpus-per-gpu=${constantFrom(2, 5, 12)}`,
      stringTemplate`--mincpus=${constantFrom(8, 20)}`,
    ),
  ),
  optionalOneIn(3, stringTemplate`--gres=gpu:${gpuType}${smallCount}`),
  optionalOneIn(5, stringTemplate`--gpus=${gpuType}${integerBetween(1, 14)}`),
  optionalOneIn(
    8,
    fc.oneof(
      stringTemplate`--gpus-per-task=${integerBetween(1, 3)}`,
      stringTemplate`--ntasks-per-gpu=${integerBetween(1, 3)}`,
    ),
  ),
  optionalOneIn(
    3,
    constantFrom(
      '--mem=20G',
      '--mem=31000',
      '--mem=40G',
      '--mem=0',
      '--mem-per-cpu=3000',
      '--mem-per-cpu=12G',
      '--mem-per-gpu=12G',
    ),
  ),
);

const placementOption = constantFrom(
  '--exclusive',
  '--contiguous',
  '--hint=nomultithread',
  '--threads-per-core=2',
  '--ntasks-per-core=1',
  '--gres-flags=enforce-binding',
  '-C milan',
  '-C "cascade&milan"',
  '-C "[cascade|milan]"',
  '-w g1',
  '-w g1,c1',
  '-x g1',
  '--reservation=class',
);

const invalidOption = constantFrom(
  ...[
    '-p nosuch',
    '-A nosuch',
    '-A arts',
    '-q nosuch',
    '-q shared',
    '-q booked',
    '-C nosuch',
    '--prefer=nosuch',
    '-w nosuch',
  ],
  ...['-x nosuch', '-w g1 -x g1', '--gres=nosuch:1', '-L nosuch', '-L matlab:9', '--reservation=nosuch', '--nice=-5'],
  ...[
    '-a 1-2000',
    '-a 1-30',
    '-a 1-12',
    '-a 3-1',
    '-d afterok',
    '-d afterok:1',
    '-d afterok:1_7',
    '-d afternotok:99',
    '-d afterok:2',
  ],
  ...[
    '--time-min=200',
    '--deadline=now+600',
    '--deadline=2024-01-01',
    '--mem=1.5G',
    '--mem=1G --mem-per-cpu=1G',
    '-J banned',
  ],
  ...['--gres=gpu:1,gpu:g100:1', '-C "a&"', '--reservation=past', '-p locked', '-p locked,main', '--cpus-per-gpu=2'],
);

const job = fc.record({
  at: constantFrom('1m', '3m', '20m'),
  user: fc.oneof(
    { weight: 30, arbitrary: constantFrom(...USERS) },
    { weight: 1, arbitrary: constantFrom('eve', 'fay') },
  ),
  runtime: constantFrom('1m'),
  sbatch: joinDefined(
    ' ',
    sizeOptions,
    optionalOneIn(2, stringTemplate`-t ${constantFrom(10, 50, 130, 700)}`),
    optionalOneIn(2, stringTemplate`-p ${constantFrom(...PARTITIONS, 'fast,side', 'side,main')}`),
    optionalOneIn(6, stringTemplate`--qos=${constantFrom('high', 'low')}`),
    optionalOneIn(3, placementOption),
    optionalOneIn(3, invalidOption),
  ),
});

const restrictions = sparseRecord({
  config: sparseRecord({
    EnforcePartLimits: constantFrom('NO', 'ALL', 'ANY'),
    MaxJobCount: optionalOneIn(4, constantFrom(25)),
    DefMemPerGPU: optionalOneIn(6, constantFrom(12000)),
    SchedulerParameters: optionalOneIn(4, constantFrom('max_array_tasks=20')),
  }),
  main: sparseRecord({
    Default: optionalOneIn(20, constantFrom('NO')),
    MaxMemPerNode: optionalOneIn(8, constantFrom(16000)),
  }),
  fast: sparseRecord({
    MinNodes: optionalOneIn(8, constantFrom(2)),
    State: optionalOneIn(8, constantFrom('DOWN', 'DRAIN', 'INACTIVE')),
  }),
  locked: constantFrom(
    { RootOnly: 'YES' },
    { ReqResv: 'YES' },
    { AllocNodes: 'login9' },
    { DenyQos: 'normal' },
    { DefaultTime: 0 },
  ),
  qos: sparseRecord({ Flags: optionalOneIn(2, constantFrom('DenyOnLimit')) }),
  hasGpuAffinity: fc.boolean(),
  isTreeSplit: fc.boolean(),
});

const RESERVATION = 'scontrol create reservation StartTime=now Flags=IGNORE_JOBS';
const EVENTS = [
  { at: 0, command: `${RESERVATION} ReservationName=class Duration=60 Users=alice,bob,carol Nodes=g1,v1` },
  { at: 0, command: `${RESERVATION} ReservationName=past Duration=2 Users=alice,bob,carol Nodes=c1` },
];

function createScenario([policy, { config, main, fast, locked, qos, hasGpuAffinity, isTreeSplit }, jobs]) {
  const { switches, nodes, users } = policy;
  const [{ MaxMemPerCPU, ...mainSettings }, fastSettings, sideSettings] = Object.values(policy.partitions);
  const [hostlist, node] = Object.entries(nodes).at(-1);
  const GpuCores = hasGpuAffinity ? Array(countGpus(parseNodeGres(node.Gres))).fill('0-3') : node.GpuCores;
  return toYaml({
    ...policy,
    config: { ...policy.config, ...config, ...(config.DefMemPerGPU && { DefMemPerCPU: undefined }) },
    nodes: { ...nodes, [hostlist]: { ...node, GpuCores } },
    switches: isTreeSplit ? { ...switches, spine: undefined } : switches,
    partitions: {
      main: { ...mainSettings, Nodes: 'ALL', ...(!main.MaxMemPerNode && { MaxMemPerCPU }), ...main },
      fast: { ...fastSettings, Nodes: 'g1', ...fast },
      side: { ...sideSettings, Nodes: 'c1,v1' },
      locked: { Nodes: 'ALL', ...locked },
    },
    accounts: { ...policy.accounts, arts: {} },
    qos: {
      shared: {},
      ...policy.qos,
      normal: { ...policy.qos.normal, ...qos },
      booked: { Flags: 'RequiresReservation' },
    },
    users: {
      ...users,
      alice: [users.alice]
        .flat()
        .map((association) => ({ ...association, QOS: 'normal,high,low,booked', DefaultQOS: 'normal' })),
      eve: { Account: 'arts', Partition: 'fast' },
    },
    rules: { banned: { when: { name: 'banned', cpus: '>1' }, unless: { user: 'alice' }, reject: 'Not allowed' } },
    jobs: [
      { user: 'alice', runtime: '1m', sbatch: '-p main -t 5' },
      ...jobs.toSorted((a, b) => Number.parseInt(a.at, 10) - Number.parseInt(b.at, 10)),
    ],
    events: EVENTS,
  });
}

/** Generates the YAML text of a scenario. */
export const rejectingScenario = fc.tuple(cluster, restrictions, arrayOf(job, 10, 30)).map(createScenario);
