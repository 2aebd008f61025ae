// Loads the scenarios of a study. Each file is read once, so an edit during a long sweep changes none of its runs.

import type { Caveat } from '../model/caveat.ts';
import type { Scenario } from '../model/scenario.ts';
import { buildScenario, type LoadOptions } from '../scenario/build.ts';
import { readDocument, type ScenarioDocument } from '../scenario/document.ts';
import { getValue } from '../scenario/tree.ts';
import { createLoadOptions, type ScenarioOptions, type ScenarioSource } from './load.ts';

const JOB_KEYS = ['jobs', 'trace', 'workload'];

export class PolicyLoader {
  readonly #baseline: string;
  readonly #options: LoadOptions;
  readonly #resolvePath: (name: string) => string;
  readonly #onNote: ScenarioOptions['onNote'];
  readonly #texts = new Map<string, string>();
  readonly #documents = new Map<string, ScenarioDocument>();
  readonly #replacedJobs = new Map<string, Caveat>();
  readonly #printedNotes = new Set<string>();

  constructor(baseline: string, options: ScenarioOptions, source: ScenarioSource) {
    const loadOptions = createLoadOptions(options, source);
    const read: LoadOptions['read'] = (path, limit) =>
      this.#texts.getOrInsertComputed(path, () => loadOptions.read(path, limit));
    this.#baseline = baseline;
    this.#options = { ...loadOptions, read };
    this.#resolvePath = source.resolvePath;
    this.#onNote = options.onNote;
  }

  load(name: string, set: readonly string[], vary?: readonly string[]): Scenario {
    const { scenario, notes } = buildScenario(this.#getDocument(name), { ...this.#options, set, vary });
    for (const text of notes.filter((message) => !this.#printedNotes.has(message))) {
      this.#printedNotes.add(text);
      this.#onNote?.(text);
    }
    const replaced = this.#replacedJobs.get(name);
    return replaced ? { ...scenario, caveats: [...scenario.caveats, replaced] } : scenario;
  }

  /** The first line of a loaded scenario, if it is a comment. The line that selects an editor's schema is skipped. */
  getTitle(name: string): string | undefined {
    const text = this.#options.read(this.#resolvePath(name)).replace(/^\s*# *yaml-language-server:.*/, '');
    return /^\s*(?:---\s+)?#+ *([\p{L}\p{N}].*?)\.?\s*$/muy.exec(text)?.[1];
  }

  /** The text of every file read so far. */
  listFileTexts(): Iterable<string> {
    return this.#texts.values();
  }

  #getDocument(name: string): ScenarioDocument {
    let document = this.#documents.get(name);
    if (document === undefined) {
      document = readDocument(this.#resolvePath(name), this.#options);
      if (name !== this.#baseline) document = this.#applyBaselineJobs(name, document);
      this.#documents.set(name, document);
    }
    return document;
  }

  /** A scenario that is only a policy, or that has a few jobs to illustrate one, takes the baseline's. */
  #applyBaselineJobs(name: string, document: ScenarioDocument): ScenarioDocument {
    const baseline = this.#getDocument(this.#baseline);
    const [baselineKeys, ownKeys] = [baseline, document].map(({ root }) =>
      JOB_KEYS.filter((key) => getValue(root, key)),
    );
    if (ownKeys.length > 0 && (ownKeys.some((key) => key !== 'jobs') || baselineKeys.every((key) => key === 'jobs')))
      return document;
    if (ownKeys.length > 0) {
      const message = `${name} is simulated with the jobs of ${this.#baseline} instead of its own`;
      this.#onNote?.(message);
      this.#replacedJobs.set(name, { setting: 'jobs', message, affects: 'none' });
    }
    const entries = new Map([
      ...[...document.root.entries].filter(([key]) => !JOB_KEYS.includes(key)),
      ...[...baseline.root.entries].filter(([key]) => JOB_KEYS.includes(key)),
    ]);
    return { ...document, root: { ...document.root, entries } };
  }
}
