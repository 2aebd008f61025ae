import { execFileSync, spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { explainAt } from '../../src/explain/why.ts';
import { check, idle, parse, why } from '../../src/index.ts';
import { createStyle } from '../../src/report/style.ts';
import { renderExplanation } from '../../src/report/why/explanation-text.ts';
import { formatShellCommand } from '../../src/report/why/fix-commands.ts';
import { createTestWorkspace } from '../support/command.ts';
import { load, loadText } from '../support/load.ts';

const NODES = 'nodes: {"g[1-2]": {CPUs: 16, RealMemory: 64000, Gres: "gpu:a100:4"}}';
const PARTITIONS = 'partitions: {gpu: {Nodes: ALL, Default: YES, DefMemPerCPU: 1000}}';
const CLUSTER = `${NODES}\n${PARTITIONS}`;

/** A job is ann's sbatch options, or an entry that overrides the defaults. */
function createScenario(setup, jobs) {
  const entries = jobs.map((job) => ({ user: 'ann', runtime: '2h', ...(job.length ? { sbatch: job } : job) }));
  return parse(`${setup}\njobs: ${JSON.stringify(entries)}`);
}

const getFixes = (scenario, id, at = '5m') => why(scenario, { jobs: [id], at })[0].fixes;
const listCommands = (fixes, by = 'user') => fixes.filter((fix) => fix.by === by).map(({ command }) => command);

function formatExplanation(scenario, id) {
  return renderExplanation(explainAt(scenario, 300, { jobs: [{ id }] })[0], scenario, createStyle()).replace(
    /\s+/g,
    ' ',
  );
}

describe("an administrator's fix", () => {
  const JOBS = ['--gres=gpu:2 -t 200', '--gres=gpu:2 -t 200'];
  const MODIFY_ANN = 'sacctmgr -i modify user where name=ann account=lab';

  // biome-ignore format: one row per case
  test.for([
    { name: 'specifies the cluster for a user', accounting: 'accounts: {lab: {}}\nusers: {ann: {Account: lab, GrpTRES: "cpu=50,gres/gpu=2"}}',
      expected: `${MODIFY_ANN} cluster=north set GrpTRES=gres/gpu=4` },
    { name: 'specifies the cluster for an account', accounting: 'accounts: {lab: {GrpTRES: gres/gpu=2}}\nusers: {ann: {Account: lab}}',
      expected: 'sacctmgr -i modify account where name=lab cluster=north set GrpTRES=gres/gpu=4' },
    { name: "keeps other partitions' associations",
      accounting: 'accounts: {lab: {}}\nusers: {ann: [{Account: lab, GrpTRES: gres/gpu=2}, {Account: lab, Partition: two, GrpTRES: gres/gpu=64}]}',
      expected: `${MODIFY_ANN} 'partition=""' cluster=north set GrpTRES=gres/gpu=4` },
    { name: "raises an account's default for this user only", accounting: 'accounts: {lab: {MaxJobs: 1}}\nusers: {ann: {Account: lab}}',
      expected: `${MODIFY_ANN} cluster=north set MaxJobs=2` },
    { name: 'does not lower a limit that LimitFactor scales',
      accounting: 'qos: {normal: {LimitFactor: 0.25}}\naccounts: {lab: {}}\nusers: {ann: {Account: lab, GrpTRES: gres/gpu=8}}',
      expected: `${MODIFY_ANN} cluster=north set GrpTRES=gres/gpu=16` },
  ])('$name', ({ accounting, expected }) => {
    const partitions = PARTITIONS.replace('}}', '}, two: {Nodes: g1, State: DOWN}}');
    const scenario = createScenario(`config: {ClusterName: north}\n${NODES}\n${partitions}\n${accounting}`, JOBS);
    expect(listCommands(getFixes(scenario, 2), 'admin')).toEqual([expected]);
  });

  test('states that a change to a QOS applies to all its users', () => {
    const fix = getFixes(createScenario(`${CLUSTER}\nqos: {normal: {MaxJobsPerUser: 1}}`, JOBS), 2).at(-1);
    expect(fix.summary).toContain('all its users, on all clusters');
  });

  test('raises a budget by enough for the job to finish', () => {
    const scenario = createScenario(
      `config: {PriorityDecayHalfLife: 0, PriorityUsageResetPeriod: YEARLY}\n${CLUSTER}\nqos: {normal: {GrpTRESMins: gres/gpu=100}}`,
      ['--gres=gpu:2 -t 200', { at: '3h', sbatch: '--gres=gpu:4 -t 200' }],
    );
    const [fix] = getFixes(scenario, 2, '4h');
    expect(fix.command).toBe('sacctmgr -i modify qos normal set GrpTRESMins=gres/gpu=910');
  });

  test('grants a QOS that the partition requires, unless the user can choose one', () => {
    const scenario = createScenario(
      `config: {EnforcePartLimits: ALL}\n${CLUSTER.replace('Default: YES', 'Default: YES, AllowQos: gpuq')}
qos: {gpuq: {}}\naccounts: {lab: {}}\nusers: {ann: {Account: lab, QOS: "normal,gpuq"}, bob: {Account: lab, QOS: normal}}`,
      ['-t 30', { user: 'bob', sbatch: '-t 30' }, { user: 'bob', sbatch: '-t 30 -q gpuq' }],
    );
    const grant = 'sacctmgr -i modify user where name=bob account=lab cluster=sim set QOS+=gpuq';
    expect(getFixes(scenario, 1)).toMatchObject([{ command: 'sbatch -t 30 --qos=gpuq job.sh' }]);
    expect(getFixes(scenario, 2)[0]).toMatchObject({ command: grant, summary: expect.stringContaining('--qos=gpuq') });
    expect(getFixes(scenario, 3)).toMatchObject([{ command: grant }]);
  });

  const createDrainedScenario = (reason) =>
    createScenario(
      `${CLUSTER}\nevents: [{at: 0, command: "scontrol update NodeName=g[1-2] State=DRAIN Reason='${reason}'"}]`,
      ['-t 30'],
    );

  test('resumes only the nodes that the job needs, once their Reason is resolved', () => {
    expect(getFixes(createDrainedScenario('fan'), 1)).toMatchObject([
      { command: 'scontrol update NodeName=g1 State=RESUME', summary: expect.stringContaining('(fan) is resolved') },
    ]);
  });

  test.each(['gres/gpu count reported lower than configured (3 < 4)', 'Low RealMemory', 'Not responding'])(
    'does not resume a node that reports %s',
    (reason) => {
      expect(getFixes(createDrainedScenario(reason), 1)).toEqual([]);
      expect(formatExplanation(createDrainedScenario(reason), 1)).toContain('must repair the hardware');
      expect(idle(createDrainedScenario(reason), '5m').nodes[0].nodeReason).toBe(reason);
    },
  );
});

describe('a fix that is applied late', () => {
  test('has a round time limit that works until its deadline, and not after', () => {
    const [fix] = getFixes(load('cfca/backfill'), 4, '10m');
    expect(fix).toMatchObject({ command: 'scontrol update JobId=4 TimeLimit=03:30:00', deadline: 30 * 60 });
    expect(fix.summary).toMatch(/killed at that limit.*by 30m/);
    const getStart = (at) => {
      const events = JSON.stringify([{ ...fix.events[0], at }]);
      return why(loadText(`extends: cfca/backfill\nevents: ${events}`), { jobs: [4], at: '10m' })[0].start;
    };
    expect(getStart('30m')).toBe(30 * 60);
    expect(getStart('35m')).toBeGreaterThan(3 * 3600);
  });

  test.for([
    { runtime: '40m', deadline: 39 * 60 },
    { runtime: '2h', deadline: undefined },
  ])('expires before the job starts without it, if the running job lasts $runtime', ({ runtime, deadline }) => {
    const scenario = createScenario(`${CLUSTER}\nqos: {normal: {MaxJobsPerUser: 1}}`, [
      { runtime, sbatch: '-t 200' },
      '-t 200',
    ]);
    expect(getFixes(scenario, 2, '30m')[0]).toMatchObject({ command: 'scancel 1', deadline });
  });

  test('has its start time under the column heading JOB STARTS', () => {
    expect(formatExplanation(createScenario(CLUSTER, ['-H']), 1)).toContain(
      'JOB STARTS COMMAND now scontrol release 1',
    );
  });
});

describe('a fix keeps the intent, or states the change', () => {
  test('a limit on GPUs is not satisfied by reducing the task count', () => {
    const [{ fixes }] = check(load('cfca'), { user: 'alice', sbatch: '-p ga40-2gpu -n5 -N2 --gres=gpu:2' }).jobs;
    expect(listCommands(fixes).join()).not.toContain('--ntasks');
    expect(fixes.find(({ command }) => command.includes('--gres=gpu:1'))).toMatchObject({
      changes: expect.arrayContaining([{ quantity: 'gpus', from: 4, to: 2 }]),
      summary: expect.stringContaining('--gres is per node'),
    });
  });

  test.for([
    { defaults: '', expected: 'scontrol update JobId=1 Gres=gpu:2' },
    { defaults: ', DefCpuPerGPU: 2', expected: 'sbatch --gres=gpu:2 job.sh && scancel 1 --state=PENDING' },
  ])(
    'updates the GPUs in place unless the CPUs derive from them: partition defaults $defaults',
    ({ defaults, expected }) => {
      const setup = `${CLUSTER.replace('Default: YES', `Default: YES${defaults}`)}\nqos: {normal: {MaxTRESPerJob: gres/gpu=2}}`;
      expect(listCommands(getFixes(createScenario(setup, ['--gres=gpu:4']), 1))).toEqual([expected]);
    },
  );

  test('adding nodes is listed before removing tasks', () => {
    expect(listCommands(getFixes(createScenario(CLUSTER, ['-N1 -n 24']), 1))).toEqual([
      'sbatch -n 24 --nodes=2 job.sh',
      'sbatch -N1 --ntasks=16 job.sh',
    ]);
  });

  test.each(['-J part -d singleton', '-d afterok:2', '-d afterany:2'])(
    'a job is not resubmitted while one with %s waits for it',
    (dependency) => {
      const jobs = [{ user: 'bob', sbatch: '-N2 -n2 -c 10' }, '-J part -c 16'];
      const resubmission = 'sbatch -J part --cpus-per-task=6 <your script> && scancel 2 --state=PENDING';
      expect(listCommands(getFixes(createScenario(CLUSTER, jobs), 2))).toEqual([resubmission]);
      expect(listCommands(getFixes(createScenario(CLUSTER, [...jobs, dependency]), 2))).toEqual([]);
    },
  );

  test('a cancellation lists the dependants of the cancelled job', () => {
    const scenario = createScenario(`${CLUSTER}\nqos: {normal: {MaxTRESPerUser: gres/gpu=2}}`, [
      '--gres=gpu:2',
      '-d afterok:1',
      '-d afterany:2',
      '-d afterany:1',
      '--gres=gpu:2',
    ]);
    expect(getFixes(scenario, 5)[0].summary).toMatch(/jobs 2 and 3 can then never.*job 4 no longer waits/);
  });

  test('one task is cancelled, not its array, and a later submission is listed first', () => {
    const scenario = createScenario(`${CLUSTER}\nqos: {normal: {MaxSubmitJobsPerUser: 8}}`, [
      '-a 1-8',
      { at: '5m', sbatch: '-t 90' },
    ]);
    expect(getFixes(scenario, 2).slice(0, 2)).toMatchObject([
      { command: 'sbatch -t 90 job.sh', notBefore: 7200, start: 7200 },
      { command: 'scancel 1_8 && sbatch -t 90 job.sh' },
    ]);
  });

  test.each(['1_3', '1_8'])(
    'the waiting tasks of an array that take all memory get --mem if task %s is queried',
    (task) => {
      const scenario = createScenario(CLUSTER.replace(', DefMemPerCPU: 1000', ''), ['--gres=gpu:1 -a 1-8']);
      expect(getFixes(scenario, task)).toMatchObject([
        {
          command: "sbatch --gres=gpu:1 --array=3-8 --mem=15G job.sh && scancel '1_[3-8]' --state=PENDING",
          summary: expect.stringContaining('6 tasks then run at once instead of 2'),
          start: 7200,
        },
      ]);
    },
  );

  test('a MIG slice is not offered for a whole GPU without a warning', () => {
    const scenario = createScenario(
      `nodes: {h1: {CPUs: 8, Gres: "gpu:h100:1"}, m1: {CPUs: 8, Gres: "gpu:h100_1g.10gb:4"}}
partitions: {all: {Nodes: ALL}, whole: {Nodes: h1}}\nconfig: {SelectTypeParameters: CR_Core}`,
      [{ user: 'bob', sbatch: '-p all --gpus=h100:1' }, '-p all --gpus=h100:1', '-p whole --gpus=1'],
    );
    expect(listCommands(getFixes(scenario, 2))).toEqual([]);
    expect(getFixes(scenario, 3)[0].summary).toContain('h100_1g.10gb is a MIG slice');
  });

  test('a move that preempts a job, or exposes the job to preemption, states that cost', () => {
    const scenario = createScenario(
      `config: {PreemptType: preempt/qos, PreemptMode: REQUEUE}\n${CLUSTER}
qos: {normal: {}, high: {Preempt: normal, MaxTRESPerJob: cpu=4}}\nusers: {DEFAULT: {QOS: "normal,high"}}`,
      [{ user: 'bob', sbatch: '-N2 --gres=gpu:4' }, { at: '1m', sbatch: '--gres=gpu:4' }, '-q high -c 8'],
    );
    expect(getFixes(scenario, 2)[0].summary).toContain('Use QOS high. It preempts job 1.');
    expect(getFixes(scenario, 3)[0].summary).toContain('Other jobs can then preempt it.');
  });

  test('a move to a more expensive QOS, or away from a node, states the rate or the GPU model', () => {
    const scenario = createScenario(
      `nodes: {a1: {CPUs: 8, Gres: "gpu:a100:1"}, v1: {CPUs: 8, Gres: "gpu:v100:1"}}\nconfig: {SelectTypeParameters: CR_Core}
partitions: {gpu: {Nodes: ALL, Default: YES}}\nusers: {DEFAULT: {QOS: "normal,high"}}
qos: {normal: {MaxTRESPerJob: cpu=2}, high: {UsageFactor: 3}}`,
      [{ user: 'bob', sbatch: '--gres=gpu:1 -w a1' }, '--gres=gpu:1 -w a1', '-c 4'],
    );
    expect(getFixes(scenario, 2)[0].summary).toContain('may get v100 GPUs instead of a100');
    expect(getFixes(scenario, 3)[0].summary).toContain('3 times the rate');
  });

  test('a compound fix that starts no sooner than a simple one is omitted', () => {
    const setup = `${NODES}\nqos: {small: {MaxTRESPerJob: cpu=4}}\nconfig: {DefMemPerCPU: 1000}`;
    const getCommands = (state) => {
      const partitions = `partitions: {a: {Nodes: g1, QOS: small}, b: {Nodes: g2, State: ${state}}}`;
      return listCommands(getFixes(createScenario(`${setup}\n${partitions}`, ['-p a -c 8']), 1));
    };
    expect(getCommands('UP')).toEqual(['scontrol update JobId=1 Partition=b']);
    expect(getCommands('DOWN')).toEqual(['sbatch -p a --cpus-per-task=4 job.sh && scancel 1 --state=PENDING']);
  });
});

describe('a dependency', () => {
  const FAILED_JOB = { runtime: '1m', exit_code: 1, sbatch: '-t 5' };

  test('is edited to remove only its failed terms', () => {
    expect(getFixes(createScenario(CLUSTER, [FAILED_JOB, '-t 200', '-d afterok:1:2']), 3, '30m')).toMatchObject([
      { command: 'scontrol update JobId=3 Dependency=afterok:2', start: 7200 },
    ]);
  });

  test('of aftercorr is removed only for the task whose counterpart failed', () => {
    const scenario = createScenario(`${CLUSTER}\nevents: [{at: 1m, command: scancel 1_2}]`, [
      '-a 1-3',
      '-a 1-3 -d aftercorr:1',
    ]);
    expect(listCommands(getFixes(scenario, '2_2'))).toEqual(['scontrol update JobId=2_2 Dependency=']);
  });

  test('on a purged job is omitted from the submission, with a warning', () => {
    const scenario = createScenario(CLUSTER, [FAILED_JOB, { at: '40m', sbatch: '-t 30 --dependency=afterok:1' }]);
    expect(getFixes(scenario, 2, '40m')).toMatchObject([
      { command: 'sbatch -t 30 job.sh', summary: expect.stringContaining('run job 1 again') },
    ]);
  });

  test('is removed only after the fixes for the first job of its chain', () => {
    const fixes = getFixes(createScenario(CLUSTER, ['-H', '-d afterok:1', '-d afterok:2']), 3);
    expect(listCommands(fixes)).toEqual(['scontrol release 1', 'scontrol update JobId=3 Dependency=']);
    expect(fixes[1].summary).toContain('no longer waits for job 2');
  });

  test('on a held job of the same name is resolved by a release, another name or a cancellation', () => {
    expect(listCommands(getFixes(createScenario(CLUSTER, ['-J train -H', '-J train -d singleton']), 2))).toEqual([
      'scontrol release 1',
      'scontrol update JobId=2 JobName=train-2',
      'scancel 1 --state=PENDING',
    ]);
  });
});

describe('the first fix for a rejection', () => {
  const SETUP = `config: {DefMemPerCPU: 1000, EnforcePartLimits: ALL, Licenses: "matlab:4", MaxArraySize: 100}
nodes: {"g[1-2]": {CPUs: 16, RealMemory: 64000, Gres: "gpu:a100:4", Features: fast}, c1: {CPUs: 8, RealMemory: 8000}}
partitions:
  gpu: {Nodes: "g[1-2]", Default: YES, MaxTime: 600}
  fat: {Nodes: "g[1-2]", DefMemPerGPU: 30000, MaxTime: 60, Hidden: YES}
  class: {Nodes: c1, ReqResv: YES}
accounts: {lab: {}, other: {}}
qos: {high: {}}
users: {ann: {Account: lab, QOS: "normal,high"}}
rules:
  per-node: {when: {name: a, missing: [gres, gpus-per-node]}, reject: no GPU}
  ratio: {when: {gres: "gpu:a100", name: b, cpus-per-gpu: ">3"}, reject: too many CPUs}
events: [{at: 0, command: "scontrol create reservation ReservationName=course StartTime=now Duration=600 Users=ann Nodes=c1"}]`;

  test.for([
    { options: '-p gpus', expected: '--partition=gpu' },
    { options: '-p gpus -t 700', expected: '--partition=gpu --time=10:00:00' },
    { options: '-Hp gpus', expected: '--partition=gpu' },
    { options: '-A other', expected: '--account=lab' },
    { options: '-q hihg', expected: '--qos=high' },
    { options: '-C fats', expected: '--constraint=fast' },
    { options: '--gres=gpu:a10:1', expected: '--gres=gpu:a100:1' },
    { options: '--gres=gpu:a100:8', expected: '--gres=gpu:a100:4' },
    { options: '-L matlab:9', expected: '--licenses=matlab:4' },
    { options: '--nice=-5', expected: '--nice=0' },
    { options: '-x g1,g7', expected: '--exclude=g1' },
    { options: '-p class', expected: '-p class --reservation=course' },
    { options: '-p class --reservation=cuorse', expected: '-p class --reservation=course' },
    { options: '--array=1-200', expected: '--array=1-99' },
    { options: '-t 10 --time-min=20', expected: '-t 10 --time-min=00:10:00' },
    { options: '-t 60 --deadline=now+600', expected: '-t 60' },
    { options: '--gpus-per-task=1', expected: '--gpus-per-task=1 --ntasks=1' },
    { options: '--mem-per-gpu=1G', expected: '--mem-per-gpu=1G --gres=gpu:1' },
    { options: '--gres=gpu:1 --gpus=a100:1', expected: '--gpus=a100:1 --gres=gpu:a100:1' },
    { options: '--mem-per-cpu=10G -c 8', expected: '-c 8 --mem-per-cpu=7G' },
    { options: '-p fat --gres=gpu:4 --mem=20G -t 30', expected: '--gres=gpu:4 --mem=20G -t 30 --partition=gpu' },
    {
      options: '-J job.sh -o out.log --mail-user=ann -t 700',
      expected: '-J job.sh -o out.log --mail-user=ann --time=10:00:00',
    },
  ])('is $expected for $options', ({ options, expected }) => {
    expect(getFixes(createScenario(SETUP, [options]), 1)[0].command).toBe(`sbatch ${expected} job.sh`);
  });

  test.for([
    { options: '-p fat --gres=gpu:4 --mem=20G -t 30', expected: '-p fat --gres=gpu:4 -t 30 --mem-per-gpu=5G job.sh' },
    { options: '-J a --gpus=1', expected: '-J a --gres=gpu:1 <your script>' },
    { options: '-J b --gres=gpu:a100:1 -n 6', expected: '-J b --gres=gpu:a100:1 --ntasks=3 <your script>' },
  ])('or a later fix is $expected for $options', ({ options, expected }) => {
    expect(listCommands(getFixes(createScenario(SETUP, [options]), 1))).toContain(`sbatch ${expected}`);
  });

  test('does not evade a site rule by removing the GPU type', () => {
    const commands = listCommands(getFixes(createScenario(SETUP, ['-J b --gres=gpu:a100:1 -n 6']), 1));
    expect(commands.filter((command) => !command.includes('gpu:a100'))).toEqual([]);
  });

  test.for([
    { options: 'srun -t 700 --pty bash -i', expected: 'srun --pty --time=10:00:00 bash -i' },
    { options: '-t 700 --wrap "sleep 1"', expected: "sbatch --wrap 'sleep 1' --time=10:00:00" },
  ])('keeps the program of $options', ({ options, expected }) => {
    expect(getFixes(createScenario(SETUP, [options]), 1)[0].command).toBe(expected);
  });

  test("includes the job's script, and states the directive that must be removed from it", () => {
    const workspace = createTestWorkspace();
    workspace.write('my train.sh', '#!/bin/sh\n#SBATCH --constraint=unknown\n');
    workspace.write('site.yaml', `${CLUSTER}\njobs: [{user: ann, runtime: 1m, sbatch: -J run, script: my train.sh}]`);
    const [fix] = JSON.parse(workspace.sh('slurmsim why site.yaml 1 --format json').stdout).jobs[0].fixes;
    expect(fix.command).toBe("sbatch -J run 'my train.sh'");
    expect(fix.summary).toMatch(/^First remove --constraint=unknown from the script/);
  });
});

describe('on a snapshot', () => {
  const createSnapshot = (fields, caveats = []) => {
    const scenario = parse(`start: 2025-03-03T09:00\n${NODES}
partitions: {a: {Nodes: g1, AllowAccounts: other}, b: {Nodes: g2}}
accounts: {lab: {}, other: {}}\nusers: {ann: {Account: lab}}
jobs: [{id: 1, at: 0, user: ann, runtime: unknown, sbatch: -p a -t 60}]
snapshot: {format: 1, at: 2025-03-03T09:05, user: ann, pending: [{JobId: 1}]}`);
    return { ...scenario, caveats, snapshot: { ...scenario.snapshot, ...fields } };
  };

  test('a command has -M if the cluster was chosen with it', () => {
    expect(listCommands(getFixes(createSnapshot({ chosenCluster: 'north' }), 1))).toEqual([
      'scontrol -M north update JobId=1 Partition=b',
    ]);
  });

  test('a resubmission cancels nothing until the script is filled in', () => {
    const scenario = parse(`start: 2025-03-03T09:00\n${CLUSTER}\nqos: {normal: {MaxTRESPerJob: cpu=4}}
jobs: [{id: 1, at: 0, user: ann, runtime: unknown, sbatch: -c 8 -t 60}]
snapshot: {format: 1, at: 2025-03-03T09:05, user: ann, pending: [{JobId: 1}]}`);
    const [{ command }] = getFixes(scenario, 1);
    expect(command).toBe('sbatch -t 60 --cpus-per-task=4 <your script> && scancel 1 --state=PENDING');
    expect(spawnSync('bash', ['-n', '-c', command]).status).toBe(2);
  });

  test('a list is restated only if it has no pseudonyms', () => {
    const getCommands = (hasRealNames) => listCommands(getFixes(createSnapshot({ hasRealNames }), 1), 'admin');
    expect(getCommands(true)).toEqual(['scontrol update PartitionName=a AllowAccounts=other,lab']);
    expect(getCommands(false)).toEqual([]);
  });

  test('a partition that may deny the job is not offered, and an unknown start is stated', () => {
    const caveat = { setting: 'partitions.b.Unread', message: 'not read', scope: { partitions: ['b'] } };
    expect(listCommands(getFixes(createSnapshot({}, [caveat]), 1))).toEqual([]);
    expect(getFixes(createSnapshot({}, [{ ...caveat, affects: 'timing' }]), 1)[0].summary).toContain('not read');
  });
});

test.each(['a b', "it's", '$(id) `id` !x', 'a\nb\tc\u001b[0m', 'back\\slash\n"', '*', '~', ''])(
  'the argument %j reaches the program unchanged',
  (arg) => {
    const command = formatShellCommand(['printf', '%s', arg]);
    expect(command).not.toMatch(/\p{Cc}/u);
    expect(execFileSync('bash', ['-c', command], { encoding: 'utf8' })).toBe(arg);
  },
);

describe('idle', () => {
  test('counts the GPUs that a job needs through --exclusive', () => {
    const scenario = createScenario(`${CLUSTER}\nqos: {normal: {GrpTRES: gres/gpu=4}}`, [
      '--gres=gpu:1',
      '--exclusive',
    ]);
    expect(idle(scenario, '5m').causes).toEqual({ limit: 4, 'too-few': 3 });
  });

  test.for([
    { fields: { scope: { partitions: ['gpu'] } }, conclusive: false },
    { fields: {}, conclusive: false },
    { fields: { jobs: [1] }, conclusive: false },
    { fields: { scope: { nodes: ['c1'] } }, conclusive: true },
    { fields: { affects: 'order' }, conclusive: true },
    { fields: { affects: 'submission' }, conclusive: true },
  ])('reports conclusive=$conclusive with the caveat $fields', ({ fields, conclusive }) => {
    const scenario = createScenario(CLUSTER, ['-t 200']);
    const result = idle({ ...scenario, caveats: [{ setting: 'unread', message: 'not read', ...fields }] }, '5m');
    expect(result.conclusive).toBe(conclusive);
    expect(result.caveats).toHaveLength(conclusive ? 0 : 1);
  });
});
