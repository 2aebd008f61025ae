import { buildScenario, type LoadOptions, type LoadResult } from './build.ts';
import { readDocument } from './document.ts';

export type { LoadOptions, LoadResult };

/** Reads a scenario and the files that it references. Throws one `ScenarioError` with all their errors. */
export function loadScenario(path: string, options: LoadOptions): LoadResult {
  return buildScenario(readDocument(path, options), options);
}
