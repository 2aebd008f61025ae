// The cost of a fix whose sacctmgr commands change the time limits of other pending jobs.

import { listTimeLimitResets } from '../../engine/query.ts';
import { mayLackTimeOption } from '../ambiguities.ts';
import { compareRefs } from '../jobs.ts';
import type { Cost } from './fix.ts';
import type { FixTarget } from './target.ts';
import type { Trial } from './trial.ts';

export function findTimeLimitResets(target: FixTarget, trial: Trial): Cost[] {
  const commands = trial.steps.commands.filter(({ kind }) => kind.startsWith('modify-'));
  if (commands.length === 0) return [];
  const { state, simulation } = target.context;
  // No client shows the source of a time limit, so a snapshot is tested with each possible one.
  const isCertain = simulation.scenario.snapshot === undefined;
  const refs = isCertain
    ? listTimeLimitResets(state, commands, (job) => job.timeLimitSource)
    : [
        ...listTimeLimitResets(state, commands, () => 'admin'),
        ...listTimeLimitResets(state, commands, (job) => (mayLackTimeOption(state, job) ? 'limit' : 'user')),
      ];
  const jobs = refs.sort(compareRefs).filter((ref, index) => index === 0 || compareRefs(ref, refs[index - 1]) !== 0);
  return jobs.length > 0 ? [{ kind: 'resets-time-limits', jobs, isCertain }] : [];
}
