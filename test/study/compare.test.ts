import { describe, expect, test } from 'vitest';
import { compare } from '../../src/api/compare.ts';
import { Simulation } from '../../src/engine/simulation.ts';
import { countIdleGpusByCause } from '../../src/explain/idle.ts';
import { DAY } from '../../src/model/units.ts';
import { createTestWorkspace } from '../support/command.ts';
import { load, loadText } from '../support/load.ts';

const loadPolicy = (name, ...set) => ({ name: set.join(' ') || name, scenario: load(name, ...set) });
const loadWeekPolicy = (...set) => loadPolicy('cfca/month', 'workload.span=7d', ...set);
const getContrast = (policies, options) => compare(policies, options).contrasts[0];
const measurePolicy = (policy, options) => compare([policy, policy], options).policies[0].figures;
const findSlice = ({ slices }, by, name) => slices.find((slice) => slice.by === by && slice.name === name);
const THREE_GPUS = 'qos.ga-1gpu.MaxTRESPerUser=gres/gpu=3';

test('every difference is exactly zero when a policy is compared with itself', () => {
  const { conclusion, overall, idle, slices } = getContrast([loadWeekPolicy(), loadWeekPolicy()], { seeds: 3 });
  const changes = [
    ...Object.values(overall),
    ...idle.map(({ change }) => change),
    ...slices.flatMap((slice) => Object.values(slice.changes)),
  ];
  expect(overall.meanWaitSec.baseline).toBeGreaterThan(0);
  expect(changes.filter(({ difference: { mean, low, high } }) => mean || low || high)).toEqual([]);
  expect(conclusion).toBe('same');
});

test('the metrics of cfca/example-1 equal manually computed values', () => {
  const contrast = getContrast([loadPolicy('cfca/example-1'), loadPolicy('cfca/example-1', THREE_GPUS)]);
  const getPair = ({ baseline, value }) => [baseline, value];
  expect(getPair(contrast.overall.meanWaitSec)).toEqual([900, 0]);
  expect(getPair(contrast.overall.slowdown)).toEqual([1.25, 1]);
  expect(getPair(contrast.overall.utilisation)).toEqual([5 / 64, 5 / 64]);
  expect(contrast.overall.fairness.baseline).toBeCloseTo((7 / 3) ** 2 / (2 * (16 / 9 + 1)));
  // While job 3 waits, 30 GPUs are free for 10 minutes and 29 for 50.
  expect(contrast.overall.idleGpuHours.baseline).toBeCloseTo(30 / 6 + (29 * 5) / 6);
  expect(contrast.idle.map(({ cause, change }) => [cause, Math.round(change.baseline)])).toEqual([
    ['unwanted', 24],
    ['limit', 5],
  ]);
  expect(findSlice(contrast, 'user', 'alice').verdict).toBe('better');
  expect(findSlice(contrast, 'user', 'bob').verdict).toBe('same');
});

test('the wait excludes the time that a job is blocked by a dependency', () => {
  expect(measurePolicy(loadPolicy('cfca/singleton')).maxWaitSec.mean).toBeLessThanOrEqual(60);
});

describe('a policy is not reported as better', () => {
  // The second job waits two hours for the first.
  const formatScenario = (override) => `extends: cfca
${override}
jobs:
  - {user: ann, runtime: 2h, sbatch: "-p ga80-4gpu --gres=gpu:2 -t 180"}
  - {user: ann, runtime: 2h, sbatch: "-p ga80-4gpu --gres=gpu:4"}`;

  test.for([
    { loss: 'refused', change: 'qos: {ga-4gpu: {MaxTRESPerJob: gres/gpu=2, Flags: DenyOnLimit}}' },
    { loss: 'stuck', change: 'qos: {ga-4gpu: {MaxTRESPerJob: gres/gpu=2}}' },
    { loss: 'killed', change: 'partitions: {ga80-4gpu: {DefaultTime: 10}}' },
  ])('when it increases the loss metric $loss', ({ loss, change }) => {
    const contrast = getContrast(
      ['', change].map((override) => ({ name: override, scenario: loadText(formatScenario(override)) })),
    );
    expect(contrast.conclusion).toBe('loses-jobs');
    expect(contrast.overall[loss].value).toBe(1);
    expect(contrast.overall.meanWaitSec.difference.mean).toBeGreaterThanOrEqual(0);
    expect(findSlice(contrast, 'user', 'ann').verdict).toBe('worse');
  });

  test('when it rejects every job, so that its run ends immediately', () => {
    const policies = [loadPolicy('cfca/example-1'), loadPolicy('cfca/example-1', 'qos.normal.MaxSubmitJobs=0')];
    const { conclusion, overall } = getContrast(policies);
    expect(conclusion).toBe('loses-jobs');
    expect(overall.meanWaitSec.verdict).toBe('worse');
    expect(Object.values(overall).map(({ verdict }) => verdict)).not.toContain('better');
    expect(getContrast(policies.toReversed()).conclusion).toBe('saves-jobs');
  });

  test('when it lowers the mean wait by starving one user', () => {
    // One small job is submitted per hour. Each waits 3 hours behind ann's job, unless its PriorityTier is higher.
    const smallJobs = [0, 1, 2, 3, 4, 5].map((hour) => `{at: ${hour}h, user: bob, runtime: 1h, sbatch: -p small}`);
    const createTierPolicy = (tier) => ({
      name: `tier ${tier}`,
      scenario: loadText(`nodes: {n1: {CPUs: 1}}
partitions: {large: {Nodes: n1, PriorityTier: 2}, small: {Nodes: n1, PriorityTier: ${tier}}}
jobs: [{user: ann, runtime: 3h, sbatch: -p large}, ${smallJobs}]`),
    });
    const contrast = getContrast([createTierPolicy(1), createTierPolicy(3)]);
    expect(contrast.overall.meanWaitSec.verdict).toBe('better');
    expect(contrast.conclusion).toBe('trade-off');
    expect(findSlice(contrast, 'user', 'ann').verdict).toBe('worse');
  });
});

test('jobs submitted during the warm-up are simulated but not measured', () => {
  // One GPU, and a job of ten days in the warm-up that every measured job has to wait for.
  const scenario = loadText(`nodes: {n1: {CPUs: 1, Gres: "gpu:1"}}
partitions: {p: {Nodes: n1, Default: YES}}
jobs: [{user: early, runtime: 10d, sbatch: --gres=gpu:1}]
workload: {span: 8d, groups: {g: {jobs_per_day: 10, gpus: 1, runtime: 1s}}}`);
  const { design, policies, contrasts } = compare(
    [
      { name: '', scenario },
      { name: '', scenario },
    ],
    { seeds: 4 },
  );
  expect(design).toMatchObject({ from: 2 * DAY, until: 8 * DAY });
  expect(findSlice(contrasts[0], 'user', 'early')).toBeUndefined();
  expect(policies[0].figures.meanWaitSec.mean / DAY).toBeCloseTo(5, 0);
  expect(policies[0].figures.utilisation.mean).toBe(1);
});

test('submissions continue after the measurement window, and delay a starved job', () => {
  // A load of 300% is submitted for 8 + 4 days, so ann's job starts on day 36 instead of day 24.
  const scenario = loadText(`nodes: {n1: {CPUs: 1}}
partitions: {low: {Nodes: n1}, high: {Nodes: n1, PriorityTier: 2, Default: YES}}
config: {SchedulerType: sched/builtin}
jobs: [{at: 6d, user: ann, runtime: 1h, sbatch: -p low}]
workload: {span: 8d, warm_up: 4d, groups: {g: {load: 300%, runtime: 4h}}}`);
  const { maxWaitSec } = measurePolicy({ name: '', scenario }, { seeds: 8 });
  expect(Math.abs(maxWaitSec.mean / DAY - 30)).toBeLessThan(2.5);
});

test('a policy is unsettled only if its queue is still growing', () => {
  const createPolicyAtLoad = (load) => ({
    name: load,
    scenario: loadText(`nodes: {n1: {CPUs: 2}}
partitions: {p: {Nodes: n1, Default: YES}}
config: {SchedulerType: sched/builtin, SelectTypeParameters: CR_CPU}
workload: {span: 20d, groups: {g: {load: ${load}, runtime: {mean: 1h}}}}`),
  });
  const { policies, contrasts } = compare([createPolicyAtLoad('60%'), createPolicyAtLoad('130%')], { seeds: 6 });
  expect(policies.map(({ unsettled }) => unsettled)).toEqual([false, true]);
  expect(contrasts[0].sameJobs).toBe(false);
});

test("a policy with different hardware gets the baseline's jobs, although the load is relative to capacity", () => {
  expect(getContrast([loadWeekPolicy(), loadWeekPolicy('nodes.gxa1.Gres=gpu:a100_sxm:6')], { seeds: 2 }).sameJobs).toBe(
    true,
  );
});

test.for([
  { cause: 'too-few', running: '-p ga80-4gpu --gres=gpu:3 -w ga1003', pending: '-p ga80-4gpu --gres=gpu:2 -w ga1003' },
  {
    cause: 'stranded',
    running: '-p ga80-4gpu --gres=gpu:3 -c 28 -w ga1003',
    pending: '-p ga80-4gpu --gres=gpu:1 -w ga1003',
  },
])('attributes an idle GPU to $cause when a job with $pending is pending', ({ cause, running, pending }) => {
  const scenario = loadText(`extends: cfca
nodes: {ga1004: {State: DOWN}}
jobs: [{user: ann, runtime: 1h, sbatch: "${running}"}, {user: bob, runtime: 1h, sbatch: "${pending}"}]`);
  const idle = Object.fromEntries(countIdleGpusByCause(new Simulation(scenario).runUntil(600)));
  expect(idle).toEqual({ [cause]: 1, 'node-state': 4, unwanted: 24 });
});

describe('slurmsim compare', () => {
  const WEEK = 'extends: cfca/month\nworkload: {span: 7d}';

  test('prints the conclusion first, then the users who gain', () => {
    const { stdout } = createTestWorkspace().sh(`slurmsim compare cfca/example-1 --set ${THREE_GPUS}`);
    expect(stdout.replace(/\s+/g, ' ')).toMatch(
      /^\S+ is better than cfca\/example-1: the mean wait falls from 15m to 0s .* Gain user: alice \(-20m\) Lose no one/,
    );
  });

  test("uses the baseline's jobs for a policy without jobs, with identical output for any --threads", () => {
    const { sh } = createTestWorkspace({ 'week.yaml': WEEK });
    const command = 'slurmsim compare week.yaml cfca cfca/partition-wide-cap --seeds 3 --format json --threads';
    const [singleThreaded, multiThreaded] = [sh(`${command} 1`), sh(`${command} 3`)];
    expect(multiThreaded.stdout).toBe(singleThreaded.stdout);
    expect(singleThreaded.stderr).toContain('cfca/partition-wide-cap is simulated with the jobs of week.yaml');
    const [unchanged, partitionWide] = JSON.parse(singleThreaded.stdout).contrasts;
    expect(unchanged.conclusion).toBe('same');
    expect(partitionWide.sameJobs).toBe(true);
    expect(partitionWide.overall.meanWaitSec.difference.mean).toBeGreaterThan(0);
  });

  test('runs a trace once by default, and resamples it with --seeds', () => {
    const rows = Array.from({ length: 300 }, (_, row) => `${row * 37}m,u${row % 3},${1 + (row % 7)}h,--gres=gpu:1`);
    const { sh } = createTestWorkspace({ 'log.csv': ['at,user,runtime,sbatch', ...rows].join('\n') });
    const runCompare = (options) =>
      JSON.parse(sh(`slurmsim compare cfca --trace log.csv --set ${THREE_GPUS} --format json ${options}`).stdout);
    const [listed, resampled] = [runCompare(''), runCompare('--seeds 5')];
    expect(listed.design.jobs).toBe('listed');
    expect(listed.contrasts[0].overall.meanWaitSec.difference.low).toBeUndefined();
    expect(resampled.design.jobs).toBe('resampled');
    expect(resampled.contrasts[0].sameJobs).toBe(true);
    expect(resampled.contrasts[0].overall.meanWaitSec.difference.low).toBeLessThan(0);
  });

  test.for([
    { args: 'cfca/month', expected: 'nothing to compare' },
    { args: `cfca --set ${THREE_GPUS}`, expected: 'a study requires jobs' },
    {
      args: `cfca/month --set ${THREE_GPUS} --warm-up 30d`,
      expected: 'warm-up: expected less than the submission span',
    },
    { args: `cfca/month --set ${THREE_GPUS} -o a --report a`, expected: 'both name a' },
    { args: `week.yaml cfca --report week.yaml`, expected: 'it is an input' },
  ])('rejects $args', ({ args, expected }) => {
    const { status, stderr } = createTestWorkspace({ 'week.yaml': WEEK }).sh(`slurmsim compare ${args}`);
    expect(status).toBe(2);
    expect(stderr).toContain(expected);
  });
});
