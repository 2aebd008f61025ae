// Unix groups are inferred from the partitions of queued jobs, unless the cluster contradicts that.
import { expect, test } from 'vitest';
import { createCluster, editJob, readCluster } from '../../live/support.ts';
import { loadText } from '../../support/load.ts';

const RESTRICTED = { 'scontrol-show-partition.txt': (text) => text.replaceAll('AllowGroups=ALL', 'AllowGroups=lab') };
const isMember = ({ users }, user) => users.find(({ name }) => name === user).Groups.includes('lab');

test("the caller's jobs do not add a group that id does not list", () => {
  const { sh } = createCluster('24.11', { ...RESTRICTED, 'bin/id': '#!/bin/sh\necho alice' });
  const { stdout } = sh('chmod +x bin/id; PATH=$PWD/bin:$PATH slurmsim snapshot --keep-names');
  expect(isMember(loadText(stdout), 'alice')).toBe(false);
});

test('getent overrides the membership that a pending job implies, but not that of a running job', () => {
  const { sh } = createCluster('24.11', { ...RESTRICTED, 'bin/getent': '#!/bin/sh\necho lab:x:3000:dave' });
  const scenario = loadText(sh('chmod +x bin/getent; PATH=$PWD/bin:$PATH slurmsim snapshot --keep-names').stdout);
  expect(['carol', 'bob'].map((user) => isMember(scenario, user))).toEqual([false, true]);
});

test.for([
  { reason: 'Priority', expected: true },
  { reason: 'uid 2002 not in group permitted to use this partition (cpu). groups allowed: lab', expected: false },
])("another user's membership is $expected if one job has the Reason $reason", async ({ reason, expected }) => {
  const edits = { ...RESTRICTED, 'squeue.txt': (text) => text.replace('BeginTime', reason) };
  expect(isMember(await readCluster('24.11', edits), 'carol')).toBe(expected);
});

test("a job in several partitions has a caveat if its user's membership is unknown", async () => {
  const edits = {
    'scontrol-show-partition.txt': (text) => text.replace(/(gpu\s+AllowGroups=)ALL/, '$1lab'),
    ...editJob(7, 'Partition=cpu', 'Partition=cpu,gpu'),
  };
  const { caveats } = await readCluster('24.11', edits);
  expect(caveats.filter(({ setting }) => setting === 'job.Partition')).toMatchObject([{ jobs: [7] }]);
});
