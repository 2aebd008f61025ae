import { describe, expect, test } from 'vitest';
import { test as checkAssertions, load, run } from '../../src/index.ts';
import { CLUSTER, GAPS } from './gaps.ts';

/** Each of `layers` extends the one before it. */
function loadLayers(layers, set = []) {
  const read = (index) => (index === '0' ? CLUSTER : `extends: "${index - 1}"\n${layers[index - 1]}`);
  return load(`${layers.length}`, { read, set });
}

function checkAssertion(overlay, assertion, set = []) {
  const scenario = loadLayers([overlay, `assertions: {claim: ${assertion}}`], set);
  return checkAssertions(scenario, { budget: 600 }).assertions[0];
}

/** The amount that all jobs hold in the end, from the output of `run` alone. */
function measureJobs(jobs, resource) {
  const countGpus = (job, prefix) =>
    Object.entries(job.gpus).reduce((sum, [node, gpus]) => sum + (node.startsWith(prefix) ? gpus.length : 0), 0);
  const getAmount = {
    jobs: () => 1,
    time: (job) => Math.ceil((job.end - job.start) / 60),
    'gres/gpu': (job) => countGpus(job, ''),
    'gres/gpu:v100': (job) => countGpus(job, 'v'),
    'gres/shard': (job) => Number(/gres\/shard=(\d+)/.exec(job.tres)[1]),
    cpu: (job) => Number(/cpu=(\d+)/.exec(job.tres)[1]),
    mem: (job) => Number(/mem=(\d+)M/.exec(job.tres)[1]),
  }[resource];
  const lastStart = Math.max(...jobs.map(({ start }) => start));
  return jobs.filter(({ end }) => end > lastStart).reduce((sum, job) => sum + getAmount(job), 0);
}

test.for(GAPS)('finds the gap of $name, and a setting that closes it', ({ overlay, assertion, evidence }) => {
  const { passed, counterexample, fix, searches } = checkAssertion(overlay, assertion);
  expect(passed).toBe(false);
  expect(JSON.stringify(counterexample)).toMatch(evidence);
  const sections = Object.entries(counterexample).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const scenario = loadLayers([overlay, `assertions: {claim: ${assertion}}`, sections.join('\n')]);
  const [{ resource }] = searches;
  expect(measureJobs(run(scenario).jobs, resource)).toBeGreaterThan(scenario.assertions[0].amounts.get(resource));
  expect(fix.isComplete).toBe(true);
  expect(checkAssertion(overlay, assertion, fix.set).passed).toBe(true);
});

test('a counterexample has the fewest jobs, options and GPUs', () => {
  const { counterexample } = checkAssertion(GAPS[0].overlay, '{scope: user, partitions: debug, max: gres/gpu=2}');
  expect(counterexample.jobs.map(({ sbatch }) => sbatch)).toEqual(['--partition=debug --gres=gpu:3']);
});

test('finds the one user in 300 whose limit is too high', () => {
  const users = Array.from(
    { length: 300 },
    (_, index) => `u${index}: {GrpTRES: "cpu=${index + 9},gres/gpu=${index === 171 ? 5 : 4}"}`,
  );
  const { counterexample } = checkAssertion(`users: {${users.join(', ')}}`, '{scope: user, max: gres/gpu=4}');
  expect(counterexample.jobs[0].user).toBe('u171');
});

test('a fix names the limit that it weakens', () => {
  const overlay =
    'partitions: {gpu: {QOS: a}, other: {Nodes: a1, QOS: b}}\nqos: {a: {MaxJobsPerUser: 2}, b: {MaxJobsPerUser: 2, MaxWall: 9}}';
  const { fix } = checkAssertion(overlay, '{scope: user, partitions: "gpu,other", max: jobs=2}');
  expect(fix.weakened).toContain('qos.b.MaxWall');
});

describe('other kinds of assertion', () => {
  const LIMIT = 'qos: {normal: {MaxTRESPerUser: "gres/gpu=4,cpu=6"}}\nusers: {DEFAULT: {}, ann: {MaxSubmitJobs: 0}}';
  const EXEMPTION =
    'rules: {closed: {unless: {group: staff}, reject: closed}}\nusers: {DEFAULT: {}, ann: {Groups: staff}}';
  const JOBS = 'jobs: [{user: a, runtime: 1h, sbatch: -N 4 --exclusive}, {user: b, runtime: 1h}]';

  test.for([
    { assertion: '{scope: user, reachable: gres/gpu=4}', expected: { passed: true } },
    {
      assertion: '{scope: user, reachable: gres/gpu=5}',
      expected: { passed: false, setting: 'qos.normal.MaxTRESPerUser' },
    },
    { assertion: '{scope: job, reachable: "gres/gpu=4,cpu=6"}', expected: { passed: true } },
    { assertion: '{scope: job, reachable: "gres/gpu=4,cpu=7"}', expected: { passed: false } },
    { assertion: '{scope: cluster, reachable: gres/gpu=16}', expected: { passed: true } },
    { assertion: '{scope: user, users: ann, reachable: jobs=1}', expected: { passed: false } },
    { assertion: '{scope: user, max: gres/gpu=4}', expected: { passed: true, searches: [{ reached: 4 }] } },
    { assertion: '{sbatch: --gres=gpu:4, expect: started}', expected: { passed: true } },
    { assertion: '{sbatch: --gpus=5, expect: never}', expected: { passed: true } },
    {
      assertion: '{sbatch: --gpus=5, expect: started}',
      expected: { passed: false, setting: 'qos.normal.MaxTRESPerUser' },
    },
    {
      assertion: '{sbatch: -n 1, users: "bob,ann", expect: started}',
      expected: { counterexample: { jobs: [{ user: 'ann' }] } },
    },
    {
      overlay: EXEMPTION,
      assertion: '{scope: user, max: jobs=0}',
      expected: { counterexample: { jobs: [{ user: 'ann' }] } },
    },
    { overlay: EXEMPTION, assertion: '{scope: user, max: jobs=0, except_users: ann}', expected: { passed: true } },
    { overlay: JOBS, assertion: '{max_wait: 1h}', expected: { passed: true } },
    { overlay: JOBS, assertion: '{max_wait: 59m}', expected: { passed: false } },
    { overlay: JOBS, assertion: '{max_wait: 0, percentile: 50}', expected: { passed: true } },
    { overlay: JOBS, assertion: '{max_wait: 0, except_users: b}', expected: { passed: true } },
    { overlay: JOBS, assertion: '{max_wait: 1h, users: nobody}', expected: { passed: false } },
  ])('$assertion gives $expected', ({ overlay = LIMIT, assertion, expected }) => {
    expect(checkAssertion(overlay, assertion)).toMatchObject(expected);
  });

  test.for([
    { assertion: '{scope: user}', error: /exactly one of max, reachable/ },
    { assertion: '{max: cpu=1}', error: /requires `scope`/ },
    { assertion: '{scope: users, max: cpu=1}', error: /did you mean 'user'/ },
    { assertion: '{scope: user, max: gpu=1}', error: /did you mean 'gres\/gpu'/ },
    { assertion: '{scope: user, max: time=1}', error: /requires scope: job/ },
    { assertion: '{scope: user, max: cpu=1, partitions: gpus}', error: /no partition 'gpus'/ },
    { assertion: '{scope: user, max: "gres/gpu:h100=1"}', error: /no device or license 'gres\/gpu:h100'/ },
    { assertion: '{sbatch: -n 1, expect: started, scope: job}', error: /does not take `scope`/ },
    { overlay: 'users: {ann: {}}', assertion: '{scope: user, max: cpu=1, users: anne}', error: /no user 'anne'/ },
  ])('rejects $assertion', ({ overlay = '', assertion, error }) => {
    const getMessage = () => {
      try {
        return checkAssertion(overlay, assertion).summary;
      } catch ({ message, help, diagnostics = [] }) {
        return [message, help, ...diagnostics.map((diagnostic) => diagnostic.help)].join();
      }
    };
    expect(getMessage()).toMatch(error);
  });
});
