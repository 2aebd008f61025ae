// Arithmetic on counts of CPUs, cores and tasks.

/** Means "unlimited" among counts that must stay small integers for V8. */
export const NO_LIMIT = 1 << 29;

export function floorDivide(dividend: number, divisor: number): number {
  return Math.floor(dividend / divisor);
}

export function ceilDivide(dividend: number, divisor: number): number {
  return Math.ceil(dividend / divisor);
}

export function roundDown(amount: number, step: number): number {
  return amount - (amount % step);
}

export function roundUp(amount: number, step: number): number {
  return ceilDivide(amount, step) * step;
}

/** For a few sockets, a loop is much faster than `TypedArray.set`. */
export function copyCounts(target: Int32Array, source: Int32Array): void {
  for (let i = 0; i < target.length; i++) target[i] = source[i];
}

/** Removes up to `surplus` cores, each from the eligible socket that has most, the lowest socket on ties. */
export function removeCoresEvenly(
  coresBySocket: Int32Array,
  socketCount: number,
  surplus: number,
  isEligible?: Uint8Array,
): void {
  let remaining = surplus;
  while (remaining > 0) {
    let maxCores = 0;
    let nextMaxCores = 0;
    let tiedSocketCount = 0;
    for (let socket = 0; socket < socketCount; socket++) {
      const cores = isEligible === undefined || isEligible[socket] === 1 ? coresBySocket[socket] : 0;
      if (cores > maxCores) {
        nextMaxCores = maxCores;
        maxCores = cores;
        tiedSocketCount = 1;
      } else if (cores === maxCores) tiedSocketCount++;
      else nextMaxCores = Math.max(nextMaxCores, cores);
    }
    if (maxCores === 0) break;
    const step = Math.max(1, Math.min(maxCores - nextMaxCores, floorDivide(remaining, tiedSocketCount)));
    for (let socket = 0; socket < socketCount && remaining > 0; socket++) {
      if (coresBySocket[socket] !== maxCores || (isEligible !== undefined && isEligible[socket] === 0)) continue;
      coresBySocket[socket] -= step;
      remaining -= step;
    }
  }
}
