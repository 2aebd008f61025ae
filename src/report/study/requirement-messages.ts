// The sentences for a sweep's requirements.
import type { Sweep, SweepPoint } from '../../study/sweep.ts';
import type { Threshold } from '../../study/thresholds.ts';
import { formatList } from '../format.ts';

/** `p95-wait<=2d; assertions (user-gpu-limit)`; '' if the point meets every requirement. */
export function formatUnmetRequirements({ requirements = [] }: SweepPoint): string {
  return requirements
    .filter(({ isMet }) => !isMet)
    .map(({ requirement, failedNames }) =>
      failedNames.length === 0
        ? requirement
        : `${requirement.replace(/^(assertions)=.*/, '$1')} (${formatList(failedNames, 'and', 2)})`,
    )
    .join('; ');
}

function formatThreshold({ requirement, metValue, failedValue, crossing }: Threshold, path: string): string {
  const formatNumber = (value: number): string => `${Number(value.toPrecision(3))}`;
  const interval =
    crossing?.low === undefined || crossing.high === undefined
      ? ''
      : ` (${formatNumber(crossing.low)} to ${formatNumber(crossing.high)})`;
  const interpolation = crossing && ` By interpolation, it is crossed at ${formatNumber(crossing.mean)}${interval}.`;
  return `${requirement} holds as far as ${path}=${metValue}, and fails at ${failedValue}.${interpolation ?? ''}`;
}

export function formatThresholds({ thresholds = [], axes }: Sweep): string[] {
  return thresholds.map((threshold) => formatThreshold(threshold, axes[0].path));
}
