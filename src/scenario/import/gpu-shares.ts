import { findUnmatchedSharedGres, listGpuShares } from '../../model/shared-gres.ts';
import { parseNodeGres } from '../../slurm/gres.ts';
import { catchBadValue } from '../../util/bad-value.ts';
import type { Settings } from './imported-cluster.ts';

/**
 * Sets `GpuShares` of `node` to `counts`, unless they are the default. Returns false, and sets nothing, if they are not
 * one count per GPU with the totals of its `Gres`.
 */
export function setGpuShares(node: Settings, counts: readonly number[]): boolean {
  const Gres = counts.length > 0 ? (catchBadValue(() => parseNodeGres(node.get('Gres'))) ?? []) : [];
  const defaults = listGpuShares({ Gres });
  if (defaults.length !== counts.length || findUnmatchedSharedGres({ Gres, GpuShares: counts })) return false;
  if (defaults.some(({ count }, gpu) => count !== counts[gpu])) node.set('GpuShares', counts.join(','));
  return true;
}
