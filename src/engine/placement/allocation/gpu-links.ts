// How `Links=` in gres.conf orders the GPUs of one node.
import type { GpuSet } from '../nodes/gpu-set.ts';

/** `links[a][b]` is the number of links between GPUs `a` and `b`. */
export type GpuLinks = readonly (readonly number[])[];

/**
 * The order in which a job takes GPUs one at a time. A GPU's score is the sum of its links to the job's GPUs, and its
 * sort key is that score after each pick so far, the latest first, and then its index. The lowest key comes first, so
 * Slurm splits a linked pair although a whole one is free (recording: cfca-nvlink).
 */
export class LinkOrder {
  readonly #links: GpuLinks;
  readonly #freeGpus: GpuSet;
  /** After each pick, the score of every GPU. */
  readonly #scoreHistory: (readonly number[])[] = [];
  readonly #gpuCount: number;
  /** Reverses the order: the highest score comes first. */
  readonly prefersLinks: boolean;

  /** The score of a GPU that is not in `freeGpus` stays 0. The job already has `initialGpus`, which count as one pick. */
  constructor(
    links: GpuLinks,
    gpuCount: number,
    freeGpus: GpuSet,
    initialGpus: readonly number[],
    prefersLinks: boolean,
  ) {
    this.prefersLinks = prefersLinks;
    this.#links = links;
    this.#gpuCount = gpuCount;
    this.#freeGpus = freeGpus;
    if (initialGpus.length > 0) this.recordPick(initialGpus);
  }

  recordPick(pickedGpus: readonly number[]): void {
    const scores = this.#scoreHistory.at(-1)?.slice() ?? new Array<number>(this.#gpuCount).fill(0);
    for (const picked of pickedGpus) {
      for (let gpu = 0; gpu < scores.length; gpu++) {
        if (gpu !== picked && this.#freeGpus.has(gpu)) scores[gpu] += this.#links[picked][gpu];
      }
    }
    this.#scoreHistory.push(scores);
  }

  /** The first of `gpus` other than `skippedGpu`; -1 if there is none. */
  findFirst(gpus: GpuSet, skippedGpu = -1): number {
    let first = -1;
    for (let gpu = 0; gpu < this.#gpuCount; gpu++) {
      if (gpus.has(gpu) && gpu !== skippedGpu && (first < 0 || this.#compareScores(gpu, first) < 0)) first = gpu;
    }
    return first;
  }

  #compareScores(a: number, b: number): number {
    const history = this.#scoreHistory;
    if (this.prefersLinks) return (history.at(-1)?.[b] ?? 0) - (history.at(-1)?.[a] ?? 0);
    for (let i = history.length - 1; i >= 0; i--)
      if (history[i][a] !== history[i][b]) return history[i][a] - history[i][b];
    return 0;
  }
}

/**
 * `--gpus` keeps linked GPUs together (recording: place-gpu-totals). The anchor is the lower GPU of the pair in `gpus`
 * with most links, the first such pair on ties. Returns the anchor and the GPUs with most links to it, the higher
 * index on ties, `count` in all. Returns all of `gpus` if they contain no pair.
 */
export function selectBestLinkedGpus(links: GpuLinks, gpus: readonly number[], count: number): readonly number[] {
  const maxLinks = gpus.map((gpu, i) => Math.max(-1, ...gpus.slice(i + 1).map((other) => links[gpu][other])));
  const bestLinks = Math.max(-1, ...maxLinks);
  if (bestLinks < 0) return gpus;
  const anchor = gpus[maxLinks.indexOf(bestLinks)];
  const others = gpus.filter((gpu) => gpu !== anchor).sort((a, b) => links[anchor][b] - links[anchor][a] || b - a);
  return [anchor, ...others].slice(0, count);
}
