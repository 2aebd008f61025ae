// Which files a command replaces, and what happens to its output when a standard stream fails.
import { describe, expect, test } from 'vitest';
import { isReportOf, isResultOf } from '../../src/cli/output-kinds.ts';
import { COMMANDS, createProgram } from '../../src/cli/program.ts';
import { createTestWorkspace, ROOT } from '../support/command.ts';

const THREE_GPUS = 'qos.ga-1gpu.MaxTRESPerUser=gres/gpu=3';
const INPUTS = {
  'job.sh': '#!/bin/sh\n#SBATCH --gres=gpu:1 -t 5\n',
  'slurm.conf': 'NodeName=n1 CPUs=2\nPartitionName=p Nodes=n1 Default=YES\n',
};
const FORMATTED_COMMANDS = [
  'run cfca/example-1',
  'why cfca/example-1 3',
  'why cfca/example-1 1',
  'why cfca/example-1 --at 2h',
  'why cfca/job-limits',
  'why cfca/job-limits 1 2 3 4',
  'check cfca job.sh',
  'idle cfca/example-1',
  'limits cfca',
  'limits cfca cfca/partition-wide-cap',
  'test komondor',
  'lint cfca',
  `compare cfca/example-1 --set ${THREE_GPUS}`,
  'compare cfca/example-1 --set partitions.ga80-1gpu.MaxCPUsPerSocket=4',
  `sweep cfca/example-1 --vary ${THREE_GPUS},2`,
  'examples',
];
const WRITERS = [
  ...FORMATTED_COMMANDS.flatMap((line) =>
    ['table', 'json', 'csv'].map((format) => [line.split(' ')[0], `${line} --format ${format}`]),
  ),
  ['sweep --sbatch', `sweep cfca/example-1 --vary ${THREE_GPUS},2 --sbatch 2`],
  ['import', 'import slurm.conf'],
  ['schema', 'schema'],
];
const KINDS = [...new Set(WRITERS.map(([kind]) => kind)), 'snapshot'];

test.each(WRITERS)('only %s recognises the output of `%s`', (kind, line) => {
  const { stdout } = createTestWorkspace(INPUTS).sh(`slurmsim ${line}`);
  expect(KINDS.filter((candidate) => isResultOf(candidate, stdout))).toEqual([kind]);
});

test.each([
  'extends: cfca\n',
  '# My cluster\nnodes: {n1: {}}\n',
  '{"slurm":"24.11","extends":"cfca"}',
  '{\n  "jobs": [\n    {\n      "id": "1",\n      "user": "ann"\n    }\n  ]\n}\n',
  'id,user,runtime,sbatch\n1,ann,1h,-t 5\n',
  '#!/bin/sh\n#SBATCH --job-name=train\n',
  'Job 3 waits too long. Ask support.\n',
  'Notes\n\n4 jobs on 6 nodes with 32 GPUs, as Slurm 24.11\n',
  '<!doctype html>\n<title>slurmsim run</title>',
])('no command recognises the hand-written %j', (text) => {
  expect(KINDS.filter((kind) => isResultOf(kind, text) || isReportOf(kind, text))).toEqual([]);
});

describe.each([
  'run cfca/example-1 -o out',
  'run cfca/example-1 --report out',
  `compare --report out cfca/example-1 --set ${THREE_GPUS}`,
  `sweep cfca/example-1 --vary ${THREE_GPUS},2 --sbatch 2 -o out`,
  'import slurm.conf -o out',
  'snapshot -o out',
])('`%s`', (line) => {
  const command = `PATH=${ROOT}/test/live/clients:$PATH RECORDING=${ROOT}/test/live/24.11 slurmsim ${line}`;

  test('keeps a scenario, replaces it with --force, and then replaces its own output', () => {
    const { sh, read } = createTestWorkspace({ ...INPUTS, out: 'extends: cfca\n' });
    expect(sh(command)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/out exists.*\n.*--force/),
    });
    expect(read('out')).toBe('extends: cfca\n');
    expect(sh(`${command} --force`).status).toBe(0);
    expect(sh(`echo STALE >>out; ${command}`).status).toBe(0);
    expect(read('out')).not.toContain('STALE');
  });
});

test('an empty file is replaced', () => {
  const { sh, read } = createTestWorkspace({ out: '' });
  sh('slurmsim run cfca/example-1 -o out');
  expect(read('out')).toMatch(/^4 jobs/);
});

test('--force does not replace an input', () => {
  const { sh, read } = createTestWorkspace(INPUTS);
  expect(sh('slurmsim import slurm.conf -o slurm.conf --force').stderr).toMatch(/is an input/);
  expect(read('slurm.conf')).toBe(INPUTS['slurm.conf']);
});

test('export writes no file if one of them exists, and all with --force', () => {
  const { sh, read } = createTestWorkspace({ 'etc/gres.conf': 'ours' });
  expect(sh('slurmsim export cfca -o etc; ls etc').stdout).toBe('gres.conf\n');
  expect(sh('slurmsim export cfca -o etc --force').status).toBe(0);
  expect(read('etc/gres.conf')).toContain('NodeName=');
});

test('-o and --report cannot name one file through a link', () => {
  expect(createTestWorkspace().sh('ln -s . here; slurmsim run cfca -o a --report here/a').stderr).toMatch(/both name/);
});

test('every command that writes a file has --force', async () => {
  const program = await createProgram(Object.keys(COMMANDS));
  const listCommandsWith = (flag) =>
    program.commands
      .filter(({ options }) => options.some(({ long }) => long === flag))
      .map((command) => command.name());
  expect(listCommandsWith('--force')).toEqual(listCommandsWith('--output'));
});

describe('a standard stream that fails', () => {
  // The reader has exited before slurmsim starts.
  const CLOSE_PIPE = 'exec 3> >(true); wait $!;';

  test.each(['>&3 2>&3', '>/dev/full 2>&1', '>&- 2>&-'])('loses no output file: %s', (redirection) => {
    const { sh, read, list } = createTestWorkspace();
    const line = 'slurmsim run cfca/example-1 --passes --set qos.dgx.MaxTRESPerJob=gres/fpga=1 -o out.csv';
    expect(sh(`${CLOSE_PIPE} ${line} --set partitions.dgx-full.MaxCPUsPerSocket=2 ${redirection}`).status).toBe(0);
    expect(list()).toEqual(['out.csv']);
    expect(read('out.csv').split('\n').length).toBe(6);
  });

  test.each(['run cfca/example-1', '--help', 'completion bash', 'run none.yaml', 'rnu'])(
    'gives status 2 for `%s` on a full disk',
    (args) => {
      expect(createTestWorkspace().sh(`timeout 20 slurmsim ${args} >/dev/full 2>&1`).status).toBe(2);
    },
  );

  test('does not hide the status of a failed check', () => {
    const { sh } = createTestWorkspace(INPUTS);
    expect(sh(`${CLOSE_PIPE} slurmsim check cfca job.sh -- -p none >&3 2>&3`).status).toBe(1);
  });
});
