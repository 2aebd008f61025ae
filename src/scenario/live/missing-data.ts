// Caveats for failed calls, and for the data that PrivateData hides.
import type { CaveatEffect } from '../../model/caveat.ts';
import { addMissingUsageCaveats, hasAccounting } from '../import/caveats.ts';
import { addCaveat, type ImportedCluster } from '../import/imported-cluster.ts';
import { type CommandResult, type CommandResults, describeFailure, TIMEOUT_STATUS } from './client-scripts.ts';
import { HIDDEN_USER } from './placeholders.ts';

interface OptionalCall {
  readonly command: string;
  /** Matches valid output, including that of a cluster with nothing to list. */
  readonly outputPattern: RegExp;
  /** The data that is missing if the call fails; the subject of "could not be seen" in the message. */
  readonly subject: string;
  readonly affects?: CaveatEffect;
}

/** The calls whose failure is a caveat and not an error, by call name. */
const OPTIONAL_CALLS: Readonly<Record<string, OptionalCall>> = {
  reservations: {
    command: 'scontrol show reservation',
    outputPattern: /^(?:ReservationName=|No reservations)/m,
    subject: 'reservations',
  },
  topology: {
    command: 'scontrol show topology',
    outputPattern: /^\s*$|\wName=/,
    subject: 'switches and blocks',
    affects: 'timing',
  },
  licenses: {
    command: 'scontrol show licenses',
    outputPattern: /^(?:LicenseName=|No licenses)/m,
    subject: 'remote licences and their use',
  },
  statistics: {
    command: 'sdiag',
    outputPattern: /^sdiag output at/m,
    subject: "the time of backfill's last cycle",
    affects: 'timing',
  },
};

const SACCTMGR_CALLS: Readonly<Record<string, OptionalCall>> = {
  qos: { command: 'sacctmgr', outputPattern: /^Name\|/m, subject: 'some limits' },
  associations: { command: 'sacctmgr', outputPattern: /^Cluster\|/m, subject: 'some limits' },
};

/** Omits Slurm's error message, since it may contain an address. */
function describeProblem(result: CommandResult | undefined, outputPattern: RegExp): string | undefined {
  if (result?.status === TIMEOUT_STATUS) return 'timed out';
  if (describeFailure(result) !== undefined) return 'failed';
  return outputPattern.test(result?.stdout ?? '') ? undefined : 'printed something unexpected';
}

/** Call this after reading the accounts and QOSs. */
export function addFailedCallCaveats(cluster: ImportedCluster, results: CommandResults): void {
  const calls = hasAccounting(cluster) ? { ...OPTIONAL_CALLS, ...SACCTMGR_CALLS } : OPTIONAL_CALLS;
  for (const [name, { command, outputPattern, subject, affects }] of Object.entries(calls)) {
    const problem = describeProblem(results.get(name), outputPattern);
    if (problem !== undefined)
      addCaveat(cluster, {
        setting: command,
        message: `${command} ${problem}, so ${subject} could not be seen`,
        affects,
      });
  }
  if (!hasAccounting(cluster)) return;
  const problem = describeProblem(results.get('usage'), /^(?:Association Records|No associations)/m);
  if (problem !== undefined)
    addMissingUsageCaveats(cluster, 'scontrol show assoc_mgr', `scontrol show assoc_mgr ${problem}`);
  if (cluster.accounts.has('root')) return;
  const message = 'the root account was not shown, so limits above your own association may be missing';
  addCaveat(cluster, { setting: 'accounts.root', message });
}

/** The data that each value of PrivateData hides from an unprivileged user. */
const PRIVATE_DATA_EFFECTS: Readonly<Record<string, readonly [description: string, affects?: CaveatEffect]>> = {
  jobs: [
    `other people's jobs: their pending ones are missing, and user ${HIDDEN_USER} holds their allocated resources, for the maximum time allowed`,
    'timing',
  ],
  nodes: [
    'its nodes, so each is assumed to be in service, without features, and as large as the average in its partition',
  ],
  partitions: [
    'its partitions and nodes, so they are as slurm.conf has them, without drained nodes or changes by scontrol',
  ],
  reservations: ['reservations that you may not use', 'timing'],
};

/** `accounts` and `users` hide the same data as `usage`. An account that sacctmgr also hides has a separate caveat. */
export function addPrivateDataCaveats(cluster: ImportedCluster, privateData: readonly string[]): void {
  for (const value of privateData) {
    const setting = `PrivateData=${value}`;
    if (Object.hasOwn(PRIVATE_DATA_EFFECTS, value)) {
      const [description, affects] = PRIVATE_DATA_EFFECTS[value];
      addCaveat(cluster, { setting, message: `the cluster hides ${description}`, affects });
    } else if (['usage', 'users', 'accounts'].includes(value) && hasAccounting(cluster)) {
      addMissingUsageCaveats(cluster, setting, "the cluster hides other people's usage");
    }
  }
}
