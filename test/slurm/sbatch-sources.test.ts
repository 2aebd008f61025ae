// The sources of a request: the script's directives, the environment, node files and the command line.
// Expected values are those of sbatch 24.11.
import { describe, expect, test } from 'vitest';
import { splitShellArgs } from '../../src/slurm/getopt.ts';
import { formatConstraint, parseConstraint } from '../../src/slurm/sbatch/constraint.ts';
import { ALL_OPTIONS, getClientOptions } from '../../src/slurm/sbatch/options.ts';
import { readSubmission } from '../../src/slurm/sbatch/submission.ts';

function readRequest({ args = '', directives = undefined, ...overrides }) {
  const script = directives === undefined ? undefined : { path: 'jobs/a.sh', text: `#!/bin/sh\n${directives}\ntrue\n` };
  const context = { calendar: { epochSec: 0, timezone: 'UTC' }, release: '24.11', now: () => 0, ...overrides };
  const { request, caveats } = readSubmission(splitShellArgs(args), script, context);
  return { ...request, ...request.resources, caveats: caveats.map(({ setting }) => setting) };
}

const createGpus = (count) => [{ name: 'gpu', count }];

test('every option is modelled, a caveat, or inert with a reason', () => {
  const isClassified = ({ name, field, getCaveat, inertReason }) =>
    field || getCaveat || inertReason || ['tres-per-task', 'extra-node-info'].includes(name);
  expect(ALL_OPTIONS.filter((option) => !isClassified(option))).toEqual([]);
});

test.for(['sbatch', 'salloc', 'srun'])('%s has no duplicate option names', (client) => {
  const names = getClientOptions(client).flatMap(({ name, short }) => (short ? [name, `-${short}`] : [name]));
  expect(names).toEqual([...new Set(names)]);
});

describe('#PBS and #BSUB lines', () => {
  const directives = '#SBATCH -p p -t 10\necho\n#PBS -q gpu\n#PBS -l walltime=04:00:00';

  test('override #SBATCH lines, even after a command, and the environment and the command line override them', () => {
    expect(readRequest({ directives })).toMatchObject({ partitions: ['gpu'], timeLimitMin: 240 });
    const overridden = readRequest({ directives, args: '-t 5', environment: { SBATCH_PARTITION: 'env' } });
    expect(overridden).toMatchObject({ partitions: ['env'], timeLimitMin: 5 });
  });

  test.for([
    { name: 'with --ignore-pbs on the command line', directives, args: '--ignore-pbs' },
    { name: 'with --ignore-pbs in the script', directives: `#SBATCH --ignore-pbs\n${directives}` },
    { name: 'with SBATCH_IGNORE_PBS', directives, environment: { SBATCH_IGNORE_PBS: '1' } },
    { name: 'after more than 100 command lines', directives: directives.replace('echo\n', 'echo\n'.repeat(101)) },
  ])('are ignored $name', ({ name: _, ...input }) =>
    expect(readRequest(input)).toMatchObject({ partitions: ['p'], timeLimitMin: 10 }),
  );

  test.for([
    {
      directives: '#PBS -l select=2:ncpus=8:mpiprocs=2:mem=4gb',
      expected: { minNodes: 2, minCpusPerNode: 8, tasksPerNode: 2, cpusPerTask: 4, memoryPerNode: 4096 },
    },
    {
      directives: '#PBS -l nodes=2:ppn=4:gpus=1,mem=2gb,pmem=1gb -N x -j oe -m abe -V -p 5',
      expected: { name: 'x', minNodes: 2, tasks: 8, gpusPerNode: createGpus(1), memoryPerNode: 2048, nice: 5 },
    },
    {
      directives: '#PBS -l nodes=n1+n2,naccelerators=2,proc=a',
      expected: { nodeList: ['n1', 'n2'], gres: createGpus(2), constraint: { kind: 'feature', name: 'a' } },
    },
    {
      directives: '#PBS -t 1-2 -h -W depend=afterok:7',
      expected: { array: { tasks: [1, 2] }, hold: true, dependency: { terms: [{ job: { id: 7 } }] } },
    },
    {
      directives: '#BSUB -cwd /tmp -n 2,4 -W 1:30 -M 2048 -x\n#PBS -N p',
      expected: { name: 'a.sh', tasks: 4, timeLimitMin: 2, memoryPerCpu: 2, exclusive: 'node' },
    },
    {
      directives: '#PBS -l select=1:ncpus=8:mem=4gb:ngpus=1',
      expected: { sbatchErrors: ['Invalid --mem specification'] },
    },
    {
      directives: '#PBS -P lab',
      expected: { sbatchErrors: ["sbatch: invalid option -- 'P'", 'Unrecognized command line parameter ?'] },
    },
    { directives: '#PBS is not used', expected: { sbatchErrors: ['Invalid argument: is'] } },
  ])('are translated to a request or an error: $directives', ({ directives, expected }) => {
    expect(readRequest({ directives })).toMatchObject(expected);
  });
});

describe('the environment', () => {
  test('overrides the script, and is listed unless the command line overrides it or it is inert', () => {
    const environment = { SBATCH_PARTITION: 'gpu', SBATCH_GRES: 'gpu:2', SBATCH_ACCOUNT: 'a', SBATCH_EXPORT: 'NONE' };
    expect(readRequest({ directives: '#SBATCH -p p', args: '-A b', environment })).toMatchObject({
      partitions: ['gpu'],
      gres: createGpus(2),
      account: 'b',
      environment: [
        { variable: 'SBATCH_GRES', option: 'gres', value: 'gpu:2' },
        { variable: 'SBATCH_PARTITION', option: 'partition', value: 'gpu' },
      ],
    });
  });

  test.for([
    { options: '--mem=50', environment: { SBATCH_MEM_PER_NODE: '200' }, expected: { memoryPerNode: 200 } },
    { options: '--mem-per-cpu=50', environment: { SBATCH_MEM_PER_NODE: '200' }, expected: { memoryPerCpu: 50 } },
    { options: '-c 2', environment: { SBATCH_CPUS_PER_GPU: '4' }, expected: { cpusPerTask: 2 } },
    { options: '-s', environment: { SBATCH_EXCLUSIVE: '' }, expected: { exclusive: 'node' } },
    { options: '--spread-job', environment: { SBATCH_SPREAD_JOB: '0' }, expected: {} },
    { options: '--hint=multithread', environment: { SBATCH_THREADS_PER_CORE: '1' }, expected: { hint: 'multithread' } },
    {
      options: '--switches=2',
      environment: { SBATCH_WAIT4SWITCH: '5' },
      expected: { switches: { count: 2, waitSec: 300 } },
    },
  ])('is combined with #SBATCH $options when it is $environment', ({ options, environment, expected }) => {
    expect(readRequest({ directives: `#SBATCH ${options}`, environment }).resources).toEqual(expected);
  });

  test('is named in the error message when a variable is invalid', () => {
    expect(readRequest({ environment: { SBATCH_EXCLUSIVE: '0' } })).toMatchObject({
      sbatchErrors: ['Invalid --exclusive specification'],
      parseErrors: { sbatch: { message: expect.stringContaining('from SBATCH_EXCLUSIVE') } },
    });
  });
});

test('a repeated option is listed in `overridden`, unless it is inert or has the same value', () => {
  expect(readRequest({ args: '-d afterok:1 -d afterok:2 -o a -o b -t 5 -t 5' }).overridden).toEqual([
    {
      option: 'dependency',
      discarded: { value: 'afterok:1', source: 'command-line' },
      effective: { value: 'afterok:2', source: 'command-line' },
    },
  ]);
});

test('a request records its script path when -J overrides the name', () => {
  expect(readRequest({ directives: '', args: '-J other' })).toMatchObject({ name: 'other', script: 'jobs/a.sh' });
});

test('--export-file is a caveat only if the file cannot be read', () => {
  const readFile = (path) => (path === 'env' ? 'A=1\0' : undefined);
  expect(readRequest({ args: '--export-file=env', readFile }).caveats).toEqual([]);
  expect(readRequest({ args: '--export-file=missing', readFile }).caveats).toEqual(['--export-file']);
});

describe('a node file', () => {
  const readFile = (path) => (path.endsWith('nodes.txt') ? 'n1 # slow\n\nn[2-3]*2,n1\n' : undefined);

  test.for([
    { args: '-x ./nodes.txt', field: 'excludedNodes' },
    { args: '-w ./nodes.txt', field: 'nodeList' },
    { args: '-F nodes.txt', field: 'nodeList' },
  ])('sets $field when given as $args', ({ args, field }) => {
    expect(readRequest({ args, readFile })).toMatchObject({ [field]: ['n1', 'n2', 'n3'], caveats: [] });
  });

  test('that cannot be read is a caveat, not a rejection', () => {
    const { resources, malformed, caveats } = readRequest({ args: '-x ./other.txt', readFile });
    expect(resources).toEqual({});
    expect(malformed).toBeUndefined();
    expect(caveats).toEqual(['--exclude']);
  });
});

describe('an unknown long option', () => {
  test.for(['--gpu_mode=shared', '--container-image ubuntu', '--container-name=a', '--nvmps'])(
    'is treated as a plugin option, with a caveat: %s',
    (option) => {
      const expected = { timeLimitMin: 5, caveats: [option.split(/[= ]/)[0]] };
      expect(readRequest({ args: `${option} -t 5` })).toMatchObject(expected);
      expect(readRequest({ directives: `#SBATCH ${option}\n#SBATCH -t 5` })).toMatchObject(expected);
    },
  );

  test.for(['--partiton=a', '--tiem=5', '--cpus_per_task=2', '--ntask-per-node=2', '--pty'])(
    'throws if it resembles a Slurm option: %s',
    (args) => {
      expect(() => readRequest({ args })).toThrow('unrecognized option');
    },
  );

  test('is treated as a plugin option, even if misspelled, when acceptsUnknownOptions is set', () => {
    expect(readRequest({ args: '--partiton=a', acceptsUnknownOptions: true }).caveats).toEqual(['--partiton']);
  });
});

describe('salloc and srun', () => {
  test.for([
    { args: 'srun --exact --overlap --whole -K -W 5 -n 2 x', expectedCaveats: [] },
    { args: 'salloc --immediate=60 -KTERM --no-shell -n 2', expectedCaveats: ['--immediate'] },
    { args: 'srun -n 2 x : -n 4 y', expectedCaveats: [] },
  ])('parse their own options in $args', ({ args, expectedCaveats }) => {
    expect(readRequest({ args })).toMatchObject({ tasks: 2, client: args.split(' ')[0], caveats: expectedCaveats });
  });

  test.for(['srun --array=1-2 x', 'salloc --requeue'])('reject the sbatch-only option in %s', (args) => {
    expect(() => readRequest({ args })).toThrow('unrecognized option');
  });
});

test.for([
  {
    args: '--mem=1.5G',
    key: 'sbatch',
    expected: '--mem=1.5G is not an integer with an optional K, M, G or T; write --mem=1536M',
  },
  {
    args: '--mem=4G --mem-per-cpu=1G',
    key: 'sbatch',
    expected: '--mem=4G and --mem-per-cpu=1G are mutually exclusive',
  },
  {
    args: '-d afterok:',
    key: 'dependency',
    expected: "in --dependency, 'afterok:' lacks a job ID; write it like afterok:5:6",
  },
  {
    args: "-C '((a))'",
    key: 'constraint',
    expected: "in --constraint, '((a))' has parentheses or brackets inside parentheses",
  },
])('records the cause of the error in $args under parseErrors', ({ args, key, expected }) => {
  expect(readRequest({ args }).parseErrors[key].message).toBe(expected);
});

test.for(['a|b&c|d', 'x&(a|b&c)', 'x&[a|b]|c', '[(a&b)|(c&d)]'])(
  'parseConstraint inverts formatConstraint for %s',
  (text) => {
    const constraint = parseConstraint(text);
    expect(parseConstraint(formatConstraint(constraint))).toEqual(constraint);
  },
);

test('--exclusive with an empty value requests whole nodes', () => {
  expect(readRequest({ args: '--exclusive=' }).resources).toEqual({ exclusive: 'node' });
});
