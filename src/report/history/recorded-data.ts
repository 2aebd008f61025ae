// A recorded wait as plain data, in the shape of `why`'s other results.
import type { BlockerKind } from '../../explain/blocker-descriptors.ts';
import { createCauseKeyCache, isUnexplained } from '../../explain/history/cause-key.ts';
import type { EarlierStart } from '../../explain/history/earlier-starts.ts';
import { UNKNOWN_ELIGIBILITY_MESSAGE } from '../../explain/history/history.ts';
import type { RecordedExplanation, RecordedPeriod } from '../../explain/history/recorded-why.ts';
import { getLimitSettingPath } from '../../explain/limit-owner.ts';
import { type Caveat, toCaveatData } from '../../model/caveat.ts';
import type { Scenario } from '../../model/scenario.ts';
import { type Instant, MINUTE } from '../../model/units.ts';
import { formatDate } from '../../slurm/calendar.ts';
import { formatDuration } from '../../slurm/duration.ts';
import { formatJobRef } from '../../slurm/sbatch/dependency.ts';
import { formatRoundedDuration } from '../format.ts';
import { describeBlocker } from '../why/blocker-messages.ts';
import { type AnswerData, type BlockerData, createBlockerData } from '../why/explanation-data.ts';
import { formatShellCommand } from '../why/fix-commands.ts';
import type { FixData } from '../why/fix-data.ts';
import { ScenarioFormatter } from '../why/formatters.ts';
import type { MessageContext } from '../why/message-context.ts';
import { formatCauseName } from './cause-messages.ts';

/** A smaller unexplained share of a wait does not put its main cause in doubt. */
const MAX_UNEXPLAINED_SHARE = 0.1;

export function createPeriodContext({ details, from }: RecordedPeriod, scenario: Scenario): MessageContext | undefined {
  return details && { ...details, formatter: new ScenarioFormatter(scenario, from) };
}

/** Completes "waited for …". */
export function formatAwaited(period: RecordedPeriod, scenario: Scenario): string {
  const { cause = 'unexplained', details } = period;
  const context = createPeriodContext(period, scenario);
  if (details?.mainBlocker && context) return describeBlocker(details.mainBlocker, context).awaited;
  if (cause === 'ineligible') return 'a hold, a dependency or a begin time';
  const key = createCauseKeyCache()(cause);
  return key === undefined ? 'something that the model lacks' : formatCauseName(key);
}

function createPeriodBlockers(period: RecordedPeriod, scenario: Scenario): BlockerData[] {
  const { cause, details } = period;
  const context = createPeriodContext(period, scenario);
  const blockers = details && context ? details.blockers.map((blocker) => createBlockerData(blocker, context)) : [];
  if (cause === undefined || details?.mainBlocker !== undefined) return blockers;
  const key = createCauseKeyCache()(cause) ?? { kind: 'scheduler' satisfies BlockerKind };
  const reason = typeof cause === 'object' ? cause.reason.code : undefined;
  return [{ ...key, reason, lasting: false, summary: `Waits for ${formatAwaited(period, scenario)}.` }, ...blockers];
}

export function listCaveats({ caveats, periods, waitSec, unexplainedWaitSec }: RecordedExplanation): Caveat[] {
  const unexplained = `for ${formatRoundedDuration(unexplainedWaitSec)} of the wait, the model has nothing that blocks the job; \`slurmsim history\` looks for what it lacks`;
  return [
    ...caveats,
    ...(periods.some(({ cause }) => cause === 'ineligible')
      ? [{ setting: 'trace', message: `the job ${UNKNOWN_ELIGIBILITY_MESSAGE}` }]
      : []),
    ...(unexplainedWaitSec > MAX_UNEXPLAINED_SHARE * waitSec ? [{ setting: 'history', message: unexplained }] : []),
  ];
}

function formatOutcome({ attempts }: RecordedExplanation, scenario: Scenario): string {
  const { start, end } = attempts[attempts.length - 1];
  if (start !== undefined) return `started${attempts.length > 1 ? ' again' : ''} at ${formatDate(start, scenario)}`;
  return end === undefined
    ? 'was still pending at the end of the log'
    : `left the queue at ${formatDate(end, scenario)} without starting`;
}

export function formatRecordedVerdict(explanation: RecordedExplanation, scenario: Scenario, at?: Instant): string {
  const { attempts, mainPeriod, periods, waitSec } = explanation;
  const name = `Job ${formatJobRef(attempts[0].job)}`;
  const outcome = formatOutcome(explanation, scenario);
  if (mainPeriod?.cause === undefined) return `${name} did not wait: it ${outcome}, as the log records.`;
  const opening = `${name} waited ${formatRoundedDuration(waitSec)} and ${outcome}, as the log records.`;
  const isCurrent = at !== undefined && mainPeriod.from <= at && at < mainPeriod.to;
  const hasOneCause = periods.filter(({ cause }) => cause !== undefined).length === 1;
  if (isUnexplained(mainPeriod.cause))
    return `${opening} The cause${isCurrent ? ` at ${formatDate(at, scenario)}` : hasOneCause ? '' : ' of the largest part'} cannot be determined: the model would have started it.`;
  const subject = listCaveats(explanation).length === 0 ? 'It' : 'Going by what is known, it';
  const extent = isCurrent ? `was waiting at ${formatDate(at, scenario)}` : hasOneCause ? 'waited' : 'waited longest';
  return `${opening} ${subject} ${extent} for ${formatAwaited(mainPeriod, scenario)}.`;
}

function describeVariant({ variant }: EarlierStart): { by: FixData['by']; condition: string; option?: string } {
  switch (variant.kind) {
    case 'time-limit': {
      const option = `--time=${formatDuration(variant.timeLimitMin * MINUTE)}`;
      return { by: 'user', condition: `With ${option}, which covers its run time`, option };
    }
    case 'partition':
      return {
        by: 'user',
        condition: `If the partition ${variant.partition} had accepted it`,
        option: `--partition=${variant.partition}`,
      };
    case 'exemption':
      return { by: 'admin', condition: `If ${getLimitSettingPath(variant.check)} had not applied to it` };
    case 'top-priority':
      return { by: 'admin', condition: 'With the highest priority' };
  }
}

/** The wait is over, so there is nothing to run: `command` has the option for a later submission, if there is one. */
export function createRecordedFixes({ attempts, earlierStarts }: RecordedExplanation, scenario: Scenario): FixData[] {
  const recordedStart = attempts[attempts.length - 1].start as Instant;
  return earlierStarts.map((earlierStart) => {
    const { by, condition, option } = describeVariant(earlierStart);
    const { start } = earlierStart;
    const summary = `${condition}, it could have started ${formatRoundedDuration(recordedStart - start)} sooner, at ${formatDate(start, scenario)}.`;
    return {
      by,
      summary,
      command: option === undefined ? '' : formatShellCommand(['sbatch', option]),
      start,
      changes: [],
      events: [],
      jobs: [],
    };
  });
}

/** With `isCurrent`, as on a live cluster, `state` and `verdict` are those of the job now, and not those of its wait. */
export function createRecordedData(
  explanation: RecordedExplanation,
  scenario: Scenario,
  at: Instant | undefined,
  isCurrent: boolean,
): AnswerData {
  const { attempts, mainPeriod, periods } = explanation;
  const { job, submit, start, state } = attempts[attempts.length - 1];
  const caveats = listCaveats(explanation);
  const hasWaited = mainPeriod !== undefined;
  const isWaiting = hasWaited && !(isCurrent && state !== 'PENDING');
  return {
    id: formatJobRef(job),
    at: at ?? mainPeriod?.from ?? submit,
    state: isWaiting ? 'PENDING' : isCurrent ? state : start === undefined ? 'CANCELLED' : 'RUNNING',
    verdict: isWaiting ? 'waits' : start === undefined ? 'never' : 'started',
    conclusive: caveats.length === 0,
    summary: formatRecordedVerdict(explanation, scenario, at),
    recorded: true,
    start,
    recordedStart: start,
    caveats: caveats.map(toCaveatData),
    blockers: hasWaited ? createPeriodBlockers(mainPeriod, scenario) : [],
    notes: [],
    fixes: createRecordedFixes(explanation, scenario),
    periods: periods.map((period) => ({
      from: period.from,
      to: period.to,
      reasons: [],
      blockers: createPeriodBlockers(period, scenario),
      ...(period.cause !== undefined && isUnexplained(period.cause) && { unexplained: true }),
    })),
  };
}
