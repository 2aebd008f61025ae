// The names of a scenario's partitions, QOSs, accounts, reservations and users, for validating references.

import type { NameKind } from '../../slurm/commands/context.ts';
import { stripSign } from '../../slurm/lists.ts';
import { parseName } from '../../slurm/settings/values.ts';
import { createUnknownNameError } from '../../util/bad-value.ts';
import { memoize } from '../../util/memoize.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import { DEFAULT } from '../section-table.ts';
import { getSection, type Mapping, type MappingEntry } from '../tree.ts';

/** Returns the records of a section such as `qos`, except DEFAULT and deleted records. */
export function listRecords(
  root: Mapping,
  sectionKey: string,
  diagnostics: DiagnosticCollector,
): [name: string, entry: MappingEntry][] {
  return [...getSection(root, sectionKey, diagnostics).entries].filter(
    ([name, { value }]) => name !== DEFAULT && value.kind !== 'null',
  );
}

export class NameRegistry {
  readonly #diagnostics: DiagnosticCollector;
  readonly #namesByKind: Record<NameKind, Set<string>>;
  readonly #declaredNames: [NameKind, string][] = [];
  readonly #getReferencedNames = memoize((_: NameKind) => new Set<string>());
  readonly #userNames = new Map<string, string>();

  constructor(root: Mapping, diagnostics: DiagnosticCollector) {
    const listNames = (sectionKey: string): string[] =>
      listRecords(root, sectionKey, diagnostics).map(([name]) => name);
    this.#diagnostics = diagnostics;
    this.#namesByKind = {
      partition: new Set(listNames('partitions')),
      QOS: new Set(['normal', ...listNames('qos')]),
      account: new Set(['root', ...listNames('accounts')]),
      reservation: new Set(),
    };
  }

  /** The users registered so far. */
  get userNames(): string[] {
    return [...this.#userNames.keys()];
  }

  /** Validates and interns `name`, so that all jobs of a user share one string. */
  registerUser(name: string): string {
    const internedName = this.#userNames.get(name);
    if (internedName !== undefined) return internedName;
    this.#userNames.set(parseName(name), name);
    return name;
  }

  declareName(kind: NameKind, name: string): string {
    if (!this.#namesByKind[kind].has(name)) this.#declaredNames.push([kind, name]);
    this.#namesByKind[kind].add(name);
    return name;
  }

  /** Removes the names added by `declareName`, leaving those that exist before any event. */
  removeDeclaredNames(): void {
    for (const [kind, name] of this.#declaredNames.splice(0)) this.#namesByKind[kind].delete(name);
  }

  /** Marks `name` as referenced. Throws `BadValue` if it is unknown. */
  requireName(kind: NameKind, name: string): string {
    if (!this.#namesByKind[kind].has(name)) throw createUnknownNameError(kind, name, this.#namesByKind[kind]);
    this.#getReferencedNames(kind).add(name);
    return name;
  }

  countNames(kind: NameKind): number {
    return this.#namesByKind[kind].size;
  }

  isReferenced(kind: NameKind, name: string): boolean {
    return this.#getReferencedNames(kind).has(name);
  }

  /** Reports each unknown name in the setting `key`. A name may have a + or - prefix. */
  checkSetting(
    kind: NameKind,
    names: string | readonly string[] | null | undefined,
    record: Mapping,
    key: string,
  ): void {
    const location = record.entries.get(key)?.value ?? record;
    for (const name of typeof names === 'string' ? [names] : (names ?? []))
      this.#diagnostics.tryRead(location, () => this.requireName(kind, stripSign(name)), key);
  }
}
