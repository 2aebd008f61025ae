import { describe, expect, test } from 'vitest';
import { splitShellArgs } from '../../src/slurm/getopt.ts';
import { formatConstraint, parseConstraint } from '../../src/slurm/sbatch/constraint.ts';
import { findDirectives } from '../../src/slurm/sbatch/script.ts';
import { readSubmission } from '../../src/slurm/sbatch/submission.ts';

function parseSubmission(options, text, release = '24.11') {
  const script = text === undefined ? undefined : { path: 'jobs/train.sh', text };
  return readSubmission(splitShellArgs(options), script, {
    calendar: { epochSec: 0, timezone: 'UTC' },
    release,
    now: () => 0,
  });
}

function parseFields(...inputs) {
  const { resources, args, script, overridden, parseErrors, ...request } = parseSubmission(...inputs).request;
  return { ...request, ...resources };
}

test.for([
  { options: '', expected: {} },
  {
    options: '-HN2-4 -c8 --part a,b',
    expected: { hold: true, minNodes: 2, maxNodes: 4, cpusPerTask: 8, partitions: ['a', 'b'] },
  },
  { options: '-t 10 -t 0:30 -o x.out --mail-type=END', expected: { timeLimitMin: 1 } },
  { options: '-t 0', expected: { timeLimitMin: Infinity } },
  { options: '--mem=1025k --nice --exclusive', expected: { memoryPerNode: 2, nice: 100, exclusive: 'node' } },
  {
    options: '--gres=gpu:K80,mic=2',
    expected: {
      gres: [
        { name: 'gpu', type: 'K80', count: 1 },
        { name: 'mic', count: 2 },
      ],
    },
  },
  { options: '-G a100:2', expected: { gpus: [{ name: 'gpu', type: 'a100', count: 2 }] } },
  {
    options: '--tres-per-task=cpu=2,gres/gpu=1',
    expected: { cpusPerTask: 2, gpusPerTask: [{ name: 'gpu', count: 1 }] },
  },
  { options: '--hint=nomultithread --threads-per-core=2', expected: { threadsPerCore: 2 } },
  { options: '-a 7,0-8:4%2', expected: { array: { tasks: [0, 4, 7, 8], throttle: 2 } } },
  { options: '-a 3-1 -d afterok', expected: { malformed: ['array', 'dependency'] } },
  { options: '-a 3-1 -a 1', expected: { array: { tasks: [1] } } },
  {
    options: '-d after:1+5:2_3?singleton',
    expected: {
      dependency: {
        needs: 'any',
        terms: [
          { kind: 'after', job: { id: 1 }, delayMin: 5 },
          { kind: 'after', job: { id: 2, task: 3 } },
          { kind: 'singleton' },
        ],
      },
    },
  },
  { options: "--wrap 'sleep 1'", expected: { name: 'wrap' } },
  { options: 'srun -n 2 --pty /bin/bash -l', expected: { name: 'bash', tasks: 2, client: 'srun' } },
])('parses the options $options', ({ options, expected }) => {
  expect(parseFields(options)).toEqual({ name: 'job.sh', ...expected });
});

test.for([
  { options: '-t 1h', expected: ['Invalid --time specification'] },
  { options: '--mem=1.5G', expected: ['Invalid --mem specification'] },
  { options: '-n 0', expected: ['Invalid numeric value "0" for --ntasks.'] },
  { options: '-N 3-2', expected: ['Maximum node count 2 is less than minimum node count 3'] },
  { options: '--mail-type=foo', expected: ['Invalid --mail-type specification'] },
  {
    options: '--begin=now+1h',
    expected: ['Invalid time specification (pos=4): now+1h', 'Invalid --begin specification'],
  },
  {
    options: '--mem=1G --mem-per-cpu=1G',
    expected: ['sbatch: fatal: --mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.'],
  },
  {
    options: '--begin=now+2hours --deadline=now+1hour',
    expected: ['Incompatible begin and deadline time specification'],
  },
])("rejects $options with sbatch's own error lines", ({ options, expected }) => {
  expect(parseFields(options).sbatchErrors).toEqual(expected);
});

test('rejects --gres=gpu with --gpus-per-node in 26.05, but not in 24.11', () => {
  const options = '--gres=gpu:1 --gpus-per-node=1';
  expect(parseFields(options).sbatchErrors).toBeUndefined();
  expect(parseFields(options, undefined, '26.05').sbatchErrors).toHaveLength(1);
});

test.for([
  { options: '--partitoin=a', expected: "unrecognized option '--partitoin=a'" },
  { options: '--nt=3', expected: 'is ambiguous' },
  { options: '-t', expected: 'requires an argument' },
  { options: '--nice 5', expected: "'5' is not an option" },
])('throws for the syntax error in $options', ({ options, expected }) => {
  expect(() => parseSubmission(options)).toThrow(expected);
});

test('reports a caveat for an unmodelled option', () => {
  expect(parseSubmission('--overcommit -m block').caveats.map(({ setting }) => setting)).toEqual(['--overcommit']);
});

test.for([
  { input: 'a&b|c', expected: '(a&b)|c' },
  { input: 'a,(b|c)', expected: 'a&(b|c)' },
  { input: 'x&[a|b]', expected: 'x&[a|b]' },
])('formats the constraint $input as $expected', ({ input, expected }) => {
  expect(formatConstraint(parseConstraint(input))).toBe(expected);
});

describe('a script', () => {
  const script = [
    '#!/bin/bash',
    '#SBATCH -J "my job" -t 30 # 時間',
    '',
    '##SBATCH -n 9',
    '#SBATCH\t--partition=gpu#comment',
    ' #SBATCH -N 3',
    'set -e',
    '#SBATCH --mem=1G',
  ].join('\n');

  test('is read up to its first command, and the command line overrides it', () => {
    const ignoredDirectives = findDirectives(script).ignored;
    expect(parseFields('-t 60', script)).toEqual({
      name: 'my job',
      timeLimitMin: 60,
      partitions: ['gpu'],
      ignoredDirectives,
    });
  });

  test('lists each ignored directive with its line and cause', () => {
    const { ignored, firstCommand } = findDirectives(script);
    expect(ignored.map(({ line, cause }) => ({ line, cause }))).toEqual([
      { line: 6, cause: 'misspelt' },
      { line: 8, cause: 'after-command' },
    ]);
    expect(firstCommand.line).toBe(7);
  });

  test('sets the job name to its file name by default', () =>
    expect(parseFields('', '#!/bin/sh\n').name).toBe('train.sh'));

  test.for([
    {
      condition: 'hetjob lines separate them',
      options: '',
      text: '#!/bin/sh\n#SBATCH -n 1 -p a -t 5\n#SBATCH hetjob\n#SBATCH -n 8\n',
      expected: [
        [1, 'a', 5],
        [8, undefined, 5],
      ],
    },
    {
      condition: 'the last part of the command line applies to all further ones',
      options: '-p b',
      text: '#!/bin/sh\n#SBATCH -n 1 -p a\n#SBATCH hetjob\n#SBATCH -n 8 -t 5\n',
      expected: [
        [1, 'b', undefined],
        [8, 'b', 5],
      ],
    },
    {
      condition: 'the first inherits from a later part of the command line',
      options: '-n 1 -J : : -n 2 -p a -t 5 : -t 7',
      expected: [
        [1, undefined, 7],
        [2, 'a', 5],
        [undefined, undefined, 7],
      ],
    },
  ])('yields the components of a heterogeneous job when $condition', ({ options, text, expected }) => {
    const { request, caveats } = parseSubmission(options, text);
    const getValues = ({ resources, partitions, timeLimitMin }) => [resources.tasks, partitions?.[0], timeLimitMin];
    expect([request, ...request.laterComponents].map(getValues)).toEqual(expected);
    expect(caveats).toEqual([]);
  });

  test.for([
    { text: '#!/bin/sh\r\n#SBATCH -n 1\r\n', expected: 'Batch script contains DOS line breaks (\\r\\n)' },
    { text: '\uFEFF#!/bin/sh\n', expected: 'This does not look like a batch script.  The first' },
    { text: '#!/bin/sh\n#SBATCH -J a b\n', expected: 'Invalid directive found in batch script: b' },
    { text: '#!/bin/sh\n#SBATCH --partiton=a\n', expected: "sbatch: unrecognized option '--partiton=a'" },
    { text: '#!/bin/sh\n#SBATCH -J "a\n', expected: 'sbatch: fatal: jobs/train.sh: line 2: Unmatched `"` in [-J "a]' },
  ])('is rejected with $expected', ({ text, expected }) => {
    expect(parseFields('', text).sbatchErrors[0]).toBe(expected);
  });
});
