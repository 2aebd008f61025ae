import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { generateSmall } from './generator/generate.ts';
import { ASSOCIATION_LIMITS, QOS_LIMITS } from './generator/limits.ts';
import { generateProduction } from './generator/production/generate.ts';
import { seconds } from './scenario.ts';

const texts = Array.from({ length: 100 }, (_, seed) => generateSmall(seed, '24.11').text);

test('a seed always gives the same scenario, and no other seed does', () => {
  expect(generateSmall(7, '24.11').text).toBe(texts[7]);
  expect(new Set(texts.map((text) => text.replace(/^#.*/, ''))).size).toBe(texts.length);
});

test('an extension leaves the rest of the scenario unchanged', () => {
  const { job_submit, ...rest } = load(generateSmall(7, '24.11', ['lua']).text);
  expect(rest).toEqual(load(texts[7]));
  expect(job_submit['job_submit.lua']).toContain('function slurm_job_submit');
});

test('a hundred scenarios use every limit', () => {
  const limits = Object.keys({ ...QOS_LIMITS, ...ASSOCIATION_LIMITS });
  expect(limits.filter((limit) => !texts.some((text) => text.includes(`${limit}: `)))).toEqual([]);
});

test('everything happens on a step of at least ten seconds', () => {
  const times = texts.map((text) => load(text)).flatMap(({ jobs, events = [] }) => [...jobs, ...events]);
  expect(times.filter(({ at, runtime }) => seconds(at) % 10 || seconds(runtime) % 10)).toEqual([]);
});

const productionTexts = Array.from({ length: 100 }, (_, seed) => generateProduction(seed, '24.11').text);

test('a production seed always gives the same scenario', () => {
  expect(generateProduction(7, '24.11').text).toBe(productionTexts[7]);
  expect(productionTexts[8]).not.toBe(productionTexts[7]);
});

test('a production scenario has 12 to 48 nodes', () => {
  const countNodes = (hostlist) => Number(hostlist.match(/(\d+)]$/)?.[1] ?? 1);
  const nodeCounts = productionTexts.map((text) =>
    Object.keys(load(text).nodes).reduce((sum, hostlist) => sum + countNodes(hostlist), 0),
  );
  expect(nodeCounts.filter((nodeCount) => nodeCount < 12 || nodeCount > 48)).toEqual([]);
  expect(Math.max(...nodeCounts)).toBeGreaterThan(36);
});

test.for([
  ['condominium partitions', /AllowAccounts: /],
  ['a preemptible QOS', /-q scavenger/],
  ['several GPU models', /gpu:a100:.*gpu:h100:/s],
  ['MIG requests', /sbatch: .*1g\.10gb/],
  ['large arrays', /--array=1-400/],
])('at least 5 of 100 production scenarios have %s', ([, pattern]) => {
  expect(productionTexts.filter((text) => pattern.test(text)).length).toBeGreaterThanOrEqual(5);
});
