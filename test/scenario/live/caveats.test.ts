// Cluster data that is missing, invalid or not modelled gives a caveat, and is never treated as empty.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { Simulation } from '../../../src/engine/simulation.ts';
import { why } from '../../../src/index.ts';
import { findSnapshotJob } from '../../../src/model/snapshot.ts';
import {
  createCluster,
  editJob,
  listCaveatSettings,
  RECORDINGS_DIRECTORY,
  readCluster,
  replaceEverywhere,
} from '../../live/support.ts';
import { loadText } from '../../support/load.ts';

const explainJob = (scenario, job) => why(scenario, { jobs: [job] })[0];
const findJob = (scenario, id, task) =>
  new Simulation(scenario).outcome().jobs.find((job) => job.spec.id === id && job.task === task);
const editFile = (name, from, to) => ({ [`${name}.txt`]: (text) => text.replace(from, to) });

describe('a client call', () => {
  const OPTIONAL_CALLS = [
    { file: 'scontrol-show-reservation', setting: 'scontrol show reservation' },
    { file: 'scontrol-show-topology', setting: 'scontrol show topology' },
    { file: 'scontrol-show-licenses', setting: 'scontrol show licenses' },
    { file: 'scontrol-show-assoc_mgr', setting: 'scontrol show assoc_mgr' },
    { file: 'sacctmgr-show-qos', setting: 'sacctmgr' },
    { file: 'sacctmgr-show-assoc', setting: 'sacctmgr' },
    { file: 'sdiag', setting: 'sdiag' },
  ];

  test.for(OPTIONAL_CALLS)(
    'gives a caveat if it fails or prints unexpected output: $file',
    async ({ file, setting }) => {
      for (const edits of [{ [`${file}.err`]: 'Socket timed out' }, { [`${file}.txt`]: 'Please log in again\n' }])
        expect(listCaveatSettings(await readCluster('24.11', edits))).toContain(setting);
    },
  );

  test('counts as failed if it reports an RPC error with exit status 0', () => {
    const wrapper = `#!/bin/sh\ncase "$*" in *topology) echo 'slurm_load_topo error: timeout' >&2; exit ;; esac\nPATH=\${PATH#*:} exec scontrol "$@"`;
    const { sh } = createCluster('24.11', { 'bin/scontrol': wrapper });
    const { stdout } = sh('chmod +x bin/scontrol; PATH=$PWD/bin:$PATH slurmsim snapshot');
    expect(loadText(stdout).caveats).toMatchObject([{ setting: 'scontrol show topology', affects: 'timing' }]);
  });

  test.for([
    { file: 'squeue', expectedError: /squeue listed none of the jobs/ },
    { file: 'scontrol-show-job', expectedError: /scontrol show job printed none of the jobs/ },
    { file: 'scontrol-show-node', expectedError: /scontrol show node printed no record/ },
    { file: 'scontrol-show-partition', expectedError: /scontrol show partition printed no record/ },
  ])('is an error if it is required and prints nothing: $file', async ({ file, expectedError }) => {
    await expect(readCluster('24.11', { [`${file}.txt`]: '' })).rejects.toThrow(expectedError);
  });

  test('to sacctmgr show qos is retried without the columns that Slurm 20.11 lacks', () => {
    const wrapper = `#!/bin/sh\ncase "$*" in *LimitFactor*) exit 1 ;; esac\nPATH=\${PATH#*:} exec sacctmgr "$@"`;
    const { sh } = createCluster('24.11', { 'bin/sacctmgr': wrapper });
    const scenario = loadText(sh('chmod +x bin/sacctmgr; PATH=$PWD/bin:$PATH slurmsim snapshot').stdout);
    expect(scenario.caveats).toEqual([]);
    expect(scenario.qos.find(({ name }) => name === 'gpus').Flags).toEqual(['DenyOnLimit']);
  });
});

describe('cluster selection', () => {
  test('-M is passed to every client of slurmctld, and overrides SLURM_CLUSTERS', async () => {
    const { open, read } = createCluster('24.11', { 'sbatch.txt': '', ...editFile('squeue', /^/, 'CLUSTER: sim\n') });
    vi.stubEnv('SLURM_CLUSTERS', 'a,b');
    const live = await open({ clusters: 'sim' });
    live.loadHistory([{}]);
    live.testSubmission([], '');
    const calls = read('calls').trim().split('\n');
    expect(calls.filter((call) => !/^sacctmgr|^\w+ -Msim /.test(call))).toEqual([]);
    expect(live.scenario).toMatchObject({ caveats: [], snapshot: { chosenCluster: 'sim' } });
    expect(findSnapshotJob(live.scenario.snapshot, 7).reason).toBe('BeginTime');
  });

  test('a list in SLURM_CLUSTERS is an error without -M', async () => {
    vi.stubEnv('SLURM_CLUSTERS', 'a,b');
    await expect(readCluster()).rejects.toMatchObject({
      message: expect.stringMatching(/SLURM_CLUSTERS.*'a,b'/),
      help: 'choose one with -M a',
    });
  });
});

describe("a field of scontrol's output", () => {
  test.for([
    { from: 'CoreSpec=*', to: 'CoreSpec=2', setting: '--core-spec' },
    { from: 'Reboot=0', to: 'Reboot=1', setting: 'job.Reboot' },
    { from: '   WorkDir', to: '   BurstBuffer=#DW jobdw type=scratch\n   WorkDir', setting: 'job.BurstBuffer' },
    { from: '   WorkDir', to: '   Wormholes=2\n   WorkDir', setting: 'job.Wormholes' },
    { from: 'TimeLimit=01:00:00', to: 'TimeLimit=INVALID', setting: 'job.TimeLimit' },
  ])('gives the job a caveat on $setting when $from becomes $to', async ({ from, to, setting }) => {
    expect((await readCluster('24.11', editJob(4, from, to))).caveats).toMatchObject([{ setting, jobs: [4] }]);
  });

  test.for([
    { from: 'State=MIXED', to: 'State=IDLE+REBOOT_ISSUED', setting: 'node.State=REBOOT_ISSUED' },
    { from: 'GresDrain=N/A', to: 'GresDrain=gpu:1', setting: 'node.GresDrain' },
    { from: 'AvailableFeatures=(null)', to: 'AvailableFeatures=flat', setting: 'node.ActiveFeatures' },
    { from: 'Weight=1', to: 'Weight=1 Wormholes=2', setting: 'node.Wormholes' },
    { from: 'Boards=1', to: 'Boards=1 MemSpecLimit=32000', setting: 'node.MemSpecLimit' },
  ])('gives the node a caveat on $setting when $from becomes $to', async ({ from, to, setting }) => {
    const { caveats } = await readCluster('24.11', editFile('scontrol-show-node', from, to));
    expect(caveats).toMatchObject([{ setting, scope: { nodes: ['c1'] } }]);
  });

  test('of a reservation or a licence gives a caveat scoped to its nodes or licence if it is not modelled', async () => {
    const { caveats } = await readCluster('licenses');
    expect(caveats.filter(({ setting }) => /^(?:license|reservation)\./.test(setting))).toMatchObject([
      { setting: 'license.LastDeficit', scope: { licenses: ['ans@srv'] } },
      { setting: 'reservation.QOS', scope: { nodes: ['n2'] } },
      { setting: 'reservation.AllowedPartitions', scope: { nodes: ['n3'] } },
    ]);
  });

  test.for([
    { name: '--overcommit', from: 'NumTasks=3', to: 'NumTasks=30', resources: { tasks: 3 } },
    {
      name: 'an update of NumCPUs',
      from: 'ReqTRES=cpu=3',
      to: 'ReqTRES=cpu=7',
      resources: { tasks: 3, minCpusPerNode: 7 },
    },
  ])('that implies $name preserves the CPU count, with a caveat', async ({ from, to, resources }) => {
    const { jobs, caveats } = await readCluster('24.11', editJob(7, from, to));
    expect(jobs.find(({ id }) => id === 7).request.resources).toMatchObject(resources);
    expect(caveats).toMatchObject([{ setting: 'job.NumCPUs', jobs: [7] }]);
  });

  test.for([
    { partitions: 'gpu,cpu', expected: ['job.Exclusive'] },
    { partitions: 'gpu', expected: [] },
    { partitions: 'cpu', expected: [] },
  ])(
    'OverSubscribe=NO in $partitions gives the caveats $expected if only gpu is exclusive',
    async ({ partitions, expected }) => {
      const edits = {
        ...editFile('scontrol-show-partition', 'OverSubscribe=NO', 'OverSubscribe=EXCLUSIVE'),
        ...editJob(4, /Partition=gpu(.*)OverSubscribe=OK/s, `Partition=${partitions}$1OverSubscribe=NO`),
      };
      expect(listCaveatSettings(await readCluster('24.11', edits))).toEqual(expected);
    },
  );

  test('NumNodes is preserved when it exceeds NumTasks', async () => {
    const scenario = await readCluster('24.11', editJob(6, /NumNodes=1-1(.*?)node=1/s, 'NumNodes=2-2$1node=2'));
    expect(new Simulation(scenario).state.submissions.get(6).members[0].partitionRequests[0].selection.minNodes).toBe(
      2,
    );
  });

  test.for([
    { totalMemory: '4000M', expectedMemory: {} },
    { totalMemory: '60G', expectedMemory: { memoryPerNode: 61_440 } },
  ])(
    'MemPerTres from DefMemPerGPU does not mask --mem when the total is $totalMemory',
    async ({ totalMemory, expectedMemory }) => {
      const edits = {
        ...editFile('scontrol-show-partition', 'JobDefaults=(null)', 'JobDefaults=DefMemPerGPU=4000'),
        ...editJob(
          4,
          /mem=2000M(.*)MinMemoryCPU=1000M/s,
          `mem=${totalMemory}$1MinMemoryTRES=4000M MemPerTres=gpu:4000`,
        ),
      };
      const { resources } = (await readCluster('24.11', edits)).jobs.find(({ id }) => id === 4).request;
      expect(resources).toEqual({ cpusPerGpu: 2, gpus: [{ name: 'gpu', count: 1 }], ...expectedMemory });
    },
  );

  test('NumNodes is raised to the count that the tasks need when it counts only the nodes of -w', async () => {
    const scenario = await readCluster(
      '24.11',
      editJob(7, /ReqNodeList=\S+(.*)NumNodes=\S+(.*)B:S:C=0/s, 'ReqNodeList=c1$1NumNodes=2$2B:S:C=2'),
    );
    expect(scenario.jobs.find(({ id }) => id === 7).request.resources).toMatchObject({ minNodes: 2, tasks: 3 });
  });

  test('is ignored in the continuation lines of a comment', async () => {
    const edits = editJob(4, '   WorkDir', '   Comment=see Note=1\nTresPerNode=gres/gpu:8\nTodo=2\n   WorkDir');
    const [edited, original] = [await readCluster('24.11', edits), await readCluster()];
    expect(edited).toMatchObject({ caveats: [], jobs: original.jobs });
  });
});

describe('job states', () => {
  test.each(['COMPLETING', 'CONFIGURING', 'SUSPENDED', 'STOPPED', 'RESIZING', 'HIBERNATING'])(
    'a %s job holds its GPUs, and has a caveat',
    async (state) => {
      const scenario = await readCluster('24.11', editJob(2, 'RUNNING', state));
      expect(findJob(scenario, 2).run.shares).toMatchObject([{ gpus: [0, 1] }]);
      expect(explainJob(scenario, 4)).toMatchObject({
        conclusive: false,
        caveats: [{ setting: `JobState=${state}`, jobs: [2] }],
      });
    },
  );

  test('a COMPLETING job holds only the nodes in NodeList, for as long again as it has been completing', async () => {
    const editRecord = (record) =>
      record.replace('RUNNING', 'COMPLETING').replace('NodeList=g[1-2]', 'NodeList=g1').replace('T10:31', 'T09:07');
    const scenario = await readCluster('24.11', editJob(3, /.*/s, editRecord));
    const { run } = new Simulation(scenario)
      .run()
      .outcome()
      .jobs.find(({ spec }) => spec.id === 3);
    expect(run).toMatchObject({ shares: [{ node: 2 }], end: scenario.snapshot.at + 300 });
  });

  test('a SUSPENDED job keeps its memory until it is resumed', async () => {
    const scenario = await readCluster('unusual');
    const { jobs } = new Simulation(scenario).run().outcome();
    expect(jobs.find(({ spec }) => spec.id === 2)).toMatchObject({ transientState: 'SUSPENDED' });
    expect(jobs.find(({ spec }) => spec.id === 8)).toMatchObject({ state: 'PENDING' });
  });

  test('a job in its grace time ends at its EndTime', async () => {
    const preempted = 'EndTime=2025-03-03T09:15:00+0000 PreemptTime=2025-03-03T09:10:00+0000';
    const scenario = await readCluster('24.11', editJob(2, /EndTime=\S+/, preempted));
    expect(
      new Simulation(scenario)
        .run()
        .outcome()
        .jobs.find(({ spec }) => spec.id === 4).run.start,
    ).toBe(300);
  });

  test('a requeued or held array task keeps its own Reason', async () => {
    const { snapshot, jobs } = await readCluster('unusual');
    expect(jobs[0].request.array.tasks).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
    expect([1, 3, 5].map((task) => findSnapshotJob(snapshot, 1, task))).toMatchObject([
      { reason: 'BeginTime', restartCount: 1, submit: 120 },
      { reason: 'Resources' },
      { reason: 'JobHeldAdmin' },
    ]);
  });

  test('a failed task decides a dependency on its array', async () => {
    const editJobs = (text) =>
      text
        .replace(
          'DependencyNeverSatisfied Dependency=afterok:1(failed)',
          'Dependency Dependency=afterok:9_*(unfulfilled)',
        )
        .replace(/(JobId=10 .*?JobState=)RUNNING/s, '$1FAILED');
    const edits = {
      'scontrol-show-job.txt': editJobs,
      ...editFile('squeue', 'DependencyNeverSatisfied', 'Dependency'),
    };
    const { jobs } = new Simulation(await readCluster('24.11', edits)).run().outcome();
    expect(jobs.find(({ spec }) => spec.id === 5).reason.code).toBe('DependencyNeverSatisfied');
  });

  test("the remainder of a split array is last in slurmctld's job list", async () => {
    const { state } = new Simulation(await readCluster('unusual'));
    expect(state.listLiveJobs((job) => job.isPending).map(({ submission }) => submission.spec.id)).toEqual([
      1, 1, 5, 6, 7, 8, 1,
    ]);
  });

  test('a delayed `after` dependency on an array gives a caveat', async () => {
    const scenario = await readCluster('24.11', editJob(7, 'Dependency=(null)', 'Dependency=after:9_*+7(unfulfilled)'));
    expect(new Simulation(scenario).scenario.caveats).toMatchObject([{ setting: '--dependency', jobs: [7] }]);
  });

  test('an updated task keeps its own request', async () => {
    const editRecord = (record) => record.replace('TimeLimit=02:00:00', 'TimeLimit=00:07:00');
    const scenario = await readCluster('unusual', editJob(3, /.*/s, editRecord));
    const tasks = new Simulation(scenario)
      .run()
      .outcome()
      .jobs.filter(({ spec }) => spec.id === 1);
    expect(tasks[0].run.timeLimitMin).toBe(7);
    expect(tasks[2].run.timeLimitMin).toBe(120);
  });
});

describe('an unusual or invalid record', () => {
  test.for([
    { name: 'an account with a space', edits: replaceEverywhere(['biology', 'bio lab']) },
    { name: 'an account with a quote and =', edits: replaceEverywhere(['biology', `o'b=1`]) },
    { name: 'an account with a pipe', edits: replaceEverywhere([/biology(?!-)/g, 'bio|logy']) },
    { name: 'a reservation with a space', edits: replaceEverywhere(['carol_1', 'winter school']) },
    { name: 'a feature with a space', edits: replaceEverywhere(['Features=ib', 'Features=fast net,ib']) },
    {
      name: 'a group with a space',
      edits: editFile('scontrol-show-partition', /(cpu\s+AllowGroups=)ALL/, '$1domain users'),
    },
    { name: 'a truncated ArrayTaskId', edits: editJob(9, /ArrayTaskId=\S+/, 'ArrayTaskId=3,4,...') },
    { name: 'a pending job without a state', edits: editJob(7, 'JobState=', 'State=') },
    { name: 'a running job without a state', edits: editJob(10, 'JobState=', 'State=') },
    { name: 'a running job on a removed node', edits: editJob(10, /\bc1\b/g, 'c9') },
    { name: 'a running job in a removed partition', edits: editJob(10, 'Partition=cpu', 'Partition=old') },
    { name: 'a job with an invalid date', edits: editJob(7, /EligibleTime=\S+/, 'EligibleTime=Tomorr') },
    { name: 'an invalid licence record', edits: editFile('scontrol-show-licenses', 'Total=4', 'Total=many') },
  ])('another job is still explained despite $name', async ({ edits }) => {
    const scenario = await readCluster('24.11', edits);
    expect(explainJob(scenario, 4)).toMatchObject({ verdict: 'waits', blockers: [{ reason: 'QOSMaxGRESPerUser' }] });
    expect(findJob(scenario, 7).state).toBe('PENDING');
  });

  test('the limits of an account with a space in its name apply to its jobs', async () => {
    const scenario = await readCluster('24.11', replaceEverywhere(['science', 'life science'], ['biology', 'bio lab']));
    expect(scenario.caveats).toEqual([]);
    expect(explainJob(scenario, 8).blockers[0].setting).toBe('accounts.life science.GrpTRES');
  });
});

describe('data that one client omits', () => {
  test('hidden accounts come from scontrol show assoc_mgr', async () => {
    expect(explainJob(await readCluster('private-database'), 2)).toMatchObject({
      conclusive: true,
      blockers: [{ setting: 'accounts.dept.GrpTRES' }],
    });
  });

  test('unlisted nodes are estimated from the totals of their partition', async () => {
    const scenario = await readCluster('24.11', editFile('scontrol-show-node', /NodeName=g1 .*?\n\n/s, ''));
    expect(scenario.nodes[2]).toMatchObject({
      name: 'g1',
      CPUs: 16,
      RealMemory: 64000,
      Gres: [{ count: 2 }, { count: 2 }],
    });
    expect(scenario.caveats).toMatchObject([{ setting: 'scontrol show node', scope: { nodes: ['g1'] } }]);
  });

  test('licences held by other clients of a licence server count as used', async () => {
    const [blocker] = explainJob(await readCluster('licenses'), 4).blockers;
    expect(blocker).toMatchObject({ reason: 'Licenses', limit: 10, used: 9, requested: 4 });
  });

  test.for([
    { jobCount: 2, expected: [] },
    { jobCount: 3, expected: [{ setting: 'TRESRunMins' }] },
  ])(
    'TRES run minutes come from Slurm, with a caveat unless it counts the 2 visible jobs: $jobCount',
    async ({ jobCount, expected }) => {
      const edits = {
        ...editFile('sacctmgr-show-qos', /^(gpus\|.*)\|\|$/m, '$1|cpu=5000|'),
        'scontrol-show-assoc_mgr.txt': (text) =>
          text
            .replaceAll('PU=cpu=N(1004)', 'PU=cpu=5000(5990)')
            .replaceAll('MaxJobsPU=N(2)', `MaxJobsPU=N(${jobCount})`),
      };
      const { blockers, caveats } = explainJob(await readCluster('24.11', edits), 4);
      expect(blockers).toContainEqual(
        expect.objectContaining({ setting: 'qos.gpus.MaxTRESRunMinsPerUser', used: 5990 }),
      );
      expect(caveats).toMatchObject(expected);
    },
  );

  test('NO_NORMAL flags come from slurm.conf if its ClusterName matches', async () => {
    const config = readFileSync(join(RECORDINGS_DIRECTORY, '24.11/scontrol-show-config.txt'), 'utf8')
      .replace(/^(PriorityFlags +=).*/m, '$1 NO_NORMAL_ALL')
      .replace(/^(PriorityWeightQOS +=).*/m, '$1 10');
    const edits = {
      'scontrol-show-config.txt': config,
      'slurm.conf': 'ClusterName=sim\nPriorityFlags=no_normal_qos\n',
    };
    const cluster = createCluster('24.11', edits);
    vi.stubEnv('SLURM_CONF', join(cluster.directory, 'slurm.conf'));
    expect((await cluster.open()).scenario).toMatchObject({
      config: { PriorityFlags: ['NO_NORMAL_QOS'] },
      caveats: [],
    });
    cluster.write('slurm.conf', 'ClusterName=other\nPriorityFlags=no_normal_qos\n');
    expect(listCaveatSettings((await cluster.open()).scenario)).toEqual(['config.PriorityFlags']);
  });
});
