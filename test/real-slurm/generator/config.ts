import type { Settings } from '../scenario.ts';
import { type GeneratedCluster, generateMinutes } from './cluster.ts';

function generateSelection({ random, groups }: GeneratedCluster): Settings {
  if (random.hasFeature('linear', 0.04))
    return { SelectType: 'select/linear', ...(random.nextBoolean(0.5) && { SelectTypeParameters: 'CR_Memory' }) };
  const unit = random.hasFeature('cr-cpu') ? 'CR_CPU' : random.hasFeature('cr-socket', 0.04) ? 'CR_Socket' : 'CR_Core';
  const countsMemory = random.nextBoolean(0.7);
  const flags = ['CR_ONE_TASK_PER_CORE', 'CR_CORE_DEFAULT_DIST_BLOCK', 'CR_LLN', 'CR_Pack_Nodes'].filter((flag) =>
    random.hasFeature(flag, 0.06),
  );
  const settings: Settings = { SelectTypeParameters: [countsMemory ? `${unit}_Memory` : unit, ...flags].join() };
  if (random.nextBoolean(countsMemory ? 0.9 : 0.3)) {
    if (random.nextBoolean(0.85)) settings.DefMemPerCPU = random.pick([500, 1000, 2000]);
    else settings.DefMemPerNode = 4000;
  }
  if (random.hasFeature('max-mem-per-cpu', 0.06) && !settings.DefMemPerNode) settings.MaxMemPerCPU = 4000;
  if (groups[0].gpus && random.hasFeature('cluster-gpu-defaults', 0.05))
    settings[random.pick(['DefCpuPerGPU', 'DefMemPerGPU'])] = 2;
  if (settings.DefMemPerGPU) settings.DefMemPerGPU = 4000;
  return settings;
}

function generateSchedulerParameters(cluster: GeneratedCluster): string {
  const { random, step } = cluster;
  const values: Record<string, number> = {
    sched_interval: random.pick([120, 180, step]),
    default_queue_depth: random.nextInt(2, 8),
    partition_job_depth: random.nextInt(2, 6),
    sched_max_job_start: random.nextInt(1, 3),
    bf_window: generateMinutes(cluster, 0.2, 1.5),
    bf_resolution: random.pick([30, 120, 300, 600]),
    bf_max_job_test: random.nextInt(3, 12),
    bf_max_job_user: random.nextInt(1, 4),
    bf_max_job_part: random.nextInt(2, 6),
    bf_max_job_user_part: random.nextInt(1, 3),
    bf_max_job_assoc: random.nextInt(1, 4),
    bf_max_job_start: random.nextInt(1, 2),
    bf_max_job_array_resv: random.nextInt(1, 3),
    bf_job_part_count_reserve: random.nextInt(1, 3),
    bf_min_age_reserve: generateMinutes(cluster, 0.05, 0.2) * 60,
    bf_min_prio_reserve: random.pick([100, 1000, 5000]),
    bf_window_linear: random.pick([60, 300]),
    bf_node_space_size: random.nextInt(4, 12),
  };
  const flags =
    'defer defer_batch assoc_limit_stop pack_serial_at_end time_min_as_soft_limit bf_continue bf_busy_nodes bf_one_resv_per_job bf_running_job_reserve';
  const interval = random.hasFeature('slow-backfill')
    ? random.pick([120, 180, 300])
    : Math.max(step, random.pick([30, 30, 60]));
  return [
    `bf_interval=${interval}`,
    ...Object.entries(values).flatMap(([name, value]) =>
      random.hasFeature(name, /window$|resolution/.test(name) ? 0.2 : 0.04) ? `${name}=${value}` : [],
    ),
    ...flags.split(' ').filter((flag) => random.hasFeature(flag, 0.05)),
    ...(random.hasFeature('licences') && random.hasFeature('bf_licenses', 0.3) ? ['bf_licenses'] : []),
  ].join();
}

function generatePriority(cluster: GeneratedCluster): Settings {
  const { random } = cluster;
  if (random.hasFeature('priority-basic', 0.07)) return { PriorityType: 'priority/basic' };
  const settings: Settings = {};
  const probabilities = { Fairshare: 0.55, Age: 0.55, JobSize: 0.3, QOS: 0.5, Partition: 0.3, Assoc: 0.12 };
  for (const [factor, probability] of Object.entries(probabilities)) {
    if (random.hasFeature(`weight-${factor}`, probability))
      settings[`PriorityWeight${factor}`] = random.pick([1000, 2000, 10000, 100000]);
  }
  if (random.hasFeature('weight-TRES'))
    settings.PriorityWeightTRES = `CPU=1000,Mem=${random.pick([500, 2000])}${cluster.groups[0].gpus ? ',GRES/gpu=4000' : ''}`;
  if (random.nextBoolean(0.7)) settings.PriorityMaxAge = random.pick(['20', '1:00:00', '1-0']);
  if (random.nextBoolean(0.6)) settings.PriorityDecayHalfLife = random.pick(['15', '2:00:00', '14-0']);
  if (random.hasFeature('calc-period', 0.25)) settings.PriorityCalcPeriod = random.pick([1, 2, 3, 10]);
  if (random.hasFeature('favor-small')) settings.PriorityFavorSmall = 'YES';
  if (random.hasFeature('usage-reset'))
    settings.PriorityUsageResetPeriod = random.pick(['DAILY', 'WEEKLY', 'MONTHLY', 'QUARTERLY']);
  const rareFlags =
    'SMALL_RELATIVE_TO_TIME ACCRUE_ALWAYS INCR_ONLY MAX_TRES NO_NORMAL_ASSOC NO_NORMAL_PART NO_NORMAL_QOS CALCULATE_RUNNING';
  const flags = rareFlags.split(' ').filter((flag) => random.hasFeature(flag, 0.04));
  if (random.hasFeature('classic-fairshare', 0.15)) {
    flags.push('NO_FAIR_TREE');
    if (random.nextBoolean(0.3)) settings.FairShareDampeningFactor = random.nextInt(2, 5);
  }
  if (flags.length) settings.PriorityFlags = flags.join();
  return settings;
}

function generatePreemption({ random }: GeneratedCluster): Settings {
  const type = random.hasFeature('preempt-partition')
    ? 'partition_prio'
    : random.hasFeature('preempt-qos')
      ? 'qos'
      : undefined;
  if (!type) return {};
  const settings: Settings = {
    PreemptType: `preempt/${type}`,
    PreemptMode: random.pick(['REQUEUE', 'REQUEUE', 'CANCEL']),
  };
  settings.MessageTimeout = 100; // The recorder's own. A preemptor waits that long before it preempts again.
  if (random.hasFeature('exempt-time', 0.2)) settings.PreemptExemptTime = `00:0${random.nextInt(2, 9)}:00`;
  if (random.hasFeature('preempt-order', 0.25))
    settings.PreemptParameters = random.pick(['youngest_first', 'strict_order', 'reorder_count=2']);
  return settings;
}

export function generateConfig(cluster: GeneratedCluster): Settings {
  const { random } = cluster;
  const config = {
    ...generateSelection(cluster),
    SchedulerParameters: generateSchedulerParameters(cluster),
    ...generatePriority(cluster),
    ...generatePreemption(cluster),
  } as Settings;
  if (random.hasFeature('builtin', 0.02)) config.SchedulerType = 'sched/builtin';
  if (random.hasFeature('enforce', 0.25)) {
    config.AccountingStorageEnforce = random.pick([
      'safe,qos',
      'safe,qos',
      'associations,limits,qos,safe',
      'limits',
      'associations,qos',
    ]);
  }
  if (random.hasFeature('enforce-part-limits')) config.EnforcePartLimits = random.pick(['ALL', 'ANY']);
  if (random.hasFeature('licences')) config.Licenses = `matlab:${random.nextInt(2, 5)},ansys:${random.nextInt(4, 10)}`;
  if (random.hasFeature('over-time')) config.OverTimeLimit = random.nextInt(1, 5);
  if (random.hasFeature('no-requeue', 0.05)) config.JobRequeue = 0;
  if (random.hasFeature('min-job-age', 0.05)) config.MinJobAge = random.pick([120, 600, 3600]);
  if (random.hasFeature('dependencies', 0.25) && random.nextBoolean(0.25))
    config.DependencyParameters = 'kill_invalid_depend';
  if (random.hasFeature('reservations', 0.2) && random.nextBoolean(0.2)) config.ResvOverRun = random.nextInt(1, 5);
  return config;
}
