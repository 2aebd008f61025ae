// The first sentence of an inconclusive result: what is known, and what cannot be determined.
import type { JobExplanation } from '../../explain/job-explanation.ts';
import type { Scenario } from '../../model/scenario.ts';
import { findSnapshotJob } from '../../model/snapshot.ts';
import { formatList } from '../format.ts';
import { describeBlocker } from './blocker-messages.ts';
import type { MessageContext } from './message-context.ts';
import { formatDisplayedReason } from './reason-messages.ts';

export interface Uncertainty {
  /** Completes a sentence that begins with the job's name. */
  readonly predicate: string;
  /** Introduces the simulated result. Absent if that result is not shown. */
  readonly connective?: string;
}

/** Returns the JobState that the cluster reported, if it is neither PENDING nor RUNNING. */
export function getUnusualState({ job, at }: JobExplanation, { snapshot }: Scenario): string | undefined {
  return snapshot?.at === at ? findSnapshotJob(snapshot, job.id, job.task)?.state : undefined;
}

export function describeUncertainty(explanation: JobExplanation, context: MessageContext): Uncertainty {
  const { formatter } = context;
  const { blockers, caveats, reasonStatus, sbatchTest, verdict } = explanation;
  const [mainBlocker] = blockers;
  const settings = [...new Set(caveats.map(({ setting }) => setting))];
  const reference = `see the caveat${caveats.length > 1 ? 's' : ''} on ${formatList(settings, 'and', 2)}`;
  const connective = formatter.scenario.snapshot === undefined ? 'In the simulation,' : 'Going by what is known,';
  const unusualState = getUnusualState(explanation, formatter.scenario);
  if (unusualState !== undefined)
    return { predicate: `is ${unusualState}, as Slurm reports, and how long that lasts cannot be determined` };
  if (sbatchTest?.status === 'accepted') {
    const partition = sbatchTest.partition === undefined ? '' : `, in partition ${sbatchTest.partition}`;
    return {
      predicate: `is accepted by sbatch${partition}, but its start cannot be determined: ${reference}`,
      connective: mainBlocker?.cause === 'reported' ? undefined : connective,
    };
  }
  if (mainBlocker?.cause === 'reported' && mainBlocker.source === 'sbatch')
    return { predicate: 'cannot start now, and whether sbatch would reject it or queue it cannot be determined' };
  if (mainBlocker?.cause === 'reported') {
    const { awaited } = describeBlocker(mainBlocker, context);
    return { predicate: `waits for ${awaited}, and its start cannot be determined from what slurmsim can see` };
  }
  if (reasonStatus !== undefined) {
    const unknown = reasonStatus === 'confirmed' ? 'its start' : 'its cause and its start';
    const reason = formatDisplayedReason(explanation, formatter.scenario);
    return {
      predicate: `is pending with Reason ${reason}, and ${unknown} cannot be determined: ${reference}`,
      connective,
    };
  }
  const isAcceptanceUnknown = verdict === 'rejected' || caveats.some(({ setting }) => setting.startsWith('sbatch'));
  const unknown = isAcceptanceUnknown ? 'whether sbatch accepts it' : 'its start';
  return {
    predicate: `depends on something that slurmsim cannot see or model, so ${unknown} cannot be determined: ${reference}`,
    connective,
  };
}
