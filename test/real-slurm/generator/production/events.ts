import { duration, type Event, epochOf, type Job, seconds } from '../../scenario.ts';
import { listNodeNames, type ProductionCluster } from './model.ts';

const createEvent = (timeMin: number, command: string): Event => ({ at: duration(timeMin * 60), command });

function* generateAdministratorEvents(cluster: ProductionCluster): Generator<Event> {
  const { random, durationMin } = cluster;
  for (const state of ['DRAIN', 'DOWN']) {
    if (!random.hasFeature(`node-${state}`, 0.25)) continue;
    const update = `scontrol update NodeName=${random.pick(listNodeNames(cluster.groups))}`;
    const timeMin = random.nextInt(1, durationMin / 2);
    yield createEvent(timeMin, `${update} State=${state} Reason=repair`);
    if (random.nextBoolean(0.6)) yield createEvent(timeMin + random.nextInt(5, 25), `${update} State=RESUME`);
  }
  if (random.hasFeature('maintenance', 0.1)) {
    const startSec = epochOf(cluster) + 60 * random.pick([50, 600, 1500, 3000]);
    const startTime = new Date(startSec * 1000).toISOString().slice(0, 19);
    const settings = `StartTime=${startTime} Duration=480 Users=root Flags=MAINT,IGNORE_JOBS Nodes=ALL`;
    yield createEvent(random.nextInt(1, 15), `scontrol create reservation ReservationName=maint ${settings}`);
  }
  if (random.hasFeature('limit-change', 0.1)) {
    const command = `sacctmgr modify qos normal set MaxJobsPerUser=${random.nextInt(3, 20)}`;
    yield createEvent(random.nextInt(5, durationMin - 10), command);
  }
}

function* generateJobEvents({ random, partitions }: ProductionCluster, jobs: Job[]): Generator<Event> {
  for (const { id, at } of random.sample(jobs, random.nextInt(0, 5))) {
    const timeMin = seconds(at) / 60 + random.nextInt(1, 10);
    const command = random.pick([
      `scancel ${id}`,
      `scancel ${id}`,
      `scontrol hold ${id}`,
      `scontrol requeue ${id}`,
      `scontrol update JobId=${id} TimeLimit=${random.pick([30, 120, 720])}`,
      `scontrol update JobId=${id} Partition=${random.pick(Object.keys(partitions))}`,
    ]);
    yield createEvent(timeMin, command);
    if (command.includes('hold')) yield createEvent(timeMin + random.nextInt(2, 15), `scontrol release ${id}`);
  }
}

export function generateEvents(cluster: ProductionCluster, jobs: Job[]): Event[] {
  const events = [...generateAdministratorEvents(cluster), ...generateJobEvents(cluster, jobs)];
  return events.sort((a, b) => seconds(a.at) - seconds(b.at));
}
