// Preemption by suspension, `scontrol suspend` and `resume`, and preemption for licenses.
import { duration, type Scenario, seconds } from '../../scenario.ts';
import type { SeededRandom } from '../seeded-random.ts';

/** Adds a partition with the nodes of the default one and a higher tier, and moves some jobs to it. */
function addPreemptingPartition(scenario: Scenario, random: SeededRandom, mode: string): void {
  const partitions = Object.values(scenario.partitions);
  const { Nodes } = partitions.find(({ Default }) => Default === 'YES') ?? partitions[0];
  scenario.config = {
    ...scenario.config,
    PreemptType: 'preempt/partition_prio',
    PreemptMode: mode,
    MessageTimeout: 100,
  };
  scenario.partitions.urgent = { Nodes, PriorityTier: 10 };
  for (const job of scenario.jobs)
    if (seconds(job.at) > 0 && !/(?:^| )(?:-p|--partition)/.test(job.sbatch) && random.nextBoolean(0.4))
      job.sbatch += ' -p urgent';
}

/** A suspended job keeps its memory, so it would otherwise seldom leave enough for another. */
function addMemory(scenario: Scenario, random: SeededRandom): void {
  if (!random.hasFeature('ample-memory', 0.8)) return;
  for (const node of Object.values(scenario.nodes)) node.RealMemory = Number(node.RealMemory) * 4;
  if (!Object.keys(scenario.config ?? {}).some((key) => key.startsWith('DefMemPer')))
    scenario.config = { ...scenario.config, DefMemPerCPU: 500 };
}

export function addGangSuspension(scenario: Scenario, random: SeededRandom): void {
  random.hasFeature('gang', 1);
  addPreemptingPartition(scenario, random, 'SUSPEND,GANG');
  addMemory(scenario, random);
  if (!random.hasFeature('oversubscribe-force-1', 0.5)) return;
  for (const partition of Object.values(scenario.partitions)) partition.OverSubscribe ??= 'FORCE:1';
}

export function addSuspendCommands(scenario: Scenario, random: SeededRandom): void {
  random.hasFeature('suspend-commands', 1);
  addMemory(scenario, random);
  const events = random.sample(scenario.jobs, Math.min(5, scenario.jobs.length)).flatMap(({ id, at }) => {
    const suspendSec = seconds(at) + 60 * random.nextInt(1, 4);
    const nextCommand = random.pick(['scontrol resume', 'scontrol resume', 'scontrol resume', 'scancel']);
    return [
      { at: duration(suspendSec), command: `scontrol suspend ${id}` },
      { at: duration(suspendSec + 60 * random.nextInt(1, 12)), command: `${nextCommand} ${id}` },
    ];
  });
  scenario.events = [...(scenario.events ?? []), ...events].sort((a, b) => seconds(a.at) - seconds(b.at));
}

export function addLicensePreemption(scenario: Scenario, random: SeededRandom): void {
  random.hasFeature('reclaim_licenses', 1);
  addPreemptingPartition(scenario, random, random.pick(['REQUEUE', 'CANCEL']));
  const { Licenses, PreemptParameters } = scenario.config ?? {};
  scenario.config = {
    ...scenario.config,
    Licenses: [Licenses, `solver:${random.nextInt(2, 4)}`].filter(Boolean).join(),
    PreemptParameters: [PreemptParameters, 'reclaim_licenses'].filter(Boolean).join(),
  };
  for (const job of scenario.jobs)
    if (!job.sbatch.includes('-L ') && random.nextBoolean(0.6)) job.sbatch += ` -L solver:${random.nextInt(1, 2)}`;
}
