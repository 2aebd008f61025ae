// The grammar of sacctmgr's command line, for events and imported scripts.
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { splitList } from '../lists.ts';
import { parseAccountingName } from '../settings/values.ts';
import { type Assignment, parseAssignment, takeValue } from './context.ts';

/** Maps each verb that modifies the database to its action. */
export const ACTION_BY_VERB = {
  add: 'add',
  create: 'add',
  modify: 'modify',
  update: 'modify',
  delete: 'delete',
  remove: 'delete',
} as const;

type Verb = keyof typeof ACTION_BY_VERB;
export type SacctmgrAction = (typeof ACTION_BY_VERB)[Verb];
export const VERBS = Object.keys(ACTION_BY_VERB) as Verb[];

export interface SacctmgrClauses {
  readonly names: string[];
  readonly where: Assignment[];
  readonly set: Assignment[];
}

/** Removes the options that control only sacctmgr's prompts and verbosity. */
export function dropSacctmgrOptions(args: readonly string[]): string[] {
  return args.filter((arg) => !/^-(?:[iQv]+|-immediate|-quiet|-verbose)$/.test(arg));
}

export function listNamedClusters(args: readonly string[]): string[] {
  return args.flatMap((arg) => splitList(/^clusters?=(.*)/i.exec(arg)?.[1] ?? ''));
}

/** A name is an operand or the value of `Name=`. `where` is optional, and so is `set` if `isAdd`. */
export function splitClauses(args: readonly string[], isAdd: boolean): SacctmgrClauses {
  const clauses: SacctmgrClauses = { names: [], where: [], set: [] };
  let currentClause = isAdd ? clauses.set : clauses.where;
  for (const arg of args) {
    if (/^set$/i.test(arg)) currentClause = clauses.set;
    else if (/^where$/i.test(arg)) currentClause = isAdd ? clauses.set : clauses.where;
    else if (/^clusters?=/i.test(arg)) continue;
    else if (/^names?=/i.test(arg) || (!arg.includes('=') && (isAdd || currentClause === clauses.where))) {
      clauses.names.push(...splitList(arg.replace(/^names?=/i, '')));
    } else currentClause.push(parseAssignment(arg));
  }
  return { ...clauses, set: convertLegacyLimits(clauses.set) };
}

const LEGACY_LIMIT_KEY = /^(grp|max|min)(cpu|node|mem)(?:s|ory)?((?:run)?mins|)(perjob|peruser|pu|peraccount|pa|)$/i;

/** Converts pre-TRES limits such as `MaxCPUs=8`, which sacctmgr still accepts and prints, to TRES limits. */
export function convertLegacyLimits(assignments: readonly Assignment[]): Assignment[] {
  const tresLimitsByKey = new Map<string, Assignment>();
  const unconverted = assignments.filter(({ key, value }) => {
    const [, scope, tres, minutes, perSuffix] = LEGACY_LIMIT_KEY.exec(key) ?? [];
    if (tres === undefined) return true;
    const limit = `${scope}TRES${minutes}${perSuffix}`.toLowerCase();
    const previousValue = tresLimitsByKey.get(limit)?.value ?? '';
    tresLimitsByKey.set(limit, { key: limit, operator: '=', value: `${previousValue},${tres}=${value}` });
    return false;
  });
  return [...unconverted, ...tresLimitsByKey.values()];
}

/** Throws BadValue if nothing is selected, or if the `where` clause has `unusedCriteria`. */
export function checkSelection(hasSelection: boolean, unusedCriteria: readonly Assignment[]): void {
  if (unusedCriteria.length > 0) {
    throw new BadValue(
      `unsupported key in sacctmgr's where clause: ${quoteInput(unusedCriteria[0].key)}`,
      'select by name, and put the new values after `set`',
    );
  }
  if (!hasSelection) throw new BadValue('sacctmgr requires the name of a QOS, account or user');
}

interface UserCriteria {
  readonly users: string[];
  /** In lower case. */
  readonly accounts?: string[];
  /** Not split, because an empty value selects the association that has no partition. */
  readonly partitions?: string;
}

/** Removes the `User`, `Account` and `Partition` keys from `assignments`. `names` are further user names. */
export function takeUserCriteria(names: readonly string[], assignments: Assignment[]): UserCriteria {
  const accounts = takeValue(assignments, 'account', 'accounts');
  return {
    users: [...names, ...splitList(takeValue(assignments, 'user', 'users') ?? '')],
    accounts: accounts === undefined ? undefined : splitList(accounts.toLowerCase()),
    partitions: takeValue(assignments, 'partition', 'partitions'),
  };
}

/** Returns the QOS or account names that the command selects. */
export function readSelectedNames({ names, where }: SacctmgrClauses): string[] {
  const selected = [...names, ...splitList(takeValue(where, 'account', 'accounts', 'qos') ?? '')];
  checkSelection(selected.length > 0, where);
  return selected.map(parseAccountingName);
}
