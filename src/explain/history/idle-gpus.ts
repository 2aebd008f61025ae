// The GPU time that was free while a limit blocked jobs that could have used those GPUs.

import { type Assessment, GPU, type PendingRecord, type ReadonlyState, type WaitCause } from '../../engine/query.ts';
import type { Instant } from '../../model/units.ts';
import type { CauseKey } from './cause-key.ts';

type NodeSet = ReadonlyState['availableNodes'];

export class IdleGpuCounter {
  readonly #gpuSecByKey = new Map<CauseKey, number>();
  readonly #getCauseKey: (cause: WaitCause) => CauseKey | undefined;
  #gpuCounts = new Map<CauseKey, number>();
  #lastTime: Instant = 0;

  constructor(getCauseKey: (cause: WaitCause) => CauseKey | undefined) {
    this.#getCauseKey = getCauseKey;
  }

  addAssessments(assessments: Iterable<readonly [PendingRecord, Assessment]>, state: ReadonlyState): void {
    this.#advanceTo(state.now);
    const nodesByKey = new Map<CauseKey, NodeSet>();
    for (const [, { cause, partitionRequest }] of assessments) {
      const { candidates, gres } = partitionRequest.selection;
      if (typeof cause === 'string' || !gres.some(({ name }) => name === GPU)) continue;
      nodesByKey.getOrInsertComputed(this.#getCauseKey(cause) as CauseKey, () => candidates.clone()).addAll(candidates);
    }
    const countFreeGpus = (nodes: NodeSet): number =>
      nodes
        .intersectWith(state.availableNodes)
        .toArray()
        .reduce((sum, node) => sum + state.nodeUsage.countFreeGpus(node), 0);
    this.#gpuCounts = new Map(Array.from(nodesByKey, ([key, nodes]) => [key, countFreeGpus(nodes)]));
  }

  /** By setting. A GPU counts for each limit that blocked a job for it, so the values must not be added. */
  getGpuSeconds(end: Instant): Map<string | undefined, number> {
    this.#advanceTo(end);
    return new Map(Array.from(this.#gpuSecByKey, ([{ setting }, gpuSec]) => [setting, gpuSec]));
  }

  #advanceTo(time: Instant): void {
    for (const [key, gpuCount] of this.#gpuCounts)
      this.#gpuSecByKey.set(key, (this.#gpuSecByKey.get(key) ?? 0) + gpuCount * (time - this.#lastTime));
    this.#lastTime = time;
  }
}
