// Reads and resets the cluster as root, from whom PrivateData hides nothing.
import type { Cluster } from '../recorder/cluster.ts';
import type { Sandbox } from '../recorder/sandbox.ts';
import type { Scenario } from '../scenario.ts';
import { CLUSTER_NAME, type ClusterState, type QueuedJob } from './stop-record.ts';

const REQUEST_FIELDS = `Partition,Dependency,QOS,Account,TimeLimit,Nice,NumTasks,MinCpus,MinMemory,Feature,ReqNodes,\
ExcNodes,Reservation,Licenses,tres-per-job,tres-per-node,tres-per-task`;
const ASSOCIATION_FIELDS = `Share,Priority,QOS,DefaultQOS,GrpJobs,GrpJobsAccrue,GrpSubmit,GrpTRES,GrpTRESMins,\
GrpTRESRunMins,GrpWall,MaxJobs,MaxJobsAccrue,MaxSubmit,MaxTRES,MaxTRESMins,MaxTRESPerNode,MaxWall`;

const splitLines = (text: string): string[] => text.split('\n').filter(Boolean);

export function readJobs(sandbox: Sandbox): QueuedJob[] {
  // A feature expression may contain `|`.
  const format = `JobArrayID,UserName,State,Reason,PriorityLong,${REQUEST_FIELDS}`.replace(/,|$/g, ':^$&');
  return splitLines(sandbox.runCommand('squeue', '--noheader', '--all', '--array', '--Format', format)).map((line) => {
    const [id, user, state, reason, priority, ...request] = line.split('^');
    return {
      id,
      user,
      state: /_HOLD|SPECIAL_EXIT/.test(state) ? 'PENDING' : state,
      reason,
      partitions: request[0].split(','),
      dependency: request[1].replace('(null)', ''),
      isHeld: priority === '0',
      request: request.join(' '),
    };
  });
}

export function readClusterState(sandbox: Sandbox): ClusterState {
  const readTable = (keyLength: number, ...args: string[]): Record<string, string> =>
    Object.fromEntries(
      splitLines(sandbox.runCommand('sacctmgr', '-nP', 'show', ...args)).map((line) => [
        line.split('|', keyLength).join('|'),
        line,
      ]),
    );
  return {
    jobs: readJobs(sandbox),
    associations: readTable(4, 'assoc', 'WOPLimits', `format=Cluster,Account,User,Partition,${ASSOCIATION_FIELDS}`),
    qos: readTable(1, 'qos'),
  };
}

/** Adds a cluster without a slurmctld to the database, where every user has an association with every account. */
export function addSecondCluster(sandbox: Sandbox): void {
  const rows = splitLines(sandbox.runCommand('sacctmgr', '-nP', 'show', 'assoc', 'format=Account,User'));
  const pairs = rows.map((row) => row.split('|')).filter(([account]) => account !== 'root');
  const accounts = new Set(pairs.map(([account]) => account));
  const users = new Set(pairs.map(([, user]) => user).filter(Boolean));
  const addEntity = (...args: string[]): string => sandbox.runCommand('sacctmgr', '-i', 'add', ...args);
  addEntity('cluster', 'other');
  addEntity('account', [...accounts].join(), 'Cluster=other');
  addEntity('user', [...users].join(), `Account=${[...accounts].join()}`, 'Cluster=other');
}

/** Budgets are sized for one workload, so without a reset they would block nearly every job of the later ones. */
function resetBudgets(sandbox: Sandbox, { qos = {}, accounts = {}, users }: Scenario): void {
  if (!/GrpTRESMins|GrpWall/.test(JSON.stringify([qos, accounts, users]))) return;
  for (const [entity, names] of [
    ['qos', qos],
    ['account', accounts],
  ] as const) {
    const conditions = [`Name=${Object.keys(names).join()}`, `Cluster=${CLUSTER_NAME}`];
    sandbox.runCommand('sacctmgr', '-i', 'modify', entity, 'where', ...conditions, 'set', 'RawUsage=0');
  }
}

/** Empties the queue and undoes outages. Changes to limits remain, and so does usage if there are no budgets. */
export function resetCluster(cluster: Cluster, scenario: Scenario): void {
  const { sandbox } = cluster;
  const users = new Set(readJobs(sandbox).map(({ user }) => user));
  for (const user of users) sandbox.runCommand('scancel', '--user', user);
  cluster.readStableQueue();
  for (const [setting] of sandbox.runCommand('scontrol', 'show', 'reservation').matchAll(/ReservationName=\S+/g))
    sandbox.runCommand('scontrol', 'delete', setting);
  for (const [name, { State = 'UP' }] of Object.entries(scenario.partitions))
    sandbox.runCommand('scontrol', 'update', `PartitionName=${name}`, `State=${State}`);
  const nodes = new Set(splitLines(sandbox.runCommand('sinfo', '-haN', '--states=down,drain', '--format=%N')));
  if (nodes.size > 0) sandbox.runCommand('scontrol', 'update', `NodeName=${[...nodes].join()}`, 'State=RESUME');
  resetBudgets(sandbox, scenario);
  cluster.propagateChanges();
}
