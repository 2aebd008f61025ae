import seedrandom from 'seedrandom';

/** The source of every random choice in one scenario. */
export class SeededRandom {
  readonly #next: () => number;
  readonly #features = new Map<string, boolean>();

  constructor(seed: number | string) {
    // seedrandom repeats its key, so without the period seeds 1 and 11 would be the same.
    this.#next = seedrandom(`${seed}.`);
  }

  get enabledFeatures(): string[] {
    return [...this.#features].filter(([, isEnabled]) => isEnabled).map(([name]) => name);
  }

  /**
   * Whether this scenario uses a feature: decided once, then cached. A few features used often find more than
   * all of them used rarely ("swarm testing").
   */
  hasFeature(feature: string, probability = 0.12): boolean {
    if (!this.#features.has(feature)) this.#features.set(feature, this.nextBoolean(probability));
    return this.#features.get(feature) === true;
  }

  /** Whether to use a feature this time, in a scenario that has it. */
  usesFeature(feature: string, probability = 0.2): boolean {
    return this.hasFeature(feature) && this.nextBoolean(probability);
  }

  nextBoolean(probability: number): boolean {
    return this.#next() < probability;
  }

  nextInt(min: number, max: number): number {
    return min + Math.floor(this.#next() * (max - min + 1));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.nextInt(0, choices.length - 1)];
  }

  /** Up to `count` different choices, in random order. */
  sample<T>(choices: readonly T[], count: number): T[] {
    const remaining = [...choices];
    return Array.from(
      { length: Math.min(count, remaining.length) },
      () => remaining.splice(this.nextInt(0, remaining.length - 1), 1)[0],
    );
  }
}
