// test/conformance/ops-access-list-updates has the effect of these commands on real Slurm.
import { expect, test } from 'vitest';
import { parse, why } from '../../src/index.ts';

function listFixCommands({ partition = {}, reservation = 'Users=root', accounts = ['lab'] }, sbatch) {
  const scenario = {
    config: { EnforcePartLimits: 'ALL' },
    nodes: { 'n[1-2]': { CPUs: 4 } },
    partitions: { main: { Nodes: 'ALL', Default: 'YES', ...partition } },
    qos: { low: {} },
    accounts: { science: {}, lab: { Parent: 'science' }, other: {} },
    users: { ann: accounts.map((Account) => ({ Account, QOS: 'normal' })), bob: { Account: 'other' } },
    events: [
      {
        at: 0,
        command: `scontrol create reservation ReservationName=r StartTime=now Duration=600 Nodes=n2 ${reservation}`,
      },
    ],
    jobs: [{ at: '1m', user: 'ann', runtime: '1m', sbatch }],
  };
  const [{ verdict, fixes }] = why(parse(JSON.stringify(scenario)), { jobs: [1] });
  expect(verdict).toBe('rejected');
  return fixes.map(({ command }) => command);
}

test.for([
  { partition: { DenyQos: 'low,normal' }, expected: 'DenyQos=low' },
  { partition: { DenyQos: 'normal' }, expected: 'DenyQos=' },
  { partition: { DenyAccounts: 'lab,other' }, expected: 'DenyAccounts=other' },
  { partition: { DenyAccounts: 'science' }, expected: 'DenyAccounts=' },
])('the fix for $partition is $expected', ({ partition, expected }) => {
  expect(listFixCommands({ partition }, '-t 5')).toEqual([`scontrol update PartitionName=main ${expected}`]);
});

test.for([
  { reservation: 'Users=bob', expected: ['Users+=ann'] },
  { reservation: 'Accounts=other', expected: ['Accounts+=lab'] },
  { reservation: 'Users=-ann,-bob', expected: ['Users+=ann'] },
  { reservation: 'Accounts=-science,-other', expected: ['Accounts+=science'] },
  // Slurm rejects an update that leaves no entry.
  { reservation: 'Users=-ann', expected: [] },
])("the administrator's fixes for a reservation with $reservation are $expected", ({ reservation, expected }) => {
  expect(listFixCommands({ reservation }, '-t 5 --reservation=r')).toEqual([
    'sbatch -t 5 job.sh',
    ...expected.map((change) => `scontrol update ReservationName=r ${change}`),
  ]);
});

test('a job keeps its reservation if another account of the user may use it', () => {
  const [command] = listFixCommands(
    { reservation: 'Accounts=other', accounts: ['lab', 'other'] },
    '-t 5 --reservation=r',
  );
  expect(command).toBe('sbatch -t 5 --reservation=r --account=other job.sh');
});
