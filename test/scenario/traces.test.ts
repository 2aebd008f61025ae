import { describe, expect, test } from 'vitest';
import { collectDiagnostics, loadFiles } from './files.ts';

function loadTrace(text, yaml = '') {
  return loadFiles({ 'main.yaml': `extends: base.yaml\ntrace: jobs\n${yaml}`, jobs: text });
}

const listCaveats = ({ caveats }) => caveats.map(({ message }) => message);

describe('a CSV job list', () => {
  const cleanCsv = 'at,user,runtime,sbatch\n0,al,90s,-t 5\n1h,bo,2h,"-p gpu,short"\n';
  const { jobs } = loadTrace(cleanCsv).scenario;

  test('is parsed with the keys of `jobs` as its columns', () => {
    expect(jobs).toMatchObject([
      { id: 1, at: 0, user: 'al', runtimeSec: 90, request: { timeLimitMin: 5 } },
      { id: 2, at: 3600, user: 'bo', runtimeSec: 7200, request: { partitions: ['gpu', 'short'] } },
    ]);
  });

  test('produces a caveat for each unknown column that is not empty', () => {
    const { scenario } = loadTrace(',at,user,runtime,gpus,notes,,sbatch\n0,0,al,2h,4,,x,-t 5\n');
    expect(listCaveats(scenario)).toEqual([
      expect.stringContaining("jobs: column 'gpus' is not read"),
      expect.stringContaining('jobs: column 7 is not read'),
    ]);
  });

  test('continues the job IDs of `jobs`', () => {
    expect(loadTrace(cleanCsv, 'jobs: [{id: 7, user: al, runtime: 1h}]').scenario.jobs.map(({ id }) => id)).toEqual([
      7, 8, 9,
    ]);
  });

  test.for([
    { name: 'CRLF and a byte-order mark', text: `\uFEFF${cleanCsv.replaceAll('\n', '\r\n')}` },
    { name: 'mixed line endings', text: cleanCsv.replace('\n', '\r\n') },
    { name: 'a title, a prompt and blank rows', text: `Jobs by user, April\n$ cat jobs.csv\n\n${cleanCsv},,,\n\n` },
    { name: 'semicolons and capitals', text: 'sep=;\nAt;User;Runtime;SBATCH\n0;al;90s;-t 5\n1h;bo;2h;-p gpu,short' },
    {
      name: 'tabs, spaces and reordered columns',
      text: 'user\tsbatch\tat\truntime\n al \t-t 5\t0\t90s\nbo\t-p gpu,short\t1h\t2h\n',
    },
    { name: 'dates', text: cleanCsv.replace('0,al', '2024/04/01 00:00,al').replace('1h,', '1 Apr 2024 1:00,') },
    { name: 'a header that is repeated', text: cleanCsv.replace('1h,', 'at,user,runtime,sbatch\n1h,') },
  ])('loads the same jobs with $name', ({ text }) => expect(loadTrace(text).scenario.jobs).toEqual(jobs));

  test.for([
    {
      text: cleanCsv.replace('sbatch', 'sbach'),
      expectedMessage: "jobs:1: unknown column 'sbach' in a job list (did you mean 'sbatch'?)",
    },
    { text: cleanCsv.replaceAll('"', ''), expectedMessage: 'jobs:3: expected 4 cells as in the header, got 5' },
    { text: cleanCsv.replace('short"', 'short'), expectedMessage: 'jobs:3: unbalanced quotes in the row' },
    { text: `${cleanCsv}2h,al`, expectedMessage: 'jobs:4: expected 4 cells as in the header, got 2' },
    { text: cleanCsv.replace('90s', '90'), expectedMessage: "jobs:2: runtime: '90' may be seconds or" },
    {
      text: cleanCsv.replace('1h', '2024-03-01'),
      expectedMessage: "jobs:3: at: '2024-03-01' is before the scenario start",
    },
    { text: '', expectedMessage: 'jobs is empty' },
    { text: 'hello', expectedMessage: 'not in a supported trace format' },
  ])('reports $expectedMessage for invalid input', ({ text, expectedMessage }) => {
    expect(collectDiagnostics(() => loadTrace(text))).toEqual([expect.stringContaining(expectedMessage)]);
  });

  test.for([{ cell: '-t 5' }, { cell: '"-t 5"' }])(
    'reports the correct line number after 100,000 rows with the cell $cell',
    ({ cell }) => {
      const text = `at,user,runtime,sbatch\n${`0,someone,100000s,${cell}\n`.repeat(100_000)}soon,al,1h,\n`;
      expect(collectDiagnostics(() => loadTrace(text))).toEqual([
        expect.stringContaining("jobs:100002: at: expected a time, got 'soon'"),
      ]);
    },
  );
});

describe('SWF', () => {
  const log = `; Version: 2.2
 11   0   5  100  4  2.5 -1  2  90 -1 1 7 1 -1 -1 -1 -1 -1
 12  60  -1    0  4   -1 -1 -1  -1 -1 1 8 1 -1 -1 -1 -1 -1
 13  70   0   -1  4   -1 -1  4  60 -1 5 7 1 -1 -1 -1 -1 -1
 14  80   0   10 -1   -1 -1 -1  60 -1 5 7 1 -1 -1 -1 -1 -1
`;

  test('a record becomes `sbatch -n -t`, and records that cannot run are counted in caveats', () => {
    const { scenario } = loadTrace(log);
    expect(scenario.jobs).toEqual([
      {
        id: 11,
        at: 0,
        user: 'u7',
        runtimeSec: 100,
        exitCode: 0,
        recordedStart: 5,
        request: { name: 'job.sh', timeLimitMin: 2, resources: { tasks: 2 } },
      },
      { id: 12, at: 60, user: 'u8', runtimeSec: 1, exitCode: 0, request: { name: 'job.sh', resources: { tasks: 4 } } },
    ]);
    expect(listCaveats(scenario)).toEqual([
      expect.stringContaining('1 of the records were canceled before'),
      expect.stringContaining('1 of the records have a negative time or no processors'),
    ]);
  });

  const formatRecord = ({ id, submit = 0, run = 600, allocated = 2, status = 1, preceding = -1 }) =>
    `${id} ${submit} 0 ${run} ${allocated} -1 -1 2 3600 -1 ${status} 1 1 -1 1 1 ${preceding} -1\n`;
  const loadRecords = (records, header = '', yaml = '') =>
    loadTrace(header + records.map(formatRecord).join(''), yaml).scenario;

  test('status 0 gives exit code 1, and a job that was canceled while pending is omitted', () => {
    const { jobs } = loadRecords([
      { id: 1, status: 0 },
      { id: 2, status: 5, run: 0, allocated: -1 },
      { id: 3, status: 5 },
    ]);
    expect(jobs).toMatchObject([
      { id: 1, exitCode: 1 },
      { id: 3, exitCode: 0 },
    ]);
  });

  test.for([
    { name: 'with a summary record', summary: [{ id: 1, run: 1200, status: 0 }] },
    { name: 'without a summary record', summary: [] },
  ])('partial executions are merged into one job, $name', ({ summary }) => {
    const parts = [
      { id: 1, status: 2 },
      { id: 2, submit: 60 },
      { id: 1, submit: -1, status: 4 },
    ];
    expect(loadRecords([...summary, ...parts]).jobs).toMatchObject([
      { id: 1, at: 0, runtimeSec: 1200, exitCode: 1 },
      { id: 2 },
    ]);
  });

  test.for([
    { date: '2024-04-01T09:00Z', expected: 9 * 3600 },
    { date: '2023-06-10T10:00Z', expected: 5 * 86400 + 10 * 3600 },
  ])('submit times are relative to a UnixStartTime of $date', ({ date, expected }) => {
    const { jobs } = loadRecords([{ id: 1, submit: 30 }], `; UnixStartTime: ${Date.parse(date) / 1000}\n`);
    expect(jobs[0].at).toBe(expected + 30);
  });

  test.for([
    { yaml: '', id: 3 },
    { yaml: 'jobs: [{id: 7, user: al, runtime: 1h}]', id: 8 },
  ])('a preceding job becomes a dependency on its scenario ID, $id', ({ yaml, id }) => {
    const { jobs } = loadRecords([{ id: 3 }, { id: 4, preceding: 3 }], '', yaml);
    expect(jobs.at(-1).request.dependency.terms).toEqual([{ kind: 'afterany', job: { id } }]);
  });

  test('loads the same scenario with CRLF, tabs and a shell prompt', () => {
    expect(loadTrace(`$ cat log\n${log.replace(/ +/g, '\t').replaceAll('\n', '\r\n')}`)).toEqual(loadTrace(log));
  });

  test.for([
    { text: log.slice(0, -20), expectedMessage: 'jobs:5: expected 18 numbers in an SWF record' },
    { text: log.replace('100', '1e2'), expectedMessage: 'jobs:2: expected 18 numbers in an SWF record' },
    { text: log.replace('12', '11'), expectedMessage: 'jobs:3: duplicate job ID 11' },
    { text: log.replace(' 11 ', ' -1 '), expectedMessage: 'jobs:2: job number: expected 0 to 4294967293, got -1' },
  ])('reports $expectedMessage for invalid input', ({ text, expectedMessage }) => {
    expect(collectDiagnostics(() => loadTrace(text))).toEqual([expect.stringContaining(expectedMessage)]);
  });
});

test('an SWF log may have Unix times in any order, and extra columns', () => {
  const formatRecord = (id, date) =>
    `${id} ${Date.parse(date) / 1000} 5 60 1 -1 -1 1 60 -1 1 7 1 -1 1 -1 -1 -1 {1,2} long\n`;
  const { scenario } = loadTrace(formatRecord(1, '2024-03-30T01:00Z') + formatRecord(2, '2024-03-29T23:00Z'));
  expect(scenario.jobs).toMatchObject([
    { id: 2, at: 119 * 3600, recordedStart: 119 * 3600 + 5 },
    { id: 1, at: 121 * 3600 },
  ]);
  expect(listCaveats(scenario)).toEqual([expect.stringContaining('moved 1 week later')]);
});
