// The behaviour that all commands share, tested through `run` and `examples`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { COMMANDS, createProgram } from '../../src/cli/program.ts';
import { BUNDLE, createTestWorkspace } from '../support/command.ts';

const createJobList = (count) =>
  `at,user,runtime,sbatch\n${Array.from({ length: count }, (_, i) => `${i}m,alice,30s,--gres=gpu:1 -t 5\n`).join('')}`;

describe('invalid input', () => {
  test.for([
    { command: 'slurmsim', expectedError: /Usage: slurmsim/ },
    { command: 'slurmsim rnu cfca', expectedError: /Did you mean run\?/ },
    { command: 'slurmsim run cfca/exampel-1', expectedError: /did you mean 'cfca\/example-1'/ },
    { command: 'slurmsim run cfca --format xml', expectedError: /table, json, csv/ },
    { command: 'slurmsim run cfca --until 3600', expectedError: /--until: .*\nhelp: write 3600s or 3600m/ },
    { command: 'slurmsim run cfca --until -1h', expectedError: /--until: -1h is before the scenario start, 20/ },
    {
      command: 'slurmsim sweep cfca/month --vary qos.dgx.MaxWall=1,soon',
      expectedError: /^--vary: error: MaxWall: expected a duration.*, got 'soon'/,
    },
    {
      command: "slurmsim why cfca/example-1 '3_[1-99999999]'",
      expectedError: /past the last task that an array can have/,
    },
    { command: 'slurmsim run cfca --report -', expectedError: /only -o can be standard output/ },
    {
      command: "printf '$ cat a\\nextends: cfca\\nseed: 1' | slurmsim run -",
      expectedError: /remove the shell's prompt/,
    },
    {
      command: "printf '[me@login ~]$ cat a\\nClusterName=a\\nKillWait=1' | slurmsim import -",
      expectedError: /remove the shell's prompt/,
    },
    { command: 'slurmsim run cfca --seed x', expectedError: /whole number/ },
    { command: 'slurmsim run cfca --trace none.csv', expectedError: /cannot read none.csv: no such file or directory/ },
    { command: 'slurmsim run cfca --trace cut.csv.gz', expectedError: /gzip data is corrupt or truncated/ },
    {
      command: 'slurmsim run <(yes a, | head -c 9000000)',
      expectedError: /limit of 4000000 lines, commas and opening brackets/,
    },
    {
      command: 'slurmsim run cfca --trace <(cat /dev/zero)',
      expectedError: /limit of 32000000 bytes in the first line/,
    },
    { command: 'slurmsim run <(yes)', expectedError: /limit of 32000000 characters in a scenario/ },
    { command: 'slurmsim run cfca --trace <(yes)', expectedError: /limit of 10000000 lines in a trace/ },
    { command: 'slurmsim import <(yes)', expectedError: /limit of 10000000 lines/ },
    { command: 'slurmsim check cfca <(yes)', expectedError: /limit of 4194304 characters in a job script/ },
    { command: 'slurmsim run cfca --trace .', expectedError: /it is a directory/ },
    {
      command: 'slurmsim check . job.sh',
      expectedError: /is a directory, and not a scenario file[\s\S]*slurmsim import \. /,
    },
    {
      command: 'slurmsim run cfca -o none/out.txt',
      expectedError: /cannot write none\/out.txt: no such file or directory/,
    },
    { command: 'slurmsim run wide.yaml/x', expectedError: /wide.yaml\/x/ },
    { command: 'slurmsim run cfca/example-1 > /dev/full', expectedError: /^error: .*no space left/ },
    { command: 'slurmsim run wide.yaml', expectedError: /save the file as UTF-8/ },
    { command: 'slurmsim run cfca --trace latin.csv', expectedError: /latin.csv:2.*not UTF-8/ },
    { command: 'slurmsim run latin.csv', expectedError: /not a scenario[\s\S]*--trace FILE/ },
    { command: 'slurmsim run job.sh', expectedError: /not a scenario[\s\S]*slurmsim check/ },
    { command: 'slurmsim check cfca job.sh --gres=gpu:2', expectedError: /put -- before sbatch's options/ },
    { command: 'slurmsim check typos.yaml', expectedError: /is a scenario, and no script is named/ },
    { command: 'slurmsim run curly.yaml', expectedError: /typographic dash or quote/ },
    { command: 'slurmsim run typos.yaml', expectedError: /typos.yaml:3.*MaxTme[\s\S]*MaxTime[\s\S]*typos.yaml:5/ },
  ])('in $command prints its cause and exits with 2', ({ command, expectedError }) => {
    const { status, stdout, stderr } = createTestWorkspace({
      'cut.csv.gz': gzipSync(createJobList(100)).subarray(0, 60),
      'wide.yaml': Buffer.from('\ufeffextends: cfca\n', 'utf16le'),
      'latin.csv': Buffer.from('at,user,runtime,sbatch\n0,José,1h,-t 5\n', 'latin1'),
      'job.sh': '#!/bin/sh\n#SBATCH -t 5\ntrue\n',
      'curly.yaml': 'extends: cfca\njobs:\n  - {user: alice, runtime: 1h, sbatch: “-t 5”}\n',
      'typos.yaml': 'extends: cfca\npartitions:\n  dgx-full: {MaxTme: 60}\nqos:\n  dgx: {MaxWall: soon}\n',
    }).sh(command);
    expect(stderr).toMatch(expectedError);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(status).toBe(2);
    expect(stdout).toBe('');
  });
});

describe('an output file', () => {
  test('has the content of standard output, and keeps its mode and the link to it', () => {
    const { sh, read, list, directory } = createTestWorkspace({ 'old.txt': 'old' });
    expect(sh('chmod 600 old.txt; ln -s old.txt link; slurmsim run cfca/example-1 -o link --force').stdout).toBe('');
    expect(read('old.txt')).toBe(sh('slurmsim run cfca/example-1').stdout);
    expect(statSync(`${directory}/old.txt`).mode & 0o777).toBe(0o600);
    expect(list()).toEqual(['link', 'old.txt']);
  });

  test.each(['mine.yaml', './base.yaml', 'alias.csv'])('never replaces the input %s', (output) => {
    const files = {
      'mine.yaml': 'extends: base.yaml\ntrace: jobs.csv\n',
      'base.yaml': 'extends: cfca\n',
      'jobs.csv': createJobList(1),
    };
    const { sh, read } = createTestWorkspace(files);
    expect(sh(`ln -s jobs.csv alias.csv; slurmsim run mine.yaml -o ${output}`).stderr).toMatch(/is an input/);
    expect(Object.keys(files).map(read)).toEqual(Object.values(files));
  });

  test('is unchanged if the write fails', () => {
    const { sh, read, list } = createTestWorkspace({ 'jobs.csv': createJobList(500), 'out.csv': 'old' });
    const { status, stderr } = sh('ulimit -f 4; slurmsim run cfca --trace jobs.csv --format csv -o out.csv --force');
    expect(status).toBe(2);
    expect(stderr).toBe('error: cannot write out.csv: file too large\n');
    expect(read('out.csv')).toBe('old');
    expect(list()).toEqual(['jobs.csv', 'out.csv']);
  });

  test('is not left half-written by Ctrl-C', async () => {
    const { directory, list } = createTestWorkspace({ 'jobs.csv': createJobList(60_000) });
    const child = spawn(BUNDLE, 'run cfca --trace jobs.csv --format json -o out.json'.split(' '), { cwd: directory });
    const exit = once(child, 'exit');
    while (list().length === 1 && child.exitCode === null) await setTimeout(2);
    child.kill('SIGINT');
    expect(await exit).toEqual([null, 'SIGINT']);
    expect(list()).toEqual(['jobs.csv']);
  });

  test('that is a pipe is written without being replaced', () => {
    expect(
      createTestWorkspace().sh('mkfifo pipe; slurmsim run cfca/example-1 -o pipe & cat pipe; wait; test -p pipe'),
    ).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('alice'),
    });
  });
});

test.for([
  { command: 'slurmsim examples cfca/example-1 | slurmsim run - -o -', expectedText: '4 jobs' },
  { command: 'gzip <jobs.csv | slurmsim run cfca --trace -', expectedText: '3 jobs' },
  { command: 'slurmsim export cfca | slurmsim import -', expectedText: 'dgx-full' },
  { command: `printf '#!/bin/sh\\n#SBATCH --gres=gpu:1' | slurmsim check cfca - -- -t 5`, expectedText: 'at once' },
])('a dash is a standard stream in $command', ({ command, expectedText }) => {
  const { sh, list } = createTestWorkspace({ 'jobs.csv': createJobList(3) });
  expect(sh(command)).toMatchObject({ status: 0, stdout: expect.stringContaining(expectedText) });
  expect(list()).toEqual(['jobs.csv']);
});

test('a closed pipe ends the command without an error', () => {
  const { sh } = createTestWorkspace({ 'jobs.csv.gz': gzipSync(createJobList(3000)) });
  expect(sh('slurmsim run cfca --trace jobs.csv.gz --format csv | head -c 7')).toMatchObject({
    status: 0,
    stdout: 'id,user',
    stderr: '',
  });
});

test('the bundle runs when it is copied without its code cache', () => {
  const { status, stdout } = createTestWorkspace().sh(`cp ${BUNDLE} copy && node copy run cfca/example-1`);
  expect(status).toBe(0);
  expect(stdout).toContain('QOSMaxGRESPerUser');
});

test('a copied example gives the result of the bundled one, and a second copy does not replace it', () => {
  const { sh } = createTestWorkspace();
  const copy = 'slurmsim examples cfca/example-1 -o mine.yaml';
  expect(sh(`${copy} && slurmsim run mine.yaml`).stdout).toBe(sh('slurmsim run cfca/example-1').stdout);
  expect(sh(copy).stderr).toMatch(/mine.yaml exists already/);
});

test('every command has an example in its help', async () => {
  const program = await createProgram(Object.keys(COMMANDS));
  for (const command of program
    .createHelp()
    .visibleCommands(program)
    .filter((subcommand) => subcommand.name() !== 'help')) {
    let help = '';
    command
      .configureOutput({
        writeOut: (text) => {
          help += text;
        },
      })
      .outputHelp();
    expect(help).toMatch(new RegExp(`Examples:[\\s\\S]*slurmsim ${command.name()}`));
  }
});

test.for([
  { typed: 'slurmsim ru', expected: 'run' },
  { typed: 'slurmsim run cfca/exa', expected: 'cfca/example-1 cfca/example-2' },
  { typed: 'slurmsim run cfca --unt', expected: '--until' },
  { typed: 'slurmsim run cfca --format j', expected: 'json' },
])('bash completes $typed', ({ typed, expected }) => {
  const setUp = `eval "$(slurmsim completion bash)"; COMP_WORDS=(${typed}); COMP_CWORD=${typed.split(' ').length - 1}`;
  expect(createTestWorkspace().sh(`${setUp}; _slurmsim; echo "\${COMPREPLY[*]}"`).stdout).toBe(`${expected}\n`);
});

test("an output file's extension sets the format unless --format is given", () => {
  const { sh } = createTestWorkspace();
  expect(JSON.parse(sh('slurmsim why cfca/example-1 3 -o a.json; cat a.json').stdout).jobs).toHaveLength(1);
  expect(sh('slurmsim run cfca/example-1 -o a.csv; cat a.csv').stdout).toMatch(/^id,/);
  expect(sh('slurmsim run cfca/example-1 --format table -o b.csv; cat b.csv').stdout).toMatch(/^4 jobs/);
});

test.for([
  { script: '#!/bin/sh\n#SBATCH –time=5\ntrue\n', expectedCause: 'typographic dash' },
  { script: '', expectedCause: 'refused: the script is empty' },
])('check names the error in the script $script', ({ script, expectedCause }) => {
  const { status, stdout } = createTestWorkspace({ 'job.sh': script }).sh('slurmsim check cfca job.sh');
  expect(status).toBe(1);
  expect(stdout).toContain(expectedCause);
});
