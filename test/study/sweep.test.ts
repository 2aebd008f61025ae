import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseAxes } from '../../src/study/grid.ts';
import { createTestWorkspace } from '../support/command.ts';

const FILES = { 'my days.yaml': 'extends: cfca/month\nworkload: {span: 3d}' };
const SWEEP = `slurmsim sweep 'my days.yaml' --vary qos.ga-1gpu.MaxTRESPerUser=gres/gpu=2,4 --vary workload.scale=1,0.5`;
const CSV = `${SWEEP} --seeds 3 --format csv`;

test.for([
  { input: 'a=1, 2', expected: ['1', '2'] },
  { input: 'a=gres/gpu=4,6,gres/gpu=8,null', expected: ['gres/gpu=4', 'gres/gpu=6', 'gres/gpu=8', 'null'] },
  { input: 'a=n[1,3];n[1-4]', expected: ['n[1,3]', 'n[1-4]'] },
])('parses the values of --vary $input', ({ input, expected }) => {
  expect(parseAxes([input])).toEqual([{ path: 'a', values: expected }]);
});

test('prints one CSV row per run, identical for any --threads, and leaves no temporary files', () => {
  const { sh, read, list } = createTestWorkspace(FILES);
  const { stdout, stderr } = sh(`${CSV} --threads 1`);
  expect(stdout.split('\n').map((line) => line.split(',').slice(0, 3).join(' '))).toEqual([
    'qos.ga-1gpu.MaxTRESPerUser workload.scale seed',
    ...[2, 4].flatMap((gpuLimit) =>
      [1, 0.5].flatMap((scale) => [1, 2, 3].map((seed) => `gres/gpu=${gpuLimit} ${scale} ${seed}`)),
    ),
    '',
  ]);
  expect(stderr).toContain('No verdict for mean wait: 3 seeds are too few');
  sh(`${SWEEP} --seeds 3 --threads 3 -o runs.csv`);
  expect(read('runs.csv')).toBe(stdout);
  expect(list()).toEqual(['my days.yaml', 'runs.csv']);
});

test('merges the shards of the job array script, and reruns missing or truncated runs', () => {
  const { sh, directory } = createTestWorkspace(FILES);
  const expectedCsv = sh(CSV).stdout;
  expect(sh(`${SWEEP} --seeds 3 --sbatch 3 | tee array.sh`).stdout).toContain('#SBATCH --array=1-3\n');
  sh('for task in 1 3; do (cd /; SLURM_ARRAY_TASK_ID=$task sh "$OLDPWD/array.sh"); done');
  const shardPaths = readdirSync(join(directory, 'slurmsim-runs'), { recursive: true }).filter((name) =>
    name.endsWith('.jsonl'),
  );
  appendFileSync(join(directory, 'slurmsim-runs', shardPaths[0]), '{"policy":0,"seed":2,"resu');
  expect(sh(CSV)).toMatchObject({ stdout: expectedCsv, stderr: expect.stringContaining('8 of 12 runs found') });
  expect(sh(CSV)).toMatchObject({ stdout: expectedCsv, stderr: expect.stringContaining('12 of 12 runs found') });
});

test.for([
  { seeds: 2, taskCount: 8 },
  { seeds: 500, taskCount: 1000 },
])(
  'the job array for $seeds seeds has $taskCount tasks and a memory limit, and preserves the options',
  ({ seeds, taskCount }) => {
    const options = `--aim p95-wait --seeds ${seeds} --warm-up 1d --report a.html --format json`;
    const { stdout, stderr } = createTestWorkspace(FILES).sh(`${SWEEP} ${options} --sbatch 1001`);
    expect(stdout).toContain(`#SBATCH --array=1-${taskCount}\n#SBATCH --cpus-per-task=1\n#SBATCH --mem=1G\n`);
    expect(stdout).toContain(`SLURM_ARRAY_TASK_ID/${taskCount}"`);
    expect(stderr).toContain(options);
  },
);

test('reuses every finished run when resumed after SIGKILL', () => {
  const { sh } = createTestWorkspace(FILES);
  const command = `${SWEEP} --seeds 25 --threads 1 --format csv`;
  const killed = sh(`${command} & until grep -qs '}$' slurmsim-runs/*/* || ! kill -0 $!; do sleep 0.01; done
    kill -KILL $!; wait; cat slurmsim-runs/*/* | wc -l`);
  const finishedCount = Number(killed.stdout);
  expect(finishedCount).toBeLessThan(100);
  const resumed = sh(command);
  expect(resumed.stderr).toContain(`${finishedCount} of 100 runs found`);
  expect(resumed.stdout).toBe(sh(command).stdout);
});

test('reuses saved runs when --seeds increases, but not when the scenario changes', () => {
  const { sh, write } = createTestWorkspace(FILES);
  sh(`${SWEEP} --seeds 1 --runs kept`);
  expect(sh(`${SWEEP} --seeds 2 --runs kept`).stderr).toContain('4 of 8 runs found');
  write('my days.yaml', `${FILES['my days.yaml']}\nconfig: {PriorityWeightFairshare: 0}`);
  expect(sh(`${SWEEP} --seeds 2 --runs kept`).stderr).not.toContain('found');
});

test('does not mark a point best when it lowers the wait by killing jobs', () => {
  const jobs = 'extends: cfca\njobs: [&job {user: ann, runtime: 2h, sbatch: --gres=gpu:1}, *job, *job]';
  const command = 'slurmsim sweep a.yaml --vary partitions.ga40-1gpu.MaxTime=10,600,900 --aim max-wait --format json';
  const { points } = JSON.parse(createTestWorkspace({ 'a.yaml': jobs }).sh(command).stdout);
  expect(points[0].figures.maxWaitSec.mean).toBeLessThan(points[1].figures.maxWaitSec.mean);
  expect(points.map(({ standing }) => standing)).toEqual(['loses-jobs', 'best', 'tied']);
});

test.for([
  { args: '--vary workload.scale', expected: 'expected PATH=VALUE' },
  { args: '--vary workload.scale=1,1', expected: 'expected distinct values' },
  { args: '--vary workload.scale=1,lots', expected: "scale: expected a non-negative number, got 'lots'" },
  { args: '--vary workload.scale=1,2 --seeds 100000', expected: 'limit of 100000 runs' },
  { args: '--vary qos.dgx.MaxTRESPerUser=cpu=8,gres/gpu=2,4', expected: 'is ambiguous' },
  { args: '--vary qos.dgx.MaxTRESPerUser=cpu=8,gres/gpu=2', expected: 'is ambiguous' },
  { args: "--vary 'qos.dgx.MaxTRESPerUser=cpu=8;gres/gpu=2;4'", expected: 'is ambiguous' },
  { args: '--vary config.PriorityWeightAge=1,000', expected: 'is ambiguous' },
  { args: '--vary qos.dgx.MaxWall=60,90 --vary QOS.DGX.maxwalldurationperjob=30,45', expected: 'varied twice' },
  {
    args: '--vary qos.dgx.MaxTRESPerUser=gres/gpu=2,4 --vary qos.dgx.MaxTRESPU.gres/gpu=1,3',
    expected: 'varied twice',
  },
  { args: '--vary seed=1,2', expected: 'use --seeds' },
  { args: '--trace - --sbatch 2', expected: 'cannot read standard input' },
  { args: '--shard 0/4', expected: 'from 1/n to n/n' },
])('rejects $args before any run', ({ args, expected }) => {
  const { sh, list } = createTestWorkspace();
  expect(sh(`slurmsim sweep cfca/month ${args}`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(expected),
  });
  expect(list()).toEqual([]);
});
