import { describe, expect, test } from 'vitest';
import { collectDiagnostics, findByName, loadFiles, loadWithBase } from './files.ts';

const getCapLimits = (scenario) => Object.fromEntries(findByName(scenario.qos, 'cap').MaxTRESPerUser ?? []);

describe('extends', () => {
  test('a scalar replaces a key=value list, and a mapping merges with it', () => {
    expect(getCapLimits(loadWithBase('qos: {CAP: {maxtrespu: gres/gpu=4}}'))).toEqual({ 'gres/gpu': 4 });
    expect(getCapLimits(loadWithBase('qos: {cap: {MaxTRESPerUser: {GRES/gpu: 4}}}'))).toEqual({
      cpu: 16,
      'gres/gpu': 4,
    });
    expect(
      loadWithBase('config: {SchedulerParameters: {bf_window: 60, defer: true}}').config.SchedulerParameters,
    ).toMatchObject({
      bf_interval: 60,
      bf_window: 60,
      defer: true,
    });
  });

  test('null deletes a record, a setting and a TRES', () => {
    const scenario = loadWithBase(
      'partitions: {short: null, gpu: {MaxTime: null}}\nqos: {cap: {MaxTRESPerUser: {cpu: null}}}',
    );
    expect(scenario.partitions.map(({ name, MaxTime }) => [name, MaxTime])).toEqual([['gpu', Infinity]]);
    expect(getCapLimits(scenario)).toEqual({ 'gres/gpu': 2 });
  });

  test('a later node entry updates or deletes nodes by name', () => {
    const { nodes } = loadWithBase(
      'nodes: {n2: {Gres: "gpu:a100:2"}, n10: {CPUs: 2}, n4: null}\npartitions: {gpu: {Nodes: ALL}}',
    );
    expect(nodes.map(({ name, CPUs, Gres }) => `${name} ${CPUs} ${Gres[0]?.count}`)).toEqual([
      'n1 8 4',
      'n2 8 2',
      'n3 8 4',
      'n10 2 undefined',
    ]);
  });

  test('DefMemPerNode in the overlay unsets DefMemPerCPU in the base', () => {
    const { DefMemPerCPU, DefMemPerNode } = loadWithBase('config: {DefMemPerNode: 4G}').config;
    expect(DefMemPerCPU).toBeUndefined();
    expect(DefMemPerNode).toBe(4096);
  });

  test('paths are relative to the file that contains them, and fall back to a bundled name', () => {
    const files = {
      'main.yaml': 'extends: site/week.yaml',
      'site/week.yaml': 'extends: campus\njobs: [{user: a, runtime: 1h, script: ./train.sh}]',
      'site/train.sh': '#!/bin/sh\n#SBATCH -t 5\n',
    };
    const { jobs } = loadFiles(files, { resolve: (name) => (name === 'campus' ? 'base.yaml' : undefined) }).scenario;
    expect(jobs[0].request).toEqual({ name: 'train.sh', script: 'site/train.sh', timeLimitMin: 5, resources: {} });
  });

  test('`sources` has the line that last set each setting', () => {
    const { sources } = loadWithBase('qos:\n  cap:\n    maxwall: 60\njobs: [{user: al, runtime: 1h}]');
    const paths = ['qos.cap.MaxWall', 'qos.cap.MaxTRESPerUser', 'partitions.gpu.MaxTime', 'users.al.Account'];
    expect(paths.map((path) => Object.values(sources.get(path)).join(':'))).toEqual([
      'main.yaml:4',
      'base.yaml:10',
      'base.yaml:6',
      'base.yaml:15',
    ]);
  });
});

describe('--set', () => {
  const loadWithOverrides = (...assignments) =>
    loadWithBase('jobs: [{user: j.doe, runtime: 1h}]', { set: assignments });

  test('keeps the other TRES of a limit when it sets one', () => {
    expect(getCapLimits(loadWithOverrides('qos.cap.MaxTRESPerUser=gres/gpu=4'))).toEqual({ cpu: 16, 'gres/gpu': 4 });
    expect(getCapLimits(loadWithOverrides('qos.cap.MaxTRESPerUser=gres/gpu=-1'))).toEqual({ cpu: 16 });
    expect(getCapLimits(loadWithOverrides('qos.cap.MaxTRESPerUser=null'))).toEqual({});
  });

  test('sets one entry of a parameter list and keeps the others', () => {
    expect(loadWithOverrides('config.SchedulerParameters.bf_window=5').config.SchedulerParameters).toMatchObject({
      bf_interval: 60,
      bf_window: 5,
    });
  });

  test('accepts user and TRES names that contain dots', () => {
    const [association] = findByName(
      loadWithOverrides('users.j.doe.GrpTRES.gres/gpu:1g.10gb=3').users,
      'j.doe',
    ).associations;
    expect(association).toMatchObject({ Account: 'lab', GrpTRES: new Map([['gres/gpu:1g.10gb', 3]]) });
  });

  test('changes the default partition, regardless of the order of the partitions', () => {
    const { partitions } = loadWithBase('partitions: {short: {Default: YES}}', { set: ['partitions.gpu.Default=YES'] });
    expect(partitions.map((partition) => partition.Default)).toEqual([true, false]);
  });

  test('keeps the associations of other users when it creates the `users` section', () => {
    const { users } = loadWithBase('users: null\njobs: [{user: a, runtime: 1h}, {user: b, runtime: 1h}]', {
      set: ['users.a.MaxJobs=1'],
    });
    expect(users.slice(1).map(({ associations }) => associations)).toEqual([
      [{ Account: 'root', Fairshare: 1, MaxJobs: 1 }],
      [{ Account: 'root', Fairshare: 1 }],
    ]);
  });

  test.for([
    { assignment: 'qos.caps.MaxJobs=1', expectedMessage: "did you mean 'cap'?" },
    { assignment: 'partitions.gpus.MaxTime=1', expectedMessage: "did you mean 'gpu'?" },
    { assignment: 'partitions.shrt=null', expectedMessage: "did you mean 'short'?" },
    { assignment: 'users.j.do.MaxJobs=1', expectedMessage: "did you mean 'j.doe'?" },
    { assignment: 'nodes.n5.Weight=1', expectedMessage: "there is no node 'n5'" },
    { assignment: 'nodes.n5.CPUs=8', expectedMessage: "no node 'n5', and no partition lists it" },
    { assignment: 'qos.cap.MaxWal=1', expectedMessage: "did you mean 'MaxWall'?" },
    { assignment: 'MaxArraySize=1', expectedMessage: "did you mean 'config.MaxArraySize'?" },
    { assignment: 'seed', expectedMessage: "expected PATH=VALUE, got 'seed'" },
  ])('rejects $assignment, which would have no effect', ({ assignment, expectedMessage }) => {
    expect(collectDiagnostics(() => loadWithOverrides(assignment))).toEqual([expect.stringContaining(expectedMessage)]);
  });
});

describe('users', () => {
  test('every referenced user exists, with uids in name order', () => {
    const { users } = loadWithBase(`users: {zoe: }
jobs: [{user: bob, runtime: 1h}]
events: [{at: 1h, user: 山田, command: scancel -u al}]`);
    expect(users.map(({ name, uid }) => `${name} ${uid}`)).toEqual([
      'root 0',
      'al 2000',
      'bob 2001',
      'zoe 2002',
      '山田 2003',
    ]);
  });

  test('a list defines several associations, each inheriting from DEFAULT', () => {
    const { users } = loadWithBase(
      'users:\n  al: [{Groups: staff}, {Account: root, Partition: "gpu,short", MaxJobs: 2}]',
    );
    expect(findByName(users, 'al')).toMatchObject({
      Groups: ['staff'],
      DefaultAccount: 'lab',
      associations: [
        { Account: 'lab' },
        { Account: 'root', Partition: 'gpu' },
        { Account: 'root', Partition: 'short', MaxJobs: 2 },
      ],
    });
  });

  test('without DEFAULT, a user who is not listed has no association', () => {
    expect(
      findByName(loadWithBase('users: {DEFAULT: null}\njobs: [{user: al, runtime: 1h}]').users, 'al').associations,
    ).toEqual([]);
  });

  test('an account is ordered after its parent, even if it is defined first', () => {
    expect(loadWithBase('accounts: {lab: {Parent: school}, school: {}}').accounts.map(({ name }) => name)).toEqual([
      'root',
      'school',
      'lab',
    ]);
  });
});

describe('jobs', () => {
  const { jobs, caveats } = loadWithBase(`jobs:
  - {at: 1h, user: a, runtime: 0, sbatch: -n 2 -t 5}
  - {user: b, runtime: unknown, sbatch: -n 2 -t 5, exit_code: 3}
  - {id: 7, at: 1h, user: a, runtime: 1h, sbatch: -n 2 -t 9 -O}
  - {at: 13h, user: a, runtime: 1h, sbatch: --begin=noon}
  - {at: 2h, user: a, runtime: 1h, sbatch: --begin=noon}`);

  test('are sorted by submit time, and have a run time of at least 1 second', () => {
    expect(jobs.slice(0, 3).map(({ id, runtimeSec, exitCode }) => [id, runtimeSec, exitCode])).toEqual([
      [2, Infinity, 3],
      [1, 1, 0],
      [7, 3600, 0],
    ]);
  });

  test('share one request or resources object if their options are identical', () => {
    expect(jobs[0].request).toBe(jobs[1].request);
    expect(jobs[0].request.resources).toBe(jobs[2].request.resources);
  });

  test('resolve a time of day relative to their submit time', () => {
    expect(jobs.slice(3).map(({ request }) => request.begin.at / 3600)).toEqual([12, 36]);
  });

  test('are listed by ID in the caveats of their options', () =>
    expect(caveats).toMatchObject([{ setting: '--overcommit', jobs: [7] }]));
});

test('`start` is interpreted in `timezone`', () => {
  expect(loadWithBase('timezone: asia/tokyo')).toMatchObject({
    timezone: 'Asia/Tokyo',
    epochSec: Date.UTC(2024, 2, 31, 15) / 1000,
  });
});

test('structuredClone preserves a scenario, so it can be sent to a worker', () => {
  const scenario = loadWithBase('jobs: [{user: a, runtime: 1h, sbatch: -L a:1}]\nrules: {r: {default: -t 5}}');
  expect(structuredClone(scenario)).toEqual(scenario);
});

test('a byte-order mark, CRLF, key case and YAML anchors do not change the scenario', () => {
  const expected = loadWithBase('jobs:\n  - {user: a, runtime: 1h}\n  - {user: b, runtime: 1h}');
  const actual = loadFiles({
    'main.yaml':
      '\uFEFFExtends: base.yaml\r\nJOBS:\r\n  - &first {User: a, Runtime: 1h}\r\n  - {<<: *first, User: b}\r\n',
  });
  expect(actual.scenario).toEqual(expected);
});

test('an override can add a node if a partition lists it', () => {
  const set = ['nodes.n5.CPUs=8', 'partitions.short.Nodes=n1,n5'];
  expect(findByName(loadWithBase('', { set }).partitions, 'short').Nodes).toEqual([0, 4]);
});

test('an out-of-range parameter produces a caveat that names it', () => {
  expect(loadWithBase('config: {SchedulerParameters: bf_interval=0}').caveats).toMatchObject([
    { message: expect.stringContaining('bf_interval: 0 is not from 1'), affects: 'none' },
  ]);
});
