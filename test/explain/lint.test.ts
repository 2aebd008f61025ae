import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { lint } from '../../src/api/lint.ts';
import { Simulation } from '../../src/engine/simulation.ts';
import { lintScenario } from '../../src/explain/lint/lint.ts';
import { loadScenario } from '../../src/scenario/load.ts';
import { forAllScenarios } from '../properties/random-scenario.ts';
import { createTestWorkspace } from '../support/command.ts';
import { load } from '../support/load.ts';

const CORRECT_POLICY = `
start: 2024-04-01T00:00
config:
  DefMemPerCPU: 1000
  EnforcePartLimits: ALL
  PriorityWeightFairshare: 1000
  SchedulerParameters: bf_window=2880
nodes:
  a[1-2]: {CPUs: 16, RealMemory: 64000, Gres: "gpu:a100:4"}
  h1: {CPUs: 16, RealMemory: 64000, Gres: "gpu:h200:4"}
partitions:
  DEFAULT: {MaxTime: 2-0, TRESBillingWeights: "CPU=1,GRES/gpu=8"}
  a: {Nodes: "a[1-2]", Default: YES}
  h: {Nodes: h1, QOS: h}
qos:
  normal: {MaxTRESPerUser: gres/gpu=6, Flags: DenyOnLimit}
  h: {MaxJobsPerUser: 2}
accounts: {lab: {}, guests: {}}
users:
  alice: {Account: lab}
  bob: {Account: guests}
`;

/** Loads the last of `files`, which maps each path to its text. */
function loadFiles(files) {
  const options = { read: (path) => files[path] };
  return loadScenario(Object.keys(files).at(-1), options).scenario;
}

const summarizeRecords = (records) => records.map(({ state, run }) => [state, run?.start, run?.tres]);

// Each `change` adds one error to CORRECT_POLICY. `expectedShows` is part of the description of the finding's example.
// biome-ignore format: one row per case
const POLICY_ERRORS = [
  { code: 'masked-limit', change: 'qos: {h: {MaxTRESPerUser: gres/gpu=4}, normal: {MaxTRESPerUser: gres/gpu=6}}', expectedShows: 'get 10 GPUs' },
  { code: 'masked-limit', change: 'qos: {normal: {MaxWall: 2-0}}\nusers: {bob: {MaxWall: 60}}', expectedShows: 'gets 1h1m', line: 3 },
  { code: 'masked-limit', change: 'users: {bob: {MaxJobs: 1}}', expectedShows: 'get 2 running jobs' },
  { code: 'typed-limit', change: 'qos: {normal: {MaxTRESPerJob: "gres/gpu:h200=2"}}', expectedShows: 'gets 3 h200 GPUs' },
  { code: 'shares-bypass-limit', change: 'qos: {normal: {MaxTRESPerUser: gres/gpu=6}}\nnodes: {"a[1-2]": {Gres: "gpu:a100:4,shard:16"}}', expectedShows: 'gets 28 GPU shards' },
  { code: 'untracked-tres', change: 'qos: {normal: {MaxTRESPerUser: gres/gpu=6}}\nconfig: {AccountingStorageTRES: cpu, PriorityWeightFairshare: 0}', expectedShows: 'GPUs' },
  { code: 'untracked-tres', change: 'qos: {h: {MaxTRESPerJob: "gres/gpu:mi300x=2"}}', expectedShows: 'gets 3 GPUs' },
  { code: 'limits-not-enforced', change: 'config: {AccountingStorageEnforce: "associations,qos"}', expectedShows: 'GPUs' },
  { code: 'qos-not-enforced', change: 'config: {AccountingStorageEnforce: limits}\nqos: {long: {Flags: DenyOnLimit}}\nusers: {alice: {QOS: "normal,long"}}', expectedShows: 'bob does not have qos long' },
  { code: 'accounts-not-enforced', change: 'partitions: {h: {AllowAccounts: lab}}\nconfig: {AccountingStorageEnforce: none}\nqos: {normal: null, h: {MaxJobsPerUser: null}}', expectedShows: 'account guests runs in h' },
  { code: 'never-starts', change: 'partitions: {a: {MaxTime: 1-0}}\nconfig: {EnforcePartLimits: NO}', expectedShows: 'PartitionTimeLimit' },
  { code: 'never-starts', change: 'qos: {normal: {MaxTRESPerUser: gres/gpu=6, Flags: null}}', expectedShows: 'QOSMaxGRESPerUser' },
  { code: 'default-never-starts', change: 'partitions: {h: {DefaultTime: 1-0}}\nqos: {h: {MaxWall: 120}}', expectedShows: 'is rejected' },
  { code: 'no-default-memory', change: 'partitions: {b: {Nodes: a1}, a: {DefMemPerCPU: 1000}, h: {DefMemPerCPU: 1000}}\nconfig: {DefMemPerCPU: null}', expectedShows: 'gets 62.5 GB' },
  { code: 'short-backfill-window', change: 'config: {SchedulerParameters: bf_window=1440}', expectedShows: 'starts 12h later' },
  { code: 'fair-share-ignores-gpus', change: 'partitions: {h: {TRESBillingWeights: CPU=1}}', expectedShows: 'each is billed 1' },
  { code: 'unreachable-gpus', change: 'nodes: {h2: {CPUs: 16, RealMemory: 64000, Gres: "gpu:h200:4"}}', expectedShows: 'is rejected' },
  { code: 'unreachable-gpus', change: 'partitions: {h: {AllowQos: h}}', expectedShows: 'is rejected' },
  { code: 'unreachable-gpus', change: 'qos: {h: {MaxTRESPerJob: gres/gpu=0}}', expectedShows: 'is rejected' },
  { code: 'capped-gpus', change: 'qos: {h: {GrpTRES: gres/gpu=2, MaxJobsPerUser: null}}', expectedShows: 'beside 2 idle GPUs' },
  { code: 'implausible-unit', change: 'partitions: {h: {MaxTime: "48:00"}}', expectedShows: 'three hours is rejected' },
  { code: 'implausible-unit', change: 'qos: {h: {MaxTRESPerJob: mem=256}}', expectedShows: '1 GB is rejected' },
  { code: 'implausible-unit', change: 'config: {DefMemPerCPU: 4}', expectedShows: 'gets 4 MB' },
  { code: 'implausible-unit', change: 'partitions: {h: {TRESBillingWeights: "CPU=1,Mem=0.25,GRES/gpu=8"}}', expectedShows: 'is billed 257' },
  { code: 'implausible-unit', change: 'qos: {h: {MaxTRESPerUser: "cpu=1068,mem=2400"}, normal: {MaxTRESPerUser: gres/gpu=6}}', expectedShows: '3 GB is rejected' },
  { code: 'implausible-unit', change: 'qos: {h: {MaxTRESPerJob: "gres/gpu=4,mem=1500"}}', expectedShows: '2 GB is rejected' },
  { code: 'unattached-qos', change: 'qos: {cap: {MaxTRESPerUser: gres/gpu=2}}', expectedShows: 'gets 3 GPUs' },
  { code: 'unattached-qos', change: 'qos: {short: {MaxWall: 30}}', expectedShows: 'gets 31m' },
  { code: 'whole-node-allocation', change: 'config: {SelectType: select/linear, PriorityWeightFairshare: 0}', expectedShows: 'all 16 CPUs' },
  { code: 'short-backfill-window', change: 'config: {SchedulerParameters: bf_window=60}\npartitions: {DEFAULT: {MaxTime: UNLIMITED}}', expectedShows: 'starts 11h30m later' },
  { code: 'ignored-priority', change: 'qos: {high: {Priority: 10}}\nusers: {alice: {QOS: "normal,high"}}', expectedShows: 'Job 3 is in high' },
  { code: 'ignored-preemption', change: 'qos: {high: {Preempt: normal}}\nusers: {alice: {QOS: "normal,high"}}', expectedShows: 'Job 2 is in high' },
];

describe.for(POLICY_ERRORS)('$code: $change', ({ code, change, expectedShows, line = 2 }) => {
  const files = { 'base.yaml': CORRECT_POLICY, 'changed.yaml': `extends: base.yaml\n${change}` };

  test('is the only finding, and has the line of the change', () => {
    expect(lint(loadFiles(files))).toMatchObject([
      { code, file: 'changed.yaml', line, shows: expect.stringContaining(expectedShows) },
    ]);
  });

  test('has an example that gives the same records when it is loaded from YAML', () => {
    const [{ example }] = lint(loadFiles(files));
    const exampleScenario = loadFiles({ ...files, 'example.yaml': dump({ extends: 'changed.yaml', ...example }) });
    expect(summarizeRecords(new Simulation(exampleScenario).run().outcome().jobs)).toEqual(
      summarizeRecords(lintScenario(loadFiles(files))[0].example.records),
    );
  });
});

test.for([
  { name: 'without changes', change: '' },
  {
    name: 'with a QOS that has OverPartQOS',
    change:
      'qos: {h: {MaxTRESPerJob: gres/gpu=1}, normal: {MaxTRESPerJob: gres/gpu=4, Flags: "DenyOnLimit,OverPartQOS"}}',
  },
  {
    name: 'with a limit masked by a stricter one',
    change: 'qos: {normal: {MaxWall: 60}}\nusers: {bob: {MaxWall: 120}}',
  },
  {
    name: 'with a typed limit that a rule enforces',
    change:
      'qos: {h: {MaxTRESPerJob: "gres/gpu:h200=2"}}\nrules: {typed: {when: {partition: h, gres: gpu}, unless: {gres: "gpu:h200"}, reject: name the type}}',
  },
  {
    name: 'with whole nodes and no default memory',
    change: 'config: {DefMemPerCPU: null}\npartitions: {DEFAULT: {OverSubscribe: EXCLUSIVE}}',
  },
  {
    name: 'with GPUs that imply CPUs',
    change: 'config: {DefCpuPerGPU: 4}\npartitions: {DEFAULT: {TRESBillingWeights: null}}',
  },
  {
    name: 'with a drained node outside every partition',
    change: 'nodes: {h2: {CPUs: 16, RealMemory: 64000, Gres: "gpu:4", State: DRAIN, Reason: new}}',
  },
  {
    name: 'with GPUs for short jobs only',
    change: 'qos: {h: {MaxTRESRunMinsPerUser: gres/gpu=30}}\npartitions: {h: {DefaultTime: 10}}',
  },
  { name: 'with a time limit a minute over the backfill window', change: 'partitions: {h: {MaxTime: "2-00:01:00"}}' },
  { name: 'with no time limit, which no backfill window covers', change: 'partitions: {h: {MaxTime: UNLIMITED}}' },
  { name: 'with a small limit on memory and CPUs', change: 'qos: {h: {MaxTRESPerJob: "cpu=2,mem=4G"}}' },
  {
    name: 'with a QOS that an event attaches',
    change: 'qos: {night: {MaxWall: 30}}\nevents: [{at: 1h, command: scontrol update PartitionName=a QOS=night}]',
  },
  { name: 'with a short debug partition', change: 'partitions: {debug: {Nodes: a1, MaxTime: 30}}' },
])('reports no finding for a correct policy $name', ({ change }) => {
  expect(lint(loadFiles({ 'base.yaml': CORRECT_POLICY, 'changed.yaml': `extends: base.yaml\n${change}` }))).toEqual([]);
});

test.for([
  {
    change: 'config: {SchedulerParameters: "bf_window=2880,max_switch_wait=12:00:00"}',
    expected: "reads '12:00:00' as 12",
  },
  { change: 'nodes: {h1: {Sockets: 1, CoresPerSocket: 16, GpuCores: [0-3, 4-7, 8-11, 12-15]}}', expected: 'INVAL' },
])('reports a value that Slurm misreads or rejects: $change', ({ change, expected }) => {
  expect(
    lint(loadFiles({ 'base.yaml': CORRECT_POLICY, 'changed.yaml': `extends: base.yaml\n${change}` })),
  ).toMatchObject([
    { code: 'misread-setting', file: 'changed.yaml', line: 2, summary: expect.stringContaining(expected) },
  ]);
});

test("CfCA's limit of 16 GPUs is reported as masked, with 20 GPUs reached, if it is set on the job's QOS", () => {
  const scenario = load('cfca', 'qos.normal.MaxTRESPerUser=gres/gpu=16', 'users.DEFAULT.GrpTRES=gres/gpu=-1');
  expect(lint(scenario)[0]).toMatchObject({ code: 'masked-limit', shows: 'Together the jobs get 20 GPUs.' });
});

test('among thousands of users in groups of their own, the only one with a different limit is tested', () => {
  const userLines = Array.from({ length: 2000 }, (_, index) => `  u${index}: {Account: lab, Groups: g${index}}`);
  const changedYaml = `extends: base.yaml\nusers:\n${userLines.join('\n')}\n  zoe: {Account: lab, MaxJobs: 1}`;
  expect(lint(loadFiles({ 'base.yaml': CORRECT_POLICY, 'changed.yaml': changedYaml }))).toMatchObject([
    { code: 'masked-limit', setting: 'users.zoe.MaxJobs' },
  ]);
});

test("a partition that allows only one user's own group is not reported as unreachable", () => {
  const changedYaml =
    'extends: base.yaml\npartitions: {h: {AllowGroups: zoe}}\nusers: {bob: {Groups: a}, zoe: {Account: lab}}';
  expect(lint(loadFiles({ 'base.yaml': CORRECT_POLICY, 'changed.yaml': changedYaml }))).toEqual([]);
});

test('on random policies, an example job that is reported as never starting has no run', async () => {
  await forAllScenarios(12, (scenario) => {
    for (const { code, example } of lintScenario(scenario)) {
      if (/never-starts|unreachable|capped/.test(code)) expect(example.records.at(-1).run).toBeUndefined();
    }
    for (const { summary, shows } of lint(scenario)) expect(summary + shows).not.toMatch(/undefined|NaN/);
  });
});

test('the exit status is 0 without findings, and 1 with a finding', () => {
  const { sh } = createTestWorkspace({ 'base.yaml': CORRECT_POLICY });
  expect(sh('slurmsim lint base.yaml')).toMatchObject({ status: 0, stdout: 'No fault found.\n' });
  expect(sh('slurmsim lint base.yaml --set config.EnforcePartLimits=NO --format csv').stdout).toMatch(
    /^code,setting,file,line,.*\nnever-starts,[\w.]+,base.yaml,12,/,
  );
  const { status, stdout } = sh('slurmsim lint base.yaml --set config.EnforcePartLimits=NO --format json');
  expect(status).toBe(1);
  expect(JSON.parse(stdout).faults[0]).toMatchObject({ code: 'never-starts', file: 'base.yaml', line: 12 });
});
