// Fixes as plain data, as `--format json` prints them and the library returns them.

import type { Fix, QuantityChange } from '../../explain/fixes/fix.ts';
import type { JobExplanation } from '../../explain/job-explanation.ts';
import type { JobSpec, Scenario } from '../../model/scenario.ts';
import { type Instant, UNLIMITED } from '../../model/units.ts';
import { formatScenarioDuration } from '../../slurm/scenario-time.ts';
import { formatCommandLine, formatCommands, formatShellCommand, listOptions } from './fix-commands.ts';
import { formatFixSummary } from './fix-summary.ts';

export interface FixData {
  readonly by: 'user' | 'admin';
  readonly summary: string;
  /** The shell command line, as the text output prints it. */
  readonly command: string;
  readonly start: Instant;
  /** Set if the command must not be run before this time. */
  readonly notBefore?: Instant;
  /** The last time at which to run the command. If absent, it is valid for at least 15 minutes. */
  readonly deadline?: Instant;
  /** `from` is absent if it is unlimited. */
  readonly changes: readonly (Omit<QuantityChange, 'from'> & { readonly from?: number })[];
  /** Entries to append to the scenario. */
  readonly events: readonly object[];
  readonly jobs: readonly object[];
}

function createJobEntry({ id, at, user, runtimeSec, exitCode, request }: JobSpec, scenario: Scenario): object {
  return {
    id,
    at: formatScenarioDuration(at),
    user,
    runtime: runtimeSec === UNLIMITED ? 'unknown' : formatScenarioDuration(runtimeSec),
    sbatch: formatShellCommand(listOptions(request, scenario)),
    ...(exitCode !== 0 && { exit_code: exitCode }),
  };
}

function convertFix(fix: Fix, explanation: JobExplanation, scenario: Scenario): FixData {
  const { by, at, start, notBefore, deadline, changes, submission } = fix;
  const user = by === 'user' && { user: explanation.spec.user };
  return {
    by,
    summary: formatFixSummary(fix, explanation, scenario),
    command: formatCommandLine(fix, explanation, scenario),
    start,
    notBefore,
    deadline,
    changes: changes.map(({ quantity, from, to }) => ({ quantity, from: from === UNLIMITED ? undefined : from, to })),
    events: formatCommands(fix, scenario).map((command) => ({ at: formatScenarioDuration(at), ...user, command })),
    jobs: submission === undefined ? [] : [createJobEntry(submission.spec, scenario)],
  };
}

export function createFixData(explanation: JobExplanation, scenario: Scenario): FixData[] {
  return (explanation.fixSearch?.fixes ?? []).map((fix) => convertFix(fix, explanation, scenario));
}
