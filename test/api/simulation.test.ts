// A program that drives a simulation.
import { expect, test } from 'vitest';
import { runWithShadow } from '../../src/engine/shadow.ts';
import { check, idle, load, parse, resultOf, run, Simulation, show, why } from '../../src/index.ts';

const GPU_JOB = { user: 'alice', runtime: '1h', sbatch: '-p ga80-1gpu --gres=gpu:1 -t 3:00:00' };

function recordEnds(simulation) {
  const ends = [];
  simulation.onJobEnd((job) => ends.push([job.id, job.state, simulation.now]));
  return ends;
}

test('a job is submitted and starts in the current second', () => {
  const simulation = new Simulation(load('cfca'));
  const firstId = simulation.submit(GPU_JOB);
  expect(simulation.getJob(firstId)).toMatchObject({ id: '1', state: 'PENDING', submit: 0 });
  const secondId = simulation.runUntil(600).submit(GPU_JOB);
  expect(simulation.runUntil(600).getJob(secondId)).toMatchObject({ state: 'RUNNING', submit: 600, start: 600 });
  const thirdId = simulation.run().submit(GPU_JOB);
  expect(simulation.run().getJob(thirdId)).toMatchObject({ state: 'COMPLETED', start: 4200, end: 7800 });
});

test('the jobs of a listener have the same results as in a scenario', () => {
  const simulation = new Simulation(load('cfca/example-1'));
  let remainingCount = 6;
  simulation.onJobEnd(() => remainingCount-- > 0 && simulation.submit(GPU_JOB));
  const result = resultOf(simulation.run());
  const jobs = result.jobs.map(({ user, submit, start, end }) => ({
    user,
    at: `${submit}s`,
    runtime: `${end - start}s`,
    sbatch: GPU_JOB.sbatch,
  }));
  expect(jobs).toHaveLength(10);
  expect(result).toEqual(run(parse(JSON.stringify({ extends: 'cfca', jobs }))));
});

test("a submission after a second's passes is reproduced by both schedulers", () => {
  const simulation = new Simulation(load('cfca/example-1'));
  // Job 3 has started in second 3600, so the new job cannot overtake it, whatever its priority.
  const id = simulation.runUntil(3600).submit({ ...GPU_JOB, sbatch: `${GPU_JOB.sbatch} --nice=0` });
  simulation.runUntil(3600).submit({ ...GPU_JOB, user: 'bob' });
  const { jobs } = resultOf(simulation.run());
  expect(simulation.getJob(id).start).toBe(7200);
  expect(resultOf(runWithShadow(new Simulation(simulation.scenario), simulation.now)).jobs).toEqual(jobs);
});

test('getJob equals the row of the result, for every state and after a purge', () => {
  const simulation = new Simulation(load('cfca/job-limits'));
  expect(simulation.getJob(1)).toBeUndefined();
  const arrayId = simulation.submit({ ...GPU_JOB, sbatch: `${GPU_JOB.sbatch} -a 2-10:2` });
  const hetId = simulation.submit({ ...GPU_JOB, sbatch: '-p dgx-full -t 60 : -p ga40-4gpu -t 60' });
  const rejectedId = simulation.submit({ ...GPU_JOB, sbatch: '-p missing' });
  expect(simulation.getJob(rejectedId).state).toBe('REJECTED');
  for (const advance of [() => simulation.runUntil(5000), () => simulation.run()]) {
    const { jobs } = resultOf(advance());
    expect(jobs.map(({ id }) => simulation.getJob(id))).toEqual(jobs);
    expect(jobs.map(({ id }) => simulation.fork().getJob(id))).toEqual(jobs);
  }
  expect(simulation.getJob(1).reason).toBe('QOSMaxGRESPerJob');
  expect(simulation.getJob(hetId).id).toBe(`${hetId}+0`);
  expect(simulation.getJob(arrayId).id).toBe(`${arrayId}_10`);
  expect([simulation.getJob(99), simulation.getJob(`${arrayId}_3`)]).toEqual([undefined, undefined]);
});

test('a listener hears of each task, and of a job that a pass cancels', () => {
  const simulation = new Simulation(load('cfca'));
  const ends = recordEnds(simulation);
  const id = simulation.submit({ ...GPU_JOB, exit_code: 1 });
  simulation.submit({ ...GPU_JOB, sbatch: `-d afterok:${id} --kill-on-invalid-dep=yes -a 1-2` });
  simulation.submit({ ...GPU_JOB, sbatch: '-p missing' });
  simulation.fork().run();
  simulation.run();
  expect(ends).toEqual([
    ['1', 'FAILED', 3600],
    ['2_1', 'CANCELLED', 3600],
    ['2_2', 'CANCELLED', 3600],
  ]);
});

test('a simulation continues after its listener has thrown', () => {
  const simulation = new Simulation(load('cfca'));
  const ends = recordEnds(simulation);
  const removeListener = simulation.onJobEnd(() => simulation.run());
  for (let index = 0; index < 3; index++) simulation.submit(GPU_JOB);
  expect(() => simulation.run()).toThrow('a listener cannot advance');
  removeListener();
  simulation.run();
  expect(ends.map(([, , time]) => time)).toEqual([3600, 3600, 7200]);
});

test('an invalid submission changes nothing', () => {
  const simulation = new Simulation(load('cfca/example-1'));
  expect(() => simulation.submit({ ...GPU_JOB, id: 4 })).toThrow('Another job has the id 4');
  expect(() => simulation.submit({ ...GPU_JOB, sbatch: '-J "a' })).toThrow('a quote that is not closed');
  expect(resultOf(simulation.run())).toEqual(run(load('cfca/example-1')));
});

test('the caveats of submitted options are merged, as in a scenario', () => {
  const job = { user: 'alice', runtime: '1h', sbatch: '--reboot' };
  const simulation = new Simulation(load('cfca'));
  for (const _ of [1, 2]) simulation.submit(job);
  const expected = run(parse(JSON.stringify({ extends: 'cfca', jobs: [job, job] }))).caveats;
  expect(expected).toHaveLength(1);
  expect(resultOf(simulation.run()).caveats).toEqual(expected);
});

test('a query on a simulation equals that on its scenario at the same time', () => {
  const scenario = load('cfca/example-1');
  const simulation = new Simulation(scenario).runUntil(1200);
  expect(why(simulation)).toEqual(why(scenario, { at: 1200 }));
  expect(idle(simulation)).toEqual(idle(scenario, 1200));
  expect(show(simulation, undefined, ['squeue'])).toBe(show(scenario, 1200, ['squeue']));
  const request = { user: 'alice', sbatch: GPU_JOB.sbatch };
  expect(check(simulation, request)).toEqual(check(scenario, { ...request, at: 1200 }));
  expect(resultOf(simulation.fork({ reasons: true })).jobs[2].reason).toBe('QOSMaxGRESPerUser');
});

test('why selects the jobs of one user', () => {
  const scenario = load('cfca/example-1');
  expect(['alice', 'bob'].map((user) => why(scenario, { user }).map(({ id }) => id))).toEqual([['3'], []]);
});
