/** Caches the results of `compute` in a Map. A result of undefined is recomputed. */
export function memoize<Key, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const cache = new Map<Key, Result>();
  // This runs for every job of a trace, so a cache hit costs one lookup and allocates no closure.
  return (key) => {
    let result = cache.get(key);
    if (result === undefined) {
      result = compute(key);
      cache.set(key, result);
    }
    return result;
  };
}
