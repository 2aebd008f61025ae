// Formats a scenario's QOSs, accounts and users as a shell script of sacctmgr commands.
import type { User } from '../../model/accounting.ts';
import type { Scenario } from '../../model/scenario.ts';
import { joinShellArgs } from '../../slurm/getopt.ts';
import { ACCOUNT_SETTINGS, QOS_SETTINGS, USER_SETTINGS } from '../../slurm/settings/accounting.ts';
import type { WriteContext } from '../../slurm/settings/table.ts';
import { MANUAL_COMMAND_PREFIX } from '../import/sacctmgr-script.ts';
import { DEFAULT } from '../section-table.ts';

const PREAMBLE = [
  '#!/bin/sh',
  '# slurmctld starts only once the QOSs of its partitions exist, and a limit can name a GRES only once it has started.',
  '# So on a new cluster, run this before starting slurmctld and again after. Running it twice does no harm.',
];

type Args = readonly string[];

/** Returns one command, or none if `settings` is empty. */
function createModifyCommands(selection: Args, settings: readonly (readonly [string, string])[]): Args[] {
  // sacctmgr accepts only MinPrioThresh, although its manual has MinPrioThreshold.
  const args = settings.map(([key, text]) => `${key.replace('MinPrioThreshold', 'MinPrioThresh')}=${text}`);
  return args.length === 0 ? [] : [['modify', ...selection, 'set', ...args]];
}

export function formatSacctmgrScript(
  { config, qos, accounts, users, newcomer }: Scenario,
  context: WriteContext,
): string[] {
  const clusterArg = `Cluster=${config.ClusterName}`;
  const commands: Args[] = [
    ['add', 'cluster', config.ClusterName],
    ...qos.slice(1).map(({ name }) => ['add', 'qos', `Name=${name}`]),
    ...qos.flatMap((qosRecord) =>
      createModifyCommands(['qos', 'where', `Name=${qosRecord.name}`], QOS_SETTINGS.formatSettings(qosRecord, context)),
    ),
    ...accounts.flatMap(({ name, Parent, ...settings }) => [
      ...(Parent === undefined ? [] : [['add', 'account', `Name=${name}`, `Parent=${Parent}`, clusterArg]]),
      ...createModifyCommands(
        ['account', 'where', `Name=${name}`, clusterArg],
        ACCOUNT_SETTINGS.formatSettings(settings, context).filter(
          ([key, text]) => Parent || `${key}=${text}` !== 'QOS=normal',
        ),
      ),
    ]),
    ...users.flatMap((user) => createUserCommands(user, clusterArg, context)),
  ];
  const formatCommand = (args: Args): string => `sacctmgr -i ${joinShellArgs(args)}`;
  const defaultUser = { ...newcomer, name: DEFAULT };
  const usersWithGroups = [...users, defaultUser].filter(({ Groups }) => Groups.length > 0);
  return [
    ...PREAMBLE,
    ...commands.map(formatCommand),
    ...formatManualCommands(
      `For each further user, with the name in place of ${DEFAULT}:`,
      createUserCommands(defaultUser, clusterArg, context).map(formatCommand),
    ),
    ...formatManualCommands(
      'Unix groups:',
      usersWithGroups.map(({ name, Groups }) => joinShellArgs(['usermod', '-aG', Groups.join(','), name])),
    ),
  ];
}

/** Formats `lines` as shell comments, which `import` still reads as commands. */
function formatManualCommands(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ['', `# ${title}`, ...lines.map((line) => MANUAL_COMMAND_PREFIX + line)];
}

/** The account of a user's first association becomes the default. */
function createUserCommands(
  { name, DefaultAccount, associations }: Omit<User, 'uid'>,
  clusterArg: string,
  context: WriteContext,
): Args[] {
  const getDefaultRank = ({ Account }: { Account: string }): number => Number(Account === DefaultAccount);
  const hasPartitions = associations.some(({ Partition }) => Partition !== undefined);
  return associations
    .toSorted((a, b) => getDefaultRank(b) - getDefaultRank(a))
    .flatMap(({ Account, Partition, ...settings }) => {
      const selection = [`Name=${name}`, `Account=${Account}`, clusterArg];
      const isBuiltIn = name === 'root' && Account === 'root' && Partition === undefined;
      return [
        ...(isBuiltIn ? [] : [['add', 'user', ...selection, ...(Partition ? [`Partition=${Partition}`] : [])]]),
        ...createModifyCommands(
          ['user', 'where', ...selection, ...(hasPartitions ? [`Partition=${Partition ?? ''}`] : [])],
          USER_SETTINGS.formatSettings(settings, context),
        ),
      ];
    });
}
