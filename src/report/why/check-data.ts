// The result of `check` as plain data.

import type { SubmissionCheck } from '../../explain/check.ts';
import type { EarlyEnd } from '../../explain/check-outlook.ts';
import type { JobExplanation } from '../../explain/job-explanation.ts';
import type { Request } from '../../model/request.ts';
import type { Scenario } from '../../model/scenario.ts';
import type { Instant } from '../../model/units.ts';
import {
  type AnswerData,
  type BlockerData,
  createBlockerData,
  createExplanationData,
  createExplanationWorkData,
  createMessageContext,
} from './explanation-data.ts';
import { listSegmentCommands } from './segment-commands.ts';
import type { Subject } from './verdict.ts';
import { computeDeadlineProbability, type WorkData } from './work-data.ts';
import { formatWorkVerdict, listChainNotes } from './work-messages.ts';

export const UNSUBMITTED_SUBJECT: Subject = { name: 'This job', isUnsubmitted: true };

export interface CheckReport extends SubmissionCheck {
  /** Set if a whole piece of work was planned. `original` is its first request, as the user wrote it. */
  readonly plan?: {
    readonly original: Request;
    readonly deadline?: Instant;
    readonly isRuntimeAssumed: boolean;
    readonly isSplit: boolean;
  };
  readonly submitTimeNote?: string;
}

export interface PlanData extends WorkData<BlockerData> {
  /** That the work is done by the time `by`. */
  readonly probability?: number;
  readonly segmentCount?: number;
  /** The time limit of each segment. */
  readonly segmentSec?: number;
  /** Shell commands, one for each segment. */
  readonly commands?: readonly string[];
}

interface OutlookData {
  /** Set if only some tasks of an array start at `start`. `blockers` are those of the others. */
  readonly partialStart?: {
    readonly taskCount: number;
    readonly startedCount: number;
    readonly blockers: readonly BlockerData[];
  };
  /** Set if Slurm would stop the job before its time limit. */
  readonly earlyEnd?: Omit<EarlyEnd, 'isShortened'>;
}

interface CheckedJobData extends AnswerData, OutlookData {
  /** The partition in which the job would run, or else the one that sbatch selected. */
  readonly partition?: string;
}

export interface CheckData extends PlanData {
  /** The verdict on the whole work, in words. */
  readonly summary?: string;
  /** Equal to `jobs[0].conclusive`. */
  readonly conclusive: boolean;
  readonly jobs: readonly CheckedJobData[];
  readonly partitions: readonly ({ readonly partition: string } & OutlookData &
    PlanData &
    Pick<AnswerData, 'verdict' | 'conclusive' | 'start' | 'notBy' | 'approximate' | 'errors' | 'blockers'>)[];
}

function createOutlookData(explanation: JobExplanation, scenario: Scenario): OutlookData {
  const { partialStart, earlyEnd } = explanation.outlook ?? {};
  return {
    partialStart: partialStart && {
      taskCount: partialStart.taskCount,
      startedCount: partialStart.startedCount,
      blockers: partialStart.blockers.map((blocker) =>
        createBlockerData(blocker, createMessageContext(explanation, scenario, partialStart.at)),
      ),
    },
    earlyEnd: earlyEnd && { afterSec: earlyEnd.afterSec, state: earlyEnd.state, budget: earlyEnd.budget },
  };
}

function createPlanData(explanation: JobExplanation, { plan }: CheckReport, scenario: Scenario): PlanData {
  const { work } = explanation;
  if (plan === undefined) return {};
  const { deadline } = plan;
  if (work === undefined)
    return { probability: deadline !== undefined && explanation.verdict === 'rejected' ? 0 : undefined };
  const commands = listSegmentCommands(work, plan.original, scenario);
  return {
    ...createExplanationWorkData(work, scenario),
    probability: deadline === undefined ? undefined : computeDeadlineProbability(work, deadline),
    ...(commands.length > 0 && { segmentCount: commands.length, segmentSec: work.segmentSec, commands }),
  };
}

/** The notes on the submission as a whole. */
export function listCheckNotes({ explanation: { work }, submitTimeNote }: CheckReport): string[] {
  return [submitTimeNote ?? [], work === undefined ? [] : listChainNotes(work)].flat();
}

export function createCheckData(report: CheckReport, scenario: Scenario): CheckData {
  const { explanation, partitions, plan } = report;
  const rows = partitions.map(({ partition, explanation: partitionExplanation }) => {
    const { verdict, conclusive, start, notBy, approximate, errors, blockers } = createExplanationData(
      partitionExplanation,
      scenario,
      UNSUBMITTED_SUBJECT,
    );
    return {
      partition,
      verdict,
      conclusive: conclusive && !partitionExplanation.work?.caveats.length,
      start,
      notBy,
      approximate,
      errors,
      blockers,
      ...createOutlookData(partitionExplanation, scenario),
      ...createPlanData(partitionExplanation, report, scenario),
    };
  });
  const { prediction, sbatchTest, work } = explanation;
  const explanationData = createExplanationData(explanation, scenario, UNSUBMITTED_SUBJECT);
  const job: CheckedJobData = {
    ...explanationData,
    ...(explanationData.endCaveats && { conclusive: false, caveats: explanationData.endCaveats }),
    notes: [...listCheckNotes(report), ...explanationData.notes],
    partition: prediction.partition ?? (sbatchTest?.status === 'accepted' ? sbatchTest.partition : undefined),
    ...createOutlookData(explanation, scenario),
  };
  const context = { ...createMessageContext(explanation, scenario), isUnsubmitted: true };
  const summary = plan && (work === undefined ? job.summary : formatWorkVerdict(work, context, plan.deadline));
  return {
    conclusive: job.conclusive,
    summary,
    ...createPlanData(explanation, report, scenario),
    jobs: [job],
    partitions: rows,
  };
}
