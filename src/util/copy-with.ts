/**
 * Equivalent to `{ ...base, ...changes }`, for objects that are created in bulk and read in hot loops. If a spread adds
 * a field, V8 gives every result its own hidden class, and each later property access takes the slow path.
 */
export function copyWith<Base extends object, Changes extends object>(base: Base, changes: Changes): Base & Changes {
  return Object.assign({}, base, changes);
}
