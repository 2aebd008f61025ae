import { expect, test } from 'vitest';
import { parse, run } from '../../src/index.ts';

const CLUSTER = 'nodes: {g1: {CPUs: 8}}\npartitions: {main: {Nodes: g1, Default: YES}}\n';

test.for([
  { interactive: true, expectedStates: ['REJECTED', 'REJECTED', 'COMPLETED'] },
  { interactive: false, expectedStates: ['COMPLETED', 'COMPLETED', 'REJECTED'] },
])(
  'a rule with interactive=$interactive distinguishes salloc and srun from sbatch',
  ({ interactive, expectedStates }) => {
    const jobs = ['salloc', 'srun', 'sbatch'].map((client) => ({
      user: 'ana',
      runtime: '1h',
      sbatch: `${client} -t 480`,
    }));
    const rules = { sessions: { when: { interactive, time: '>4:00:00' }, reject: 'Too long' } };
    const result = run(parse(`${CLUSTER}rules: ${JSON.stringify(rules)}\njobs: ${JSON.stringify(jobs)}`));
    expect(result.jobs.map(({ state }) => state)).toEqual(expectedStates);
  },
);

test('scontrol and scancel events accept -M with a cluster name', () => {
  const text = `${CLUSTER}
jobs: [{user: ana, runtime: 1h, sbatch: -H}, {user: ana, runtime: 1h, sbatch: -H}]
events: [{at: 1m, command: scontrol -M north release 1}, {at: 1m, command: scancel -M north 2 --state=PENDING}]`;
  expect(run(parse(text)).jobs.map(({ state }) => state)).toEqual(['COMPLETED', 'CANCELLED']);
});

test.for([
  { assignment: 'Nice', eventCount: 1, caveat: undefined },
  {
    assignment: 'MinMemoryNode=4G',
    eventCount: 0,
    caveat: 'scontrol rejects MinMemoryNode=4G, so the command has no effect; write MinMemoryNode=4096',
  },
  { assignment: 'ResetAccrueTime', eventCount: 1, caveat: "changing a job's ResetAccrueTime is not modelled" },
  { assignment: 'NumNodes=ALL', eventCount: 1, caveat: 'moving nodes from one job to another is not modelled' },
])(
  'a job update with $assignment produces $eventCount events and the caveat $caveat',
  ({ assignment, eventCount, caveat }) => {
    const { events, caveats } = parse(`${CLUSTER}events: [{at: 1m, command: scontrol update JobId=1 ${assignment}}]`);
    expect(events).toHaveLength(eventCount);
    expect(caveats[0]?.message).toBe(caveat);
  },
);
