// After sacctmgr changes certain limits, Slurm derives the time limits of pending jobs again, unless they came from
// the user's `--time`.

import type { Command } from '../../model/command.ts';
import type { JobRef } from '../../model/request.ts';
import { executeCommand } from '../commands/execute.ts';
import { forkState } from '../state/fork.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import { listTaskRefs } from './jobs.ts';

/**
 * The pending jobs whose time limits `commands` would change, if each time limit had the source that `getSource`
 * returns. The commands run on a fork.
 */
export function listTimeLimitResets(
  source: ReadonlyState,
  commands: readonly Command[],
  getSource: (job: Job) => Job['timeLimitSource'],
): JobRef[] {
  const state = forkState(source, { ...source.options, reasons: false });
  const jobs = state.listPendingJobs();
  const previousLimits = jobs.map(({ timeLimitMin }) => timeLimitMin);
  for (const job of jobs) state.modifyJob(job).timeLimitSource = getSource(job);
  for (const command of commands) executeCommand(state, { at: state.now, command, text: '' });
  return jobs.filter((job, index) => job.timeLimitMin !== previousLimits[index]).flatMap(listTaskRefs);
}
