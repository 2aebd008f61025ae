import type { Settings } from '../../scenario.ts';
import type { SeededRandom } from '../seeded-random.ts';

/** Each parameter with its probability and its usual values; a flag has no values. */
const SCHEDULER_PARAMETERS: [name: string, probability: number, values?: number[]][] = [
  ['bf_continue', 0.7],
  ['bf_window', 0.75, [2880, 4320, 10080, 20160]],
  ['bf_resolution', 0.6, [120, 300, 600, 1800]],
  ['bf_max_job_test', 0.3, [30, 100, 1000]],
  ['bf_max_job_user', 0.4, [4, 8, 20]],
  ['bf_max_job_part', 0.15, [10, 50]],
  ['bf_max_job_user_part', 0.08, [3, 10]],
  ['bf_max_job_assoc', 0.05, [5, 10]],
  ['bf_max_job_start', 0.1, [5, 20]],
  ['bf_max_job_array_resv', 0.1, [2, 5, 50]],
  ['bf_min_age_reserve', 0.12, [300, 900]],
  ['bf_job_part_count_reserve', 0.06, [2, 10]],
  ['bf_busy_nodes', 0.15],
  ['bf_one_resv_per_job', 0.08],
  ['bf_running_job_reserve', 0.08],
  ['default_queue_depth', 0.3, [10, 20, 500]],
  ['partition_job_depth', 0.2, [5, 15, 100]],
  ['sched_max_job_start', 0.05, [5, 20]],
  ['sched_interval', 0.1, [120]],
  ['pack_serial_at_end', 0.15],
  ['defer', 0.12],
  ['assoc_limit_stop', 0.04],
  ['nohold_on_prolog_fail', 0.1],
];

const PRIORITY_WEIGHTS: [factor: string, probability: number][] = [
  ['Fairshare', 0.9],
  ['Age', 0.9],
  ['QOS', 0.7],
  ['Partition', 0.5],
  ['JobSize', 0.5],
];

function generateSchedulerParameters(random: SeededRandom): string {
  const parameters = SCHEDULER_PARAMETERS.filter(([name, probability]) => random.hasFeature(name, probability)).map(
    ([name, , values]) => (values ? `${name}=${random.pick(values)}` : name),
  );
  if (random.hasFeature('licenses', 0.2) && random.hasFeature('bf_licenses', 0.3)) parameters.push('bf_licenses');
  // The default of 30 doubles the recorder's steps, so it is rare.
  return [`bf_interval=${random.pick([30, 60, 60, 60, 60, 60, 120, 180])}`, ...parameters].join();
}

function generatePriority(random: SeededRandom): Settings {
  const settings: Settings = {
    PriorityDecayHalfLife: random.pick(['1-0', '7-0', '14-0']),
    PriorityMaxAge: random.pick(['1-0', '7-0']),
  };
  for (const [factor, probability] of PRIORITY_WEIGHTS) {
    if (random.nextBoolean(probability)) settings[`PriorityWeight${factor}`] = random.pick([1000, 10000, 100000]);
  }
  if (random.hasFeature('weight-TRES', 0.15)) settings.PriorityWeightTRES = 'CPU=1000,Mem=2000';
  if (random.hasFeature('favor-small', 0.15)) settings.PriorityFavorSmall = 'YES';
  const flags = ['MAX_TRES', 'NO_FAIR_TREE', 'SMALL_RELATIVE_TO_TIME', 'ACCRUE_ALWAYS'].filter((flag) =>
    random.hasFeature(flag),
  );
  if (flags.length) settings.PriorityFlags = flags.join();
  return settings;
}

function generatePreemption(random: SeededRandom): Settings {
  if (!random.hasFeature('qos-preemption') && !random.hasFeature('partition-preemption')) return {};
  const settings: Settings = {
    PreemptType: random.hasFeature('qos-preemption') ? 'preempt/qos' : 'preempt/partition_prio',
    PreemptMode: random.pick(['REQUEUE', 'REQUEUE', 'CANCEL']),
  };
  if (random.hasFeature('exempt-time', 0.15)) settings.PreemptExemptTime = '00:05:00';
  if (random.hasFeature('preempt-order', 0.3))
    settings.PreemptParameters = random.pick(['youngest_first', 'strict_order']);
  return settings;
}

export function generateConfig(random: SeededRandom): Settings {
  const unit = random.hasFeature('cr-cpu', 0.15) ? 'CR_CPU_Memory' : 'CR_Core_Memory';
  const flags = ['CR_CORE_DEFAULT_DIST_BLOCK', 'CR_ONE_TASK_PER_CORE', 'CR_Pack_Nodes'].filter(
    (flag) => unit === 'CR_Core_Memory' && random.hasFeature(flag, 0.1),
  );
  const config: Settings = {
    SelectTypeParameters: [unit, ...flags].join(),
    DefMemPerCPU: random.pick([512, 1000]),
    SchedulerParameters: generateSchedulerParameters(random),
    MessageTimeout: random.pick([20, 60, 100]),
    ...generatePriority(random),
    ...generatePreemption(random),
  };
  if (random.hasFeature('safe', 0.4)) config.AccountingStorageEnforce = 'associations,limits,qos,safe';
  if (random.hasFeature('enforce-part-limits', 0.4)) config.EnforcePartLimits = random.pick(['ALL', 'ANY']);
  if (random.hasFeature('licenses')) config.Licenses = `matlab:${random.nextInt(3, 6)}`;
  if (random.hasFeature('kill-invalid-depend', 0.4)) config.DependencyParameters = 'kill_invalid_depend';
  if (random.hasFeature('over-time', 0.1)) config.OverTimeLimit = 5;
  return config;
}
