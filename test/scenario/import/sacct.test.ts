import { expect, test } from 'vitest';
import { Simulation } from '../../../src/engine/simulation.ts';
import { compareWithRecorded } from '../../../src/study/replay.ts';
import { createTestWorkspace } from '../../support/command.ts';
import { runImport, SLURM_CONF } from './support.ts';

const HEADINGS = ['JobID', 'JobName', 'User', 'Account', 'Submit', 'Start', 'End', 'State', 'Timelimit', 'AllocTRES'];
const formatDate = (time) => `2025-03-03T${time}:00`;
const ROWS = [
  [
    '7',
    'a',
    'ann',
    'optics',
    formatDate('09:00'),
    formatDate('09:00'),
    formatDate('10:00'),
    'COMPLETED',
    '02:00:00',
    'cpu=4,gres/gpu=8,mem=8G,node=2',
  ],
  [
    '7.batch',
    'batch',
    '',
    'optics',
    formatDate('09:00'),
    formatDate('09:00'),
    formatDate('10:00'),
    'COMPLETED',
    '',
    'cpu=2,node=1',
  ],
  [
    '8_1',
    'b',
    'bob',
    'optics',
    formatDate('09:10'),
    formatDate('10:30'),
    formatDate('10:40'),
    'TIMEOUT',
    '00:09:00',
    'cpu=1,gres/gpu=1,mem=1G,node=1',
  ],
  ['8_[2-9]', 'b', 'bob', 'optics', formatDate('09:10'), 'None', formatDate('09:20'), 'CANCELLED by 5', '00:09:00', ''],
];
const TABLE = [HEADINGS, ...ROWS];

const joinRows = (rows, delimiter = '|') => rows.map((row) => row.join(delimiter)).join('\n');
const formatWithJobName = (name) => joinRows(TABLE.map((row, index) => (index === 1 ? row.with(1, name) : row)));
const loadSacct = (text, options) => runImport({ 'slurm.conf': SLURM_CONF, sacct: text }, options).load();

function summarizeJobs({ scenario }) {
  return scenario.jobs.map(({ id, at, user, runtimeSec, recordedStart, request }) => {
    const { minNodes, tasks, memoryPerNode, gres } = request.resources;
    return {
      id,
      at,
      user,
      account: request.account,
      recordedStart,
      runtimeSec,
      timeLimitMin: request.timeLimitMin,
      minNodes,
      tasks,
      memoryPerNode,
      gpuCount: gres[0].count,
    };
  });
}

const EXPECTED_JOBS = [
  {
    id: 7,
    at: 32400,
    user: 'ann',
    account: 'optics',
    recordedStart: 32400,
    runtimeSec: 3600,
    timeLimitMin: 120,
    minNodes: 2,
    tasks: 4,
    memoryPerNode: 4096,
    gpuCount: 4,
  },
  {
    id: 8,
    at: 33000,
    user: 'bob',
    account: 'optics',
    recordedStart: 37800,
    runtimeSec: 600,
    timeLimitMin: 9,
    minNodes: 1,
    tasks: 1,
    memoryPerNode: 1024,
    gpuCount: 1,
  },
];

const formatFixedWidth = (rows) =>
  joinRows(
    [rows[0], rows[0].map(() => '-'.repeat(32)), ...rows.slice(1)].map((row) => row.map((cell) => cell.padStart(32))),
    ' ',
  );

test.for([
  { name: '-P', text: joinRows(TABLE) },
  { name: '-p', text: joinRows(TABLE.map((row) => [...row, ''])) },
  { name: 'fixed-width columns', text: formatFixedWidth(TABLE) },
  {
    name: 'two runs with their prompts',
    text: `$ sacct -j 7\n${formatFixedWidth(TABLE.slice(0, 3))}\n$ sacct\n${formatFixedWidth(TABLE)}\n$ `,
  },
  { name: 'another order of columns', text: joinRows(TABLE.map((row) => row.toReversed())) },
  { name: 'tabs under a title', text: `Jobs of March\n\n${joinRows(TABLE, '\t')}` },
  {
    name: 'quoted CSV with CRLF and a byte-order mark',
    text: `\uFEFF${joinRows(
      TABLE.map((row) => row.map((cell) => `"${cell}"`)),
      ',',
    ).replaceAll('\n', '\r\n')}`,
  },
  {
    name: 'semicolons, capitals and other dates',
    text: joinRows([HEADINGS.map((heading) => heading.toUpperCase()), ...ROWS], ';').replace(/-03-03T/g, '/03/03 '),
  },
  {
    name: 'Unix times',
    text: joinRows(TABLE).replace(/2025-[\dT:-]+/g, (date) => String(Date.parse(`${date}Z`) / 1000)),
  },
  { name: 'pipes in a job name', text: formatWithJobName('a|b|c') },
  { name: 'line breaks in a job name', text: formatWithJobName('a\nb|\nc') },
])('reads the same jobs from output with $name', ({ text }) => {
  expect(summarizeJobs(loadSacct(text))).toEqual(EXPECTED_JOBS);
});

test('output without a header is read with --columns, which the scenario stores', () => {
  expect(summarizeJobs(loadSacct(joinRows(ROWS), { columns: HEADINGS.join(',') }))).toEqual(EXPECTED_JOBS);
});

test.for([
  { headings: 'NNodes', cells: '2', expectedResources: { minNodes: 2, exclusive: 'node' } },
  { headings: 'NCPUS|ReqMem', cells: '6|500Mc', expectedResources: { tasks: 6, memoryPerCpu: 500 } },
  {
    headings: 'NCPUS|NNodes|ReqMem|AllocGRES',
    cells: '4|2|1Gn|gpu:2',
    expectedResources: { memoryPerNode: 1024, gres: [{ name: 'gpu', count: 1 }] },
  },
  {
    headings: 'ReqTRES|AllocTRES',
    cells: 'cpu=12,node=1,gres/gpu=3|cpu=12,mem=12G,node=2,gres/gpu=3,gres/gpu:a100=3',
    expectedResources: { tasks: 12, memoryPerCpu: 1024, gpus: [{ name: 'gpu', count: 3 }] },
  },
  {
    headings: 'ReqTRES',
    cells: 'cpu=1,node=1,gres/gpu=1,gres/gpu:a100=1',
    expectedResources: { gres: [{ name: 'gpu', type: 'a100', count: 1 }] },
  },
])('derives the requested resources from $headings = $cells', ({ headings, cells, expectedResources }) => {
  const { scenario } = loadSacct(`JobID|Submit|Elapsed|${headings}\n1|${formatDate('09:00')}|00:01:00|${cells}`);
  expect(scenario.jobs[0].request.resources).toMatchObject(expectedResources);
});

test('a job starts no earlier than Eligible, and one without an End runs to its time limit', () => {
  const text = `JobID|Submit|Eligible|Start|End|NCPUS|TimelimitRaw\n1|${formatDate('00:00')}|${formatDate('01:00')}|${formatDate('01:00')}|Unknown|1|30`;
  const [job] = new Simulation(loadSacct(text).scenario).run().outcome().jobs;
  expect(job).toMatchObject({ state: 'TIMEOUT', run: { start: 3600 }, end: 5400 });
});

test('a user who ran a job in a partition is added to one of its AllowGroups', () => {
  const sacct = `JobID|User|Partition|Submit|Elapsed|NCPUS\n1|ann|lab|${formatDate('09:00')}|01:00|1`;
  const { scenario } = runImport({
    'slurm.conf': `${SLURM_CONF}PartitionName=lab Nodes=g1 AllowGroups=staff`,
    sacct,
  }).load();
  expect(new Simulation(scenario).run().outcome().jobs).toMatchObject([{ state: 'COMPLETED' }]);
});

test('caveats count the rows that are skipped', () => {
  expect(
    loadSacct(`${joinRows(TABLE)}\n9|cut off`)
      .scenario.caveats.slice(-2)
      .map(({ message }) => message),
  ).toEqual([
    'sacct: 1 of the rows (first: line 5) never started; left out',
    'sacct: 1 of the rows (first: line 6) cannot be split into the columns; left out',
  ]);
});

test.for([
  {
    name: 'missing columns',
    text: 'JobID|State\n1|COMPLETED',
    expectedError: /:1: .* must also list Submit, Elapsed .*, AllocTRES/,
  },
  {
    name: 'a truncated cell',
    text: formatFixedWidth(TABLE).replace('mem=8G,node=2', 'mem=8G,node=+'),
    expectedError: /:3: the alloctres value '.*node=\+' is truncated/,
  },
  {
    name: 'an ambiguous date',
    text: joinRows(TABLE).replace('2025-03-03', '03/03/2025'),
    expectedError: /:2: .* may have the day or the month first/,
  },
  {
    name: 'an invalid TRES count',
    text: joinRows(TABLE).replace('cpu=4', 'cpu=many'),
    expectedError: /:2: expected a count, got 'many'/,
  },
  { name: 'only job steps', text: joinRows([HEADINGS, ROWS[1]]), expectedError: /only job steps/ },
])('rejects output with $name', ({ text, expectedError }) => {
  expect(() => loadSacct(text)).toThrow(expectedError);
});

test('a replay is compared with the recorded start times', () => {
  const replay = compareWithRecorded(new Simulation(loadSacct(joinRows(TABLE)).scenario).run().outcome());
  expect(replay).toMatchObject({ compared: 2, unstarted: 0, withinMinute: 0.5, withinHour: 1, error: { max: 1800 } });
  expect(replay.recordedWait.mean).toBe(2400);
  expect(replay.simulatedWait.mean).toBe(1500);
});

test('the trace path resolves from the directory of the saved scenario, and run reports the replay accuracy', () => {
  const { sh } = createTestWorkspace({ 'slurm.conf': SLURM_CONF, 'logs/sacct.txt': joinRows(TABLE), 'out/.keep': '' });
  for (const outputArgs of ['-o out/a.yaml', '> out/a.yaml']) {
    const { stdout } = sh(`slurmsim import slurm.conf logs/sacct.txt ${outputArgs} && slurmsim run out/a.yaml`);
    expect(stdout).toContain('of 2 starts, 50% are within a minute of the real one');
  }
});

test('a trace from before the start is shifted by whole weeks, and its undefined accounts are removed', () => {
  const { sh } = createTestWorkspace({
    'a.yaml': 'start: 2026-01-01\nnodes: {g1: {CPUs: 8}}\npartitions: {p: {Nodes: g1, Default: YES}}',
    sacct: `JobID|Account|Submit|Elapsed|NCPUS\n1|optics|${formatDate('09:00')}|01:00|1`,
  });
  const { stdout } = sh('slurmsim run a.yaml --trace sacct --format json');
  const { jobs, caveats } = JSON.parse(stdout);
  // The job was submitted on a Monday, and the scenario starts on a Thursday.
  expect(jobs).toMatchObject([{ submit: 4 * 86400 + 32400, state: 'COMPLETED' }]);
  expect(JSON.stringify(caveats)).toMatch(/without their account.*: optics.*moved 44 weeks later/);
});

test('a job with neither CPUs nor nodes is skipped with a caveat, in a table with quoted cells', () => {
  const rows = ['JobID User Submit Elapsed NCPUS', '1 al 2025-01-01 1:00:00 ', '2 bo 2025-01-01 1:00:00 4'];
  const sacct = rows.map((row) => `"${row.replaceAll(' ', '"|"')}"`).join('\n');
  const { scenario } = runImport({ 'slurm.conf': SLURM_CONF, sacct }).load();
  expect(scenario.jobs).toMatchObject([{ id: 2, user: 'bo', request: { resources: { tasks: 4 } } }]);
  expect(scenario.caveats.at(-1).message).toContain('(first: line 2) list neither CPUs nor nodes');
});
