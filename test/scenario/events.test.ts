import { expect, test } from 'vitest';
import { collectDiagnostics, loadWithBase } from './files.ts';

const CREATE_RESERVATION =
  'scontrol create res ReservationName=r Start=now+1hour Duration=2:00:00 Users=al Nodes=n[1-2]';

/** Returns the commands of `event`, which is scheduled after the creation of the reservation `r`. */
function parseEventCommands(event) {
  const yaml = `events:\n  - ${JSON.stringify({ at: '1h', ...event })}\n  - {at: 0, command: "${CREATE_RESERVATION}"}`;
  return loadWithBase(yaml)
    .events.slice(0, -1)
    .map(({ command }) => command);
}

test.for([
  {
    command: 'scancel 5,6 7_[1-2]',
    expected: { kind: 'cancel', filter: { jobs: [{ id: 5 }, { id: 6 }, { id: 7, task: 1 }, { id: 7, task: 2 }] } },
  },
  {
    command: 'scancel -u al --state=pd -pgpu',
    expected: { kind: 'cancel', filter: { user: 'al', state: 'PENDING', partition: 'gpu' } },
  },
  { command: 'scontrol hold job 5', expected: { kind: 'hold', filter: { jobs: [{ id: 5 }] } } },
  { command: 'scontrol rel name=train', expected: { kind: 'release', filter: { name: 'train' } } },
  { command: 'scontrol requeue JobId=5_2', expected: { kind: 'requeue', filter: { jobs: [{ id: 5, task: 2 }] } } },
  { command: 'scontrol update job 5 timelimit+=30', expected: { kind: 'update-job', changes: { addTimeMin: 30 } } },
  { command: 'scontrol update JobId=5 TimeLimit=-0:30:00', expected: { changes: { addTimeMin: -30 } } },
  {
    command: 'scontrol update jobid=5 part=short Dependency= MinMemoryNode=1024',
    expected: {
      changes: {
        request: { partitions: ['short'], dependency: null },
        resources: { memoryPerNode: 1024, memoryPerCpu: null },
      },
    },
  },
  {
    command: 'scontrol update NodeName=n[2-3] State=drain Reason="bad fan"',
    expected: { nodes: [1, 2], state: 'DRAIN', changes: { Reason: 'bad fan' } },
  },
  { command: 'scontrol update nodename=n1 state=idle', expected: { kind: 'update-nodes', state: 'RESUME' } },
  {
    command: 'scontrol update PartitionName=gpu MaxTime=UNLIMITED QOS=',
    expected: { name: 'gpu', changes: { MaxTime: Infinity, QOS: null } },
  },
  {
    command: 'scontrol create PartitionName=new Nodes=n4',
    expected: { partition: { name: 'new', Nodes: [3], PriorityTier: 1 } },
  },
  {
    command: 'scontrol create reservation starttime=2024-04-02 endtime=2024-04-03 user=root flags=maint nodes=all',
    expected: { reservation: { name: 'root_2', StartTime: { at: 86_400 }, Nodes: 'ALL', Flags: ['MAINT'] } },
  },
  {
    command: 'scontrol update ReservationName=r Users+=bo Duration=5',
    expected: { changes: { Duration: 5 }, amendments: [{ field: 'Users', add: ['bo'] }] },
  },
  { command: 'scontrol delete res r', expected: { kind: 'delete-reservation', name: 'r' } },
  {
    command: 'sacctmgr -i mod qos where name=CAP set MaxTRESPU=gres/gpu=-1 MaxWall=-1 Flags+=NoDecay',
    expected: {
      names: ['cap'],
      changes: { MaxTRESPerUser: new Map([['gres/gpu', Infinity]]), MaxWall: null },
      amendments: [{ field: 'Flags', add: ['NoDecay'], remove: [] }],
    },
  },
  {
    command: 'sacctmgr modify account lab set GrpCPUs=8 GrpNodes=2',
    expected: {
      changes: {
        GrpTRES: new Map([
          ['cpu', 8],
          ['node', 2],
        ]),
      },
    },
  },
  {
    command: 'sacctmgr modify user set Fairshare=5 where account=lab',
    expected: { kind: 'modify-association', account: 'lab', changes: { Fairshare: 5 } },
  },
  {
    command: 'sacctmgr modify user al set QOS-=high',
    expected: { users: ['al'], amendments: [{ field: 'QOS', remove: ['high'] }] },
  },
  {
    command: 'sacctmgr add qos low Priority=1',
    expected: { kind: 'add-qos', qos: { name: 'low', Priority: 1, UsageFactor: 1 } },
  },
  { command: 'sacctmgr add account bio Parent=lab', expected: { account: { name: 'bio', Parent: 'lab' } } },
  {
    command: 'sacctmgr add user bo account=lab qos+=high',
    expected: { user: 'bo', association: { Account: 'lab', QOS: ['+high'] } },
  },
])('parses the event command $command', ({ command, expected }) =>
  expect(parseEventCommands({ command })).toMatchObject([expected]),
);

test.for([
  { command: 'scontrol update NodeName=n1 State=DOWN', expectedMessage: 'requires a Reason' },
  { command: 'scontrol update NodeName=n1 CPUs=2', expectedMessage: "cannot change a node's CPUs" },
  { command: 'scontrol update PartitionName=gpus State=UP', expectedMessage: "did you mean 'gpu'?" },
  { command: 'scontrol delete ReservationName=other', expectedMessage: "there is no reservation 'other'" },
  { command: 'sacctmgr modify qos cap MaxJobs=1', expectedMessage: 'requires a `set` clause' },
  { command: 'scancel', expectedMessage: 'requires a job ID or a filter' },
  { command: 'touch file', expectedMessage: "expected scontrol, scancel or sacctmgr, got 'touch'" },
])('reports an error for the event command $command', ({ command, expectedMessage }) => {
  expect(collectDiagnostics(() => parseEventCommands({ command }))).toEqual([expect.stringContaining(expectedMessage)]);
});

test('an unmodelled command produces a caveat and no event', () => {
  expect(loadWithBase('events: [{at: 0, command: scontrol top 1}]')).toMatchObject({
    events: [],
    caveats: [{ setting: 'events.1', message: 'scontrol top is not modelled' }],
  });
});

test('an event with `user` keeps the user, and resolves --me to it', () => {
  expect(loadWithBase('events: [{cron: "0 0 * * sat", user: al, command: scancel --me}]').events).toMatchObject([
    { cron: '0 0 * * sat', user: 'al', command: { filter: { user: 'al' } } },
  ]);
});

test('`set` accepts PATH=VALUE or a partial scenario', () => {
  const expected = [{ kind: 'update-nodes', nodes: [0], changes: { Gres: [{ name: 'gpu', type: 'a100', count: 2 }] } }];
  expect(parseEventCommands({ set: 'nodes.n1.Gres=gpu:a100:2' })).toEqual(expected);
  expect(parseEventCommands({ set: { nodes: { n1: { gres: 'gpu:a100:2' } } } })).toEqual(expected);
});

test('setting one scheduler parameter keeps the values from the base and from earlier events', () => {
  const { events } = loadWithBase(`events:
  - {at: 2h, set: config.SchedulerParameters.bf_resolution=5}
  - {at: 1h, set: config.SchedulerParameters.bf_window=7}`);
  expect(events[0].command.changes.SchedulerParameters).toMatchObject({
    bf_interval: 60,
    bf_window: 7,
    bf_resolution: 5,
  });
  expect(events[1].command.changes.SchedulerParameters.bf_resolution).toBe(60);
});
