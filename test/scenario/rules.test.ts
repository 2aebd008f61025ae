import { expect, test } from 'vitest';
import { applyRules } from '../../src/engine/submission/filter.ts';
import { collectDiagnostics, findByName, loadWithBase } from './files.ts';

function applyRulesToJob(rules, sbatch, user = 'al') {
  const scenario = loadWithBase(
    `users: {boss: {Groups: staff}}\nrules: ${JSON.stringify(rules)}\njobs: [${JSON.stringify({ user, runtime: '1h', sbatch })}]`,
  );
  return applyRules(scenario.rules, scenario.jobs[0].request, findByName(scenario.users, user));
}

test.for([
  { when: { missing: 'time' }, matchingOptions: '', otherOptions: '-t 5' },
  { when: { missing: 'mem,--mem-per-cpu' }, matchingOptions: '-t 5', otherOptions: '--mem-per-cpu=1G' },
  { when: { given: 'N' }, matchingOptions: '-N 1', otherOptions: '-n 4' },
  { when: { 'cpus-per-gpu': '>5' }, matchingOptions: '-G 2 -c 11', otherOptions: '-G 2 -c 10' },
  { when: { gpus: '>=4' }, matchingOptions: '-N 2 --gres=gpu:2', otherOptions: '--gres=gpu:2' },
  { when: { gpus: '2..3' }, matchingOptions: '-n 3 --gpus-per-task=1', otherOptions: '-n 4 --gpus-per-task=1' },
  { when: { time: '<=1:00:00' }, matchingOptions: '-t 60', otherOptions: '' },
  { when: { time: '<UNLIMITED' }, matchingOptions: '-t 60', otherOptions: '-t 0' },
  { when: { mem: '>8G' }, matchingOptions: '-c 3 --mem-per-cpu=3G', otherOptions: '--mem=8G' },
  { when: { gres: 'gpu:a100' }, matchingOptions: '-G a100:1', otherOptions: '-G 1' },
  { when: { partition: 'short', account: 'lab' }, matchingOptions: '-p gpu,short', otherOptions: '-p gpu' },
])('the condition $when matches $matchingOptions and not $otherOptions', ({ when, matchingOptions, otherOptions }) => {
  const rules = { only: { when, reject: 'No' } };
  expect(applyRulesToJob(rules, matchingOptions)).toMatchObject({
    details: ['No'],
    cause: { kind: 'site-rule', rule: 'only' },
  });
  expect(applyRulesToJob(rules, otherOptions)).toHaveProperty('resources');
});

test('`unless` exempts the jobs that match it', () => {
  const rules = { only: { unless: { group: 'staff' }, reject: 'No' } };
  expect(applyRulesToJob(rules, '', 'boss')).toHaveProperty('resources');
  expect(applyRulesToJob(rules, '')).toMatchObject({ details: ['No'], cause: { kind: 'site-rule', rule: 'only' } });
});

test("`set` replaces the user's options, `default` does not, and each rule gets the previous rule's result", () => {
  const rules = { fill: { default: '-t 30 --mem=1G' }, route: { when: { time: '<=60' }, set: '-p short -c 2' } };
  expect(applyRulesToJob(rules, '-p gpu --mem-per-cpu=5 --cpus-per-gpu=3')).toEqual({
    args: ['-p', 'gpu', '--mem-per-cpu=5', '--cpus-per-gpu=3'],
    name: 'job.sh',
    timeLimitMin: 30,
    partitions: ['short'],
    resources: { memoryPerCpu: 5, cpusPerTask: 2 },
  });
});

test.for([
  { rule: { when: { gpus: 1 } }, expectedMessage: 'expected either `reject` or `set`/`default`, got no action' },
  { rule: { when: { gpu: 1 }, reject: 'No' }, expectedMessage: "did you mean 'gpus'?" },
  { rule: { when: { gpus: 'many' }, reject: 'No' }, expectedMessage: 'expected an integer' },
  { rule: { set: '-p shrt' }, expectedMessage: "did you mean 'short'?" },
  { rule: { set: '-t 1h' }, expectedMessage: 'Invalid --time specification' },
])('reports an error for the rule $rule', ({ rule, expectedMessage }) => {
  expect(collectDiagnostics(() => applyRulesToJob({ rule }, ''))).toEqual([expect.stringContaining(expectedMessage)]);
});
