// The changes of settings that might stop a counterexample to a `max`. The caller tests each by simulation.
import type { ReadonlyState, RunningJob } from '../engine/query.ts';
import { JOB_COUNT, TIME_LIMIT } from '../model/assertion.ts';
import { hasGres } from '../model/gres-names.ts';
import type { Scenario } from '../model/scenario.ts';
import { formatMinutes } from '../slurm/duration.ts';
import { formatTresLimit } from '../slurm/tres.ts';
import { findSelectedAccount, type Goal, listCountedJobs } from './goal.ts';
import {
  addRule,
  editConfig,
  editRecord,
  editUser,
  hasDefaultValue,
  type SettingEdit,
  type SettingValue,
} from './setting-edit.ts';
import type { Trial } from './trial.ts';

/** By scope: the limit on a TRES, and the one on running jobs. */
const QOS_LIMIT_KEYS = {
  job: ['MaxTRESPerJob', 'MaxWall'],
  user: ['MaxTRESPerUser', 'MaxJobsPerUser'],
  account: ['MaxTRESPerAccount', 'MaxJobsPerAccount'],
  cluster: ['GrpTRES', 'GrpJobs'],
} as const;

/** The asserted maximum as the value of `tresKey`, or of `otherKey` if it is one of jobs or of time. */
function createLimitValue({ resource, amount }: Goal, [tresKey, otherKey]: readonly [string, string]): SettingValue {
  const max = amount - 1;
  if (resource === JOB_COUNT) return { key: otherKey, value: max, text: `${max}` };
  if (resource === TIME_LIMIT) return { key: otherKey, value: max, text: formatMinutes(max) };
  const value = new Map([[resource, max]]);
  return { key: tresKey, value, text: formatTresLimit(value) };
}

function createListValue(key: string, items: readonly string[]): SettingValue {
  const value = [...new Set(items)];
  return { key, value, text: value.join() };
}

/** What must be set before any limit on the goal's resource is enforced. */
function listEnforcementEdits({ cluster }: ReadonlyState, { resource }: Goal): SettingEdit[] {
  const { config, enforces, hasAccounting, tres } = cluster;
  const database = 'accounting_storage/slurmdbd';
  const isUntracked = resource.includes('/') && tres.indexOf(resource) < 0;
  const trackedNames = tres.names.filter((name) => name.includes('/'));
  return [
    !hasAccounting && { key: 'AccountingStorageType', value: database, text: database },
    !(enforces.limits && enforces.qos) &&
      createListValue('AccountingStorageEnforce', [...config.AccountingStorageEnforce, 'limits', 'qos']),
    isUntracked && createListValue('AccountingStorageTRES', [...trackedNames, resource]),
  ].flatMap((setting) => (setting ? editConfig(setting) : []));
}

function listAssociationEdits(scenario: Scenario, jobs: readonly RunningJob[], goal: Goal): SettingEdit[] {
  const { assertion } = goal;
  const limit = createLimitValue(goal, assertion.scope === 'job' ? QOS_LIMIT_KEYS.job : QOS_LIMIT_KEYS.cluster);
  const { association } = jobs[0].run.partitionRequest.limits;
  if (association === undefined) return [];
  if (assertion.scope === 'cluster') return [editRecord('accounts', 'root', limit)];
  if (assertion.scope === 'account')
    return [editRecord('accounts', findSelectedAccount(assertion, association) as string, limit)];
  const user = scenario.users.find(({ name }) => name === association.user);
  const isForAll = assertion.users === undefined && (user === undefined || hasDefaultValue(scenario, user, limit.key));
  return [editUser(isForAll ? undefined : association.user, limit)];
}

/** Sets `limit` on the QOS of each of `partitionNames`. One without a QOS gets that of the others, or a new one. */
function listPartitionQosEdits(
  { partitions }: Scenario,
  partitionNames: readonly string[],
  limit: SettingValue,
  newQosName: string,
  isShared: boolean,
): SettingEdit[] {
  const selected = partitions.filter(({ name }) => partitionNames.includes(name));
  const qosNames = [...new Set(selected.flatMap(({ QOS }) => QOS ?? []))];
  const commonQos = qosNames.length === 1 ? qosNames[0] : newQosName;
  const moved = selected.filter(({ QOS }) => (isShared ? QOS !== commonQos : QOS === undefined));
  const limitedQos = isShared ? [commonQos] : [...new Set([...qosNames, ...(moved.length > 0 ? [commonQos] : [])])];
  return [
    ...moved.map(({ name }) => editRecord('partitions', name, { key: 'QOS', value: commonQos, text: commonQos })),
    ...limitedQos.map((name) => editRecord('qos', name, limit)),
  ];
}

/** Rules that reject the forms of request which Slurm's limits do not test correctly. */
function listRuleCandidates(scenario: Scenario, jobs: readonly RunningJob[], { resource }: Goal): SettingEdit[][] {
  const candidates: SettingEdit[][] = [];
  if (jobs.some(({ request }) => request.resources.exclusive === 'node')) {
    const reject = 'request resources, and not whole nodes';
    const rule = {
      name: 'no-exclusive',
      when: [{ kind: 'given', fields: ['exclusive'] }],
      unless: [],
      reject,
    } as const;
    candidates.push([addRule(rule, `{when: {given: exclusive}, reject: "${reject}"}`)]);
  }
  if (resource.startsWith('gres/gpu:')) {
    const gres = scenario.nodes.flatMap(({ Gres }) => Gres).filter(({ name, type }) => name === 'gpu' && type);
    const anyOf = [...new Set(gres.map(({ type }) => `gpu:${type}`))];
    const reject = 'a GPU request must name a type';
    const [when, unless] = [['gpu'], anyOf].map((names) => [{ kind: 'label', label: 'gres', anyOf: names }] as const);
    const text = `{when: {gres: gpu}, unless: {gres: "${anyOf}"}, reject: "${reject}"}`;
    candidates.push([addRule({ name: 'needs-gpu-type', when, unless, reject }, text)]);
  }
  return candidates;
}

/** The least invasive first. `name` is that of the assertion. */
export function listFixCandidates(scenario: Scenario, trial: Trial, goal: Goal, name: string): SettingEdit[][] {
  const { state } = trial.simulation;
  const { assertion, resource } = goal;
  const { scope } = assertion;
  const jobs = listCountedJobs(state, goal);
  const jobPartitions = [...new Set(jobs.map(({ run }) => scenario.partitions[run.partitionRequest.partition].name))];
  const jobQos = [...new Set(jobs.map(({ run }) => run.partitionRequest.limits.qos))];
  const hasResource = (node: number): boolean =>
    !resource.startsWith('gres/') || hasGres(scenario.nodes[node], resource);
  const allPartitions =
    assertion.partitions ??
    scenario.partitions.filter(({ Nodes }) => Nodes.some(hasResource)).map((partition) => partition.name);
  const newQosName = name.toLowerCase().replace(/[^a-z\d_-]/g, '_');
  const limit = createLimitValue(goal, QOS_LIMIT_KEYS[scope]);
  // Slurm tests a typed limit only for a request that names the type.
  const untypedLimit = createLimitValue({ ...goal, resource: resource.split(':')[0] }, QOS_LIMIT_KEYS[scope]);
  const editPartitionQos = (names: readonly string[], value: SettingValue, isShared: boolean): SettingEdit[] =>
    listPartitionQosEdits(scenario, names, value, newQosName, isShared);
  const isForSomeUsers = (assertion.users ?? assertion.exceptUsers ?? assertion.accounts) !== undefined;
  const associationEdits = (assertion.partitions ?? assertion.qos) ? [] : listAssociationEdits(scenario, jobs, goal);
  const jobQosEdits = jobQos.map((qos) => editRecord('qos', qos.name, limit));
  const isJobQosFirst = assertion.qos !== undefined || jobQos.some(({ Flags }) => Flags.includes('OverPartQOS'));
  const maxTimeEdits = jobPartitions.map((partition) =>
    editRecord('partitions', partition, { ...limit, key: 'MaxTime' }),
  );
  const limitCandidates = [
    resource === TIME_LIMIT && !isForSomeUsers ? maxTimeEdits : [],
    isJobQosFirst ? jobQosEdits : [],
    scope !== 'job' || isForSomeUsers ? associationEdits : [],
    editPartitionQos(jobPartitions, limit, false),
    assertion.partitions === undefined ? jobQosEdits : [],
    editPartitionQos(allPartitions, limit, true),
    resource.includes(':') ? editPartitionQos(allPartitions, untypedLimit, true) : [],
  ].filter((edits) => edits.length > 0);
  const enforcementEdits = listEnforcementEdits(state, goal);
  const ruleCandidates = listRuleCandidates(scenario, jobs, goal);
  return [
    ...(enforcementEdits.length > 0 ? [enforcementEdits] : []),
    ...[...ruleCandidates, ...limitCandidates].map((edits) => [...enforcementEdits, ...edits]),
  ];
}
