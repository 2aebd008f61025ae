// The conditions under which a study gives or withholds a verdict.
import { describe, expect, test } from 'vitest';
import { compare } from '../../src/api/compare.ts';
import { computeChange } from '../../src/study/change.ts';
import { METRICS } from '../../src/study/metrics.ts';
import { rankSweep } from '../../src/study/sweep.ts';
import { createTestWorkspace } from '../support/command.ts';
import { load, loadText } from '../support/load.ts';

const THREE_GPUS = 'qos.ga-1gpu.MaxTRESPerUser=gres/gpu=3';
const UNMODELLED = 'partitions.ga80-1gpu.MaxCPUsPerSocket';
const compareScenarios = (scenarios, options) =>
  compare(
    scenarios.map((scenario, index) => ({ name: `policy ${index}`, scenario })),
    options,
  );
const listVerdicts = ({ overall, idle, slices }) => [
  ...new Set([...Object.values(overall), ...idle.map(({ change }) => change), ...slices].map(({ verdict }) => verdict)),
];
const collapseSpaces = (text) => text.replace(/\s+/g, ' ');

describe('a comparison of sampled jobs', () => {
  const scenarios = ['90%', '20%'].map((load) =>
    loadText(`nodes: {n1: {CPUs: 1}}
partitions: {p: {Nodes: n1, Default: YES}}
workload: {span: 20d, groups: {g: {load: ${load}, runtime: 1h}}}`),
  );

  test.for([{ seeds: 1 }, { seeds: 4 }])('reports metrics but no verdict with $seeds seeds', ({ seeds }) => {
    const [contrast] = compareScenarios(scenarios, { seeds }).contrasts;
    expect(contrast).toMatchObject({ conclusion: 'undetermined', withheld: [{ cause: 'too-few-seeds' }] });
    expect(contrast.overall.meanWaitSec.difference.mean).toBeLessThan(0);
    expect(listVerdicts(contrast).filter((verdict) => verdict !== 'same')).toEqual(['undetermined']);
  });

  test('gives a verdict with 5 seeds', () => {
    expect(compareScenarios(scenarios, { seeds: 5 }).contrasts[0]).toMatchObject({
      conclusion: 'better',
      withheld: [],
    });
  });

  test('gives no verdict for a slice that has jobs in only 2 seeds', () => {
    const pairs = [
      [60, 0],
      [60, 0],
    ];
    expect(computeChange(pairs, METRICS.meanWaitSec, { isExact: false }).verdict).toBe('undetermined');
  });
});

test.for([
  { name: 'is added', before: [], after: [`${UNMODELLED}=4`], expected: 'undetermined' },
  { name: 'is removed', before: [`${UNMODELLED}=4`], after: [], expected: 'undetermined' },
  { name: 'gets another value', before: [`${UNMODELLED}=2`], after: [`${UNMODELLED}=4`], expected: 'undetermined' },
  {
    name: 'comes with a modelled change',
    before: [],
    after: [`${UNMODELLED}=4`, THREE_GPUS],
    expected: 'undetermined',
  },
  {
    name: 'is the same in both',
    before: [`${UNMODELLED}=4`],
    after: [`${UNMODELLED}=4`, THREE_GPUS],
    expected: 'better',
  },
])('the conclusion is $expected when an unmodelled setting $name', ({ before, after, expected }) => {
  const { contrasts, caveats } = compareScenarios([before, after].map((set) => load('cfca/example-1', ...set)));
  expect(contrasts[0].conclusion).toBe(expected);
  expect(listVerdicts(contrasts[0]).length === 1).toBe(expected === 'undetermined');
  expect(caveats[0].setting).toBe('partitions.ga80-1gpu.MaxCPUsPerSocket');
});

test('a verdict names the unmodelled setting when all policies share its caveat', () => {
  const { stdout } = createTestWorkspace().sh(
    `slurmsim sweep cfca/example-1 --set ${UNMODELLED}=4 --vary ${THREE_GPUS},2`,
  );
  expect(collapseSpaces(stdout)).toMatch(/^Best for .*, but only in a model that leaves out \S+MaxCPUsPerSocket/);
});

describe('a comparison on a trace', () => {
  // On one CPU, the second of these jobs waits an hour.
  const createReplay = (recordedWaits, ...cpuCounts) =>
    cpuCounts.map((cpuCount) => {
      const scenario = loadText(`nodes: {n1: {CPUs: ${cpuCount}}}
config: {SelectTypeParameters: CR_CPU}
partitions: {p: {Nodes: n1, Default: YES}}
jobs: [&job {user: ann, runtime: 1h}, *job, {at: 5h, user: ann, runtime: 1h}, {at: 9h, user: ann, runtime: 1h, sbatch: -n 2}]`);
      const jobs = scenario.jobs
        .slice(0, recordedWaits.length)
        .map((job, index) => ({ ...job, recordedStart: job.at + recordedWaits[index] }));
      return { ...scenario, jobs };
    });

  test.for([
    { name: 'matches every start', recordedWaits: [0, 3600, 0], expected: 'better' },
    { name: 'differs by seconds', recordedWaits: [5, 3630, 20], expected: 'better' },
    { name: 'misses most starts', recordedWaits: [9000, 20000, 9000], expected: 'undetermined' },
    { name: 'delays the wrong jobs', recordedWaits: [0, 0, 3600], expected: 'undetermined' },
    { name: 'rejects a job that ran', recordedWaits: [0, 3600, 0, 0], expected: 'undetermined' },
  ])('concludes $expected when the replay $name', ({ recordedWaits, expected }) => {
    const { replay, contrasts } = compareScenarios(createReplay(recordedWaits, 1, 2));
    expect(replay.isClose).toBe(expected === 'better');
    expect(replay.totalWaitSec).toBe(recordedWaits.reduce((sum, waitSec) => sum + waitSec));
    expect(contrasts[0].conclusion).toBe(expected);
  });
});

describe.for([
  { expected: '1 seed is too few', args: 'days.yaml --seeds 1', path: 'workload.scale', before: '1', after: '0.5' },
  {
    expected: 'MaxCPUsPerSocket is not modelled',
    args: 'cfca/example-1',
    path: 'partitions.ga80-1gpu.MaxCPUsPerSocket',
    before: 'UNLIMITED',
    after: '4',
  },
  {
    expected: 'does not match the recorded history',
    args: 'cfca --trace log.swf',
    path: 'partitions.ga40-1gpu.MaxTime',
    before: '600',
    after: '900',
  },
])('the evidence gap $expected', ({ expected, args, path, before, after }) => {
  const files = {
    'days.yaml': 'extends: cfca/month\nworkload: {span: 3d}',
    'log.swf': '1 0 90000 600 1 -1 -1 1 900 -1 1 1 1 -1 1 -1 -1 -1\n',
  };

  test.for([`compare ${args} --set ${path}=${after}`, `sweep ${args} --vary ${path}=${before},${after}`])(
    'replaces the verdict in the text, CSV and HTML output of %s',
    (command) => {
      const { sh, read } = createTestWorkspace(files);
      const text = sh(`slurmsim ${command} --report page.html`).stdout;
      const csv = sh(`slurmsim ${command} --format csv`).stdout;
      const header = /<header>.*<\/header>/s.exec(read('page.html'))[0];
      for (const output of [text, csv, header]) {
        expect(collapseSpaces(output)).toContain(expected);
        expect(output).not.toMatch(/\b(better|worse|best|tied|exact|Gain)\b/i);
      }
    },
  );
});

describe('a sweep', () => {
  const template = compareScenarios([load('cfca/example-1'), load('cfca/example-1')]);
  const zeroMetrics = Object.fromEntries(Object.keys(METRICS).map((name) => [name, 0]));
  const slices = { group: [], size: [], partition: [], account: [], user: [] };
  const createPoint = (p95Waits) => ({
    name: '',
    caveats: [],
    runs: p95Waits.map((p95WaitSec) => ({
      overall: { ...zeroMetrics, p95WaitSec },
      slices,
      idleByCause: {},
      waitedLonger: Array(29).fill(0),
      queueByHalf: [0, 0],
    })),
  });
  const rankPoints = (...points) =>
    rankSweep(points.map(createPoint), [{ path: 'x', values: points.map(String) }], {
      design: { ...template.design, jobs: 'drawn', seeds: 5 },
      aim: 'p95-wait',
      faults: [],
    });
  const listStatuses = ({ points }) => points.map(({ standing }) => standing);
  const LEADER = [100, 100, 100, 100, 100];
  // The difference has t = 3.0: over the critical 2.78 of one comparison, and under the 3.50 of two.
  const MARGINAL = [101, 109, 117, 125, 133];
  const POOR = [200, 201, 202, 203, 204];

  test('applies the same significance test to the statuses and the contrast', () => {
    const twoPointSweep = rankPoints(MARGINAL, LEADER);
    expect(listStatuses(twoPointSweep)).toEqual(['worse', 'best']);
    expect(twoPointSweep.contrast.conclusion).toBe('better');
    const threePointSweep = rankPoints(MARGINAL, LEADER, POOR);
    expect(listStatuses(threePointSweep)).toEqual(['tied', 'tied', 'worse']);
    expect(threePointSweep.contrast).toBeUndefined();
  });

  test('marks a point best if it is significantly better than the first, even if another ties with it', () => {
    expect(listStatuses(rankPoints(POOR, MARGINAL, LEADER))).toEqual(['worse', 'tied', 'best']);
  });

  test('names the --aim metric, and reports a tie when all points are equal', () => {
    const { sh } = createTestWorkspace();
    const runSweep = (vary) => collapseSpaces(sh(`slurmsim sweep cfca/example-1 --aim p95-wait --vary ${vary}`).stdout);
    expect(runSweep('qos.ga-1gpu.MaxTRESPerUser=gres/gpu=2,3')).toContain(
      'first one tried: the 95th percentile wait falls',
    );
    const tie = runSweep('config.PriorityWeightAge=0,10');
    expect(tie).toMatch(/^A tie for 95th percentile wait: all 2 settings give the same result/);
    expect(tie).not.toMatch(/best/i);
  });
});

test.for([
  {
    change: 'nodes: {"ga[1005-1006]": {CPUs: 28, RealMemory: 9000, Gres: "gpu:a100_80:4"}}',
    expected: 'ga[1005-1006] are in no partition',
  },
  { change: 'nodes: {c1: {CPUs: 28, RealMemory: 9000}}', expected: 'c1 is in no partition' },
  { change: 'qos: {spare: {MaxTRESPerUser: gres/gpu=1}}', expected: 'qos spare is on no partition' },
])('compare reports $expected for a change that has no effect', ({ change, expected }) => {
  const { faults } = compareScenarios([load('cfca/example-1'), loadText(`extends: cfca/example-1\n${change}`)]);
  expect(faults).toMatchObject([{ policy: 'policy 1', summary: expect.stringContaining(expected) }]);
});
