// Reconciles `check` with `sbatch --test-only`, whose verdict and partition override the model's.

import { previewSubmission, type QueryContext, type ReadonlyState } from '../engine/query.ts';
import type { Caveat } from '../model/caveat.ts';
import { getMaxSchedulerIntervalSec } from '../model/config.ts';
import type { Request } from '../model/request.ts';
import type { SbatchTestResult } from '../model/sbatch-test.ts';
import type { Blocker } from './blocker.ts';
import { hasTrait } from './blocker-descriptors.ts';
import type { JobExplanation } from './job-explanation.ts';

const SBATCH_TEST_SETTING = 'sbatch --test-only';

/** A filter can also rewrite a job that it accepts, and the test shows only the partition. */
const FILTER_SETTING_PATTERN = /JobSubmitPlugins|job_submit|CliFilterPlugins/;

/** The request in the partition that sbatch chose, where the model would not have chosen it. */
export function applySbatchPartition(
  request: Request,
  test: SbatchTestResult | undefined,
  state: ReadonlyState,
  user: string,
): Request {
  const partition = test?.status === 'accepted' ? test.partition : undefined;
  const filtered = state.filter === undefined ? request : previewSubmission(state, user, request);
  const requestedPartitions =
    ('resources' in filtered ? filtered : request).partitions ??
    state.cluster.setup.partitions.filter(({ Default }) => Default).map(({ name }) => name);
  return partition === undefined || requestedPartitions.includes(partition)
    ? request
    : { ...request, partitions: [partition] };
}

/** `context` is the state before the submission. `isMoved` is whether `applySbatchPartition` changed the request. */
export function applySbatchTest(
  explanation: JobExplanation,
  test: SbatchTestResult,
  context: QueryContext,
  isMoved: boolean,
): JobExplanation {
  switch (test.status) {
    case 'failed':
      return addCaveat(explanation, `it failed (${test.cause}), so whether sbatch accepts the job is not known`);
    case 'accepted': {
      const accepted = applyAcceptance({ ...explanation, sbatchTest: test }, test, context);
      const message =
        'it names another partition than the job_submit.lua that slurmsim has read, which may be outdated';
      return isMoved && context.state.filter !== undefined ? addCaveat(accepted, message) : accepted;
    }
    case 'rejected':
      return applyRejection(explanation, test);
    case 'unplaced':
      if (explanation.verdict === 'rejected')
        return { ...applyRejection(explanation, test), caveats: explanation.caveats };
      if (
        explanation.verdict === 'never' ||
        explanation.blockers.some((blocker) => hasTrait(blocker, 'fails-test-only'))
      )
        return explanation;
      return addCaveat(
        replaceResult(explanation, test.lines),
        'it found no nodes for the job, so sbatch either rejects the job or leaves it pending',
      );
  }
}

type SbatchTestWithStatus<Status> = SbatchTestResult & { readonly status: Status };

function applyAcceptance(
  explanation: JobExplanation,
  test: SbatchTestWithStatus<'accepted'>,
  { state }: QueryContext,
): JobExplanation {
  const caveats = explanation.caveats.filter(
    ({ affects, setting }) => affects !== 'submission' || FILTER_SETTING_PATTERN.test(setting),
  );
  const accepted = { ...explanation, caveats };
  if (explanation.verdict === 'rejected') {
    const message = 'it accepts the job, which the settings that slurmsim can see would not allow';
    return addCaveat(replaceResult(accepted, test.lines), message);
  }
  // Slurm's estimate also waits for pending jobs that this one may overtake, so it counts only without any.
  const isLater = (test.start ?? 0) > explanation.at + 2 * getMaxSchedulerIntervalSec(state.cluster.config);
  if (explanation.verdict !== 'started' || !isLater || state.unheldPendingCount > 0) return accepted;
  return addCaveat(
    replaceResult(accepted, test.lines),
    'it expects a wait, and nothing that slurmsim can see causes one',
  );
}

function applyRejection(
  explanation: JobExplanation,
  test: SbatchTestWithStatus<'rejected' | 'unplaced'>,
): JobExplanation {
  const refusal = { details: test.lines };
  const rejected = { ...explanation, sbatchTest: test, refusal, caveats: [] };
  // The model's cause is kept only if it gives the error that sbatch printed.
  const { code, details = [] } = explanation.refusal ?? {};
  const isSameError = code === undefined ? details.some((line) => test.lines.includes(line)) : code === test.code;
  if (isSameError) return rejected;
  const blockers: Blocker[] = [{ cause: 'rejected', lasting: true, refusal, isUnexplained: true }];
  return { ...rejected, state: 'REJECTED', verdict: 'rejected', reason: undefined, prediction: {}, blockers };
}

/** Replaces the model's result by a wait of unknown length. */
function replaceResult(explanation: JobExplanation, lines: readonly string[]): JobExplanation {
  return {
    ...explanation,
    state: 'PENDING',
    verdict: 'waits',
    reason: undefined,
    refusal: undefined,
    prediction: {},
    blockers: [{ cause: 'reported', source: 'sbatch', text: lines.at(-1) ?? '', lasting: false }],
  };
}

function addCaveat(explanation: JobExplanation, message: string): JobExplanation {
  const caveat: Caveat = { setting: SBATCH_TEST_SETTING, message };
  return { ...explanation, caveats: [...explanation.caveats, caveat] };
}

/** Whether the result is sbatch's alone, so that neither a fix nor another partition can be simulated. */
export function isUnmodelled({ blockers: [mainBlocker] }: JobExplanation): boolean {
  return mainBlocker?.cause === 'reported' || (mainBlocker?.cause === 'rejected' && mainBlocker.isUnexplained === true);
}
