import { expect, test } from 'vitest';
import { createTestWorkspace } from '../support/command.ts';

const createScript = (...options) =>
  `#!/bin/bash\n${options.map((option) => `#SBATCH ${option}\n`).join('')}hostname\n`;

test.for([
  { name: 'starts', text: createScript('--gres=gpu:1'), status: 0, phrase: 'would start at once' },
  { name: 'never starts', text: createScript('--gres=gpu:2'), status: 1, phrase: 'would never start' },
  {
    name: 'is rejected by Slurm',
    text: createScript('-p nowhere'),
    status: 1,
    phrase: 'Invalid partition name specified',
  },
  { name: 'is rejected by sbatch', text: createScript('-t 5').replaceAll('\n', '\r\n'), status: 1, phrase: 'dos2unix' },
  {
    name: 'has a directive too late',
    text: `${createScript()}#SBATCH --gres=gpu:9\n`,
    status: 0,
    phrase: 'sbatch ignores line 3',
  },
])('check reports a script that $name', ({ text, status, phrase }) => {
  const result = createTestWorkspace({ 'job.sh': text }).sh('slurmsim check cfca job.sh --user zoe');
  expect(result.status).toEqual(status);
  expect(result.stdout).toContain(phrase);
});

test("check lets options after -- override the script's", () => {
  const { stdout } = createTestWorkspace({ 'job.sh': createScript('--gres=gpu:2') }).sh(
    'slurmsim check cfca job.sh --format json -- -p ga80-2gpu',
  );
  expect(JSON.parse(stdout).jobs).toMatchObject([{ id: 'new', verdict: 'started' }]);
});

test.for([
  { line: 'why cfca/example-1 9', phrase: 'there is no job 9' },
  { line: 'why cfca/example-1 4 --at 0', phrase: 'not submitted until 10m' },
  { line: 'why cfca/example-1 three', phrase: 'is not a job ID' },
  { line: 'idle cfca --ssh login', phrase: 'a scenario is named too' },
  { line: 'check cfca', phrase: 'no script is named' },
])('$line is an input error', ({ line, phrase }) => {
  const { status, stderr } = createTestWorkspace().sh(`slurmsim ${line}`);
  expect(status).toBe(2);
  expect(stderr).toContain(phrase);
});

test.for([
  {
    line: 'why cfca/example-1 --at 20m',
    row: '3,1200,PENDING,QOSMaxGRESPerUser,waits,3600,limit,qos.ga-1gpu.MaxTRESPerUser,',
  },
  { line: 'check cfca job.sh', row: 'dgx-full,started,0,' },
  { line: 'idle cfca/example-1 --at 20m', row: 'gxa1,8,0-7,unwanted,' },
])('$line prints CSV with --format csv', ({ line, row }) => {
  expect(createTestWorkspace({ 'job.sh': createScript() }).sh(`slurmsim ${line} --format csv`).stdout).toContain(
    `\n${row}`,
  );
});

test("a script's name is quoted in the command of a fix", () => {
  const { stdout } = createTestWorkspace({ 'a;b $x.sh': createScript('--gres=gpu:2') }).sh(
    "slurmsim check cfca 'a;b $x.sh'",
  );
  expect(stdout).toContain("sbatch --partition=ga40-2gpu 'a;b $x.sh'");
});

test('over 1,000 results list only the first 20 holders each, and remain valid JSON', () => {
  const { sh } = createTestWorkspace({
    'wide.yaml': `config: {MaxArraySize: 2000, DefMemPerCPU: 1}
nodes: {n1: {CPUs: 64, RealMemory: 64}}
partitions: {p: {Nodes: n1, Default: YES}}
jobs: [{user: ann, runtime: 1m, sbatch: "-t 5 --array=1-1100%30"}]`,
  });
  const explainJobs = (args) => JSON.parse(sh(`slurmsim why wide.yaml ${args} --format json`).stdout).jobs;
  const countHolders = (args) => explainJobs(args).at(-1).blockers[0].heldBy.length;
  expect(countHolders('--at 0')).toBe(20);
  expect(countHolders('1_1100 --at 0')).toBe(30);
  expect(explainJobs('--at 1d')).toEqual([]);
});
