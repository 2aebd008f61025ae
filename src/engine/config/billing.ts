import { BILLING, CPU } from '../../model/tres.ts';
import type { CompiledConfig } from './compiled-config.ts';

/** The partition's weighted sum of a job's TRES. Fair-share uses the exact value, and the billing TRES its integer part. */
export function computeBilling(cluster: CompiledConfig, partition: number, tres: readonly number[]): number {
  const weights = cluster.setup.partitions[partition].TRESBillingWeights;
  if (weights === undefined) return tres[CPU];
  const hasMaxTresGres = cluster.hasPriorityFlag('MAX_TRES_GRES');
  // 24.11 treats MAX_TRES_GRES as MAX_TRES (recording: ops-update-defaults-and-cpus).
  const isGresSummed = hasMaxTresGres && cluster.behaviours.supportsMaxTresGres;
  const usesMaxTres = hasMaxTresGres || cluster.hasPriorityFlag('MAX_TRES');
  const { names } = cluster.tres;
  let maxTerm = 0;
  let sum = 0;
  for (let index = 0; index < names.length; index++) {
    if (index === BILLING || tres[index] === 0) continue;
    const term = tres[index] * (weights.get(names[index]) ?? 0);
    if (usesMaxTres && (index < BILLING || (!isGresSummed && names[index].startsWith('gres/')))) {
      maxTerm = Math.max(maxTerm, term);
    } else {
      sum += term;
    }
  }
  return maxTerm + sum;
}
