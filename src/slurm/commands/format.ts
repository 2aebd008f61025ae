// Formats the commands that a fix consists of.

import type { Command, JobChanges, ListEdit } from '../../model/command.ts';
import type { JobRef } from '../../model/request.ts';
import { formatIndices } from '../hostlist.ts';
import { formatJobRef } from '../sbatch/dependency.ts';
import { formatOptions } from '../sbatch/format.ts';
import type { RequestFields } from '../sbatch/options.ts';
import { QOS_SETTINGS, USER_SETTINGS } from '../settings/accounting.ts';
import { PARTITION_SETTINGS } from '../settings/partition.ts';
import { RESERVATION_SETTINGS } from '../settings/reservation.ts';
import type { SettingTable, WriteContext } from '../settings/table.ts';

export interface CommandWriteContext extends WriteContext {
  /** Without `cluster=`, sacctmgr changes an association on every cluster of the database. */
  readonly clusterName: string;
  /** The value for `-M`, if the cluster is not the clients' default. */
  readonly chosenCluster?: string;
}

const SCONTROL_KEY_BY_FIELD: Partial<Record<keyof RequestFields, string>> = {
  account: 'Account',
  begin: 'StartTime',
  constraint: 'Features',
  dependency: 'Dependency',
  excludedNodes: 'ExcNodeList',
  gres: 'Gres',
  memoryPerCpu: 'MinMemoryCPU',
  memoryPerNode: 'MinMemoryNode',
  name: 'JobName',
  nodeList: 'ReqNodeList',
  partitions: 'Partition',
  qos: 'QOS',
  reservation: 'ReservationName',
  timeLimitMin: 'TimeLimit',
};

/** Formats each job as `5`, `5_2` or `5_[2-4]`. */
export function formatJobList(jobs: readonly JobRef[]): string[] {
  return [...Map.groupBy(jobs, ({ id }) => id)].map(([id, refs]) =>
    refs.length === 1 ? formatJobRef(refs[0]) : `${id}_[${formatIndices(refs.flatMap(({ task }) => task ?? []))}]`,
  );
}

function formatJobChanges(
  { request, resources, priority, arrayThrottle }: JobChanges,
  { calendar }: WriteContext,
): string[] {
  const fields = Object.entries({ ...request, ...resources }).flatMap(([field, value]) => {
    const key = SCONTROL_KEY_BY_FIELD[field as keyof RequestFields];
    // scontrol takes memory in MiB, and one kind of memory request replaces the other.
    if (field.startsWith('memory')) return value === null ? [] : `${key}=${value}`;
    const [option = ''] = formatOptions({ [field]: value ?? undefined }, calendar).values();
    return `${key}=${option.replace(/^[^=]*=/, '')}`;
  });
  const otherSettings = Object.entries({ Priority: priority, ArrayTaskThrottle: arrayThrottle }).filter(
    ([, value]) => value !== undefined,
  );
  return [...fields, ...otherSettings.map(([key, value]) => `${key}=${value}`)];
}

function formatSettings<Fields>(
  table: SettingTable<Fields>,
  { changes, amendments = [] }: { readonly changes: object; readonly amendments?: readonly ListEdit[] },
  context: WriteContext,
): string[] {
  const settings = new Map(table.settings);
  return [
    // sacctmgr clears a limit with -1.
    ...Object.entries(changes).map(
      ([name, value]) => `${name}=${value === null ? -1 : settings.get(name)?.type.format(value, context)}`,
    ),
    ...amendments.map(({ field, add }) => `${field}+=${add}`),
  ];
}

/** Returns the argument vector, starting with the program name. */
export function formatCommandArgs(command: Command, context: CommandWriteContext): string[] {
  const { clusterName, chosenCluster } = context;
  const ids = 'filter' in command ? formatJobList(command.filter.jobs ?? []) : [];
  const clusterOption = chosenCluster === undefined ? [] : ['-M', chosenCluster];
  const scontrolArgs = ['scontrol', ...clusterOption];
  const modifyArgs = ['sacctmgr', '-i', 'modify'];
  const clusterArg = `cluster=${clusterName}`;
  switch (command.kind) {
    case 'cancel':
      return [
        'scancel',
        ...clusterOption,
        ...ids,
        ...(command.filter.state ? [`--state=${command.filter.state}`] : []),
      ];
    case 'release':
      return [...scontrolArgs, 'release', ids.join()];
    case 'update-job':
      return [...scontrolArgs, 'update', `JobId=${ids}`, ...formatJobChanges(command.changes, context)];
    case 'update-nodes':
      return [...scontrolArgs, 'update', `NodeName=${context.nodes.format(command.nodes)}`, `State=${command.state}`];
    case 'update-partition':
      return [
        ...scontrolArgs,
        'update',
        `PartitionName=${command.name}`,
        ...formatSettings(PARTITION_SETTINGS, command, context),
      ];
    case 'update-reservation':
      return [
        ...scontrolArgs,
        'update',
        `ReservationName=${command.name}`,
        ...formatSettings(RESERVATION_SETTINGS, command, context),
      ];
    case 'modify-qos': {
      const name = command.names.join();
      // sacctmgr would read such a name as a keyword or an option.
      const selection = /^(?:set$|where$|-)/i.test(name) ? ['where', `name=${name}`] : [name];
      return [...modifyArgs, 'qos', ...selection, 'set', ...formatSettings(QOS_SETTINGS, command, context)];
    }
    case 'modify-account': {
      const settings = formatSettings(USER_SETTINGS, command, context);
      return [...modifyArgs, 'account', 'where', `name=${command.names}`, clusterArg, 'set', ...settings];
    }
    case 'modify-association': {
      const { users, account, partition } = command;
      // The quotes must reach sacctmgr to select the association without a partition.
      const partitionArgs = partition === undefined ? [] : [`partition=${partition || '""'}`];
      const selection = [`name=${users}`, `account=${account}`, ...partitionArgs, clusterArg];
      return [...modifyArgs, 'user', 'where', ...selection, 'set', ...formatSettings(USER_SETTINGS, command, context)];
    }
    case 'add-association': {
      const { Account, Partition } = command.association;
      const partitionArgs = Partition === undefined ? [] : [`partition=${Partition}`];
      return [
        'sacctmgr',
        '-i',
        'add',
        'user',
        `name=${command.user}`,
        `account=${Account}`,
        ...partitionArgs,
        clusterArg,
      ];
    }
    default:
      throw new RangeError(`formatCommandArgs does not support the command kind ${command.kind}`);
  }
}
