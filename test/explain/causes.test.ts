// The causes of waits: dependencies, priority, and the adjustments that Slurm makes to a request.
import { describe, expect, test } from 'vitest';
import { explainAt } from '../../src/explain/why.ts';
import { parse } from '../../src/index.ts';
import { createStyle } from '../../src/report/style.ts';
import { renderExplanation } from '../../src/report/why/explanation-text.ts';

const CLUSTER = {
  config: { DefMemPerCPU: 1000, PriorityWeightFairshare: 10000 },
  nodes: { g1: { CPUs: 32, RealMemory: 64000, Gres: 'gpu:4' } },
  partitions: { gpu: { Nodes: 'ALL', Default: 'YES' } },
};

const createJob = (user, sbatch, fields) => ({ user, runtime: '1h', sbatch: `-t 2:00:00 ${sbatch}`, ...fields });

/** The text for the last job at `atSec`, on one line. */
function explainLastJob(jobs, sections = {}, atSec = 1800) {
  const scenario = parse(JSON.stringify({ ...CLUSTER, ...sections, jobs }));
  const explanations = explainAt(scenario, atSec, { jobs: [{ id: jobs.length }], maxFixSearchCount: 0 });
  return renderExplanation(explanations.at(-1), scenario, createStyle()).replaceAll(/\s+/g, ' ');
}

describe('a dependency', () => {
  const failingJob = createJob('ann', '', { runtime: '1m', exit_code: 3 });
  const arrayJob = createJob('ann', '-a 1-3', { runtime: '5m' });
  const cancelTask = { events: [{ at: '1m', command: 'scancel 1_3' }] };

  // biome-ignore format: one row per case
  test.for([
    { sbatch: '-d afterok:1', firstJob: failingJob, sections: {}, expected: 'it needs job 1 to succeed, but that job failed with exit code 3' },
    { sbatch: '-d afterok:1', firstJob: arrayJob, sections: cancelTask, expected: 'it needs every task of job 1 to succeed, but task 1_3 was cancelled' },
    { sbatch: '-d afternotok:1', firstJob: arrayJob, sections: {}, expected: 'it needs a task of job 1 to fail, but every task succeeded' },
    { sbatch: '-a 1-3 -d aftercorr:1', firstJob: arrayJob, sections: cancelTask, expected: 'the corresponding task 1_3 to succeed, but that task was cancelled' },
    { sbatch: '-J train -d singleton', firstJob: createJob('ann', '-J train --hold'), sections: {}, expected: 'your job 1 has the same name (train) and cannot start' },
    { sbatch: '-d afterok:1 --kill-on-invalid-dep=yes', firstJob: createJob('ann', ''), sections: {}, expected: 'Otherwise Slurm cancels this job' },
    { sbatch: '-d afterok:1 --kill-on-invalid-dep=yes', firstJob: failingJob, sections: {}, expected: 'it needs job 1 to succeed, but that job failed' },
    { sbatch: '-d afterany:1 -d afterok:1', firstJob: createJob('ann', ''), sections: {}, expected: 'only the last counts: --dependency=afterok:1 replaces --dependency=afterany:1' },
  ])('the explanation of $sbatch contains $expected', ({ sbatch, firstJob, sections, expected }) => {
    expect(explainLastJob([firstJob, createJob('ann', sbatch)], sections)).toContain(expected);
  });

  test('is reported with only the term that has failed', () => {
    const text = explainLastJob([createJob('ann', ''), failingJob, createJob('ann', '-d afterok:1:2')]);
    expect(text).toContain('it needs job 2 to succeed');
    expect(text).not.toContain('needs job 1');
  });

  test('that is specified twice gets a hint with the syntax that requires both jobs', () => {
    const jobs = [createJob('ann', ''), createJob('ann', ''), createJob('ann', '-d afterok:1 -d afterok:2')];
    expect(explainLastJob(jobs)).toContain('write --dependency=afterok:1:2');
  });
});

describe('a preceding job', () => {
  const accountTree = {
    accounts: { science: {}, lab1: { Parent: 'science' }, lab2: { Parent: 'science' } },
    users: { ann: { Account: 'lab1' }, bob: { Account: 'lab1' }, cat: { Account: 'lab2' } },
  };
  const createQueue = (...users) => users.map((user) => createJob(user, '--gres=gpu:4'));
  const setPriority = (id, priority) => ({
    events: [{ at: '1m', command: `scontrol update JobId=${id} Priority=${priority}` }],
  });

  test("is attributed to the accounts' fair-share if only another member has usage", () => {
    const text = explainLastJob(createQueue('bob', 'cat', 'ann'), accountTree);
    expect(text).toContain('account lab2 has lately used less of its share than your account, lab1');
    expect(text).toContain('within account science, account lab1 has 100% of recent use and 50% of the shares');
    expect(text).toContain('Your own jobs are 0% of the use of lab1');
  });

  test("is attributed to the users' fair-share within one account", () => {
    const text = explainLastJob(createQueue('bob', 'ann', 'bob'), accountTree);
    expect(text).toContain('ann has lately used less of their share than you');
    expect(text).toContain('within account lab1, bob has 100% of recent use');
  });

  test.for([
    { sections: setPriority(2, 900000), expected: 'an administrator has set its priority by hand' },
    { sections: setPriority(3, 1), expected: "an administrator has set your job's priority by hand" },
    {
      sections: { ...setPriority(3, 1), config: { PriorityType: 'priority/basic' } },
      expected: "an administrator has set your job's priority by hand",
    },
  ])('is attributed to a priority that an administrator set: $sections', ({ sections, expected }) => {
    expect(explainLastJob(createQueue('bob', 'cat', 'ann'), sections)).toContain(expected);
  });

  test('is not reported if a limit blocks the other pending jobs', () => {
    const jobs = [createJob('bob', '--gres=gpu:2 -a 1-5'), createJob('ann', '--gres=gpu:1', { at: '1m' })];
    expect(explainLastJob(jobs, { qos: { normal: { MaxJobsPerUser: 2 } } })).toContain(
      'first in line for these nodes; job 1 (bob) does not hold it up while it waits at MaxJobsPerUser of qos normal',
    );
  });
});

describe('a request', () => {
  const nodes = {
    g1: { CPUs: 16, RealMemory: 64000, Gres: 'gpu:h100:2' },
    m1: { CPUs: 16, RealMemory: 64000, Gres: 'gpu:h100_1g.10gb:4' },
  };
  const allWholeGpusJob = createJob('bob', '--gpus=h100:2');

  test('for a whole GPU does not count MIG slices as free', () => {
    expect(explainLastJob([allWholeGpusJob, createJob('ann', '--gpus=h100:1')], { nodes })).toContain(
      'No h100 GPUs are free',
    );
  });

  test('without a GPU type gets a warning if it is allocated a MIG slice', () => {
    expect(explainLastJob([allWholeGpusJob, createJob('ann', '--gpus=1')], { nodes }, 0)).toContain(
      'MIG slice (h100_1g.10gb)',
    );
  });

  test('that is spread over nodes by GPU affinity is explained with the core count per GPU', () => {
    const node = { Sockets: 2, CoresPerSocket: 14, RealMemory: 64000, Gres: 'gpu:2', GpuCores: ['0-13', '14-27'] };
    const text = explainLastJob([createJob('ann', '-n 20 --gres=gpu:1')], { nodes: { 'g[1-2]': node } }, 0);
    expect(text).toContain('spread over 2 nodes, so it takes 2 GPUs. A GPU comes with 14 cores');
  });

  test('for the GPUs of an invalid node is explained with the state INVAL', () => {
    const node = { Sockets: 2, CoresPerSocket: 8, RealMemory: 64000, Gres: 'gpu:1', GpuCores: ['0-3'] };
    const text = explainLastJob([createJob('ann', '--gres=gpu:1')], { nodes: { g1: node } }, 0);
    expect(text).toContain('Not counted the GPUs of g1, in state INVAL');
  });

  test('under select/linear is explained with the SelectType that shares nodes', () => {
    const text = explainLastJob([createJob('bob', ''), createJob('ann', '')], {
      config: { SelectType: 'select/linear' },
    });
    expect(text).toContain('It asks for 1 CPU; under SelectType=select/cons_tres jobs would share nodes');
  });
});

test.each(['COMPLETING', 'SUSPENDED'])('a holder in state %s is listed with its state', (state) => {
  const at = '2025-03-03T08:00';
  const jobs = [createJob('bob', '--gres=gpu:4', { id: 1, at }), createJob('ann', '--gres=gpu:4', { id: 2, at })];
  const snapshot = {
    format: 1,
    at: '2025-03-03T09:00',
    running: [
      {
        JobId: 1,
        JobState: state,
        StartTime: at,
        Partition: 'gpu',
        TimeLimit: '2:00:00',
        Nodes: ['g1 CPU_IDs=0 Mem=0 GPU_IDs=0-3'],
      },
    ],
    pending: [{ JobId: 2, Priority: 10000, Reason: 'Resources' }],
  };
  expect(explainLastJob(jobs, { start: at, snapshot }, 3600)).toContain(`job 1 (bob, 4 GPUs) in state ${state}`);
});

test('heldBy lists the holders on nodes that are short of different resources', () => {
  const nodes = { 'g[1-2]': { CPUs: 8, RealMemory: 64000, Gres: 'gpu:2' } };
  const jobs = ['-w g1 --gres=gpu:2', '-w g2 -c 8', '--gres=gpu:1'].map((sbatch) => createJob('ann', sbatch));
  const [{ blockers }] = explainAt(parse(JSON.stringify({ ...CLUSTER, nodes, jobs })), 60, { maxFixSearchCount: 0 });
  expect(blockers[0]).toMatchObject({ resource: 'gres/gpu', heldBy: [{ id: 1 }, { id: 2 }] });
});
