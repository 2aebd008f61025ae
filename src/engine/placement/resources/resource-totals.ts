import type { SelectionRequest } from '../request/selection-request.ts';
import type { AvailableResources } from './available-resources.ts';

/** The sum of the usable resources of several nodes. */
export class ResourceTotals {
  nodeCount = 0;
  cpus = 0;
  /** In the order of `request.gres`. Maintained only if `request.hasGresTotal`. */
  readonly gres: number[] = [];

  clear(request: SelectionRequest): void {
    this.nodeCount = 0;
    this.cpus = 0;
    if (request.hasGresTotal) for (let i = 0; i < request.gres.length; i++) this.gres[i] = 0;
  }

  /** Adds `nodeCount` nodes that each have `resources`. */
  add(resources: AvailableResources, nodeCount: number, request: SelectionRequest): void {
    this.nodeCount += nodeCount;
    this.cpus += nodeCount * resources.usableCpus;
    if (!request.hasGresTotal) return;
    for (let i = 0; i < request.gres.length; i++) this.gres[i] += nodeCount * resources.gres[i].usableCount;
  }
}
