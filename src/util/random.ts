import alea from 'seedrandom/lib/alea.js';

/** Returns uniformly distributed numbers in [0, 1). */
export type RandomStream = () => number;

/** Streams with different labels are independent. */
export function createRandomStream(seed: number, ...labels: readonly string[]): RandomStream {
  return alea(JSON.stringify([seed, ...labels]));
}
