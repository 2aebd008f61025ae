import { duration, type Job } from '../scenario.ts';
import { formatDate, type GeneratedCluster, generateMinutes, generateTime, type User } from './cluster.ts';
import { generateResources } from './requests.ts';

function* generateTimeOptions(cluster: GeneratedCluster, at: number, runtime: number): Generator<string> {
  const { random } = cluster;
  const minutes = Math.ceil(runtime / 60);
  const padded = Math.ceil(minutes * random.pick([0.7, 1, 1.2, 1.5, 1.5, 2, 2, 3]));
  const limit = random.hasFeature('round-limits', 0.3) ? Math.ceil(padded / 15) * 15 : padded;
  if (!(random.hasFeature('no-time-limit', 0.3) && random.nextBoolean(0.2))) {
    yield `-t ${random.usesFeature('long-limits', 0.15) ? random.pick(['4:00:00', '1-0', '2-0']) : limit}`;
    if (random.usesFeature('time-min', 0.3)) yield `--time-min=${Math.ceil(limit / random.nextInt(2, 4))}`;
  }
  if (random.usesFeature('deadlines'))
    yield `--deadline=${formatDate(cluster, Math.ceil(at / 60 + limit + generateMinutes(cluster, 0.02, 0.3)) * 60)}`;
  else if (random.usesFeature('begin'))
    yield `--begin=${random.nextBoolean(0.5) ? `now+${generateMinutes(cluster, 0.02, 0.2)}minutes` : formatDate(cluster, at + generateTime(cluster, 0, 0.2))}`;
}

function generateDependency({ random }: GeneratedCluster, id: number): string {
  const pickEarlierId = (): number => random.nextInt(Math.max(1, id - 8), id - 1);
  const kinds = [
    'afterok',
    'afterok',
    'afterany',
    'afterany',
    'afternotok',
    'after',
    ...(random.hasFeature('arrays') ? ['aftercorr'] : []),
  ];
  const generateTerm = (): string => `${random.pick(kinds)}:${pickEarlierId()}`;
  return random.pick([
    generateTerm(),
    generateTerm(),
    generateTerm(),
    `${generateTerm()}:${pickEarlierId()}`,
    `${generateTerm()},${generateTerm()}`,
    `${generateTerm()}?${generateTerm()}`,
    `after:${pickEarlierId()}+${random.nextInt(1, 9)}`,
  ]);
}

function* generateQueueOptions(cluster: GeneratedCluster, user: User, id: number, at: number): Generator<string> {
  const { random } = cluster;
  if (user.accounts.length > 1) yield `-A ${random.pick(user.accounts)}`;
  if (cluster.qos.length > 1 && random.nextBoolean(0.5))
    yield `-q ${random.pick(random.nextBoolean(0.9) ? user.qos : cluster.qos)}`;
  if (random.hasFeature('arrays', 0.3) && random.nextBoolean(0.12))
    yield `-a ${random.pick(['1-3', '0-3', '1-5', '1-7:2', '1,2'])}${random.pick(['', '', '%1', '%2'])}`;
  if (id > 1 && random.usesFeature('dependencies', 0.25)) {
    yield `-d ${generateDependency(cluster, id)}${random.nextBoolean(0.1) ? ' --kill-on-invalid-dep=yes' : ''}`;
  } else if (random.usesFeature('singleton', 0.35)) yield `-J ${random.pick(['train', 'train', 'post'])} -d singleton`;
  if (random.usesFeature('holds', 0.1)) yield '-H';
  if (random.usesFeature('nice')) yield `--nice=${random.pick([10, 100, 1000, 10000])}`;
  if (random.usesFeature('licences', 0.35))
    yield `-L ${random.pick(['matlab', 'matlab:2', 'ansys:3', 'matlab:1,ansys:2'])}`;
  if (random.usesFeature('requeue-options', 0.3)) yield random.pick(['--no-requeue', '--requeue']);
  const usableReservations = cluster.reservations.filter(({ from, users }) => from <= at && users.includes(user.name));
  if (usableReservations.length && random.nextBoolean(0.35))
    yield `--reservation=${random.pick(usableReservations).name}`;
}

function generateJob(cluster: GeneratedCluster, id: number, at: number): Job {
  const { random, partitions } = cluster;
  // The first users submit the most, as on any cluster.
  const user =
    cluster.users[Math.min(random.nextInt(0, cluster.users.length - 1), random.nextInt(0, cluster.users.length))];
  const runtime = random.nextBoolean(0.7) ? generateTime(cluster, 0.02, 0.18) : generateTime(cluster, 0.15, 0.45);
  const chosen = random.sample(
    partitions,
    random.hasFeature('several-partitions', 0.25) && random.nextBoolean(0.35) ? random.nextInt(2, 3) : 1,
  );
  const isDefault = chosen.length === 1 && chosen[0] === partitions[0];
  const options = [
    ...(isDefault ? [] : [`-p ${chosen.map(({ name }) => name).join()}`]),
    ...generateResources(cluster, chosen[0]),
    ...generateTimeOptions(cluster, at, runtime),
    ...generateQueueOptions(cluster, user, id, at),
  ];
  const job = { id, at: duration(at), user: user.name, runtime: duration(runtime), sbatch: options.join(' ') };
  return random.nextBoolean(0.1) ? { ...job, exit_code: 1 } : job;
}

export function generateJobs(cluster: GeneratedCluster): Job[] {
  const { random } = cluster;
  const times = Array.from({ length: random.nextInt(22, 36) }, () =>
    generateTime(cluster, 0, random.pick([0.15, 0.6, 0.6])),
  );
  const jobs: Job[] = [];
  for (const at of times.sort((a, b) => a - b)) {
    const job = generateJob(cluster, jobs.length + 1, at);
    jobs.push(job);
    // People submit the same script several times over.
    while (random.nextBoolean(0.15))
      jobs.push({ ...job, id: jobs.length + 1, runtime: duration(generateTime(cluster, 0.02, 0.2)) });
  }
  return jobs;
}
