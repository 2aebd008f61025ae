// The field values are those that real Slurm printed for `submitted`.
import { expect, test } from 'vitest';
import { RELEASES } from '../../src/model/release.ts';
import { parseScontrolJob } from '../../src/slurm/files/scontrol-job.ts';
import { inferSbatchOptions } from '../../src/slurm/files/scontrol-request.ts';
import { findUnexplainedCpuCount } from '../../src/slurm/files/scontrol-size.ts';

function parseJob(fields, state = 'PENDING') {
  const lines = ['JobId=1 JobName=', '   UserId=a(1) GroupId=a(1)', `   JobState=${state} Reason=Priority`];
  return parseScontrolJob({ lines: [...lines, `   SubmitTime=2024-04-01T00:00:00 ${fields}`] });
}

test.for([
  {
    submitted: '-n 36 -c 4 under MinNodes=2',
    release: '26.05',
    fields: 'NumNodes=5-36 NumTasks=36 CPUs/Task=4 ReqTRES=cpu=144,node=2 TresPerTask=cpu=4',
    expected: ['-N 2-36 --use-min-nodes -n 36 -c 4'],
  },
  {
    submitted: '-n 12',
    release: '26.05',
    fields: 'NumNodes=1-12 NumTasks=12 CPUs/Task=1 ReqTRES=cpu=12,node=1',
    expected: ['-n 12'],
  },
  {
    submitted: '--gpus=4',
    release: '26.05',
    fields: 'NumNodes=1-1 NumTasks=1 CPUs/Task=1 ReqTRES=cpu=1,node=1 TresPerJob=gres/gpu:4',
    expected: ['-N 1 --gpus=4', '--gpus=4'],
  },
  {
    submitted: '-N 1-2 -n 2',
    fields: 'NumNodes=2-2 NumTasks=2 CPUs/Task=1 ReqTRES=cpu=2,node=1',
    expected: ['-N 1-2 -n 2'],
  },
  {
    submitted: '-N 1-2 --use-min-nodes --ntasks-per-node=12',
    fields: 'NumNodes=1-2 NumTasks=12 CPUs/Task=1 ReqTRES=cpu=12,node=1 NtasksPerN:B:S:C=12:0:*:*',
    expected: ['-N 1-2 --ntasks-per-node=12', '-N 1-2 --use-min-nodes --ntasks-per-node=12'],
  },
  {
    submitted: '-n 12 --ntasks-per-node=6',
    fields: 'NumNodes=2 NumTasks=12 CPUs/Task=1 ReqTRES=cpu=12,node=2 NtasksPerN:B:S:C=6:0:*:*',
    expected: ['-n 12 --ntasks-per-node=6'],
  },
  {
    submitted: '-N 1 -n 4, after its start',
    state: 'RUNNING',
    fields: 'NumNodes=1 NumTasks=4 CPUs/Task=1 ReqTRES=cpu=4,node=1',
    expected: ['-n 4', '-N 1 -n 4'],
  },
  {
    submitted: '-N 1 -n 3 --mem=24G under MaxMemPerCPU=4000',
    fields: 'NumNodes=1-1 NumTasks=3 CPUs/Task=3 ReqTRES=cpu=3,node=1 MinCPUsNode=9 MinMemoryNode=24G',
    expected: ['-N 1 -n 3 --mem=24G'],
  },
  {
    submitted: '-n 6 --mem-per-cpu=8000 under MaxMemPerCPU=4000',
    fields: 'NumNodes=1 NumTasks=6 CPUs/Task=2 ReqTRES=cpu=6,node=1 MinCPUsNode=1 MinMemoryCPU=4000M',
    expected: ['-n 6 --mem-per-cpu=8000M'],
  },
  {
    submitted: '-n 6 -c 4 with all memory under MaxMemPerCPU=4000',
    fields: 'NumNodes=1 NumTasks=6 CPUs/Task=2 ReqTRES=cpu=24,node=1 MinCPUsNode=12 TresPerTask=cpu=4',
    expected: ['-n 6 -c 4'],
  },
  {
    submitted: '-N 1 -n 8 --mem=8G under MaxMemPerCPU=4000',
    defaults: { MaxMemPerCPU: '4000' },
    fields: 'NumNodes=1-1 NumTasks=8 CPUs/Task=1 ReqTRES=cpu=8,node=1 MinCPUsNode=8 MinMemoryNode=8G',
    expected: ['-N 1 -n 8 --mem=8G', '-n 8 --mem=8G'],
  },
  ...['MemPerTres=gpu:24000', 'MinMemoryNode=0'].map((memory) => ({
    submitted: `--gres=gpu:4 under DefMemPerGPU, with ${memory}`,
    defaults: { DefMemPerCPU: '1000', DefMemPerGPU: '24000' },
    fields: `NumNodes=1 NumTasks=1 CPUs/Task=1 ReqTRES=cpu=1,mem=1000M,node=1,gres/gpu=4 TresPerNode=gres/gpu:4 ${memory}`,
    expected: ['--gres=gpu:4'],
  })),
])('the record of $submitted gives $expected', ({ release = '24.11', defaults = {}, state, fields, expected }) => {
  const job = parseJob(fields, state);
  const context = { getDefault: (key) => defaults[key], behaviours: RELEASES[release] };
  const options = [false, true].map((isAlternative) =>
    inferSbatchOptions(job, { ...context, isAlternative }).join(' '),
  );
  expect([...new Set(options)]).toEqual(expected);
  expect(findUnexplainedCpuCount(job)).toBeUndefined();
});
