import type { NodeIndex } from '../../model/cluster.ts';
import type { State } from './state.ts';

type FieldName = { [Key in keyof State]: State[Key] extends (...args: never) => unknown ? never : Key }[keyof State];
type ReaderName = 'getNameGroup' | 'getUsage' | 'listLiveJobs' | 'listPendingJobs';

/** State without its mutators. A function that takes this type can at most fill a cache. */
export type ReadonlyState = Readonly<Pick<State, FieldName | ReaderName>>;

/** Whether `node` is neither down nor drained. It can still be COMPLETING, or powering down. */
export function isInService({ downNodes, drainedNodes }: ReadonlyState, node: NodeIndex): boolean {
  return !downNodes.has(node) && !drainedNodes.has(node);
}
