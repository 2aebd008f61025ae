import { expect, test } from 'vitest';
import { Simulation } from '../../src/engine/simulation.ts';
import { loadText } from '../support/load.ts';

const CLUSTER = `
config: {AccountingStorageEnforce: limits, PriorityWeightFairshare: 1000, PriorityWeightQOS: 100}
nodes:
  n1: {CPUs: 8, RealMemory: 4000}
partitions:
  main: {Nodes: n1, Default: 'YES', DefMemPerCPU: 100}
qos:
  high: {Priority: 10}
accounts: {physics: {}, biology: {}}
users:
  alice: {Account: physics}
  bob: {Account: physics}
  carol: {Account: biology, QOS: high}
jobs:
  - {at: 0, user: alice, runtime: 1h, sbatch: -c 8}
  - {at: 1s, user: alice, runtime: 1m, sbatch: -c 2}
  - {at: 1s, user: bob, runtime: 1m, sbatch: -c 2}
  - {at: 1s, user: carol, runtime: 1m, sbatch: -c 2 -q high}
`;
const USERS = ['alice', 'bob', 'carol'];

const loadWithCommand = (command) => loadText(`${CLUSTER}events: [{at: 2m, command: ${command}}]`);
const listAssociations = ({ state }) => USERS.map((user) => state.cluster.associations.listForUser(user)[0]);
const listRequests = ({ state }) => state.listPendingJobs().map((job) => job.partitionRequests[0]);
const listUsersWithNewObject = (before, after) => USERS.filter((_, index) => before[index] !== after[index]);

test.each([
  ['sacctmgr modify user bob set MaxJobs=1', ['bob'], ['bob']],
  ['sacctmgr modify account physics set GrpJobs=5', ['alice', 'bob'], ['alice', 'bob']],
  ['sacctmgr add account chemistry', [], []],
  ['sacctmgr modify qos high set MaxWall=60', [], ['carol']],
  // The largest QOS priority normalizes the priority of every job.
  ['sacctmgr modify qos high set Priority=20', [], USERS],
  ['scontrol update PartitionName=main MaxNodes=1', [], USERS],
])(
  '`%s` replaces the associations of %j and the partition requests of %j',
  (command, associationUsers, requestUsers) => {
    const simulation = new Simulation(loadWithCommand(command)).runUntil(60);
    const [associations, requests] = [listAssociations(simulation), listRequests(simulation)];
    simulation.runUntil(120);
    expect(simulation.refusedEvents).toEqual([]);
    expect(listUsersWithNewObject(associations, listAssociations(simulation))).toEqual(associationUsers);
    expect(listUsersWithNewObject(requests, listRequests(simulation))).toEqual(requestUsers);
  },
);

test('forks that share caches apply only their own commands', () => {
  const simulation = new Simulation(loadText(CLUSTER)).runUntil(60);
  const forks = [1, 2].map((maxJobs) => {
    const { events } = loadWithCommand(`sacctmgr modify user bob set MaxJobs=${maxJobs}`);
    return simulation.fork().add({ events }).runUntil(120);
  });
  const listBobsLimits = (fork) => listRequests(fork)[1].limits.preSelectChecks.map(({ max }) => max);
  expect([simulation.runUntil(120), ...forks].map(listBobsLimits)).toEqual([[], [1], [2]]);
});
