// Golden files for the text of `why` and `check`. After an intended change, run vitest with `-u` and read the diff.
import { expect, test } from 'vitest';
import { computeCheck } from '../../src/api/check.ts';
import { computeWhy } from '../../src/api/why.ts';
import { BLOCKER_DESCRIPTORS } from '../../src/explain/blocker-descriptors.ts';
import { createStyle } from '../../src/report/style.ts';
import { renderCheck } from '../../src/report/why/check-text.ts';
import { renderExplanation } from '../../src/report/why/explanation-text.ts';
import { ScenarioFormatter } from '../../src/report/why/formatters.ts';
import { formatPendingHeading, formatWaitsHeading, renderExplanations } from '../../src/report/why/groups-text.ts';
import { loadText } from '../support/load.ts';

const CLUSTER = `
start: 2025-03-03T09:00
nodes:
  n[1-2]: {CPUs: 8, RealMemory: 32768, Gres: "gpu:2"}
partitions:
  gpu: {Nodes: "n[1-2]", MaxTime: 1-0, DefMemPerCPU: 1024, Default: YES}`;

const TWO_PARTITIONS = `${CLUSTER}
  short: {Nodes: n2, MaxTime: "1:00:00", DefMemPerCPU: 1024}`;

/** A scenario's job entry. The job runs for its whole time limit. */
function createJob(user, sbatch, { at = '0', hours = 1 } = {}) {
  return { at, user, runtime: `${hours}h`, sbatch: `${sbatch} --time=${hours}:00:00` };
}

const ALL_GPUS_JOB = createJob('bob', '-N 2 --gres=gpu:2', { hours: 2 });
const ONE_NODE_JOB = createJob('bob', '--gres=gpu:2', { hours: 2 });
const WIDE_JOB = createJob('carol', '-N 2 --gres=gpu:2');
const ONE_GPU_JOB = createJob('alice', '--gres=gpu:1');
const GPU_QUOTA = 'qos: {normal: {MaxTRESPerUser: gres/gpu=2}}';

function createScenario({ cluster = CLUSTER, yaml = '', jobs }) {
  return loadText(`${cluster}\n${yaml}\njobs: ${JSON.stringify(jobs)}`);
}

/** One case per blocker cause. The last of `jobs` is explained, and `cause` is that of its main blocker. */
const CAUSE_CASES = [
  { cause: 'hold', jobs: [createJob('alice', '--gres=gpu:1 --hold')] },
  { cause: 'begin-time', jobs: [createJob('alice', '--gres=gpu:1 --begin=now+2hours')] },
  { cause: 'dependency', jobs: [ONE_GPU_JOB, createJob('alice', '--gres=gpu:1 --dependency=afterok:1')] },
  { cause: 'throttle', jobs: [createJob('alice', '--gres=gpu:1 --array=1-3%2')], jobId: '1_3' },
  {
    cause: 'reservation-inactive',
    yaml: 'events: [{at: 0, command: "scontrol create reservation ReservationName=course StartTime=2025-03-03T11:00 Duration=240 Nodes=n1 Users=alice"}]',
    jobs: [createJob('alice', '--gres=gpu:1 --reservation=course', { at: '1m' })],
  },
  {
    cause: 'qos-revoked',
    yaml: `qos: {high: {}}
users: {alice: {QOS: "normal,high", DefaultQOS: normal}, bob: {}}
events: [{at: 5m, command: "sacctmgr modify user alice set QOS-=high"}]`,
    jobs: [ALL_GPUS_JOB, createJob('alice', '--gres=gpu:1 --qos=high')],
  },
  { cause: 'partition-rule', jobs: [createJob('alice', '--gres=gpu:1', { hours: 48 })] },
  { cause: 'limit', yaml: GPU_QUOTA, jobs: [ONE_GPU_JOB, ONE_GPU_JOB, ONE_GPU_JOB] },
  {
    cause: 'licenses',
    yaml: 'config: {Licenses: "matlab:2"}',
    jobs: [createJob('bob', '--licenses=matlab:2'), createJob('alice', '--licenses=matlab:1')],
  },
  {
    cause: 'node-mismatch',
    yaml: 'events: [{at: 5m, command: "scontrol update JobId=2 MinMemoryNode=65536"}]',
    jobs: [ALL_GPUS_JOB, createJob('alice', '--gres=gpu:1 --mem=4G')],
  },
  {
    cause: 'nodes-unavailable',
    yaml: 'events: [{at: 0, command: "scontrol update NodeName=n2 State=DRAIN Reason=upgrade"}]',
    jobs: [createJob('alice', '-N 2 --gres=gpu:1', { at: '1m' })],
  },
  {
    cause: 'reserved',
    yaml: 'events: [{at: 0, command: "scontrol create reservation ReservationName=upgrade StartTime=2025-03-03T11:00 Duration=240 Nodes=ALL Users=root Flags=MAINT"}]',
    jobs: [createJob('alice', '--gres=gpu:1', { at: '1m', hours: 3 })],
  },
  { cause: 'busy', jobs: [ALL_GPUS_JOB, ONE_GPU_JOB] },
  {
    cause: 'switches',
    cluster: CLUSTER.replaceAll('n[1-2]', 'n[1-4]'),
    yaml: `config: {SchedulerParameters: max_switch_wait=3600}
switches: {left: {Nodes: "n[1-2]"}, right: {Nodes: "n[3-4]"}, spine: {Switches: "left,right"}}`,
    jobs: [
      createJob('bob', '--nodelist=n1,n3 --gres=gpu:2', { hours: 2 }),
      createJob('alice', '-N 2 --gres=gpu:1 --switches=1@60'),
    ],
  },
  {
    cause: 'completing',
    yaml: 'config: {EpilogDuration: 20m}',
    jobs: [{ ...ALL_GPUS_JOB, runtime: '30s' }, ONE_GPU_JOB],
  },
  {
    cause: 'powering-down',
    yaml: 'config: {SuspendTime: 10, SuspendTimeout: 1200, BootDuration: 5m, ResumeTimeout: 600}',
    jobs: [{ ...ONE_GPU_JOB, at: '1m' }],
  },
  {
    cause: 'booting',
    yaml: 'config: {SuspendTime: 10, BootDuration: 20m, ResumeTimeout: 1800}',
    jobs: [{ ...ONE_GPU_JOB, at: '1m' }],
  },
  { cause: 'priority', yaml: 'config: {SchedulerType: sched/builtin}', jobs: [ONE_NODE_JOB, WIDE_JOB, ONE_GPU_JOB] },
  { cause: 'promised', jobs: [ONE_NODE_JOB, WIDE_JOB, createJob('alice', '--gres=gpu:1', { hours: 4 })] },
  {
    cause: 'backfill-depth',
    yaml: 'config: {SchedulerParameters: bf_max_job_test=2}',
    jobs: [ONE_NODE_JOB, WIDE_JOB, WIDE_JOB, ONE_GPU_JOB],
  },
  {
    cause: 'next-pass',
    jobs: [ONE_NODE_JOB, WIDE_JOB, createJob('alice', '--gres=gpu:1', { at: '605s' })],
    at: '605s',
  },
  {
    // MinNodes gives job 1 a node without tasks. Backfill treats that node as idle, and fails to start job 2 on it.
    cause: 'skipped',
    cluster: CLUSTER.replaceAll('n[1-2]', 'n[1-3]').replace('MaxTime', 'MinNodes: 2, MaxTime'),
    jobs: [createJob('bob', '-n 1'), createJob('alice', '-N 2 --exclusive')],
  },
  {
    cause: 'component',
    jobs: [ALL_GPUS_JOB, createJob('alice', '-n 2 : --gres=gpu:1')],
    jobId: '2+0',
  },
  { cause: 'component-limit', yaml: GPU_QUOTA, jobs: [createJob('alice', '--gres=gpu:2 : --gres=gpu:1')] },
  { cause: 'component-nodes', jobs: [createJob('alice', '-n 1 : -n 1 : -n 1')] },
  {
    cause: 'reported',
    yaml: 'snapshot: {format: 1, at: 2025-03-03T09:10, user: alice, pending: [{JobId: 1, Reason: AssocGrpGRES}]}',
    jobs: [ONE_GPU_JOB],
  },
  { cause: 'rejected', jobs: [createJob('alice', '--partition=gpus --gres=gpu:1')] },
];

test('the cases cover every blocker cause', () => {
  expect(CAUSE_CASES.map(({ cause }) => cause).sort()).toEqual(Object.keys(BLOCKER_DESCRIPTORS).sort());
});

test.for(CAUSE_CASES)('why explains a job whose main blocker is $cause', async (testCase) => {
  const { cause, jobs, jobId = jobs.length, at = '10m' } = testCase;
  const scenario = createScenario(testCase);
  const [explanation] = computeWhy(scenario, { jobs: [jobId], at }).explanations;
  expect(explanation.blockers[0].cause).toBe(cause);
  await expectGolden(renderExplanation(explanation, scenario, createStyle()), `why/${cause}`);
});

test.for([
  {
    name: 'inconclusive',
    condition: 'a caveat can change the result',
    yaml: 'config: {JobSubmitPlugins: lua}',
    jobs: [ALL_GPUS_JOB, ONE_GPU_JOB],
    at: '10m',
  },
  {
    name: 'fragmented-blocks',
    condition: 'no block has enough free nodes',
    cluster: CLUSTER.replaceAll('n[1-2]', 'n[1-4]'),
    yaml: 'blocks: {left: {Nodes: "n[1-2]"}, right: {Nodes: "n[3-4]"}}',
    jobs: [
      ...['n1', 'n3'].map((node) => createJob('bob', `--nodelist=${node} --gres=gpu:2`, { hours: 2 })),
      createJob('alice', '-N 2 --gres=gpu:1'),
    ],
    at: '10m',
  },
  {
    name: 'whole-wait',
    condition: 'no time is given',
    jobs: [ONE_NODE_JOB, WIDE_JOB, createJob('alice', '--gres=gpu:1', { hours: 4 })],
  },
  { name: 'running', condition: 'the job has started', jobs: [ALL_GPUS_JOB, ONE_GPU_JOB], at: '150m' },
])('why explains one job when $condition', async ({ name, at, ...testCase }) => {
  const scenario = createScenario(testCase);
  const [explanation] = computeWhy(scenario, { jobs: [testCase.jobs.length], at }).explanations;
  await expectGolden(renderExplanation(explanation, scenario, createStyle()), `why/${name}`);
});

test.for([
  { name: 'grouped', condition: 'at one time', at: '10m' },
  { name: 'grouped-whole-wait', condition: 'over their whole waits' },
])('why groups jobs by cause $condition', async ({ name, at }) => {
  const scenario = createScenario({
    yaml: GPU_QUOTA,
    jobs: [
      ONE_NODE_JOB,
      createJob('alice', '--gres=gpu:1 --array=1-5'),
      createJob('carol', '--gres=gpu:2', { at: '1m' }),
      createJob('carol', '--gres=gpu:1 --hold'),
      createJob('dave', '--gres=gpu:1', { hours: 48 }),
    ],
  });
  const { explanations, omittedCount, at: instant } = computeWhy(scenario, { at });
  const heading =
    instant === undefined
      ? formatWaitsHeading(explanations.length, omittedCount)
      : formatPendingHeading(explanations.length, new ScenarioFormatter(scenario, instant), undefined);
  await expectGolden(renderExplanations(explanations, scenario, createStyle(), 1, heading), `why/${name}`);
});

test.for([
  { name: 'starts', outcome: 'starts at once', sbatch: '--gres=gpu:1 --time=30' },
  { name: 'waits', outcome: 'waits', sbatch: '-N 2 --gres=gpu:1 --time=30' },
  { name: 'never', outcome: 'never starts', sbatch: '--partition=short --gres=gpu:1 --time=2:00:00' },
  { name: 'rejected', outcome: 'is rejected', sbatch: '--gres=gpu:4 --time=30' },
  { name: 'partial-array', outcome: 'starts only some array tasks', sbatch: '--gres=gpu:1 --array=1-3 --time=30' },
  {
    name: 'inconclusive',
    outcome: 'depends on a submit filter',
    yaml: 'config: {JobSubmitPlugins: lua}',
    sbatch: '--gres=gpu:1 --time=30',
  },
])('check explains a job that $outcome', async ({ name, yaml, sbatch }) => {
  const scenario = createScenario({ cluster: TWO_PARTITIONS, yaml, jobs: [ONE_NODE_JOB] });
  const script = '#!/bin/bash\npython train.py\n';
  const result = computeCheck(scenario, { user: 'alice', at: '10m', script, scriptPath: 'train.sh', sbatch });
  await expectGolden(renderCheck(result, result.scenario, createStyle()), `check/${name}`);
});

function expectGolden(text, name) {
  return expect(`${text}\n`).toMatchFileSnapshot(`golden/${name}.txt`);
}
