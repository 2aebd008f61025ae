// Collects the errors, notes, caveats and source positions of a scenario. Reading continues after an error, so that one
// run reports all errors.

import type { Caveat, CaveatScope } from '../model/caveat.ts';
import { getSubmittedId } from '../model/het-job.ts';
import type { Scenario, SourcePosition } from '../model/scenario.ts';
import { expandHostlist } from '../slurm/hostlist.ts';
import { TotalLimitError } from '../slurm/size-limits.ts';
import { BadValue, catchBadValue } from '../util/bad-value.ts';
import { memoize } from '../util/memoize.ts';
import { createDiagnostic, type Diagnostic, MAX_DIAGNOSTICS, ScenarioError } from './diagnostic.ts';
import type { SourceSpan } from './source.ts';

/** Returns the scope of the entity in a path such as `qos.NAME.Flags`. */
function inferScope(setting: string): CaveatScope | undefined {
  const [, kind, name] = /^(nodes|partitions|qos|accounts|users)\.(.+)\.[^.]+$/.exec(setting) ?? [];
  if (name === undefined || name === 'DEFAULT') return undefined;
  const names = kind === 'nodes' ? catchBadValue(() => expandHostlist(name)) : [name];
  return names && { [kind]: names };
}

export class DiagnosticCollector {
  readonly sources = new Map<string, SourcePosition>();
  /** Caveats that `resolveConditionalCaveats` adds if `appliesTo` is true for the complete scenario. */
  readonly conditionalCaveats: { caveat: Caveat; appliesTo: (scenario: Scenario) => boolean }[] = [];
  // Deduplicated by text, because a DEFAULT record is read once for each record that inherits from it.
  readonly #errors = new Map<string, Diagnostic>();
  readonly #notes = new Set<string>();
  readonly #caveats = new Map<string, Caveat & { jobs?: number[] }>();
  #errorCount = 0;

  constructor(initialErrors: readonly Diagnostic[] = []) {
    for (const diagnostic of initialErrors) this.#storeError(diagnostic);
  }

  /** The number of errors added, including duplicates. */
  get errorCount(): number {
    return this.#errorCount;
  }

  get notes(): string[] {
    return [...this.#notes];
  }

  get caveats(): Caveat[] {
    return [...this.#caveats.values()];
  }

  /** Grouped by file, and sorted by line and column. */
  get errors(): Diagnostic[] {
    const errors = [...this.#errors.values()];
    const files = errors.map(({ file }) => file);
    return errors.sort(
      (a, b) => files.indexOf(a.file) - files.indexOf(b.file) || (a.line ?? 0) - (b.line ?? 0) || a.column - b.column,
    );
  }

  /** Returns the result of `read`. If it throws `BadValue`, calls `addThrownError` and returns undefined. */
  tryRead<Result>(location: SourceSpan, read: () => Result, key?: string): Result | undefined {
    try {
      return read();
    } catch (error) {
      this.addThrownError(location, error, key);
      return undefined;
    }
  }

  /** Records a `BadValue`, with `key` as the prefix of its message. Rethrows any other error. */
  addThrownError(location: SourceSpan, error: unknown, key?: string): void {
    if (!(error instanceof BadValue)) throw error;
    this.addError(location, key === undefined ? error.message : `${key}: ${error.message}`, error.help);
    if (error instanceof TotalLimitError) this.throwIfErrors();
  }

  addError(location: SourceSpan, message: string, help?: string): void {
    this.#storeError(createDiagnostic(location, message, help));
  }

  /** Like `tryRead`, but throws `ScenarioError` on failure, for a step that all later reading depends on. */
  readOrAbort<Result>(location: SourceSpan, read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      this.addThrownError(location, error);
      throw new ScenarioError(this.errors);
    }
  }

  /** Records a fatal error, and throws `ScenarioError`. */
  abort(location: SourceSpan, message: string, help?: string): never {
    this.addError(location, message, help);
    throw new ScenarioError(this.errors);
  }

  throwIfErrors(): void {
    if (this.#errors.size > 0) throw new ScenarioError(this.errors);
  }

  addNote(text: string): void {
    this.#notes.add(text);
  }

  addCaveat(addCaveat: Caveat, jobId?: number): void {
    const { setting, message } = addCaveat;
    const jobs = jobId === undefined ? addCaveat.jobs : [getSubmittedId(jobId)];
    const key = `${setting} ${message}${addCaveat.scope ? JSON.stringify(addCaveat.scope) : ''}`;
    const storedCaveat = this.#caveats.getOrInsertComputed(key, () => ({
      ...addCaveat,
      scope: addCaveat.scope ?? inferScope(setting),
      jobs: [],
    }));
    if (jobs === undefined) storedCaveat.jobs = undefined;
    else for (const id of jobs) storedCaveat.jobs?.push(id);
  }

  resolveConditionalCaveats(scenario: Scenario): void {
    // The conditions read only the initial slurm.conf.
    const isReconfigured = scenario.events.some(({ command }) => command.kind === 'reconfigure');
    const isApplicable = memoize((appliesTo: (scenario: Scenario) => boolean) => isReconfigured || appliesTo(scenario));
    for (const { caveat, appliesTo } of this.conditionalCaveats) if (isApplicable(appliesTo)) this.addCaveat(caveat);
  }

  /** Records the source position of the setting at `path`. */
  recordSource(path: string, { source, offset }: SourceSpan): void {
    this.sources.set(path, { file: source.file, line: source.getLineNumber(offset) });
  }

  #storeError(diagnostic: Diagnostic): void {
    const { file, line, column, message } = diagnostic;
    this.#errorCount++;
    this.#errors.set(`${file}:${line}:${column}:${message}`, diagnostic);
    if (this.#errors.size >= MAX_DIAGNOSTICS) this.throwIfErrors();
  }
}
