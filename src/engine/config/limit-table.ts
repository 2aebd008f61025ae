// Every limit of a QOS or an association: its measure, its scope, and its Reason.

import type { AssociationLimits, LimitName, QosLimits } from '../../model/accounting.ts';
import { isCumulativeLimit, type Measure } from '../../model/measure.ts';
import type { LimitCode } from '../../model/reason.ts';

export interface Limit {
  readonly setting: LimitName;
  readonly measure: Measure;
  /** Whose jobs count. A `group` limit is tested at every level of the account tree; the rest are inherited. */
  readonly scope: 'group' | 'account' | 'user' | 'job';
  /** When a pending job is tested: before or after node selection. Submit counts are tested only at submission. */
  readonly stage: 'pre-select' | 'post-select' | 'submission';
  /** Its rank in the tests at submission, in a QOS and in an association. 0 means that it is not tested. */
  readonly submitOrder?: readonly [qos: number, association: number];
  /** The Reason from a QOS and from an association, where each has this limit. `*` stands for the TRES. */
  readonly qos?: string;
  readonly association?: string;
  /** The association's limit that this one masks, if that has another name. */
  readonly masks?: LimitName;
}

/** In the order in which Slurm tests them. */
// biome-ignore format: one row for each limit
export const LIMITS: readonly Limit[] = [
  { setting: 'GrpJobs', measure: 'running-jobs', scope: 'group', stage: 'pre-select', qos: 'QOSGrpJobsLimit', association: 'AssocGrpJobsLimit' },
  { setting: 'GrpWall', measure: 'wall-used', scope: 'group', stage: 'pre-select', submitOrder: [10, 5], qos: 'QOSGrpWallLimit', association: 'AssocGrpWallLimit' },
  { setting: 'MaxJobsPerAccount', measure: 'running-jobs', scope: 'account', stage: 'pre-select', qos: 'MaxJobsPerAccount', masks: 'MaxJobs' },
  { setting: 'MaxJobsPerUser', measure: 'running-jobs', scope: 'user', stage: 'pre-select', qos: 'QOSMaxJobsPerUserLimit', masks: 'MaxJobs' },
  { setting: 'MaxJobs', measure: 'running-jobs', scope: 'user', stage: 'pre-select', association: 'AssocMaxJobsLimit' },
  { setting: 'MaxWall', measure: 'time-limit', scope: 'job', stage: 'pre-select', submitOrder: [9, 10], qos: 'QOSMaxWallDurationPerJobLimit', association: 'AssocMaxWallDurationPerJobLimit' },

  { setting: 'GrpTRESMins', measure: 'minutes-spent', scope: 'group', stage: 'post-select', submitOrder: [5, 3], qos: 'QOSGrp*Minutes', association: 'AssocGrp*Minutes' },
  { setting: 'GrpTRES', measure: 'held', scope: 'group', stage: 'post-select', submitOrder: [2, 1], qos: 'QOSGrp*', association: 'AssocGrp*' },
  { setting: 'GrpTRESRunMins', measure: 'minutes-committed', scope: 'group', stage: 'post-select', submitOrder: [6, 4], qos: 'QOSGrp*RunMinutes', association: 'AssocGrp*RunMinutes' },
  { setting: 'MaxTRESMinsPerJob', measure: 'minutes-of-job', scope: 'job', stage: 'post-select', submitOrder: [4, 9], qos: 'QOSMax*MinutesPerJob', association: 'AssocMax*MinutesPerJob' },
  { setting: 'MaxTRESPerJob', measure: 'of-job', scope: 'job', stage: 'post-select', submitOrder: [11, 6], qos: 'QOSMax*PerJob', association: 'AssocMax*PerJob' },
  { setting: 'MaxTRESPerNode', measure: 'of-node', scope: 'job', stage: 'post-select', submitOrder: [12, 7], qos: 'QOSMax*PerNode', association: 'AssocMax*PerNode' },
  { setting: 'MinTRESPerJob', measure: 'minimum', scope: 'job', stage: 'post-select', submitOrder: [15, 0], qos: 'QOSMin*' },
  { setting: 'MaxTRESPerAccount', measure: 'held', scope: 'account', stage: 'post-select', submitOrder: [1, 0], qos: 'Max*PerAccount' },
  { setting: 'MaxTRESPerUser', measure: 'held', scope: 'user', stage: 'post-select', submitOrder: [2, 0], qos: 'QOSMax*PerUser' },
  { setting: 'MaxTRESRunMinsPerAccount', measure: 'minutes-committed', scope: 'account', stage: 'post-select', submitOrder: [7, 0], qos: 'Max*RunMinsPerAccount' },
  { setting: 'MaxTRESRunMinsPerUser', measure: 'minutes-committed', scope: 'user', stage: 'post-select', submitOrder: [8, 0], qos: 'Max*RunMinsPerUser' },

  { setting: 'GrpSubmitJobs', measure: 'submitted-jobs', scope: 'group', stage: 'submission', submitOrder: [3, 2], qos: 'QOSGrpSubmitJobsLimit', association: 'AssocGrpSubmitJobsLimit' },
  { setting: 'MaxSubmitJobsPerAccount', measure: 'submitted-jobs', scope: 'account', stage: 'submission', submitOrder: [13, 0], qos: 'MaxSubmitJobsPerAccount', masks: 'MaxSubmitJobs' },
  { setting: 'MaxSubmitJobsPerUser', measure: 'submitted-jobs', scope: 'user', stage: 'submission', submitOrder: [14, 0], qos: 'QOSMaxSubmitJobPerUserLimit', masks: 'MaxSubmitJobs' },
  { setting: 'MaxSubmitJobs', measure: 'submitted-jobs', scope: 'user', stage: 'submission', submitOrder: [0, 8], association: 'AssocMaxSubmitJobLimit' },
];

/** Reasons that deviate from their row's pattern. */
const IRREGULAR_CODES: Readonly<Record<string, LimitCode>> = {
  QOSGrpCpuMinutes: 'QOSGrpCPUMinutesLimit',
  QOSGrpCpu: 'QOSGrpCpuLimit',
  QOSGrpCpuRunMinutes: 'QOSGrpCPURunMinutesLimit',
  QOSMaxCpuMinutesPerJob: 'QOSMaxCpuMinutesPerJobLimit',
  QOSMaxCpuPerJob: 'QOSMaxCpuPerJobLimit',
  QOSMinCpu: 'QOSMinCpuNotSatisfied',
  QOSMaxCpuPerUser: 'QOSMaxCpuPerUserLimit',
  QOSGrpMemory: 'QOSGrpMemLimit',
  QOSGrpNode: 'QOSGrpNodeLimit',
  QOSMaxNodePerJob: 'QOSMaxNodePerJobLimit',
  QOSMaxNodePerUser: 'QOSMaxNodePerUserLimit',
  AssocGrpCpuMinutes: 'AssocGrpCPUMinutesLimit',
  AssocGrpCpu: 'AssocGrpCpuLimit',
  AssocGrpCpuRunMinutes: 'AssocGrpCPURunMinutesLimit',
  AssocMaxCpuMinutesPerJob: 'AssocMaxCpuMinutesPerJobLimit',
  AssocMaxCpuPerJob: 'AssocMaxCpuPerJobLimit',
  AssocGrpMem: 'AssocGrpMemLimit',
  AssocGrpNode: 'AssocGrpNodeLimit',
  AssocMaxNodePerJob: 'AssocMaxNodePerJobLimit',
};

const TRES_LABELS: Readonly<Record<string, string>> = {
  cpu: 'Cpu',
  mem: 'Memory',
  node: 'Node',
  billing: 'Billing',
  gres: 'GRES',
  license: 'License',
};

export function formatLimitCode(pattern: string, tresName: string): LimitCode {
  const label = tresName === 'mem' && pattern.startsWith('Assoc') ? 'Mem' : TRES_LABELS[tresName.split('/')[0]];
  const code = pattern.replace('*', label);
  return IRREGULAR_CODES[code] ?? (code as LimitCode);
}

/** Whether the usage that counts against `limit` changes with time alone. */
export function isTimeDependent(limit: Limit): boolean {
  return isCumulativeLimit(limit) || limit.measure === 'minutes-committed';
}

export function isWallLimit({ measure }: Limit): boolean {
  return measure === 'wall-used' || measure === 'time-limit';
}

export const BUDGET_SETTINGS = LIMITS.filter(isTimeDependent).map(({ setting }) => setting);

export function hasBudget(limits: Partial<Record<keyof QosLimits | keyof AssociationLimits, unknown>>): boolean {
  return BUDGET_SETTINGS.some((setting) => limits[setting] !== undefined);
}
