import { explainHistory } from '../explain/history/history.ts';
import { getLogRange } from '../model/job-log.ts';
import type { Scenario } from '../model/scenario.ts';
import { createHistoryData, type HistoryData } from '../report/history/history-data.ts';
import { createJobLog } from '../scenario/job-log/job-log.ts';
import { formatDate } from '../slurm/calendar.ts';
import { parseTime } from '../slurm/scenario-time.ts';
import { BadValue, quoteInput, suggestName } from '../util/bad-value.ts';
import { assertOptions, assertScenario, TIME_TYPE, type Time } from './arguments.ts';

export interface HistoryOptions {
  /** Only the waiting between these times counts. The default is the whole log. */
  readonly from?: Time;
  readonly to?: Time;
  /** Only this user's waiting counts. All jobs are replayed. */
  readonly user?: string;
}

/** Throws BadValue if the scenario has no recorded starts. */
export function history(scenario: Scenario, options: HistoryOptions = {}): HistoryData {
  assertScenario(scenario);
  assertOptions(options, { from: TIME_TYPE, to: TIME_TYPE, user: 'a string' });
  const { user } = options;
  const log = createJobLog(scenario);
  const logStart = getLogRange(log).from;
  const [from = logStart, to = log.end] = [options.from, options.to].map((time) =>
    typeof time === 'string' ? parseTime(time, scenario) : time,
  );
  const formatRange = (first: number, last: number): string =>
    `${formatDate(first, scenario)} to ${formatDate(last, scenario)}`;
  if (from > log.end || to < logStart)
    throw new BadValue(`the period is outside the log, which is from ${formatRange(logStart, log.end)}`);
  if (from > to) throw new BadValue(`the period ends before it begins: ${formatRange(from, to)}`);
  const users = [...new Set(log.submissions.map((submission) => submission.user))];
  if (user !== undefined && !users.includes(user))
    throw new BadValue(`the log has no job of the user ${quoteInput(user)}`, suggestName(user, users));
  const query = { from: Math.max(from, logStart), to: Math.min(to, log.end), user };
  return createHistoryData(explainHistory(scenario, log, query), scenario, log.caveats);
}
