// The queries of the page, and their form in a link.
import type { ScriptDiagnostic } from '../api/script-diagnostics.ts';
import type { Block } from '../report/style.ts';

/** The form fields of each command. An empty field is an option that was not given. */
const FIELD_NAMES = {
  check: ['script', 'sbatch', 'user', 'runtime', 'totalRuntime', 'restartCost', 'by'],
  why: ['job'],
  idle: [],
  limits: ['user'],
} as const;

export type CommandName = keyof typeof FIELD_NAMES;
export type Fields<Name extends CommandName> = Readonly<Record<(typeof FIELD_NAMES)[Name][number], string>>;

export interface QueryResult {
  readonly blocks: readonly Block[];
  /** Selects the colour of the result. Its heading says the same in words. */
  readonly tone?: 'success' | 'failure';
  readonly diagnostics?: readonly ScriptDiagnostic[];
}

export function createEmptyFields<Name extends CommandName>(command: Name): Fields<Name> {
  return Object.fromEntries(FIELD_NAMES[command].map((name) => [name, ''])) as Fields<Name>;
}

/** A fragment, which a browser never sends to a server. */
export function formatFragment<Name extends CommandName>(command: Name, fields: Fields<Name>): string {
  const entries = Object.entries<string>(fields).filter(([, value]) => value !== '');
  return `#${new URLSearchParams([['command', command], ...entries])}`;
}

/** Undefined if `fragment` is not a query of `command`. */
export function parseFragment<Name extends CommandName>(command: Name, fragment: string): Fields<Name> | undefined {
  const parameters = new URLSearchParams(fragment.slice(1));
  if (parameters.get('command') !== command) return undefined;
  return Object.fromEntries(FIELD_NAMES[command].map((name) => [name, parameters.get(name) ?? ''])) as Fields<Name>;
}
