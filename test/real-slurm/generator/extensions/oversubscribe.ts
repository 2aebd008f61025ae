// OverSubscribe=YES and FORCE on partitions, and `--oversubscribe` on jobs.
import type { Scenario } from '../../scenario.ts';
import type { SeededRandom } from '../seeded-random.ts';

export function addOversubscription(scenario: Scenario, random: SeededRandom): void {
  if (scenario.config?.SelectType === 'select/linear') return;
  const modes = random.hasFeature('oversubscribe-force', 0.6)
    ? ['FORCE:2', 'FORCE:2', 'FORCE:3', 'FORCE', 'FORCE:1']
    : ['YES:2', 'YES:2', 'YES:3', 'YES'];
  for (const [index, partition] of Object.values(scenario.partitions).entries())
    if (index === 0 || random.nextBoolean(0.5)) partition.OverSubscribe = random.pick(modes);
  // Otherwise memory is often exhausted before a core is shared.
  if (random.hasFeature('ample-memory', 0.6))
    for (const node of Object.values(scenario.nodes)) node.RealMemory = Number(node.RealMemory) * 4;
  const probability = modes[0].startsWith('YES') ? random.pick([0.5, 0.9]) : 0.1;
  for (const job of scenario.jobs)
    if (!job.sbatch.includes('--exclusive') && random.nextBoolean(probability)) job.sbatch += ' --oversubscribe';
}
