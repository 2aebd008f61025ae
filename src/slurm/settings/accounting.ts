// sacctmgr's settings for QOSs, accounts and users.
import type { Account, AssociationSettings, CommonLimits, Qos, UserAssociation } from '../../model/accounting.ts';
import { type TresMap, UNLIMITED } from '../../model/units.ts';
import { usesUserRights } from './conditions.ts';
import { createFlagsType } from './keywords.ts';
import { parseSacctmgrSeconds, SACCTMGR_COUNT_TYPE } from './numbers.ts';
import { UNMODELLED_QOS_PREEMPT_MODES } from './preempt-mode.ts';
import {
  type InertKeys,
  type Setting,
  SettingTable,
  type TableDefinition,
  type UnmodelledSetting,
  type ValueType,
} from './table.ts';
import * as value from './values.ts';

function createCountSetting(description: string, ...aliases: string[]): Setting<number> {
  return { type: SACCTMGR_COUNT_TYPE, description: description, aliases };
}

function createTresSetting(description: string, ...aliases: string[]): Setting<TresMap> {
  return { type: value.TRES_LIMIT_TYPE, description: description, aliases };
}

function createWallTimeSetting(description: string, ...aliases: string[]): Setting<number> {
  return { type: value.createClearableType(value.MINUTES_TYPE), description: description, aliases };
}

const COMMON_LIMITS: TableDefinition<CommonLimits>['settings'] = {
  GrpJobs: createCountSetting('Maximum running jobs, in total'),
  GrpJobsAccrue: createCountSetting('Maximum pending jobs that accrue age priority, in total'),
  GrpSubmitJobs: createCountSetting('Maximum pending and running jobs, in total', 'GrpSubmit'),
  GrpTRES: createTresSetting('Maximum TRES in use, in total'),
  GrpTRESMins: createTresSetting('A budget of TRES-minutes, in total'),
  GrpTRESRunMins: createTresSetting('Maximum TRES-minutes remaining for running jobs, in total'),
  GrpWall: createWallTimeSetting('A budget of run time, in total'),
  MaxTRESMinsPerJob: createTresSetting('Maximum TRES-minutes for a job', 'MaxTRESMins', 'MaxTRESMinsPJ'),
  MaxTRESPerJob: createTresSetting('Maximum TRES for a job', 'MaxTRES', 'MaxTRESPJ'),
  MaxTRESPerNode: createTresSetting('Maximum TRES for a job on each node', 'MaxTRESPN'),
  MaxWall: createWallTimeSetting('Maximum time limit', 'MaxWallDurationPerJob', 'MaxWallDuration'),
  MinPrioThreshold: createCountSetting('Minimum priority for which backfill makes a plan', 'MinPrioThresh'),
};

export const QOS_SETTINGS = new SettingTable<Omit<Qos, 'name'>>({
  displayName: 'a QOS',
  settings: {
    Priority: { ...createCountSetting("Its factor in a job's priority"), default: 0 },
    Flags: {
      type: value.createClearableType(
        createFlagsType(
          [
            'DenyOnLimit',
            'NoDecay',
            'NoReserve',
            'OverPartQOS',
            'PartitionMaxNodes',
            'PartitionMinNodes',
            'PartitionTimeLimit',
            'RequiresReservation',
            'UsageFactorSafe',
          ],
          {
            inert: { 'a status that Slurm sets': 'Deleted PartQOS' },
            unmodelled: {
              EnforceUsageThreshold: { feature: 'UsageThreshold', affects: 'submission' },
              Relative: 'a limit as a percentage',
            },
          },
        ),
      ),
      default: [],
      description: 'How its limits apply, and which limits of a partition it overrides',
    },
    ...COMMON_LIMITS,
    MaxJobsAccruePerAccount: createCountSetting(
      'Maximum pending jobs of an account that accrue age priority',
      'MaxJobsAccruePA',
    ),
    MaxJobsAccruePerUser: createCountSetting(
      'Maximum pending jobs of a user that accrue age priority',
      'MaxJobsAccruePU',
    ),
    MaxJobsPerAccount: createCountSetting('Maximum running jobs for an account', 'MaxJobsPA', 'MaxJobsPerAcct'),
    MaxJobsPerUser: createCountSetting('Maximum running jobs for a user', 'MaxJobsPU', 'MaxJobs'),
    MaxSubmitJobsPerAccount: createCountSetting(
      'Maximum pending and running jobs for an account',
      'MaxSubmitJobsPA',
      'MaxSubmitPA',
      'MaxSubmitJobsPerAcct',
    ),
    MaxSubmitJobsPerUser: createCountSetting(
      'Maximum pending and running jobs for a user',
      'MaxSubmitJobsPU',
      'MaxSubmitPU',
      'MaxSubmitJobs',
    ),
    MaxTRESPerAccount: createTresSetting('Maximum TRES in use by an account', 'MaxTRESPA', 'MaxTRESPerAcct'),
    MaxTRESPerUser: createTresSetting('Maximum TRES in use by a user', 'MaxTRESPU'),
    MaxTRESRunMinsPerAccount: createTresSetting(
      "Maximum TRES-minutes remaining for an account's running jobs",
      'MaxTRESRunMinsPA',
      'MaxTRESRunMinsPerAcct',
    ),
    MaxTRESRunMinsPerUser: createTresSetting(
      "Maximum TRES-minutes remaining for a user's running jobs",
      'MaxTRESRunMinsPU',
    ),
    MinTRESPerJob: createTresSetting('Minimum TRES for a job', 'MinTRES'),
    LimitFactor: {
      type: value.createClearableType(value.FACTOR_TYPE),
      description: "Scales the TRES limits of a job's association",
    },
    UsageFactor: {
      type: value.createClearableType(value.FACTOR_TYPE),
      default: 1,
      description: 'Scales the usage that a job is charged',
    },
    Preempt: { type: value.ACCOUNTING_NAME_LIST_TYPE, default: [], description: 'The QOSs whose jobs it may preempt' },
    PreemptMode: {
      type: value.createOptionalType(
        /^(?:|cluster)$/i,
        createFlagsType(['OFF', 'CANCEL', 'REQUEUE', 'WITHIN'], {
          inert: { "the cluster's mode, as when unset": 'cluster' },
          unmodelled: UNMODELLED_QOS_PREEMPT_MODES,
        }),
      ),
      description: 'What happens to its jobs when they are preempted',
    },
    PreemptExemptTime: {
      type: value.createClearableType(value.SECONDS_TYPE),
      description: 'How long a job runs before it can be preempted',
    },
    GraceTime: {
      type: value.createClearableType({
        parse: (text, context) =>
          context.origin === 'output' && text.includes(':')
            ? value.SECONDS_TYPE.parse(text, context)
            : parseSacctmgrSeconds(text, context),
        format: String,
      }),
      default: 0,
      description: 'Seconds that a preempted job may continue to run',
    },
  },
  inert: { 'labels of the record': 'Description Descr ID' },
  unmodelled: { UsageThreshold: { feature: 'UsageThreshold', inactiveValues: /^(?:0(?:[.,]0+)?|-1)$/ } },
  derived: 'Name',
});

const SHARES_TYPE: ValueType<number | 'parent'> = value.createClearableType({
  parse: (text) => (/^(?:parent|2147483647)$/i.test(text) ? 'parent' : value.parseInteger(text)),
  format: String,
});

const ASSOCIATION_SETTINGS: TableDefinition<AssociationSettings>['settings'] = {
  Fairshare: {
    type: SHARES_TYPE,
    default: 1,
    aliases: ['Share', 'Shares'],
    description: 'Its shares among its siblings, or parent',
  },
  Priority: createCountSetting("Its factor in a job's priority"),
  QOS: {
    type: value.ACCOUNTING_NAME_LIST_TYPE,
    aliases: ['QosLevel'],
    description: 'The QOSs that its jobs may use; +name adds one',
  },
  DefaultQOS: {
    type: value.createClearableType(value.ACCOUNTING_NAME_TYPE),
    aliases: ['DefQOS'],
    description: 'The QOS of a job that specifies none',
  },
  ...COMMON_LIMITS,
  MaxJobs: createCountSetting('Maximum running jobs for each user'),
  MaxJobsAccrue: createCountSetting('Maximum pending jobs that accrue age priority, for each user'),
  MaxSubmitJobs: createCountSetting('Maximum pending and running jobs for each user', 'MaxSubmit'),
};

const INERT_ASSOCIATION_KEYS: InertKeys = {
  'labels of the record': 'Classification Comment Descr Description Org Organization',
  'a scenario has one cluster': 'Cluster',
  'stored for an association, but enforced only for a QOS': 'MaxTRESRunMins',
};

const DERIVED_ASSOCIATION_FIELDS = 'ID LFT Lineage ParentID ParID RGT';

const COORDINATOR_RIGHTS: UnmodelledSetting = { feature: "a coordinator's rights", appliesTo: usesUserRights };

const OPERATOR_RIGHTS: UnmodelledSetting = {
  feature: "an operator's rights",
  inactiveValues: /^not ?set$/i,
  appliesTo: usesUserRights,
};

export const ACCOUNT_SETTINGS = new SettingTable<Omit<Account, 'name'>>({
  displayName: 'an account',
  settings: {
    Parent: {
      type: value.ACCOUNTING_NAME_TYPE,
      aliases: ['ParentName'],
      description: 'The parent account; root by default',
    },
    ...ASSOCIATION_SETTINGS,
  },
  inert: INERT_ASSOCIATION_KEYS,
  unmodelled: { Flags: { ...COORDINATOR_RIGHTS, inactiveValues: { test: (text) => !/\bUsersAreCoords/i.test(text) } } },
  derived: `${DERIVED_ASSOCIATION_FIELDS} Admin Coordinators CoordAccounts DefWCKey`,
});

/**
 * One record of a user. As in sacctmgr, it creates an association for each combination of `Account` and `Partition`.
 */
export interface UserLine extends AssociationSettings {
  readonly Account?: readonly string[];
  readonly Partition?: readonly string[];
  readonly DefaultAccount?: string;
  readonly Groups?: readonly string[];
}

export const USER_SETTINGS = new SettingTable<UserLine>({
  displayName: 'a user',
  settings: {
    Account: {
      type: value.ACCOUNTING_NAME_LIST_TYPE,
      aliases: ['Accounts'],
      description: 'The account; root by default',
    },
    Partition: {
      type: value.NAME_LIST_TYPE,
      aliases: ['Partitions'],
      description: 'The partition that this association is for',
    },
    DefaultAccount: {
      type: value.ACCOUNTING_NAME_TYPE,
      description: 'The account of a job that specifies none; the first by default',
    },
    Groups: { type: value.NAME_LIST_TYPE, description: 'Unix groups, for AllowGroups and reservations' },
    ...ASSOCIATION_SETTINGS,
  },
  inert: {
    ...INERT_ASSOCIATION_KEYS,
    'used only by AccountingStorageEnforce=wckeys, which is a caveat itself': 'DefaultWCKey DefWCKey WCKeys',
  },
  unmodelled: { AdminLevel: OPERATOR_RIGHTS, Coordinator: COORDINATOR_RIGHTS },
  derived: `${DERIVED_ASSOCIATION_FIELDS} Admin Coordinators CoordAccounts Flags ParentName`,
});

export function listLineAssociations({
  Account,
  Partition,
  DefaultAccount,
  Groups: _,
  ...settings
}: UserLine): UserAssociation[] {
  const limits = omitClearedLimits(settings);
  const accounts = Account ?? [DefaultAccount ?? 'root'];
  if (Partition === undefined) return accounts.map((account) => ({ Account: account, ...limits }));
  return accounts.flatMap((account) => Partition.map((name) => ({ Account: account, Partition: name, ...limits })));
}

/** sacctmgr's `-1` removes a TRES from a limit. A new record has none to remove, so such entries are omitted. */
export function omitClearedLimits<Limits extends CommonLimits>(record: Limits): Limits {
  const entries = Object.entries(record).flatMap(([name, limit]) => {
    if (!(limit instanceof Map)) return [[name, limit]];
    const kept = [...limit].filter(([, amount]) => amount !== UNLIMITED);
    return kept.length > 0 ? [[name, new Map(kept)]] : [];
  });
  return Object.fromEntries(entries);
}
