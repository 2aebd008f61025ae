// A random cluster with untidy features, and a workload for each of its stops.
import { formatDate, type GeneratedCluster, generateTime } from '../generator/cluster.ts';
import { generateEvents, generateReservations } from '../generator/events.ts';
import { generateJobs } from '../generator/jobs.ts';
import { SeededRandom } from '../generator/seeded-random.ts';
import { generateSetup } from '../generator/setup.ts';
import type { DaemonOptions } from '../recorder/configuration.ts';
import { duration, type Event, type Job, type Scenario, seconds } from '../scenario.ts';

export const STOPS_PER_CLUSTER = 4;

const START = '2024-04-01T00:00';
const WORKLOAD_MIN = 40;
/** Longer than a workload and its continuation, and a multiple of every PriorityCalcPeriod that is generated. */
const WORKLOAD_INTERVAL_SEC = 4 * 3600;

/** Shell patterns for a client's name and arguments. */
const FAILING_CALLS = `scontrol*reservation* scontrol*topology* scontrol*licenses* scontrol*assoc_mgr* scontrol*node*
scontrol*partition* scontrol*job* squeue* sacctmgr* sacctmgr*qos* sacctmgr*assoc* sdiag* sshare* sacct?-* sbatch*
sbatch*`.split(/\s/);

export interface Workload {
  /** The cluster, with the jobs and events up to the stop. */
  scenario: Scenario;
  stopSec: number;
  /** Further jobs of the same kind, from which the script for `check` is taken. */
  spareJobs: Job[];
  unknowns: string[];
  failingCall?: string;
  /** Whether root suspends a running job at the stop. */
  hasSuspension: boolean;
}

export interface LiveCase extends DaemonOptions {
  features: string[];
  hasSecondCluster: boolean;
  workloads: Workload[];
}

function generateFilter({ random, partitions }: GeneratedCluster): string {
  const partition = random.pick(partitions).name;
  const rule = random.pick([
    `if job.partition == nil and job.tres_per_node ~= nil then job.partition = "${partition}" end`,
    `if job.time_limit <= 10 then job.partition = "${partition}" end`,
    'if job.time_limit > 12 then job.time_limit = 12 end',
    'if job.time_limit > 15 then slurm.log_user("the site allows 15 minutes") return slurm.ERROR end',
  ]);
  // The rule also applies to an update of the time limit.
  return `function slurm_job_submit(job, partitions, uid)
  ${rule}
  return slurm.SUCCESS
end
function slurm_job_modify(job, record, partitions, uid)
  if job.time_limit == slurm.NO_VAL then return slurm.SUCCESS end
  return slurm_job_submit(job, partitions, uid)
end`;
}

/** Changes to single array tasks, and changes that only root may make. */
function* generateJobEvents(site: GeneratedCluster, job: Job): Generator<Event> {
  const { random } = site;
  const at = duration(seconds(job.at) + generateTime(site, 0.02, 0.15));
  const isArray = / -a /.test(job.sbatch);
  const id = isArray ? `${job.id}_${random.nextInt(1, 3)}` : job.id;
  if (isArray && random.hasFeature('task-changes', 0.6)) {
    const update = `update JobId=${id} ${random.pick(['TimeLimit=3', 'Nice=200'])}`;
    const command = random.pick([`requeue ${id}`, `requeuehold ${id}`, `hold ${id}`, update]);
    yield { at, user: job.user, command: `scontrol ${command}` };
  } else if (random.hasFeature('root-changes', 0.4) && random.nextBoolean(0.12)) {
    const change = random.pick([
      'TimeLimit=2-00:00:00',
      'TimeLimit=50',
      `Priority=${random.pick([1, 3000, 900000])}`,
      'Nice=-5000',
      `Partition=${random.pick(site.partitions).name}`,
      `QOS=${random.pick(site.qos)}`,
    ]);
    yield { at, command: `scontrol update JobId=${id} ${change}` };
  }
}

function generateWorkload(site: GeneratedCluster, cluster: Scenario, clusterUnknowns: string[]): Workload {
  const { random } = site;
  const stopSec = random.nextInt(6, WORKLOAD_MIN * 0.7) * 60;
  const isBeforeStop = ({ at }: { at?: string }): boolean => seconds(at) <= stopSec;
  const reservations = [...generateReservations(site)];
  const scenario = { ...cluster, start: site.start, jobs: generateJobs(site).filter(isBeforeStop) };
  const events = [
    ...reservations,
    ...generateEvents(site, scenario),
    ...scenario.jobs.flatMap((job) => [...generateJobEvents(site, job)]),
  ];
  const unknowns = [...clusterUnknowns];
  const hasSuspension = random.nextBoolean(0.04);
  if (hasSuspension) unknowns.push('suspension');
  const failingCall = random.nextBoolean(0.15) ? random.pick(FAILING_CALLS) : undefined;
  if (failingCall) unknowns.push(`failure of ${failingCall}`);
  scenario.events = events.filter(isBeforeStop);
  return { scenario, stopSec, spareJobs: generateJobs(site), unknowns, failingCall, hasSuspension };
}

export function generateLiveCase(seed: number, release: string): LiveCase {
  const random = new SeededRandom(seed);
  const base = { random, start: START, step: random.pick([60, 60, 30]), minutes: WORKLOAD_MIN };
  // A feature keeps the probability of its first use, so this raises the generator's own.
  random.hasFeature('arrays', 0.6);
  const { cluster: site, setup: cluster } = generateSetup(base, release, { hasReservations: false });
  const { config } = cluster;
  const pickSome = (list: string): string => random.sample(list.split(','), random.nextInt(1, 4)).join();
  if (random.hasFeature('private-slurmctld', 0.15))
    config.PrivateData = pickSome('jobs,usage,accounts,users,reservations,nodes,partitions');
  const slurmdbd = random.hasFeature('private-slurmdbd')
    ? [`PrivateData=${pickSome('accounts,users,jobs,usage')}`]
    : [];
  const jobSubmit = random.hasFeature('lua-filter') ? generateFilter(site) : undefined;
  const unknowns = [
    ...(config.PrivateData ? [`slurm.conf PrivateData=${config.PrivateData}`] : []),
    ...slurmdbd.map((setting) => `slurmdbd.conf ${setting}`),
    ...(jobSubmit ? ['job_submit.lua'] : []),
  ];
  const workloads = Array.from({ length: STOPS_PER_CLUSTER }, (_, index) => {
    const start = formatDate(site, index * WORKLOAD_INTERVAL_SEC).slice(0, 16);
    return generateWorkload({ ...site, start, reservations: [] }, cluster, unknowns);
  });
  const hasSecondCluster = random.hasFeature('second-cluster', 0.7);
  return { features: random.enabledFeatures, slurmdbd, jobSubmit, hasSecondCluster, workloads };
}
