// Reads `sacctmgr show qos`, `show assoc`, and `show user` or `show account` with their associations.

import { convertLegacyLimits } from '../../slurm/commands/sacctmgr-clauses.ts';
import { attachLineNumber, LineError } from '../../slurm/files/lines.ts';
import { isTruncatedCell, type Row, type Table } from '../../slurm/files/table.ts';
import { splitList } from '../../slurm/lists.ts';
import { QOS_SETTINGS } from '../../slurm/settings/accounting.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import {
  computeUpdatedValue,
  createAccountTarget,
  createQosTarget,
  createUserTarget,
  removeInheritedSettings,
} from './accounting.ts';
import { type ImportedCluster, isSelectedCluster } from './imported-cluster.ts';
import { encodeName, renameInRecord } from './names.ts';
import { applyOutputSetting, type SettingsTarget } from './normalize.ts';

/** Headings that differ from every name of their setting. */
const KEY_BY_HEADING: ReadonlyMap<string, string> = new Map([
  ['defacct', 'defaultaccount'],
  ['parname', 'parentname'],
  ['usagethres', 'usagethreshold'],
  ['minpriothres', 'minpriothreshold'],
]);

const IDENTITY_HEADINGS = ['cluster', 'account', 'user', 'partition', 'defaultaccount'];

const PARSABLE_HINT = 'run sacctmgr again with -P';

function isQosTable(headings: readonly string[]): boolean {
  return headings.includes('name') && headings.some((heading) => QOS_SETTINGS.findKey(heading)?.kind === 'modelled');
}

export function isSacctmgrTable(headings: readonly string[]): boolean {
  const isOtherClient = headings.some((heading) => /^(?:jobid|rawshares|rawusage)/.test(heading));
  const isAssociationTable = (headings.includes('account') && headings.length > 1) || headings.includes('defacct');
  return !isOtherClient && (isQosTable(headings) || isAssociationTable);
}

type Cells = ReadonlyMap<string, string>;

/** An invalid row throws LineError, unless `onInvalidRow` is given. */
export function readSacctmgrTable(cluster: ImportedCluster, table: Table, onInvalidRow?: (row: Row) => void): void {
  const headings = table.headings.map((heading) => KEY_BY_HEADING.get(heading) ?? heading);
  const tree = new AccountTree(cluster, headings);
  for (const row of table.readRows()) {
    // A trailing `|` adds an empty last column, which an editor may have removed from some lines.
    const missingCellCount = headings.length - row.cells.length;
    if (missingCellCount !== 0 && !(missingCellCount === 1 && headings.at(-1) === '')) {
      if (onInvalidRow === undefined) {
        throw new LineError(
          row.line,
          `expected ${headings.length} values, one for each column, got ${row.cells.length}`,
          PARSABLE_HINT,
        );
      }
      onInvalidRow(row);
      continue;
    }
    const rawCells = new Map(row.cells.map((cell, column) => [headings[column], cell.trim()]));
    const cells: Cells = renameInRecord(rawCells, encodeName);
    try {
      if (isQosTable(headings))
        applyCells(createQosTarget(cluster, encodeName('qos', getIdentityCell(table, cells, 'name'))), table, cells);
      else readAssociation(cluster, table, cells, (account) => tree.findParent(account, row));
    } catch (error) {
      if (onInvalidRow === undefined || !(error instanceof BadValue)) throw attachLineNumber(row.line, error);
      onInvalidRow(row);
    }
  }
  if (!isQosTable(headings)) removeInheritedSettings(cluster);
  if (headings.includes('grptres') || !(isQosTable(headings) || headings.includes('account'))) return;
  cluster.caveats.set(
    isQosTable(headings) ? 'sacctmgr show qos' : 'sacctmgr show assoc',
    'a sacctmgr table lacks some limit columns, such as GrpTRES; `show qos` and `show assoc` have them',
  );
}

function getIdentityCell(table: Table, cells: Cells, heading: string): string {
  const name = cells.get(heading) ?? '';
  if (isTruncatedCell(table, name))
    throw new BadValue(`${heading}: expected a complete name, got the truncated ${quoteInput(name)}`, PARSABLE_HINT);
  return name;
}

function readAssociation(
  cluster: ImportedCluster,
  table: Table,
  cells: Cells,
  findParent: (account: string) => string | undefined,
): void {
  const [clusterName, accounts, user, partition, defaultAccount] = IDENTITY_HEADINGS.map((heading) =>
    getIdentityCell(table, cells, heading),
  );
  if (!isSelectedCluster(cluster, clusterName)) return;
  if (user !== '' && defaultAccount !== '') cluster.defaultAccounts.set(user, defaultAccount.toLowerCase());
  for (const account of splitList(accounts)) {
    const target =
      user === ''
        ? createAccountTarget(cluster, account)
        : createUserTarget(cluster, user, account, partition || undefined);
    const parent = user === '' ? findParent(account) : undefined;
    if (parent !== undefined) applyOutputSetting(target, 'Parent', parent);
    applyCells(target, table, cells);
  }
}

function applyCells(target: SettingsTarget, table: Table, cells: Cells): void {
  const nonEmptyCells = [...cells].filter(([heading, cell]) => cell !== '' && !IDENTITY_HEADINGS.includes(heading));
  for (const { key, value: text } of convertLegacyLimits(
    nonEmptyCells.map(([key, value]) => ({ key, operator: '=', value })),
  )) {
    const setting = target.table.findKey(key);
    if (setting === undefined && !['', 'name'].includes(key)) applyOutputSetting(target, key, text);
    if (setting === undefined || setting.kind === 'ignored') continue;
    const isTruncated = isTruncatedCell(table, text);
    if (isTruncated)
      target.cluster.caveats.set(
        `${target.path}.${setting.name}`,
        `${quoteInput(text)} is truncated; ${PARSABLE_HINT}`,
      );
    // In a truncated list, the items before the last comma are complete.
    const completeItems = isTruncated ? text.slice(0, Math.max(0, text.lastIndexOf(','))) : text;
    if (completeItems !== '') applyOutputSetting(target, key, computeUpdatedValue(target, key, '', completeItems));
  }
}

/** Finds parents by indentation, as `show assoc tree` prints them. */
class AccountTree {
  readonly #cluster: ImportedCluster;
  readonly #headings: readonly string[];
  /** The last account at each depth. Empty unless the table is a tree, in which root is not indented. */
  readonly #ancestors: string[] = [];

  constructor(cluster: ImportedCluster, headings: readonly string[]) {
    this.#cluster = cluster;
    this.#headings = headings;
  }

  findParent(account: string, row: Row): string | undefined {
    if (this.#headings.includes('parentname')) return undefined;
    const depth = row.cells[this.#headings.indexOf('account')].search(/\S/);
    const isTree = account === 'root' ? depth === 0 : depth > 0 && depth <= this.#ancestors.length;
    if (isTree) this.#ancestors.splice(depth, this.#ancestors.length, account);
    else if (account !== 'root' && !this.#cluster.accounts.get(account)?.has('Parent')) {
      const advice = 'add `tree`, or the column ParentName, to sacctmgr show assoc';
      this.#cluster.caveats.set(
        'accounts.Parent',
        `the table names no parents, so every account is under root; ${advice}`,
      );
    }
    return isTree ? this.#ancestors[depth - 1] : undefined;
  }
}
