// Parses the output of `sbatch --test-only`, which submits nothing.
import type { SbatchTestResult } from '../../model/sbatch-test.ts';
import { type Calendar, parseDate } from '../../slurm/calendar.ts';
import { findErrorCode } from '../../slurm/error-messages.ts';
import { catchBadValue } from '../../util/bad-value.ts';
import { type CommandResult, describeFailure } from './client-scripts.ts';

const ESTIMATE = /^Job \d+ to start at (\S+)(?:.* in partition (\S+))?/;
const ALLOCATION_FAILURE = /^allocation failure: (.*)/;

/** The controller was not reached, or did not process the request. */
const COMMUNICATION_ERROR =
  /Unable to contact|Socket timed out|Zero Bytes|[Cc]onnection (?:refused|reset|failure)|Communication \w+ failure|[Aa]uthentication|Munge|protocol version|standby mode|backup mode|configuration source|can't be reached|rate limit|Insane message|Message (?:send|receive) failure/;

/** A queued job depends on the job ID that the test was given. A real submission gets another ID. */
const JOB_ID_ERROR = /Circular job dependency/;

/** The test also selects nodes, and fails in these ways for a job that a real submission would queue. */
const PLACEMENT_ERROR =
  /^(?:Requested (?:node|partition|topology) configuration|Requested nodes? (?:are|is) busy|Required node not available|Requested reservation is not usable|Requested operation is presently disabled|Nodes are busy|Invalid time specified|Job can not start due to maintenance|Unspecified error)/;

export function parseSbatchTest(result: CommandResult | undefined, calendar: Calendar): SbatchTestResult {
  // sbatch exits with 1 for a rejection and with 255 for a bad option. Other statuses are the shell's or a signal's.
  if (result === undefined || ![0, 1, 255].includes(result.status) || (result.status !== 0 && result.stderr === ''))
    return { status: 'failed', cause: describeFailure(result) as string };
  const lines = result.stderr.split('\n').filter((line) => line.trim() !== '');
  if (result.status === 0) {
    const messages = lines.map((line) => line.replace(/^sbatch: /, ''));
    const [, date, partition] = messages.map((line) => ESTIMATE.exec(line)).findLast(Boolean) ?? [];
    const start = date === undefined ? undefined : catchBadValue(() => parseDate(date, calendar));
    return { status: 'accepted', lines: messages, partition, start };
  }
  const errors = lines.map((line) => line.replace(/^sbatch: error: /, ''));
  const lastLine = errors.at(-1) as string;
  if (COMMUNICATION_ERROR.test(lastLine) || JOB_ID_ERROR.test(lastLine)) return { status: 'failed', cause: lastLine };
  const [, message = ''] = ALLOCATION_FAILURE.exec(lastLine) ?? [];
  // Any other error line comes from the validation that a real submission shares.
  const isPlacementError = PLACEMENT_ERROR.test(message) && !lines.some((line) => line.startsWith('sbatch: error: '));
  return { status: isPlacementError ? 'unplaced' : 'rejected', lines: errors, code: findErrorCode(message) };
}

/** Parses the output of `env`. */
export function parseEnvironment(text: string): Record<string, string> {
  return Object.fromEntries(text.matchAll(/^(\w+)=(.*)$/gm).map(([, name, value]) => [name, value]));
}
