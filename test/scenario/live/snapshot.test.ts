// The clients on PATH replay real client output, recorded for cluster.yaml at 12m as the user alice.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { Simulation } from '../../../src/engine/simulation.ts';
import { why } from '../../../src/index.ts';
import { findSnapshotJob } from '../../../src/model/snapshot.ts';
import { createCluster, listCaveatSettings, RECORDINGS_DIRECTORY } from '../../live/support.ts';
import { load, loadText } from '../../support/load.ts';
import { runImport } from '../import/support.ts';

const formatJobId = ({ spec, task }) => (task === undefined ? String(spec.id) : `${spec.id}_${task}`);

// Each file was saved from the same recording by the slurmsim release in its name. Never edit these files.
test.each(readdirSync(join(RECORDINGS_DIRECTORY, 'saved')))(
  'the snapshot %s from an earlier release loads with all its jobs',
  async (name) => {
    const { scenario } = await createCluster().open();
    const saved = load(join(RECORDINGS_DIRECTORY, 'saved', name));
    const listJobResults = (input) =>
      new Simulation(input)
        .run()
        .outcome()
        .jobs.map((job) => [formatJobId(job), job.state, job.run]);
    expect(saved.caveats).toEqual([]);
    expect(saved.snapshot.jobs).toEqual(scenario.snapshot.jobs.map(({ lastEvaluation, ...job }) => job));
    expect(listJobResults(saved)).toEqual(listJobResults(scenario));
  },
);

describe.each(['24.11', '26.05'])('on Slurm %s', (release) => {
  test('a snapshot with the true run times reproduces the recorded start times', async () => {
    const { scenario } = await createCluster(release).open();
    const original = load(join(RECORDINGS_DIRECTORY, 'cluster.yaml'));
    const jobs = scenario.jobs.map((job) => ({ ...job, runtimeSec: original.jobs[job.id - 1].runtimeSec }));
    const simulatedJobs = new Simulation({ ...scenario, jobs }).run().outcome().jobs;
    const starts = simulatedJobs.map((job) => [
      formatJobId(job),
      job.state,
      job.run && job.run.start + scenario.epochSec - original.epochSec,
    ]);
    const recordedJobs = JSON.parse(readFileSync(join(RECORDINGS_DIRECTORY, 'cluster.json'), 'utf8')).jobs;
    expect(scenario).toMatchObject({ release, caveats: [], snapshot: { at: 120, user: 'alice' } });
    expect(starts.slice(1)).toEqual(recordedJobs.slice(1).map(({ id, state, start }) => [id, state, start]));
  });

  test('a snapshot has the configured policy and the past usage', async () => {
    const { scenario } = await createCluster(release).open();
    const { nodes, partitions, qos, users } = load(join(RECORDINGS_DIRECTORY, 'cluster.yaml'));
    expect(scenario).toMatchObject({ partitions, users });
    expect(new Set(scenario.qos)).toEqual(new Set(qos));
    const expectedNodes = nodes.with(1, { ...nodes[1], State: 'DRAIN', Reason: 'ask bob' });
    expect(scenario.nodes).toMatchObject(expectedNodes.map(({ definitionIndex, ...node }) => node));
    const { state } = new Simulation(scenario);
    const [association] = state.cluster.associations.listForUser('alice');
    expect(state.getUsage(association.counterId).fairShareUsage.getCurrent(state.decay)).toBe(22788.78);
  });

  test('a job name that contains a forged record is read as a name', async () => {
    const { scenario } = await createCluster(release).open();
    const findJob = (id) => scenario.jobs.find((spec) => spec.id === id);
    expect(findJob(8).request).toMatchObject({
      name: expect.stringMatching(/^x\|"y"\n\nJobId=2 JobName=forged\n/),
      resources: { gres: [{ count: 4 }] },
    });
    expect(findJob(2).request.name).toBe('train a=b');
    expect(findSnapshotJob(scenario.snapshot, 8).reason).toBe('AssocGrpGRES');
  });

  test("a saved snapshot has no other user's name, and no path, comment or address", () => {
    const { stdout, status } = createCluster(release).sh('slurmsim snapshot');
    expect(status).toBe(0);
    expect(stdout).toMatch(/user: alice.*-A optics/);
    expect(stdout).not.toMatch(/bob|carol|biology|science|secret|forged|plans|\/rig|127\.0|localhost/);
    const listStarts = (text) =>
      new Simulation(loadText(text))
        .run()
        .outcome()
        .jobs.map(({ run }) => run?.start);
    expect(listStarts(stdout)).toEqual(listStarts(createCluster(release).sh('slurmsim snapshot --keep-names').stdout));
  });
});

test.each([
  'JobId=77 JobName=x\n   UserId=root(0) GroupId=root(0)',
  'JobId=2 JobName=x\n   UserId=bob(1) GroupId=bob(1)',
])('a record forged in a comment is ignored: %j', async (forgery) => {
  const insertForgery = (text) => text.replace('   TresPerJob=', `   Comment=a\n\n${forgery}\n   JobState=RUNNING\n$&`);
  const { scenario } = await createCluster('24.11', { 'scontrol-show-job.txt': insertForgery }).open();
  expect(scenario.jobs).toEqual((await createCluster().open()).scenario.jobs);
});

test('spaces and quotes in a user name are replaced with underscores', async () => {
  const renameUser = (text) => text.replaceAll('bob', `b 'o"=b`);
  const files = ['scontrol-show-job.txt', 'squeue.txt', 'sacctmgr-show-assoc.txt', 'scontrol-show-assoc_mgr.txt'];
  const { scenario } = await createCluster('24.11', Object.fromEntries(files.map((name) => [name, renameUser]))).open();
  expect(scenario.users.map(({ name }) => name)).toEqual(['root', 'alice', 'b__o__b', 'carol']);
  expect(scenario.jobs.filter(({ user }) => user === 'b__o__b').length).toBe(4);
});

test('snapshot makes 13 read-only calls, and overrides SQUEUE_USERS and SLURM_TIME_FORMAT', () => {
  const { sh, read } = createCluster();
  sh('SQUEUE_USERS=bob SLURM_TIME_FORMAT=relative slurmsim snapshot');
  const calls = read('calls').trim().split('\n');
  expect(calls.length).toBe(13);
  for (const call of calls)
    expect(call).toMatch(/^(?:(?:scontrol|sacctmgr) .*show |squeue|sdiag|sshare).* %Y-%m-%dT%H:%M:%S%z$/);
});

test('the time zone and the release come from scontrol show config', async () => {
  const editConfig = (text) => text.replace('09:12:00+0000', '18:12:00+0900').replace('24.11.5', '23.02.7');
  const { scenario } = await createCluster('24.11', { 'scontrol-show-config.txt': editConfig }).open();
  expect(new Date(scenario.epochSec * 1000).toLocaleTimeString('en-GB', { timeZone: scenario.timezone })).toBe(
    '18:10:00',
  );
  expect(scenario.caveats).toEqual([{ setting: 'slurm', message: expect.stringMatching(/23\.02\.7.*23\.11/) }]);
});

test('under PrivateData, the resources of hidden jobs stay allocated, with caveats', async () => {
  const { scenario } = await createCluster('private').open();
  const placeholderJobs = new Simulation(scenario).outcome().jobs.filter(({ spec }) => spec.user === 'hidden');
  expect(placeholderJobs.map(({ run }) => run.shares)).toMatchObject([[{ node: 0, cpus: 4, memoryMiB: 6144 }]]);
  const { state } = new Simulation(scenario);
  expect(state.getUsage(state.cluster.associations.all[0].counterId).fairShareUsage.getCurrent(state.decay)).toBe(
    22788.78,
  );
  expect(listCaveatSettings(scenario)).toEqual(['PrivateData=jobs', 'PrivateData=reservations', 'PrivateData=usage']);
});

test('hidden nodes are estimated from the partition totals', async () => {
  const edits = {
    'scontrol-show-config.txt': (text) => text.replace(/(PrivateData +=) none/, '$1 nodes'),
    'scontrol-show-node.err': 'denied',
  };
  const { scenario } = await createCluster('24.11', edits).open();
  expect(scenario.nodes[2]).toMatchObject({
    name: 'g1',
    CPUs: 16,
    RealMemory: 64000,
    Gres: [{ count: 2 }, { count: 2 }],
  });
  expect(listCaveatSettings(scenario)).toContain('PrivateData=nodes');
});

test('hidden partitions and their nodes are read from slurm.conf', () => {
  const { sh } = createCluster('24.11', {
    'scontrol-show-config.txt': (text) => text.replace(/(PrivateData +=) none/, '$1 partitions'),
    'scontrol-show-node.err': 'denied',
    'scontrol-show-partition.err': 'denied',
  });
  const splitConfCommand =
    'grep ^Part etc/slurm.conf >etc/more; sed -i "/^Part/d" etc/slurm.conf; echo Include more >>etc/slurm.conf';
  sh(`slurmsim export ${RECORDINGS_DIRECTORY}/cluster.yaml -o etc; ${splitConfCommand}`);
  const whyCommand = 'SLURM_CONF=etc/slurm.conf slurmsim why 4 --format json';
  expect(JSON.parse(sh(whyCommand).stdout).jobs[0]).toMatchObject({
    blockers: [{ setting: 'qos.gpus.MaxTRESPerUser' }],
    caveats: [{ setting: 'PrivateData=partitions' }],
  });
  expect(sh(`rm etc/more; ${whyCommand}`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cannot read etc/more'),
  });
});

test('a Reason that matches no blocker is marked as stale', () => {
  const runWhy = (edits) => JSON.parse(createCluster('24.11', edits).sh('slurmsim why 4 --format json').stdout).jobs[0];
  expect(runWhy({}).staleReason).toBeUndefined();
  const stale = runWhy({ 'squeue.txt': (text) => text.replace('QOSMaxGRESPerUser', 'Licenses') });
  expect(stale).toMatchObject({ reason: 'Licenses', staleReason: true, blockers: [{ reason: 'QOSMaxGRESPerUser' }] });
});

test.for([
  { name: 'a licence server', from: /matlab/g, to: 'cad@flex.example.org', secret: /flex|cad/ },
  { name: 'a reservation', from: /carol_1/g, to: 'DoeCourse', secret: /Doe/ },
  { name: 'a QOS that contains a user name', from: /biology-long/g, to: 'carolslab', secret: /carol/ },
  { name: 'a feature that contains a user name', from: /(?<=Features=)ib/g, to: 'CarolLab', secret: /Carol/ },
  { name: 'the Reason of a plugin', from: /AssocGrpGRES/g, to: 'BurstBufferOperation:/home/doe', secret: /doe/ },
  {
    name: 'the Reason that names a deleted reservation',
    from: /AssocGrpGRES/g,
    to: 'Reservation doe was deleted',
    secret: /doe/,
  },
])('a snapshot hides the name in $name', ({ from, to, secret }) => {
  const files = readdirSync(join(RECORDINGS_DIRECTORY, '24.11'));
  const { sh } = createCluster(
    '24.11',
    Object.fromEntries(files.map((name) => [name, (text) => text.replace(from, to)])),
  );
  expect(sh('slurmsim snapshot --keep-names').stdout).toMatch(secret);
  expect(sh('slurmsim snapshot')).toMatchObject({ status: 0, stdout: expect.not.stringMatching(secret) });
});

test('when slurmdbd is down, limits come from scontrol show assoc_mgr', async () => {
  const edits = { 'sacctmgr-show-qos.err': 'refused', 'sacctmgr-show-assoc.err': 'refused' };
  const { scenario } = await createCluster('24.11', edits).open();
  expect(scenario.qos.find(({ name }) => name === 'gpus').MaxTRESPerUser).toEqual(new Map([['gres/gpu', 4]]));
  expect(listCaveatSettings(scenario)).toContain('sacctmgr');
});

test.for([
  { file: 'scontrol-show-job.txt', pattern: /(JobId=7 .*?EligibleTime=)\d{4}/s, replacement: '$12222' },
  { file: 'scontrol-show-job.txt', pattern: /(JobId=7 .*?Deadline=)\S+/s, replacement: '$12222-02-02T00:00:00+0000' },
  { file: 'scontrol-show-job.txt', pattern: /RunTime=\S+/, replacement: 'RunTime=INVALID' },
  { file: 'scontrol-show-reservation.txt', pattern: /EndTime=\d{4}/, replacement: 'EndTime=2222' },
  { file: 'scontrol-show-reservation.txt', pattern: /Time=\d{4}/g, replacement: 'Time=2099' },
  { file: 'scontrol-show-reservation.txt', pattern: /Time=\d{4}/g, replacement: 'Time=2222' },
])('$replacement in $file does not prevent explaining another job', async ({ file, pattern, replacement }) => {
  const { scenario } = await createCluster('24.11', { [file]: (text) => text.replace(pattern, replacement) }).open();
  expect(why(scenario, { jobs: [4] })).toMatchObject([{ verdict: 'waits', reason: 'QOSMaxGRESPerUser' }]);
});

test('loadHistory returns the finished jobs of the requested partitions that exist', async () => {
  const { open, read } = createCluster();
  expect((await open()).loadHistory([{ partitions: ['gpu', '$(id)'] }])).toMatchObject([
    { id: 1, at: -600, recordedStart: -600, runtimeSec: 120 },
  ]);
  expect(read('calls')).toContain('--allocations --parsable2 --starttime=now-7days --endtime=now --partition=gpu ');
});

test('testSubmission passes quoted arguments and stdin to sbatch, and returns the SBATCH_* variables', async () => {
  const { open, read } = createCluster('24.11', { 'sbatch.err': 'sbatch: error: QOSMaxGRESPerUser' });
  const live = await open();
  vi.stubEnv('SBATCH_ACCOUNT', 'optics');
  expect(live.testSubmission(["--job-name=';touch x;'"], "it's $0\n")).toEqual({
    result: { status: 'rejected', lines: ["it's $0", 'QOSMaxGRESPerUser'] },
    environment: { SBATCH_ACCOUNT: 'optics' },
  });
  expect(read('calls')).toContain("sbatch --test-only --job-name=';touch x;'");
});

test('--ssh runs all calls over one connection, and ignores the login banner', () => {
  const { sh, read } = createCluster('24.11', {
    'bin/ssh': '#!/bin/sh\necho "$4" >>hosts; echo Welcome; exec sh -c "$5"',
  });
  const remote = sh('chmod +x bin/ssh; PATH=$PWD/bin:$PATH slurmsim snapshot --ssh me@login');
  expect(remote.stdout).toBe(sh('slurmsim snapshot').stdout);
  expect(read('hosts')).toBe('me@login\n');
  expect(sh('PATH=$PWD/bin:$PATH slurmsim snapshot --ssh=-V').stderr).toContain('--ssh takes a host');
});

test('no further call is made if scontrol show config fails', () => {
  const { sh, read } = createCluster('24.11', { 'scontrol-show-config.err': 'Unable to contact slurm controller' });
  expect(sh('slurmsim snapshot')).toMatchObject({
    status: 2,
    stderr: 'error: scontrol show config failed: Unable to contact slurm controller\n',
  });
  expect(read('calls').trim().split('\n').length).toBe(1);
});

test('saved client output imports as a snapshot, with or without --details', () => {
  const readRecording = (name) =>
    readFileSync(join(RECORDINGS_DIRECTORY, '24.11', `${name}.txt`), 'utf8').replace(
      /JobId=8 .*?\n\n(?=JobId=\d\d)/s,
      '',
    );
  const [setup, jobs] = [
    ['config', 'node', 'partition'].map((entity) => readRecording(`scontrol-show-${entity}`)).join(''),
    readRecording('scontrol-show-job'),
  ];
  for (const text of [jobs, jobs.replace(/.*CPU_IDs.*\n/g, ''), jobs.replace(/\n +/g, ' ')]) {
    const { scenario } = runImport({ setup, text }).load();
    const running = new Simulation(scenario).outcome().jobs.filter(({ state }) => state === 'RUNNING');
    expect(
      running.map((job) => [formatJobId(job), job.run.shares.map(({ cpus, gpus }) => [cpus, gpus.length])]),
    ).toEqual([
      ['2', [[4, 2]]],
      [
        '3',
        [
          [2, 1],
          [2, 1],
        ],
      ],
      ['9_1', [[2, 0]]],
      ['9_2', [[2, 0]]],
    ]);
  }
});

const MINIMAL_SNAPSHOT = `start: 2025-01-01
nodes: {n1: {CPUs: 2}}
partitions: {p: {Nodes: n1, Default: YES}}
jobs: [{at: 2024-12-31, user: a, runtime: unknown}]
snapshot: {format: 1, at: 1m, pending: [{JobId: 1}]}
`;

test.for([
  {
    from: 'format: 1',
    to: 'format: 2, wormholes: 1',
    expectedError: /^test.yaml:5: snapshot.format: expected at most 1, got 2$/,
  },
  { from: 'JobId: 1', to: 'JobId: 2', expectedError: /JobId: expected the id of an entry under `jobs`, got 2/ },
  { from: '{JobId: 1}', to: '{JobId: 1}, {JobId: 1}', expectedError: /listed twice/ },
  { from: '{JobId: 1}', to: '', expectedError: /job 1 has at <= snapshot.at/ },
  { from: 'pending', to: 'running', expectedError: /snapshot.running: .*StartTime is missing/ },
])('rejects a snapshot with $from changed to $to', ({ from, to, expectedError }) => {
  expect(loadText(MINIMAL_SNAPSHOT).snapshot.at).toBe(60);
  expect(() => loadText(MINIMAL_SNAPSHOT.replace(from, to))).toThrow(expectedError);
});
