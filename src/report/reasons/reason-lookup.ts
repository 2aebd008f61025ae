// Identifies a Reason in the forms in which people write it, and describes it as plain data.

import { type LimitReason, listLimitReasons } from '../../explain/reasons/limit-reasons.ts';
import type { Scenario } from '../../model/scenario.ts';
import { formatSqueueReason, REASONS_WITH_NOTES } from '../../slurm/reasons.ts';
import { BadValue, findClosestMatch, quoteInput } from '../../util/bad-value.ts';
import { createLimitGuide, REASON_GUIDES, type ReasonGuide } from './reason-guide.ts';
import { listLimitValues, listSettingValues, mergeUserValues, type SiteValue } from './site-values.ts';

export interface ReasonEntry extends ReasonGuide {
  readonly code: string;
  readonly limit?: LimitReason;
}

export interface ReasonData {
  readonly reason: string;
  readonly summary: string;
  /** `waits` if the Reason can go away by itself; `never` or `held` if someone has to act; or `ended`. */
  readonly verdict: ReasonGuide['verdict'];
  readonly advice: string;
  /** The name of the limit, for a Reason of a QOS or an association. */
  readonly limitName?: string;
  /** The settings of the scenario that can cause it. Absent without a scenario. */
  readonly values?: readonly SiteValue[];
  /** In a snapshot, the pending jobs that have this Reason. */
  readonly jobIds?: readonly string[];
  /** Shows more. JOBID and USER are placeholders. */
  readonly command?: string;
}

/** The starts of the sentences that have names in them. */
const CODES_BY_PREFIX: readonly (readonly [RegExp, string])[] = [
  [/^reqnodenotavail/, 'ReqNodeNotAvail'],
  [/^reservation.+wasdeleted/, 'ReservationDeleted'],
  [/^jobsqosnotpermitted/, 'QOSNotAllowed'],
  [/^jobsaccountnotpermitted|^uid\d+notingroup/, 'AccountNotAllowed'],
];
/** A shorter text is not taken for a Reason that squeue has truncated. */
const MIN_TRUNCATED_LENGTH = 8;

let entriesByKey: Map<string, ReasonEntry> | undefined;

/** Wrapping can add spaces anywhere, and scontrol prints spaces as underscores. */
function createKey(text: string): string {
  return text.toLowerCase().replace(/^reason\s*[=:]|[^a-z\d]/g, '');
}

function getEntries(): ReadonlyMap<string, ReasonEntry> {
  if (entriesByKey !== undefined) return entriesByKey;
  const entries = [
    ...Array.from(REASON_GUIDES, ([code, guide]) => ({ ...guide, code })),
    ...Array.from(listLimitReasons(), ([code, limit]) => ({ ...createLimitGuide(limit), code, limit })),
  ];
  entriesByKey = new Map(entries.map((entry) => [createKey(entry.code), entry]));
  for (const reason of REASONS_WITH_NOTES)
    entriesByKey.set(
      createKey(formatSqueueReason(reason, [])),
      entriesByKey.get(createKey(reason.code)) as ReasonEntry,
    );
  return entriesByKey;
}

/** Finds a Reason that is written in full, in any case. */
export function findReason(text: string): ReasonEntry | undefined {
  const key = createKey(text);
  const code = CODES_BY_PREFIX.find(([prefix]) => prefix.test(key))?.[1];
  return getEntries().get(code === undefined ? key : createKey(code));
}

/** `text` itself, or else the Reasons that squeue may have truncated to it. */
export function listMatchingReasons(text: string): ReasonEntry[] {
  const [key, exact] = [createKey(text), findReason(text)];
  if (exact !== undefined || key.length < MIN_TRUNCATED_LENGTH) return exact === undefined ? [] : [exact];
  return [
    ...new Set(
      getEntries()
        .entries()
        .flatMap(([entryKey, entry]) => (entryKey.startsWith(key) ? [entry] : [])),
    ),
  ];
}

export function findClosestReason(text: string): string | undefined {
  return findClosestMatch(
    text,
    getEntries()
      .values()
      .map(({ code }) => code),
  );
}

export function requireReason(text: string): ReasonEntry {
  const matches = listMatchingReasons(text);
  if (matches.length === 1) return matches[0];
  const codes = matches.map(({ code }) => code);
  if (codes.length > 1)
    throw new BadValue(
      `${quoteInput(text)} is the start of ${codes.length} Reasons`,
      `choose from ${codes.slice(0, 8).join(', ')}${codes.length > 8 ? ', …' : ''}`,
    );
  const closest = findClosestReason(text);
  throw new BadValue(
    `${quoteInput(text)} is not a job ID or a Reason`,
    closest ? `did you mean '${closest}'?` : 'write it as squeue does, such as 12345, 12345_7 or QOSMaxGRESPerUser',
  );
}

/** Every user has an entry of their own. */
export function listSiteValues(scenario: Scenario, entry: ReasonEntry): SiteValue[] {
  return entry.limit === undefined ? listSettingValues(scenario, entry) : listLimitValues(scenario, entry.limit);
}

export function createReasonData(entry: ReasonEntry, scenario: Scenario | undefined): ReasonData {
  const { code, meaning, verdict, advice, limit, command } = entry;
  const pendingJobs = scenario?.snapshot?.jobs.filter(
    ({ reason }) => reason !== undefined && findReason(reason) === entry,
  );
  return {
    reason: code,
    summary: `${code} means that ${meaning}.`,
    verdict,
    advice,
    limitName: limit?.setting,
    values: scenario && mergeUserValues(listSiteValues(scenario, entry)),
    jobIds: pendingJobs && [...new Set(pendingJobs.map(({ id }) => String(id)))],
    command,
  };
}
