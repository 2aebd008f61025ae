// Reads the `snapshot` section of a scenario.

import type { ReservationSpec } from '../../model/command.ts';
import type { Scenario } from '../../model/scenario.ts';
import type { AssociationUsage, QosUsage, Snapshot, SnapshotJob } from '../../model/snapshot.ts';
import type { Instant } from '../../model/units.ts';
import { parseLicenses } from '../../slurm/gres.ts';
import { expandHostlist } from '../../slurm/hostlist.ts';
import { stripSign } from '../../slurm/lists.ts';
import { parseReason } from '../../slurm/reasons.ts';
import { parseTime, parseTimeSinceStart } from '../../slurm/scenario-time.ts';
import { RESERVATION_SETTINGS } from '../../slurm/settings/reservation.ts';
import type { SettingTable } from '../../slurm/settings/table.ts';
import { BOOLEAN_TYPE, parseInteger, parseName } from '../../slurm/settings/values.ts';
import { BadValue, catchBadValue } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import { RequestCache } from '../request-cache.ts';
import type { NameRegistry } from '../sections/name-registry.ts';
import { createSettingContext, type ParseContext, readSettings } from '../sections/settings.ts';
import {
  checkKeys,
  expectList,
  expectMapping,
  expectText,
  getSection,
  getValue,
  listNonNullEntries,
  type Mapping,
  readField,
  type TreeValue,
} from '../tree.ts';
import {
  SNAPSHOT_FORMAT,
  SNAPSHOT_JOB_SETTINGS,
  SNAPSHOT_KEYS,
  type SnapshotJobEntry,
  USAGE_SETTINGS,
} from './format.ts';
import { findChangedSettings } from './overlay.ts';
import { SnapshotValidator } from './snapshot-validator.ts';

/** Call this before reading any section, since the keys of a newer format may have different meanings. */
export function checkSnapshotFormat(root: Mapping, diagnostics: DiagnosticCollector): void {
  const snapshot = getValue(root, 'snapshot');
  if (snapshot?.kind !== 'map') return;
  const formatValue = getValue(snapshot, 'format');
  diagnostics.readOrAbort(formatValue ?? snapshot, () => {
    if (formatValue === undefined) throw new BadValue('snapshot.format is required', `add format: ${SNAPSHOT_FORMAT}`);
    const format = parseInteger(expectText(formatValue), 1);
    if (format <= SNAPSHOT_FORMAT) return;
    throw new BadValue(
      `snapshot.format: expected at most ${SNAPSHOT_FORMAT}, got ${format}`,
      'read it with a newer slurmsim, or take it again with this one',
    );
  });
}

/** The default of `snapshot.at`: a snapshot with only past usage and reservations needs no time. */
const BEFORE_START = -1;

type Workload = Pick<Scenario, 'jobs' | 'events'>;

/** Call this before reading `users`, since the snapshot can declare users. */
export function readSnapshot(
  root: Mapping,
  workload: Workload,
  names: NameRegistry,
  context: ParseContext,
): Snapshot | undefined {
  if (getValue(root, 'snapshot') === undefined) return undefined;
  const { diagnostics, clock } = context;
  const record = getSection(root, 'snapshot', diagnostics);
  checkKeys(record, 'a snapshot', SNAPSHOT_KEYS, diagnostics);
  const at = readField(record, 'at', diagnostics, (text) => parseTimeSinceStart(text, clock.calendar)) ?? BEFORE_START;
  const readEntries = <Fields, Result>(
    key: string,
    table: SettingTable<Fields>,
    convertEntry: (entry: Fields) => Result,
  ): Result[] =>
    expectList(getValue(record, key), diagnostics).flatMap((item) => {
      const errorCount = diagnostics.errorCount;
      const entry = readEntry(table, item, `snapshot.${key}`, context);
      return (
        (diagnostics.errorCount === errorCount ? diagnostics.tryRead(item, () => convertEntry(entry)) : undefined) ?? []
      );
    });

  const validator = new SnapshotValidator(workload, at);
  const requests = new RequestCache(clock, { read: () => '' });
  const addRequests = (job: SnapshotJob, { Sbatch, AlternativeSbatch }: SnapshotJobEntry): SnapshotJob => {
    const alternativeResources =
      AlternativeSbatch === undefined ? undefined : requests.readSubmission(AlternativeSbatch, at).request.resources;
    if (Sbatch === undefined) return { ...job, alternativeResources };
    const { request, caveats } = requests.readSubmission(Sbatch, at);
    for (const caveat of caveats) diagnostics.addCaveat(caveat, job.id);
    return { ...job, request, alternativeResources };
  };
  const jobs = [
    ...readEntries('running', SNAPSHOT_JOB_SETTINGS, (entry) =>
      validator.validateJob(addRequests(createRunningJob(entry, names), entry)),
    ),
    ...readEntries('pending', SNAPSHOT_JOB_SETTINGS, (entry) =>
      validator.validateJob(addRequests(createSnapshotJob(entry), entry)),
    ),
    ...readEntries('ended', SNAPSHOT_JOB_SETTINGS, (entry) =>
      validator.validateJob({ ...createSnapshotJob(entry), ended: entry.State ?? 'COMPLETED' }),
    ),
  ];
  if (diagnostics.errorCount === 0) diagnostics.tryRead(record, () => validator.validateCompleteness());
  const usage = readEntries(
    'usage',
    USAGE_SETTINGS,
    ({ Account, User, Partition, QOS, RawUsage, GrpWall, GrpTRESMins, TRESRunMins, RunningJobs }) => {
      const amounts = {
        raw: RawUsage,
        wallMin: GrpWall,
        tresMin: GrpTRESMins,
        tresRunMin: TRESRunMins,
        runningJobCount: RunningJobs,
      };
      return QOS === undefined
        ? { account: Account ?? 'root', user: User, partition: Partition, ...amounts }
        : { qos: QOS, account: Account, user: User, ...amounts };
    },
  );
  const parsePastTime = (text: string): Instant => Math.min(at, parseTime(text, clock.calendar));
  return {
    at,
    user: readField(record, 'user', diagnostics, (name) => names.registerUser(name)),
    chosenCluster: readField(record, 'cluster', diagnostics, parseName),
    hasRealNames: readField(record, 'real_names', diagnostics, (text) =>
      BOOLEAN_TYPE.parse(text, createSettingContext('snapshot', context)),
    ),
    lastBackfill: readField(record, 'last_backfill', diagnostics, parsePastTime),
    lastJobEnd: readField(record, 'last_job_end', diagnostics, parsePastTime),
    externalLicenses: readField(record, 'external_licenses', diagnostics, parseLicenses),
    changedSettings: findChangedSettings(root),
    jobs,
    reservations: readReservations(record, names, context),
    associationUsage: usage.filter((entry) => !('qos' in entry)) as AssociationUsage[],
    qosUsage: usage.filter((entry) => 'qos' in entry) as QosUsage[],
  };
}

function readEntry<Fields>(table: SettingTable<Fields>, value: TreeValue, path: string, context: ParseContext): Fields {
  return table.applyDefaults(readSettings(table, expectMapping(value, context.diagnostics), path, context));
}

function createSnapshotJob(entry: SnapshotJobEntry): SnapshotJob {
  if (entry.JobId === undefined) throw new BadValue('JobId is required in each job entry of a snapshot');
  return {
    id: entry.JobId,
    tasks: entry.Tasks,
    submit: entry.SubmitTime,
    state: entry.JobState,
    restartCount: entry.Restarts,
    priority: entry.Priority,
    reason: entry.Reason,
    storedReason: entry.Reason === undefined ? undefined : parseReason(entry.Reason),
    lastEvaluation: entry.LastSchedEval,
    eligible: entry.EligibleTime,
    accrue: entry.AccrueTime,
    expectedStart: entry.ExpectedStart,
  };
}

const REQUIRED_RUNNING_KEYS = ['StartTime', 'Partition', 'TimeLimit', 'Nodes'] as const;

function createRunningJob(entry: SnapshotJobEntry, names: NameRegistry): SnapshotJob {
  const { StartTime: start, Partition, TimeLimit: timeLimitMin, Nodes: shares } = entry;
  if (start === undefined || Partition === undefined || timeLimitMin === undefined || shares === undefined) {
    const missingKey = REQUIRED_RUNNING_KEYS.find((key) => entry[key] === undefined);
    throw new BadValue(`snapshot.running: expected ${REQUIRED_RUNNING_KEYS.join(', ')}, but ${missingKey} is missing`);
  }
  const { EndTime: end, PreemptTime } = entry;
  if (end !== undefined && end < start)
    throw new BadValue('EndTime: expected a time at or after StartTime, got an earlier one');
  const run = { start, partition: names.requireName('partition', Partition), timeLimitMin, shares, end };
  return { ...createSnapshotJob(entry), run: PreemptTime === undefined ? run : { ...run, isInGrace: true } };
}

/** Events can update these reservations, so their names are declared before the events are read. */
export function declareReservations(root: Mapping, names: NameRegistry, diagnostics: DiagnosticCollector): void {
  for (const { key } of listNonNullEntries(
    getSection(getSection(root, 'snapshot', diagnostics), 'reservations', diagnostics),
  )) {
    names.declareName('reservation', key);
  }
}

function readReservations(snapshot: Mapping, names: NameRegistry, context: ParseContext): ReservationSpec[] {
  const { diagnostics } = context;
  return listNonNullEntries(getSection(snapshot, 'reservations', diagnostics)).flatMap(({ key: name, value }) => {
    const hostlist = value.kind === 'map' ? getValue(value, 'nodes') : undefined;
    const nodes =
      hostlist?.kind === 'text' && !/^all$/i.test(hostlist.text)
        ? catchBadValue(() => expandHostlist(hostlist.text))
        : undefined;
    const {
      StartTime,
      Flags = [],
      ...rest
    } = readEntry(RESERVATION_SETTINGS, value, `snapshot.reservations.${name}`, {
      ...context,
      caveatScope: nodes && { nodes },
    });
    for (const user of rest.Users ?? []) diagnostics.tryRead(value, () => names.registerUser(stripSign(user)));
    if (StartTime !== undefined && rest.EndTime !== undefined) return { name, StartTime, Flags, ...rest };
    diagnostics.addError(
      value,
      `snapshot.reservations.${name}: ${StartTime === undefined ? 'StartTime' : 'EndTime'} is required`,
    );
    return [];
  });
}
