import { describe, expect, test } from 'vitest';
import { checkJob } from '../../src/explain/check.ts';
import { check, parse, why } from '../../src/index.ts';
import { createCheckData } from '../../src/report/why/check-data.ts';
import { parseSbatchTest } from '../../src/scenario/live/sbatch-test.ts';
import { readSubmission } from '../../src/slurm/sbatch/submission.ts';
import { createTestWorkspace } from '../support/command.ts';

const CLUSTER = `
start: 2025-03-03T09:00
nodes:
  g1: {CPUs: 8, Gres: gpu:2}
  c1: {CPUs: 8}
  d1: {CPUs: 8, State: DRAIN}
partitions:
  cpu: {Nodes: c1, Default: YES}
  gpu: {Nodes: g1, QOS: cap, MaxTime: 1-0}
  drained: {Nodes: d1}
qos: {cap: {MaxTRESPerUser: gres/gpu=2}}
config: {SelectTypeParameters: CR_Core}
`;

const getFirstSentence = ({ summary }) => summary.split(/(?<=\.) /)[0];

describe('a caveat', () => {
  const JOBS = `jobs:
  - {at: 0, user: bob, runtime: 1h, sbatch: -p gpu --gres=gpu:2 -t 60}
  - {at: 0, user: alice, runtime: 1h, sbatch: -p gpu --gres=gpu:1 -t 60}
  - {at: 0, user: carol, runtime: 1h, sbatch: -p cpu -t 60}
  - {at: 0, user: dave, runtime: 1h, sbatch: -p gpu --gres=gpu:1 -t 2-0}
`;
  const explainJob = (caveat, id) =>
    why(parse(`${CLUSTER}${JOBS}caveats: {x: {message: unknown, ${caveat}}}`), { jobs: [id], at: '1m' })[0];

  test.for([
    { name: 'without a scope', caveat: 'affects: timing', id: 2, conclusive: false },
    { name: 'on its partition', caveat: 'partitions: gpu', id: 2, conclusive: false },
    { name: 'on one of its nodes', caveat: 'nodes: g1', id: 2, conclusive: false },
    { name: "on its partition's QOS", caveat: 'qos: cap', id: 2, conclusive: false },
    { name: 'on a job that holds its nodes', caveat: 'jobs: 1', id: 2, conclusive: false },
    { name: 'on the user of such a job', caveat: 'users: bob', id: 2, conclusive: false },
    { name: 'on other nodes', caveat: 'nodes: c1', id: 2, conclusive: true },
    { name: 'on a job on other nodes', caveat: 'jobs: 3', id: 2, conclusive: true },
    { name: 'on a license that no job requests', caveat: 'licenses: matlab', id: 2, conclusive: true },
    { name: 'that affects nothing', caveat: 'affects: none', id: 2, conclusive: true },
    { name: 'on order, without another pending job', caveat: 'affects: order', id: 3, conclusive: true },
    { name: 'on timing, for a job that can never start', caveat: 'affects: timing', id: 4, conclusive: true },
    { name: 'on submission', caveat: 'affects: submission', id: 4, conclusive: false },
  ])('$name gives conclusive=$conclusive', ({ caveat, id, conclusive }) => {
    const result = explainJob(caveat, id);
    expect(result.conclusive).toBe(conclusive);
    expect(result.caveats.length).toBe(conclusive ? 0 : 1);
    expect(getFirstSentence(result).includes('cannot be determined')).toBe(!conclusive);
  });

  test('on which a lasting blocker depends prevents the verdict never', () => {
    expect(explainJob('partitions: gpu', 4)).toMatchObject({ verdict: 'waits', conclusive: false });
  });
});

describe('a live Reason', () => {
  const createSnapshot = ({
    pending,
    sbatch = '--gres=gpu:1 -t 60',
    heldGpuCount = 1,
    snapshot = '',
    extraYaml = '',
  }) => `${CLUSTER}
jobs:
  - {id: 1, at: 2025-03-03T08:00, user: bob, runtime: 2h, sbatch: -p gpu --gres=gpu:${heldGpuCount} -t 120}
  - {id: 2, at: 2025-03-03T08:30, user: alice, runtime: 1h, sbatch: "-p gpu ${sbatch}"}
  - {id: 3, at: 2025-03-03T08:40, user: carol, runtime: 1h, sbatch: -p gpu --gres=gpu:2 -t 60}
snapshot:
  format: 1
  at: 2025-03-03T09:01
  running:
    - {JobId: 1, StartTime: 2025-03-03T08:00, Partition: gpu, TimeLimit: 2:00:00, Nodes: [g1 CPU_IDs=0 Mem=0 GPU_IDs=0-${heldGpuCount - 1}]}
  pending:
    - {JobId: 2, ${pending}}
    - {JobId: 3, Reason: Resources}
  ${snapshot}
${extraYaml}`;
  const explainJob = (options, id = 2, at = undefined) => why(parse(createSnapshot(options)), { jobs: [id], at })[0];

  test.for([
    { reason: 'Resources', kind: 'resources' },
    { reason: 'Priority', kind: 'priority' },
    { reason: 'AssocGrpGRES', kind: 'limit' },
    { reason: 'QOSMaxGRESPerUser', kind: 'limit' },
    { reason: 'PartitionDown', kind: 'partition' },
    { reason: 'BurstBufferResources', kind: 'scheduler' },
  ])('$reason overrides the model if the model would start the job', ({ reason, kind }) => {
    const result = explainJob({ pending: `Reason: ${reason}` });
    expect(result).toMatchObject({ reason, verdict: 'waits', conclusive: false, start: undefined, fixes: [] });
    expect(result.blockers[0].kind).toBe(kind);
    expect(getFirstSentence(result)).toContain(reason);
  });

  test('is reported with the limit that produces it', () => {
    expect(explainJob({ pending: 'Reason: QOSMaxGRESPerUser' }).blockers[0]).toMatchObject({
      setting: 'qos.cap.MaxTRESPerUser',
      resource: 'gres/gpu',
      limit: 2,
    });
  });

  test('of a job that has just become eligible does not contradict a start in the next pass', () => {
    const result = explainJob({ pending: 'Reason: Priority, EligibleTime: 2025-03-03T09:00:55' });
    expect(result).toMatchObject({ conclusive: true, blockers: [{ kind: 'scheduler' }] });
  });

  test('is stale if its limit and all usage are observed, and the limit is not reached', () => {
    const result = explainJob({ pending: 'Reason: QOSMaxGRESPerUser', heldGpuCount: 2 });
    expect(result).toMatchObject({ conclusive: true, staleReason: true, start: 3600 });
  });

  test('is not stale while jobs are hidden', () => {
    const extraYaml = 'caveats: {PrivateData=jobs: {message: hidden, affects: timing}}';
    const result = explainJob({ pending: 'Reason: QOSMaxGRESPerUser', heldGpuCount: 2, extraYaml });
    expect(result).toMatchObject({ conclusive: false, staleReason: undefined });
    expect(result.blockers.map(({ kind }) => kind)).toEqual(['limit', 'resources']);
  });

  test('of a limit that is not observed overrides the model even if there is another blocker', () => {
    expect(explainJob({ pending: 'Reason: AssocGrpGRES', heldGpuCount: 2 })).toMatchObject({
      conclusive: false,
      start: undefined,
    });
  });

  test('that is unexplained makes the start of a competing job inconclusive', () => {
    const { conclusive, caveats } = explainJob({ pending: 'Reason: AssocGrpGRES', heldGpuCount: 2 }, 3);
    expect({ conclusive, caveats }).toMatchObject({ conclusive: false, caveats: [{ setting: 'Reason', jobs: [2] }] });
  });

  test('that is unexplained makes a later time inconclusive too', () => {
    expect(explainJob({ pending: 'Reason: AssocGrpGRES' }, 2, '10m').conclusive).toBe(false);
  });

  test('of Resources excludes a lasting per-job limit', () => {
    const result = explainJob({ pending: 'Reason: Resources', sbatch: '--gres=gpu:1 -t 2-0', heldGpuCount: 2 });
    expect(result.verdict).toBe('waits');
    expect(result.blockers.filter(({ lasting }) => lasting)).toEqual([]);
  });

  test('that names a lasting blocker makes the verdict never conclusive in spite of a caveat', () => {
    const options = { pending: 'Reason: PartitionTimeLimit', sbatch: '--gres=gpu:1 -t 2-0' };
    expect(explainJob({ ...options, extraYaml: 'caveats: {x: unknown}' })).toMatchObject({
      verdict: 'never',
      conclusive: true,
    });
  });

  test.for([
    { budgetMin: 100, conclusive: false },
    { budgetMin: 1_000_000, conclusive: true },
  ])('of a decaying budget of $budgetMin minutes gives conclusive=$conclusive', ({ budgetMin, conclusive }) => {
    const text = createSnapshot({
      pending: 'Reason: QOSGrpCPUMinutesLimit',
      snapshot: `usage: [{QOS: cap, GrpTRESMins: cpu=${budgetMin * 1.01}}]`,
    });
    const scenario = parse(
      text
        .replace('MaxTRESPerUser: gres/gpu=2', `GrpTRESMins: cpu=${budgetMin}`)
        .replace('Resources', 'QOSGrpCPUMinutesLimit'),
    );
    expect(why(scenario, { jobs: [2] })[0]).toMatchObject({ verdict: 'waits', conclusive });
  });

  test('is conclusive if it says that one of two partitions denies the QOS', () => {
    const reason = "Job's QOS not permitted to use this partition (cpu denies normal including normal)";
    const text = createSnapshot({ pending: `Reason: "${reason}"`, sbatch: '-p gpu,cpu -n 8', heldGpuCount: 2 });
    const scenario = parse(text.replace('Nodes: c1,', 'Nodes: c1, DenyQos: normal,'));
    expect(why(scenario, { jobs: [2, 3] }).map(({ conclusive }) => conclusive)).toEqual([true, true]);
  });

  test("the library's why selects the jobs of the snapshot's user, as the command does", () => {
    const text = createSnapshot({ pending: 'Reason: Resources', heldGpuCount: 2, snapshot: 'user: alice' });
    const commandJobs = JSON.parse(
      createTestWorkspace({ 'now.yaml': text }).sh('slurmsim why now.yaml --format json').stdout,
    ).jobs;
    expect(why(parse(text)).map(({ id }) => id)).toEqual(['2']);
    expect(commandJobs.map(({ id }) => id)).toEqual(['2']);
  });
});

describe('sbatch --test-only', () => {
  const checkWithSbatchTest = (options, status, stderr, extraYaml = '') => {
    const scenario = parse(`${CLUSTER}users: {alice: {Account: root}}\n${extraYaml}`);
    const { request } = readSubmission(options.split(' '), undefined, {
      calendar: scenario,
      release: '24.11',
      now: () => 0,
    });
    const sbatchTest = parseSbatchTest({ status, stdout: '', stderr }, scenario);
    return createCheckData(checkJob(scenario, { user: 'alice', at: 0, request, sbatchTest }), scenario).jobs[0];
  };
  const formatAcceptance = (partition, date = '2025-03-03T09:00:00') =>
    `sbatch: Job 7 to start at ${date}+0000 using 1 processors on nodes g1 in partition ${partition}`;
  const NO_NODES_ERROR = 'allocation failure: Requested node configuration is not available';

  test.for([
    {
      name: 'its partition replaces the default',
      options: '--gres=gpu:1',
      status: 0,
      stderr: formatAcceptance('gpu'),
      expected: { verdict: 'started', partition: 'gpu', conclusive: true },
    },
    {
      name: 'its acceptance overrides a simulated rejection',
      options: '-p gpu -A other',
      status: 0,
      stderr: formatAcceptance('gpu'),
      expected: { verdict: 'waits', conclusive: false, errors: undefined },
    },
    {
      name: 'its acceptance removes a caveat on submission',
      options: '-p gpu',
      status: 0,
      stderr: formatAcceptance('gpu'),
      extraYaml: 'caveats: {x: {message: y, affects: submission}}',
      expected: { verdict: 'started', conclusive: true },
    },
    {
      name: 'its acceptance keeps the caveat on a submit filter',
      options: '-p gpu',
      status: 0,
      stderr: formatAcceptance('gpu'),
      extraYaml: 'caveats: {config.JobSubmitPlugins: {message: y, affects: submission}}',
      expected: { verdict: 'started', conclusive: false },
    },
    {
      name: 'its later estimate on an idle cluster overrides an immediate start',
      options: '-p gpu',
      status: 0,
      stderr: formatAcceptance('gpu', '2025-03-06T09:00:00'),
      expected: { verdict: 'waits', conclusive: false, summary: expect.stringContaining('start in 3d') },
    },
    {
      name: 'a placement failure on drained nodes is not a rejection',
      options: '-p drained',
      status: 1,
      stderr: NO_NODES_ERROR,
      expected: { state: 'PENDING', errors: undefined, blockers: [{ kind: 'node-state' }] },
    },
    {
      name: 'a placement failure that the model cannot explain is inconclusive',
      options: '-p gpu',
      status: 1,
      stderr: NO_NODES_ERROR,
      expected: { verdict: 'waits', conclusive: false },
    },
    {
      name: "a placement failure for a job that fits no node is a rejection, with sbatch's message",
      options: '-p gpu --gres=gpu:3',
      status: 1,
      stderr: NO_NODES_ERROR,
      expected: { verdict: 'rejected', conclusive: true, errors: [NO_NODES_ERROR] },
    },
    {
      name: "a filter's rejection is conclusive",
      options: '-p gpu',
      status: 1,
      stderr: 'sbatch: error: no GPU\nallocation failure: Unspecified error',
      expected: { verdict: 'rejected', conclusive: true, errors: ['no GPU', 'allocation failure: Unspecified error'] },
    },
    {
      name: "a circular dependency on the test's own job ID is not a rejection",
      options: '-p gpu',
      status: 1,
      stderr: 'allocation failure: Circular job dependency',
      expected: { verdict: 'started', conclusive: false },
    },
    { name: 'a timeout is inconclusive', options: '-p gpu', status: 124, stderr: '', expected: { conclusive: false } },
    {
      name: 'a connection failure is not a rejection',
      options: '-p gpu',
      status: 1,
      stderr: 'allocation failure: Unable to contact slurm controller (connect failure)',
      expected: { verdict: 'started', conclusive: false },
    },
  ])('$name', ({ options, status, stderr, extraYaml, expected }) => {
    expect(checkWithSbatchTest(options, status, stderr, extraYaml)).toMatchObject(expected);
  });
});

describe('check', () => {
  const checkScenario = (extraYaml, sbatch) => check(parse(CLUSTER + extraYaml), { user: 'alice', sbatch }).jobs[0];

  test('counts the tasks of an array that start', () => {
    const job = checkScenario('', '-p gpu --gres=gpu:1 -t 60 --array=1-200');
    expect(job.partialStart).toMatchObject({ taskCount: 200, startedCount: 2 });
    expect(getFirstSentence(job)).toContain('only 2 of its 200 tasks');
  });

  test('reports no partial start if all tasks start', () => {
    expect(checkScenario('', '-p cpu -t 60 --array=1-8').partialStart).toBeUndefined();
  });

  test('reports an early end if a budget kills the job', () => {
    const policy = 'accounts: {lab: {GrpTRESMins: gres/gpu=1200}}\nusers: {alice: {Account: lab}}';
    const text = CLUSTER.replace('CR_Core', 'CR_Core, PriorityDecayHalfLife: 0, PriorityUsageResetPeriod: YEARLY');
    const [job] = check(parse(text + policy), { user: 'alice', sbatch: '-p gpu --gres=gpu:2 -t 20:00:00' }).jobs;
    const budget = { setting: 'accounts.lab.GrpTRESMins', limit: 1200 };
    expect(job.earlyEnd).toMatchObject({ state: 'TIMEOUT', afterSec: 36_000, budget });
  });

  test('reports an early end if a later job preempts the job', () => {
    const text = `${CLUSTER.replace('CR_Core', 'CR_Core, PreemptType: preempt/partition_prio, PreemptMode: CANCEL').replace('partitions:', 'partitions:\n  urgent: {Nodes: c1, PriorityTier: 2}')}
jobs: [{at: 1h, user: bob, runtime: 1h, sbatch: -p urgent -n 8}]`;
    const [job] = check(parse(text), { user: 'alice', sbatch: '-p cpu -t 300' }).jobs;
    expect(job.earlyEnd).toMatchObject({ state: 'PREEMPTED', afterSec: 3600 });
  });
});

test('a recorded wait that the model does not explain is inconclusive', () => {
  const { sh } = createTestWorkspace({
    'replay.yaml': `${CLUSTER}trace: sacct.txt`,
    'sacct.txt': `JobID|User|Partition|Submit|Start|End|State|Timelimit|AllocTRES
1|alice|cpu|2025-03-03T09:00:00|2025-03-03T09:18:00|2025-03-03T10:00:00|COMPLETED|01:00:00|cpu=1,node=1
`,
  });
  const [job] = JSON.parse(sh('slurmsim why replay.yaml 1 --format json').stdout).jobs;
  expect(job).toMatchObject({ conclusive: false, recorded: true, start: 1080, recordedStart: 1080 });
  expect(getFirstSentence(job)).toContain('waited 18m');
});

test('every task of a queried array has a result', () => {
  const scenario = parse(`${CLUSTER}jobs: [{at: 0, user: alice, runtime: 1m, sbatch: -t 5 -n 8 --array=1-260}]`);
  expect(why(scenario, { jobs: [1] })).toHaveLength(260);
});
