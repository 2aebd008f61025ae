import { describe, expect, test } from 'vitest';
import { generateLiveCase } from './generate.ts';
import { countResults, findFaults } from './judge.ts';
import { formatStopReport, summarizeReports } from './summary.ts';

/** The Unix time of the stop. It is second 120 on the snapshot's clock. */
const NOW = 1_800_000_000;

const createJob = (id, fields = {}) => ({
  id,
  user: 'bob',
  state: 'PENDING',
  reason: 'Priority',
  partitions: ['gpu'],
  dependency: '',
  isHeld: false,
  request: 'gpu 10:00',
  ...fields,
});

/** Job 1 runs for another 10 minutes, and job 2 waits for it at a limit. The checked script becomes job 3. */
function createStop() {
  const jobs = [createJob('1', { state: 'RUNNING' }), createJob('2', { reason: 'AssocGrpGRES' })];
  const blocker = { kind: 'limit', reason: 'AssocGrpGRES', setting: 'accounts.lab.GrpTRES', heldBy: ['1'] };
  const common = { at: 120, verdict: 'waits', conclusive: true, blockers: [], fixes: [] };
  const createQuery = (command, result, expectedIds) => ({
    command,
    status: 0,
    stderr: '',
    time: NOW,
    results: [{ ...common, ...result }],
    jobs,
    expectedIds,
  });
  return {
    user: 'bob',
    unknowns: [],
    hasPreemption: false,
    toleranceSec: 120,
    whyQueries: [createQuery('why', { id: '2', start: 720, blockers: [blocker] }, ['2'])],
    checkQuery: createQuery('check', { id: 'new', start: 1320 }, []),
    submission: { command: 'sbatch', status: 0, stdout: '3\n', stderr: '', jobIds: ['3'] },
    runs: { 1: [{ start: NOW - 60, end: NOW + 600 }], 2: [{ start: NOW + 600 }], 3: [{ start: NOW + 1200 }] },
    endTime: NOW + 7200,
  };
}

/** The same stop, where a fix starts job 2 a minute later. */
function createStopWithFix() {
  const stop = createStop();
  const [query] = stop.whyQueries;
  const associations = {
    'sim|lab||': '2',
    'sim|other||': '',
    'sim|lab|bob|': '',
    'sim|lab|bob|gpu': '',
    'east|lab||': '',
  };
  const before = {
    jobs: [...query.jobs, createJob('4'), createJob('5', { dependency: 'afterok:4(unfulfilled)' })],
    associations,
    qos: { normal: '' },
  };
  const after = structuredClone(before);
  after.associations['sim|lab||'] = '4';
  query.validUntil = NOW + 60;
  stop.runs[2] = [{ start: NOW + 60 }];
  const fix = { by: 'admin', summary: 'Raise the limit.', command: 'sacctmgr', start: 180 };
  const output = { command: fix.command, status: 0, stdout: '', stderr: '' };
  const appliedFix = {
    ...output,
    fix,
    result: query.results[0],
    queryTime: NOW,
    time: NOW + 60,
    delaySec: 0,
    before,
    after,
  };
  return { ...stop, appliedFix };
}

/** Applies `mutate` to a correct stop, and returns the kinds of the faults. */
function findFaultKinds(stop, mutate) {
  const [query] = stop.whyQueries;
  const [why] = query.results;
  mutate({ stop, query, why, job: query.jobs[1], check: stop.checkQuery.results[0], applied: stop.appliedFix });
  return findFaults(stop).map(({ kind }) => kind);
}

const set = Object.assign;
const rejectSubmission = (stop, stderr) => set(stop.submission, { status: 1, stderr, jobIds: [] });
const cancelJob = ({ after }, id) => set(after, { jobs: after.jobs.filter((job) => job.id !== id) });

describe('the results of why and check', () => {
  test.each([
    ['an early start', 'start', ({ why }) => set(why, { start: 841 })],
    ['a late start', 'start', ({ why }) => set(why, { start: 599 })],
    ['a job that does not start', 'start', ({ stop }) => delete stop.runs[2]],
    ['a start where none is predicted', 'start', ({ why }) => set(why, { start: undefined })],
    ['a start before notBy', 'start', ({ why }) => set(why, { start: undefined, notBy: 3600 })],
    ['a wrong byLimits', 'start', ({ why }) => set(why, { forecast: { byLimits: 3600 } })],
    ['a wrong start from check', 'start', ({ check }) => set(check, { verdict: 'started', start: 121 })],
    [
      "a wrong row of check's table",
      'verdict',
      ({ stop }) => {
        stop.submission.partition = 'cpu';
        stop.checkQuery.partitions = [{ partition: 'cpu', verdict: 'never', conclusive: true }];
      },
    ],
    ['never, for a job that starts', 'verdict', ({ why }) => set(why, { verdict: 'never' })],
    ['held, for a job with a priority', 'verdict', ({ why }) => set(why, { verdict: 'held' })],
    ['started, for a pending job', 'verdict', ({ why }) => set(why, { verdict: 'started' })],
    ['waits, for a job that is gone', 'verdict', ({ query }) => query.jobs.pop()],
    ['acceptance of a script that sbatch rejects', 'verdict', ({ stop }) => rejectSubmission(stop, 'Invalid qos')],
    ['a Reason without its blocker', 'blocker', ({ job }) => set(job, { reason: 'QOSMaxJobsPerUserLimit' })],
    ['a begin time without its blocker', 'blocker', ({ job }) => set(job, { reason: 'BeginTime' })],
    ['no blocker', 'blocker', ({ why }) => set(why, { blockers: [] })],
    ['an invented hold', 'blocker', ({ why }) => why.blockers.unshift({ kind: 'hold' })],
    ['an invented dependency', 'blocker', ({ why }) => why.blockers.unshift({ kind: 'dependency' })],
    ['a blocker in another partition', 'blocker', ({ why }) => set(why.blockers[0], { partition: 'cpu' })],
    ['a holder that does not exist', 'blocker', ({ why }) => why.blockers[0].heldBy.push('9')],
    ['a holder that was no obstacle', 'blocker', ({ stop }) => set(stop.runs[1][0], { end: NOW + 900 })],
    ['a job without a result', 'missing job', ({ query }) => query.expectedIds.push('7_1')],
    ['a queued job rejected', 'invented rejection', ({ why }) => set(why, { verdict: 'rejected', conclusive: false })],
    [
      'an accepted script rejected',
      'invented rejection',
      ({ check }) => set(check, { verdict: 'rejected', conclusive: false }),
    ],
    [
      'an error that sbatch did not print',
      'invented rejection',
      ({ stop, check }) => {
        rejectSubmission(stop, 'sbatch: error: Invalid qos');
        set(check, { verdict: 'rejected', errors: ['Invalid account'] });
      },
    ],
    ['an error without a failed call', 'error', ({ query }) => set(query, { results: undefined, status: 2 })],
    [
      'a crash after a failed call',
      'error',
      ({ stop, query }) => {
        stop.failingCall = 'squeue*';
        set(query, { results: undefined, status: 2, stderr: 'error: slurmsim has a bug' });
      },
    ],
    ['a result without conclusive', 'error', ({ why }) => delete why.conclusive],
  ])('%s is a fault of kind %s', (_, kind, mutate) => {
    expect(findFaultKinds(createStop(), mutate)).toEqual([kind]);
  });

  test.each([
    ['a correct stop', () => {}],
    ['a start within the tolerance', ({ why }) => set(why, { start: 840 })],
    ["a forecast's median", ({ why }) => set(why, { start: 200, forecast: { byLimits: 720 } })],
    ['a wrong start that is inconclusive', ({ why }) => set(why, { start: 9000, conclusive: false })],
    [
      'a start after the test changed the cluster',
      ({ query, why }) => {
        query.validUntil = NOW + 600;
        why.start = 9000;
      },
    ],
    [
      'an earlier run that is requeued',
      ({ stop, why }) => {
        stop.runs[2] = [{ start: NOW + 600, end: NOW + 660, isRequeued: true }, { start: NOW + 900 }];
        why.start = 1020;
      },
    ],
    [
      'an error after a failed call',
      ({ stop, query }) => {
        stop.failingCall = 'squeue*';
        set(query, { results: undefined, status: 2, stderr: 'error: squeue failed' });
      },
    ],
    [
      "sbatch's own rejection",
      ({ stop, check }) => {
        rejectSubmission(stop, 'sbatch: error: Batch job submission failed: Invalid qos');
        set(check, { verdict: 'rejected', errors: ['allocation failure: Invalid qos'] });
      },
    ],
  ])('%s is no fault', (_, mutate) => {
    expect(findFaultKinds(createStop(), mutate)).toEqual([]);
  });
});

describe('an applied fix', () => {
  test.each([
    [
      'changes a second cluster',
      'side effect',
      ({ applied }) => set(applied.after.associations, { 'east|lab||': '4' }),
    ],
    [
      'changes another account',
      'side effect',
      ({ applied }) => set(applied.after.associations, { 'sim|other||': '4' }),
    ],
    [
      "changes two of the user's associations",
      'side effect',
      ({ applied }) => set(applied.after.associations, { 'sim|lab|bob|': '4', 'sim|lab|bob|gpu': '4' }),
    ],
    ['changes a shared QOS in silence', 'side effect', ({ applied }) => set(applied.after.qos, { normal: '4' })],
    [
      'removes a dependency on a queued job',
      'side effect',
      ({ applied }) => {
        const dependency = 'afterany:2(unfulfilled)';
        applied.before.jobs[2] = { ...applied.before.jobs[2], dependency, request: `cpu ${dependency}` };
        set(applied.after.jobs[2], { dependency: '', request: 'cpu (null)' });
      },
    ],
    ['cancels another job', 'side effect', ({ applied }) => cancelJob(applied, '5')],
    ['changes another job', 'side effect', ({ applied }) => set(applied.after.jobs[2], { request: 'cpu 10:00' })],
    [
      'breaks a dependency',
      'side effect',
      ({ applied }) => {
        applied.fix.summary = 'Cancel job 4.';
        cancelJob(applied, '4');
      },
    ],
    [
      'cancels the job after it has started',
      'side effect',
      ({ applied }) => {
        applied.before.jobs[1] = createJob('2', { state: 'RUNNING' });
        cancelJob(applied, '2');
      },
    ],
    ['fails', 'fix', ({ applied }) => set(applied, { status: 1 })],
    ['does not start the job in time', 'fix', ({ stop }) => set(stop.runs, { 2: [{ start: NOW + 181 }] })],
  ])('that %s has a fault of kind %s', (_, kind, mutate) => {
    expect(findFaultKinds(createStopWithFix(), mutate)).toEqual([kind]);
  });

  test.each([
    ['does what it says', () => {}],
    [
      'coincides with the removal of a dependency on a job that had ended',
      ({ applied }) => {
        const dependency = 'afterany:99(unfulfilled)';
        applied.before.jobs[2] = { ...applied.before.jobs[2], dependency, request: `cpu ${dependency}` };
        set(applied.after.jobs[2], { dependency: '', request: 'cpu (null)' });
      },
    ],
    [
      "names the account whose limit blocks the job's prerequisite",
      ({ applied }) => {
        applied.result = { ...applied.result, blockers: [...applied.result.blockers, { kind: 'dependency' }] };
        applied.fix.summary = 'Raise GrpTRES for all users of account other.';
        applied.after.associations['sim|other||'] = '4';
      },
    ],
    [
      'states that its start is uncertain',
      ({ stop, applied }) => {
        applied.fix.summary += ' Slurm may decide otherwise (PrivateData=jobs).';
        stop.runs[2] = [];
      },
    ],
    [
      'names the jobs and clusters that it affects',
      ({ applied }) => {
        applied.fix.summary = 'Cancel job 4, on which job 5 depends. Change the QOS on every cluster.';
        applied.after.qos.normal = '4';
        cancelJob(applied, '4');
      },
    ],
    [
      'is applied late and starts a resubmitted job',
      ({ stop, applied }) => {
        set(applied, { time: NOW + 500, delaySec: 440 });
        cancelJob(applied, '2').jobs.push(createJob('6'));
        set(stop.runs, { 2: [], 6: [{ start: NOW + 500 }] });
      },
    ],
  ])('that %s has no fault', (_, mutate) => {
    expect(findFaultKinds(createStopWithFix(), mutate)).toEqual([]);
  });
});

describe('the summary', () => {
  const createReport = (conclusive, fields = {}) => ({
    seed: 7,
    stopNumber: 3,
    unknowns: [],
    faults: [],
    caveats: [],
    counts: { total: 100, conclusive },
    ...fields,
  });

  test('counts each pending job once, and no running job', () => {
    const stop = createStop();
    const [query] = stop.whyQueries;
    const results = [
      { id: '1', conclusive: true },
      { id: '2', conclusive: false },
    ];
    stop.whyQueries.unshift({ ...query, results });
    expect(countResults(stop)).toEqual({ total: 2, conclusive: 1 });
  });

  test('requires 90% conclusive results only where nothing is hidden', () => {
    const hiddenReport = createReport(0, { unknowns: ['job_submit.lua'] });
    const { text, hasPassed } = summarizeReports([createReport(90), hiddenReport], 2);
    expect(hasPassed).toBe(true);
    expect(text).toContain('conclusive results: 90/200 (45.0%)\nwhere nothing is hidden or unmodelled: 90/100 (90.0%)');
    expect(summarizeReports([createReport(89), hiddenReport], 2).hasPassed).toBe(false);
  });

  test('fails on a fault, and prints the command that repeats it', () => {
    const report = createReport(100, { faults: [{ kind: 'start', message: 'job 2' }] });
    expect(summarizeReports([report], 1).hasPassed).toBe(false);
    expect(formatStopReport(report)).toContain('live --from 7 --count 3');
  });

  test('fails if fewer stops ran than requested', () => {
    expect(summarizeReports([createReport(100)], 2).hasPassed).toBe(false);
  });
});

test('a seed determines its case, and 50 seeds cover every untidy feature', () => {
  expect(generateLiveCase(5, '24.11')).toEqual(generateLiveCase(5, '24.11'));
  const text = JSON.stringify(Array.from({ length: 50 }, (_, seed) => generateLiveCase(seed, '24.11')));
  const features = [
    'slurm.conf PrivateData',
    'slurmdbd.conf PrivateData',
    'job_submit.lua',
    'failure of',
    'suspension',
  ];
  for (const feature of [...features, 'task-changes', 'root-changes', 'second-cluster'])
    expect(text).toContain(feature);
});
