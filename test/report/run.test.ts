import { stripVTControlCharacters } from 'node:util';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { computeRun, createRunHeader } from '../../src/api/run.ts';
import { formatRunCsv, formatRunJson } from '../../src/report/run-data.ts';
import { canListAllJobs, renderRun } from '../../src/report/run-text.ts';
import { createStyle } from '../../src/report/style.ts';
import { load, loadText } from '../support/load.ts';

function simulateRun(scenario, until) {
  const outcome = computeRun(scenario, { reasons: true, until }).outcome();
  return { scenario, outcome, header: createRunHeader(scenario, outcome) };
}

const renderText = ({ scenario, outcome, header }, style) => renderRun(scenario, outcome, header, createStyle(style));
const renderJson = ({ scenario, outcome, header }) => [...formatRunJson(scenario, outcome, header)].join('');
const renderCsv = ({ scenario, outcome, header }) => [...formatRunCsv(scenario, outcome, header.caveats)].join('');
const createScenario = (jobs, overrides = {}) => loadText(JSON.stringify({ extends: 'cfca', jobs, ...overrides }));
const createJob = (fields) => ({ at: '0', user: 'alice', runtime: '1h', sbatch: '--gres=gpu:1', ...fields });

test.for([{ name: 'backfill' }, { name: 'job-limits' }, { name: 'gxa2-out' }])(
  'the text output of the $name example matches its golden file',
  async ({ name }) => {
    await expect(renderText(simulateRun(load(`cfca/${name}`)))).toMatchFileSnapshot(`golden/cfca-${name}.txt`);
  },
);

test('the summary of example-1 has the manually computed waits and usage', () => {
  const { all, partitions, users, spanSec } = simulateRun(load('cfca/example-1')).header.summary;
  expect(spanSec).toBe(7200);
  expect(all).toMatchObject({
    jobs: 4,
    gpuHours: 5,
    gpuUtilisation: 5 / 64,
    wait: { mean: 900, median: 0, max: 3600 },
  });
  expect(partitions).toMatchObject([{ name: 'ga80-1gpu', gpuUtilisation: 5 / 16 }]);
  expect(users).toMatchObject([
    { name: 'alice', gpuHours: 4, wait: { mean: 1200 } },
    { name: 'bob', gpuHours: 1 },
  ]);
});

test('run time before a requeue counts as usage, not as wait time', () => {
  const bob = simulateRun(load('cfca/gxa2-out')).header.summary.users[1];
  expect(bob).toMatchObject({ name: 'bob', gpuHours: 8 * 2.5, wait: { max: 2.5 * 3600 } });
});

test('a run stopped by until counts the usage so far, and reports no pending job as never starting', () => {
  const run = simulateRun(load('cfca/example-1'), 1800);
  expect(run.header.summary.all).toMatchObject({ pending: 1, gpuHours: expect.closeTo(4 / 3) });
  expect(renderText(run)).toMatch(/3 RUNNING, 1 PENDING/);
  expect(renderText(run)).not.toMatch(/never|for ever/);
});

describe('the job table', () => {
  const createArrayScenario = (taskCount) =>
    createScenario([createJob({ sbatch: `--gres=gpu:1 --array=1-${taskCount}` })]);
  const listPrintedTasks = (scenario) =>
    renderText(simulateRun(scenario))
      .match(/(?<=^ *1_)\d+/gm)
      .map(Number);

  test('lists every task of an array of 200', () => {
    const scenario = createArrayScenario(200);
    expect(canListAllJobs(scenario)).toBe(true);
    expect(listPrintedTasks(scenario)).toHaveLength(200);
  });

  test('lists only the ten longest waits of an array of 201', () => {
    const scenario = createArrayScenario(201);
    expect(canListAllJobs(scenario)).toBe(false);
    expect(listPrintedTasks(scenario)).toEqual([201, 199, 200, 197, 198, 195, 196, 193, 194, 191]);
  });

  test.for([
    { sbatch: '-p dgx-full', expected: 'NODES' },
    { sbatch: '--gres=gpu:1', expected: 'GPUS' },
  ])('has the column $expected for a job with $sbatch', ({ sbatch, expected }) => {
    const [headerLine] = /^JOB .*/m.exec(renderText(simulateRun(createScenario([createJob({ sbatch })]))));
    expect(headerLine).toContain(expected);
  });
});

test.for([{ width: 40 }, { width: 60 }, { width: 80 }])('the text fits a terminal of $width columns', ({ width }) => {
  const lines = renderText(simulateRun(load('cfca/backfill')), { width }).split('\n');
  expect(lines.filter((line) => line.length > width)).toEqual([]);
});

test('coloured text differs from plain text only by escape sequences', () => {
  const run = simulateRun(load('cfca/job-limits'));
  expect(renderText(run, { color: true })).not.toBe(renderText(run));
  expect(stripVTControlCharacters(renderText(run, { color: true }))).toBe(renderText(run));
});

test('control characters in names are escaped in every format, and formulas in CSV', () => {
  const name = 'a\u001b[2J\u009b\u202e,"b';
  const jobs = [`-J '${name}'`, "-J '=1;=2'", `-p '${name}'`].map((sbatch) => createJob({ sbatch }));
  const run = simulateRun(createScenario(jobs));
  const [json, csv] = [renderJson(run), renderCsv(run)];
  for (const output of [renderText(run), json, csv]) expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  expect(JSON.parse(json).jobs[0].name).toBe(name);
  const names = Papa.parse(csv, { header: true }).data.map((row) => row.name);
  expect(names.slice(0, 2)).toEqual(['a\\u001b[2J\\u009b\\u202e,"b', "'=1;'=2"]);
});

test('caveats and rejected commands appear in the text and in the JSON', () => {
  const events = [{ at: '2h', command: 'scontrol hold 1' }];
  const run = simulateRun(createScenario([createJob()], { config: { MCSPlugin: 'mcs/user' }, events }));
  expect(renderText(run)).toMatch(/Slurm rejected 1 command\n {2}at 2h: scontrol hold 1[\s\S]*config.MCSPlugin/);
  expect(JSON.parse(renderJson(run))).toMatchObject({
    caveats: [{ setting: 'config.MCSPlugin' }],
    refusedEvents: [{ at: 7200, command: 'scontrol hold 1' }],
  });
});
