import {
  type Association,
  computeFairShareValues,
  type FairShareValues,
  getCommittedMinutes,
  listAncestry,
  type ReadonlyState,
  type Simulation,
} from '../engine/query.ts';
import { BadValue } from '../util/bad-value.ts';
import { type Cell, formatAccountingTable, TABLE_OPTIONS, type TableField } from './accounting-table.ts';
import type { Client, ClientArguments } from './client.ts';
import { compareText } from './format.ts';

interface Row extends FairShareValues {
  readonly state: ReadonlyState;
  readonly association: Association;
  readonly depth: number;
}

/** Includes the TRES that Slurm lists but never charges to a job, with the value 0. */
function formatAllTres({ state }: Row, getAmount: (tres: number) => number): string {
  const [cpu, mem, node, billing, ...rest] = state.cluster.tres.names;
  const gpuTres = rest.includes('gres/gpu') ? ['gres/gpumem', 'gres/gpuutil'] : [];
  return [cpu, mem, 'energy', node, billing, 'fs/disk', 'vmem', 'pages', ...rest, ...gpuTres]
    .map((name) => `${name}=${state.cluster.tres.indexOf(name) < 0 ? 0 : getAmount(state.cluster.tres.indexOf(name))}`)
    .join();
}

function formatGrpTresMins({ state, association }: Row): string {
  const limits = association.settings.GrpTRESMins;
  return state.cluster.tres.names
    .flatMap((name) => (Number.isFinite(limits?.get(name)) ? `${name}=${limits?.get(name)}` : []))
    .join();
}

const toFractionCell = (value: number | undefined): Cell => (value === undefined ? undefined : { fraction: value });

// biome-ignore format: one field per line
const FIELDS: readonly TableField<Row>[] = [
  { name: 'Account', width: -20, getCell: ({ association, depth }) => ' '.repeat(depth) + association.account },
  { name: 'Cluster', width: 10, getCell: ({ state }) => state.cluster.config.ClusterName },
  { name: 'EffectvUsage', width: 13, getCell: (row) => toFractionCell(row.effectiveUsage) },
  { name: 'FairShare', width: 10, getCell: (row) => toFractionCell(row.factor) },
  { name: 'GrpTRESMins', width: 30, getCell: formatGrpTresMins },
  { name: 'LevelFS', width: 10, getCell: (row) => toFractionCell(row.level) },
  { name: 'NormShares', width: 11, getCell: (row) => toFractionCell(row.shares) },
  { name: 'NormUsage', width: 11, getCell: (row) => row.association.parent && toFractionCell(row.usage) },
  { name: 'Partition', width: 12, getCell: ({ association }) => association.partition },
  { name: 'RawShares', width: 10, getCell: ({ association }) => association.parent && association.settings.Fairshare },
  { name: 'RawUsage', width: 11, getCell: ({ state, association }) => Math.floor(state.getUsage(association.counterId).fairShareUsage.getCurrent(state.decay) + 1e-6) },
  { name: 'TRESRunMins', width: 30, getCell: (row) => formatAllTres(row, (tres) => (row.state.cluster.enforces.limits ? getCommittedMinutes(row.state, row.association.counterId, tres) : 0)) },
  { name: 'User', width: 10, getCell: ({ association }) => association.user },
];

/** Pre-order traversal: an account, then its users, then its child accounts. */
function listInTreeOrder(state: ReadonlyState, association: Association): Association[] {
  const getSortKey = ({ user, account, partition = '' }: Association): string =>
    user === undefined ? `1${account}` : `0${user}\n${partition}`;
  const children = state.cluster.associations
    .listChildren(association)
    .toSorted((a, b) => compareText(getSortKey(a), getSortKey(b)));
  return [association, ...children.flatMap((child) => listInTreeOrder(state, child))];
}

function formatOutput({ state, scenario }: Simulation, args: ClientArguments): string[] {
  const { cluster } = state;
  if (!cluster.weights.isMultifactor || !cluster.hasAccounting) {
    throw new BadValue(
      'sshare requires PriorityType=priority/multifactor and slurmdbd, but this cluster lacks at least one',
    );
  }
  const isClassic = cluster.hasPriorityFlag('NO_FAIR_TREE');
  const [matchesUser, matchesAccount] = [args.createFilter('users'), args.createFilter('accounts')];
  const caller = scenario.snapshot?.user ?? 'root';
  const isShown = ({ user, account }: Association): boolean =>
    matchesAccount(account) &&
    (user === undefined
      ? !args.has('Users')
      : args.has('users')
        ? matchesUser(user)
        : args.has('all') || user === caller);
  const shown = new Set(listInTreeOrder(state, cluster.associations.all[0]).filter(isShown));
  const rows = Array.from(shown, (association) => ({
    state,
    association,
    // The number of consecutive ancestors that are shown.
    depth: [...listAncestry(association.parent), undefined].findIndex(
      (ancestor) => !shown.has(ancestor as Association),
    ),
    ...computeFairShareValues(state, association),
  }));
  const fairShareColumns = args.has('long')
    ? `NormUsage,EffectvUsage,FairShare,${isClassic ? '' : 'LevelFS,'}GrpTRESMins,TRESRunMins`
    : 'EffectvUsage,FairShare';
  const defaultFormat = `Account,User,${args.has('partition') ? 'Partition,' : ''}RawShares,NormShares,RawUsage,${fairShareColumns}`;
  return formatAccountingTable(FIELDS, defaultFormat, rows, args);
}

export const sshare: Client = {
  options: ['a,all', 'u,users=', 'A,accounts=', 'U,Users', 'l,long', 'm,partition', ...TABLE_OPTIONS],
  simulationOptions: {},
  formatOutput,
};
