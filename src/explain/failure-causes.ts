// Finds the parts of a request that cause its failure, by submitting it without each of them.
import { findJobRecord, QueryContext } from '../engine/query.ts';
import type { JobRecord } from '../model/outcome.ts';
import type { Request } from '../model/request.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Blocker } from './blocker.ts';
import { explainJob, type JobExplanation } from './job-explanation.ts';
import { OutcomeIndex } from './lookahead.ts';
import { createSimulationWithReasons } from './why.ts';

function getBlockerKey({ cause, setting, resource, rejection }: Blocker): string {
  return [cause, setting, resource, rejection?.kind].join();
}

/**
 * `failure` explains a job that is rejected or never starts. Returns the indices of the `variants` of its request that
 * do not have its main blocker. A variant that is rejected for another cause counts only if no other variant does.
 */
export function findUnblockedVariants(
  scenario: Scenario,
  { spec, blockers: [mainBlocker] }: JobExplanation,
  variants: readonly Request[],
): number[] {
  if (mainBlocker === undefined) return [];
  const beforeSubmission = createSimulationWithReasons(scenario, spec.at).runUntil(spec.at - 1);
  const explanations = variants.map((request) => {
    const submitted = beforeSubmission
      .fork()
      .add({ jobs: [{ ...spec, request }] })
      .runUntil(spec.at);
    const record = findJobRecord(submitted.state, { id: spec.id, task: request.array?.tasks[0] }) as JobRecord;
    return explainJob(new QueryContext(submitted), record, new OutcomeIndex({ caveats: [] }, { time: spec.at }));
  });
  const unblocked = [...variants.keys()].filter(
    (index) => !explanations[index].blockers.map(getBlockerKey).includes(getBlockerKey(mainBlocker)),
  );
  const accepted = unblocked.filter((index) => explanations[index].verdict !== 'rejected');
  return accepted.length > 0 ? accepted : unblocked;
}
