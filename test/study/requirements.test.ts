import { expect, test } from 'vitest';
import { sweep } from '../../src/index.ts';

// One node. With `limit` GPUs for each user, alice's four jobs take turns, and bob waits only if she takes all four.
const SCENARIO = `
config: {SelectTypeParameters: CR_Core}
nodes: {n1: {CPUs: 8, Gres: "gpu:4"}}
partitions: {p: {Nodes: n1, Default: YES}}
qos: {normal: {MaxTRESPerUser: gres/gpu=1}}
jobs:
  - {user: alice, runtime: 2h, sbatch: "--gres=gpu:1 --array=1-4"}
  - {at: 90m, user: bob, runtime: 1h, sbatch: "--gres=gpu:1"}
assertions:
  limit: {scope: user, max: gres/gpu=2}
  starts: {sbatch: "--gres=gpu:1", expect: started}
`;
const AXIS = 'qos.normal.MaxTRESPerUser=gres/gpu=1,2,4';

function runSweep(options) {
  return sweep('a.yaml', { read: () => SCENARIO, vary: [AXIS], ...options });
}

test.for([
  { require: [], expected: ['worse', 'worse', 'best'] },
  { require: ['user:p95-wait<=baseline'], expected: ['worse', 'best', 'excluded'] },
  { require: ['p95-wait<=baseline'], expected: ['worse', 'worse', 'best'] },
  { require: ['assertions'], expected: ['worse', 'best', 'excluded'] },
  { require: ['assertions=starts'], expected: ['worse', 'worse', 'best'] },
  { require: ['max-wait<=2h'], expected: ['excluded', 'worse', 'best'] },
  { require: ['utilisation>=100%', 'assertions=starts'], expected: ['excluded', 'excluded', 'excluded'] },
])('the requirements $require give $expected', ({ require, expected }) => {
  expect(runSweep({ require }).points.map(({ standing }) => standing)).toEqual(expected);
});

test('a point names the slices that fail', () => {
  const { points } = runSweep({ require: ['user:mean-wait<=baseline'] });
  expect(points[2].requirements).toMatchObject([{ isMet: false, failedNames: ['bob'] }]);
});

test('a threshold is interpolated between the values on its two sides', () => {
  // The longest wait is 6h with 1 GPU, and 2h with 2.
  expect(runSweep({ require: ['max-wait<=3h'] }).thresholds).toMatchObject([
    { metValue: 'gres/gpu=2', failedValue: 'gres/gpu=1', crossing: { mean: 1.75 } },
  ]);
});

test('a variable is replaced in each --set, and null omits those', () => {
  const { points } = runSweep({ vary: ['{n}=null,2'], set: ['qos.normal.MaxTRESPerUser=gres/gpu={n}'] });
  expect(points.map(({ name, figures }) => [name, figures.maxWaitSec.mean / 3600])).toEqual([
    ['{n}=null', 6],
    ['{n}=2', 2],
  ]);
});

test.for([
  { options: { require: ['p95-wait'] }, error: /cannot read/ },
  { options: { require: ['wait<=1h'] }, error: /no metric 'wait'/ },
  { options: { require: ['utilisation<=50%'] }, error: /takes >=/ },
  { options: { require: ['utilisation>=50'] }, error: /a share such as 50%/ },
  { options: { require: ['user:fairness>=0.5'] }, error: /whole cluster/ },
  { options: { require: ['group:p95-wait<=baseline'] }, error: /no job has a group/ },
  { options: { require: ['assertions=limits'] }, error: /no assertion 'limits'/ },
  { options: { vary: ['{n}=1,2'] }, error: /no --set uses/ },
])('rejects $options', ({ options, error }) => {
  expect(() => runSweep(options)).toThrow(error);
});
