// Commands of administrators and users. Slurm may reject one, which the recording then lists.
import { duration, type Event, type Job, type Scenario, seconds } from '../scenario.ts';
import { formatDate, type GeneratedCluster, generateMinutes, generateTime, listNodeNames } from './cluster.ts';
import { ASSOCIATION_LIMITS, QOS_LIMITS } from './limits.ts';

const createEvent = (at: number, command: string, user?: string): Event => ({
  at: duration(at),
  ...(user && { user }),
  command,
});

/** Generated before the jobs, which may request them. */
export function* generateReservations(cluster: GeneratedCluster): Generator<Event> {
  const { random } = cluster;
  const createReservation = (at: number, name: string, rest: string): Event => {
    const start = formatDate(cluster, Math.ceil((at + generateTime(cluster, 0.03, 0.4)) / 60) * 60);
    return createEvent(
      at,
      `scontrol create reservation ReservationName=${name} StartTime=${start} Duration=${generateMinutes(cluster, 0.1, 0.35)} ${rest}`,
    );
  };
  if (random.hasFeature('maintenance', 0.1)) {
    const nodes = random.nextBoolean(0.6) ? 'ALL' : random.pick(cluster.groups).hostlist;
    yield createReservation(
      generateTime(cluster, 0, 0.2),
      'maint',
      `Users=root Flags=MAINT,IGNORE_JOBS Nodes=${nodes}`,
    );
  }
  if (!random.hasFeature('reservations')) return;
  const from = random.nextBoolean(0.6) ? 0 : generateTime(cluster, 0, 0.2);
  const account = cluster.users[0].accounts[0];
  const byAccount = random.nextBoolean(0.5);
  const users = cluster.users
    .filter((user, index) => (byAccount ? user.accounts.includes(account) : index < 2))
    .map(({ name }) => name);
  const flags = [
    ...(from ? ['IGNORE_JOBS'] : []),
    ...['FLEX', 'MAGNETIC', 'NO_HOLD_JOBS_AFTER_END'].filter(() => random.nextBoolean(0.15)),
  ];
  const nodes = random.sample(cluster.partitions[0].nodeNames, random.nextInt(1, 2)).sort();
  const owners = byAccount ? `Accounts=${account}` : `Users=${users.join()}`;
  yield createReservation(
    from,
    'class',
    `${owners} Nodes=${nodes.join()}${flags.length ? ` Flags=${flags.join()}` : ''}`,
  );
  cluster.reservations.push({ name: 'class', from, users });
  const change = random.pick([
    'delete ReservationName=class',
    `update ReservationName=class Duration=${generateMinutes(cluster, 0.2, 0.5)}`,
  ]);
  if (random.nextBoolean(0.3)) yield createEvent(generateTime(cluster, 0.2, 0.5), `scontrol ${change}`);
}

function* generateHardwareEvents(cluster: GeneratedCluster): Generator<Event> {
  const { random } = cluster;
  for (const state of ['DRAIN', 'DOWN']) {
    for (const node of random.hasFeature(`node-${state}`, 0.15)
      ? random.sample(listNodeNames(cluster), random.nextInt(1, 2))
      : []) {
      const at = generateTime(cluster, 0.03, 0.5);
      yield createEvent(at, `scontrol update NodeName=${node} State=${state} Reason=repair`);
      if (random.nextBoolean(0.8))
        yield createEvent(at + generateTime(cluster, 0.05, 0.3), `scontrol update NodeName=${node} State=RESUME`);
    }
  }
  const update = `scontrol update PartitionName=${random.pick(cluster.partitions).name}`;
  if (random.hasFeature('partition-states')) {
    const at = generateTime(cluster, 0.05, 0.5);
    yield createEvent(at, `${update} State=${random.pick(['DOWN', 'DOWN', 'DRAIN', 'INACTIVE'])}`);
    yield createEvent(at + generateTime(cluster, 0.05, 0.2), `${update} State=UP`);
  }
  if (random.hasFeature('partition-changes', 0.08)) {
    const change = random.pick([
      `MaxTime=${generateMinutes(cluster, 0.2, 2)}`,
      `MaxNodes=${random.nextInt(1, 4)}`,
      `PriorityTier=${random.nextInt(1, 4)}`,
    ]);
    yield createEvent(generateTime(cluster, 0.1, 0.6), `${update} ${change}`);
  }
}

function* generateLimitEvents(cluster: GeneratedCluster, scenario: Scenario): Generator<Event> {
  const { random } = cluster;
  if (cluster.qos.length > 1 && random.hasFeature('qos-withdrawn', 0.05)) {
    yield createEvent(generateTime(cluster, 0.1, 0.5), `sacctmgr modify user ${cluster.users[0].name} set QOS-=high`);
  }
  for (
    let remainingCount = random.hasFeature('limit-changes', 0.2) ? random.nextInt(1, 3) : 0;
    remainingCount > 0;
    remainingCount--
  ) {
    const [entity, name, table] = random.pick([
      ['qos', random.pick(Object.keys(scenario.qos ?? {})), QOS_LIMITS],
      ['qos', 'normal', QOS_LIMITS],
      ['account', random.pick(cluster.accounts), ASSOCIATION_LIMITS],
      ['user', random.pick(cluster.users).name, ASSOCIATION_LIMITS],
    ] as const);
    const inUse = Object.keys(table).filter((limit) => random.hasFeature(limit));
    const limit = random.pick([...inUse, 'GrpTRES']);
    const value = !limit.includes('TRES') && random.nextBoolean(0.3) ? -1 : table[limit](cluster);
    const other = entity === 'qos' ? `Priority=${random.pick([0, 50, 200])}` : `Fairshare=${random.pick([1, 20, 100])}`;
    yield createEvent(
      generateTime(cluster, 0.1, 0.7),
      `sacctmgr modify ${entity} ${name} set ${random.nextBoolean(0.8) ? `${limit}=${value}` : other}`,
    );
  }
}

function generateJobChange(cluster: GeneratedCluster): string {
  const { random } = cluster;
  return random.pick([
    `TimeLimit=${generateMinutes(cluster, 0.05, 0.3)}`,
    `TimeLimit=${generateMinutes(cluster, 0.1, 0.8)}`,
    `Partition=${random.pick(cluster.partitions).name}`,
    `QOS=${random.pick(cluster.qos)}`,
    `Nice=${random.pick([0, 500, 5000])}`,
    `Priority=${random.pick([1, 500000])}`,
    'Dependency=',
    `Account=${random.pick(cluster.accounts)}`,
    `ExcNodeList=${random.pick(listNodeNames(cluster))}`,
    `MinMemoryNode=${random.pick([2000, 16000])}`,
    `StartTime=now+${generateMinutes(cluster, 0.02, 0.2)}minutes`,
  ]);
}

function generateCancellation({ random }: GeneratedCluster, job: Job): string {
  if (job.sbatch.includes(' -a ') && random.nextBoolean(0.5)) return `scancel ${job.id}_${random.nextInt(1, 3)}`;
  return random.nextBoolean(0.1) ? `scancel -u ${job.user} -t PENDING` : `scancel ${job.id}`;
}

function* generateJobEvents(cluster: GeneratedCluster, job: Job): Generator<Event> {
  const { random } = cluster;
  const at = seconds(job.at) + generateTime(cluster, 0.01, 0.12);
  const later = at + generateTime(cluster, 0.02, 0.2);
  const actor = random.nextBoolean(0.6) ? job.user : undefined;
  if (job.sbatch.includes(' -H')) {
    if (random.nextBoolean(0.8)) yield createEvent(at, `scontrol release ${job.id}`, actor);
  } else if (random.usesFeature('holds', 0.08)) {
    yield createEvent(at, `scontrol ${random.pick(['hold', 'hold', 'uhold', 'requeuehold'])} ${job.id}`, actor);
    if (random.nextBoolean(0.8)) yield createEvent(later, `scontrol release ${job.id}`, actor);
  } else if (random.hasFeature('cancels', 0.25) && random.nextBoolean(0.1))
    yield createEvent(at, generateCancellation(cluster, job), actor);
  else if (random.usesFeature('requeues', 0.1)) yield createEvent(at, `scontrol requeue ${job.id}`, actor);
  else if (random.hasFeature('job-changes', 0.2) && random.nextBoolean(0.12))
    yield createEvent(at, `scontrol update JobId=${job.id} ${generateJobChange(cluster)}`, actor);
}

export function* generateEvents(cluster: GeneratedCluster, scenario: Scenario): Generator<Event> {
  yield* generateHardwareEvents(cluster);
  yield* generateLimitEvents(cluster, scenario);
  for (const job of scenario.jobs) yield* generateJobEvents(cluster, job);
}
