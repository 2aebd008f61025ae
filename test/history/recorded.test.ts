// The files beside this one are real Slurm's account of five jobs, a preemption and a drain.
import { describe, expect, test } from 'vitest';
import { history, importScenario, parse, why } from '../../src/index.ts';
import { createCluster } from '../live/support.ts';
import { createTestWorkspace } from '../support/command.ts';
import { readRecorded } from './support.ts';

const SETUP = {
  'slurm.conf': `PreemptType=preempt/qos\nPreemptMode=REQUEUE\nSelectTypeParameters=CR_Core
AccountingStorageType=accounting_storage/slurmdbd\nGresTypes=gpu
NodeName=g[1-2] CPUs=8 Gres=gpu:2\nPartitionName=gpu Nodes=g[1-2] Default=YES\n`,
  'sacctmgr.sh': 'sacctmgr -i add qos scav\nsacctmgr -i modify qos normal set Preempt=scav\n',
};

function importFiles(files) {
  const read = (path) => ({ ...SETUP, ...files })[path] ?? readRecorded(path);
  return parse(importScenario([...Object.keys({ ...SETUP, ...files }), 'sacct-duplicates.txt'], { read }).text, {
    read,
  });
}

describe('with the imported events', () => {
  const scenario = importFiles({ events: readRecorded('events.txt'), reservations: readRecorded('reservations.txt') });

  test('the model explains all the waiting', () => {
    expect(history(scenario)).toMatchObject({ totalWaitSec: 3960, unexplainedWaitSec: 0, suggestions: [] });
  });

  test('a preempted job has one wait, after its first run', () => {
    const [{ start, periods }] = why(scenario, { jobs: [1] });
    expect(start).toBe(1800);
    expect(periods.map(({ from, blockers }) => [from, blockers[0]?.kind])).toEqual([
      [60, undefined],
      [300, 'begin-time'],
      [421, 'priority'],
      [1500, 'resources'],
    ]);
  });

  test('a task is found by its array ID, by its own, and by its JobIDRaw', () => {
    const listIds = (id) => why(scenario, { jobs: [id] }).map((job) => job.id);
    expect([3, '3_2', 5].map(listIds)).toEqual([['3_1', '3_2'], ['3_2'], ['3_1']]);
  });
});

test('import merges adjacent outages, skips power saving, and names a reservation without nodes', () => {
  const { events, caveats } = importFiles({
    events: `NodeName|TimeStart|TimeEnd|State|Reason
g1|2025-03-01T00:00:00|2025-03-03T02:00:00|DRAIN|bad disk
g1|2025-03-03T02:00:00|2025-03-03T03:00:00|DOWN*|Not responding
g2|2025-03-03T02:00:00|Unknown|IDLE~|`,
    reservations: readRecorded('reservations.txt').replace('cpu=16', 'cpu=8'),
  });
  expect(events.map(({ at, command }) => [at, command.state])).toEqual([
    [0, 'DRAIN'],
    [7200, 'DOWN'],
    [10800, 'RESUME'],
  ]);
  expect(caveats).toContainEqual(expect.objectContaining({ message: expect.stringContaining('maint is left out') }));
});

test('the command suggests the drain, and writes CSV and a report', () => {
  const { sh, read } = createTestWorkspace({
    'replay.yaml': readRecorded('replay.yaml'),
    'sacct.txt': readRecorded('sacct.txt'),
  });
  const { stderr } = sh('slurmsim history replay.yaml -o waits.csv --report waits.html');
  expect(stderr).toContain('Node g2 seems to have been out of service');
  expect(read('waits.csv')).toContain('\nall,,unexplained,,3839,');
  expect(read('waits.html')).toContain('aria-label="Waiting jobs by cause, over time"');
});

describe('on a live cluster', () => {
  const createLiveCluster = (edits) => {
    const cluster = createCluster('24.11', edits);
    const [, now] = /as of (\S+)/.exec(cluster.read('scontrol-show-config.txt'));
    const formatTime = (minutes) =>
      new Date(Date.parse(now) - minutes * 60_000).toISOString().replace('.000Z', '+0000');
    cluster.write(
      'sacct.txt',
      `JobID|User|Submit|Start|End|State|NCPUS\n900|alice|${[90, 60, 30].map(formatTime).join('|')}|COMPLETED|1\n`,
    );
    return cluster;
  };

  test('why takes the ID of a job that has ended, and names the calls that failed', () => {
    const [job] = JSON.parse(createLiveCluster().sh('slurmsim why 900 --format json').stdout).jobs;
    expect(job).toMatchObject({ recorded: true, conclusive: false, summary: expect.stringContaining('waited 30m') });
    expect(job.caveats.map(({ message }) => message)).toContainEqual(expect.stringContaining('the outages of nodes'));
  });

  test('history says what PrivateData hides, and then infers nothing', () => {
    const { sh } = createLiveCluster({
      'sacctmgr-show-config.txt': 'PrivateData = none\nSlurmDBD configuration:\nPrivateData = events,jobs\n',
    });
    const { caveats, suggestions, totalWaitSec } = JSON.parse(sh('slurmsim history --format json').stdout);
    expect(caveats.map(({ setting }) => setting)).toEqual(
      expect.arrayContaining(['PrivateData=jobs', 'PrivateData=events']),
    );
    expect({ suggestions, totalWaitSec }).toEqual({ suggestions: [], totalWaitSec: 1800 });
  });
});
