import { expect, test } from 'vitest';
import { ClientArguments } from '../../src/clients/client.ts';
import { formatFixed } from '../../src/clients/format.ts';
import { runClient } from '../../src/clients/show.ts';
import { squeue } from '../../src/clients/squeue.ts';
import { Simulation } from '../../src/engine/simulation.ts';
import { forAllScenarios } from '../properties/random-scenario.ts';
import { createTestWorkspace, ROOT } from '../support/command.ts';
import { load, loadText } from '../support/load.ts';

const example = load('cfca/example-1');

test.for([
  { command: 'squeue --me', expected: "squeue's option '--me'" },
  { command: 'squeue -i 5', expected: "squeue's option '-i'" },
  { command: 'squeue -o %Z', expected: "squeue's field '%Z'" },
  { command: 'squeue -S g', expected: "sorting squeue by 'g'" },
  { command: 'squeue -t waiting', expected: "no job state 'waiting'" },
  { command: 'squeue -j 99', expected: 'no job 99' },
  { command: 'squeue -o %99999999i', expected: 'expected at most 4096' },
  { command: 'squeue alice', expected: "got the operand 'alice'" },
  { command: 'sinfo -O FreeMem', expected: "sinfo's field 'FreeMem'" },
  { command: 'sacct -o JobID,MaxRSS', expected: "sacct's field 'MaxRSS'" },
  { command: 'sacct -S', expected: 'requires an argument' },
  { command: 'scontrol show config', expected: "'scontrol show config'" },
  { command: 'scontrol hold 3', expected: "'scontrol hold 3'" },
  { command: 'scontrol show node nowhere', expected: "no node 'nowhere'" },
  { command: 'sreport', expected: "'sreport'" },
])('rejects $command and names the invalid argument', ({ command, expected }) => {
  expect(() => runClient(example, 1200, command.split(' '))).toThrow(expected);
});

test('escapes newlines and control characters in a job name', () => {
  const scenario = loadText(`
extends: cfca
jobs: [{at: 0, user: alice, runtime: 1h, sbatch: "-J 'a\\nb\\e[2J'"}]`);
  for (const command of ['squeue -h -o %j', 'sacct -X -n -P -o JobName', 'scontrol -o show job']) {
    expect(runClient(scenario, 60, command.split(' '))).toMatch(/^.*a\\u000ab\\u001b\[2J.*\n$/);
  }
});

test('prints a long task list with its step if it has one, and truncates it otherwise', () => {
  const scenario = loadText(`
extends: cfca
jobs:
  - {at: 0, user: alice, runtime: 1h, sbatch: "-H -a 0-99:3%4"}
  - {at: 0, user: alice, runtime: 1h, sbatch: "-H -a 0,100-999:3"}`);
  expect(runClient(scenario, 0, ['squeue', '-h', '-S', 'i', '-o', '%K'])).toBe(
    '0-99:3%4\n0,100,103,106,109,112,115,118,121,124,127,130,133,136,139,14...\n',
  );
});

test.for([
  { value: 2.5, digits: 0, expected: '2' },
  { value: 3.5, digits: 0, expected: '4' },
  { value: 0.125, digits: 2, expected: '0.12' },
  { value: 0.375, digits: 2, expected: '0.38' },
  { value: 0.025, digits: 2, expected: '0.03' },
])('formatFixed rounds only exact ties to even: $value gives $expected', ({ value, digits, expected }) => {
  expect(formatFixed(value, digits)).toBe(expected);
});

test('slurmsim show accepts a quoted command line, and requires --at', () => {
  const { sh } = createTestWorkspace();
  expect(sh(`slurmsim show cfca/example-1 --at 20m 'squeue -h -t PD -o "%i %r"'`).stdout).toBe('3 QOSMaxGRESPerUser\n');
  expect(sh('slurmsim show cfca/example-1 -- squeue')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--at'),
  });
});

test('shows the recorded Reason and expected start for a snapshot without --at', () => {
  const { sh } = createTestWorkspace();
  sh(`RECORDING=${ROOT}/test/live/24.11 PATH=${ROOT}/test/live/clients:$PATH slurmsim snapshot -o now.yaml`);
  expect(sh('slurmsim show now.yaml -- squeue -h -j 8 -o %r,%S').stdout).toBe('AssocGrpGRES,2025-03-03T10:31:00\n');
});

test('the journal and estimates options change no start time', async () => {
  await forAllScenarios(15, (scenario) => {
    const listStartTimes = (options) =>
      new Simulation(scenario, options)
        .runUntil(7200)
        .outcome()
        .jobs.map(({ run }) => run?.start);
    expect(listStartTimes({ journal: true, estimates: true })).toEqual(listStartTimes({}));
    expect(runClient(scenario, 1800, ['scontrol', 'show', 'job'])).not.toMatch(/undefined|NaN|Infinity/);
  });
});

test('estimates computed only in the final window equal those computed throughout the run', () => {
  const month = load('cfca/month', 'workload.span=12d');
  const { at } = month.jobs[485];
  const args = ['-t', 'all', '-o', '%i %T %r %S %Y %D'];
  const simulation = new Simulation(month, { ...squeue.simulationOptions, journal: true }).runUntil(at);
  const lines = squeue.formatOutput(simulation, new ClientArguments('squeue', squeue, args));
  expect(lines.filter((line) => /PENDING \S+ 20/.test(line)).length).toBeGreaterThan(0);
  expect(runClient(month, at, ['squeue', ...args])).toBe(`${lines.join('\n')}\n`);
});
