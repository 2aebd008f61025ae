import { expect, test } from 'vitest';
import { findNodeMismatch } from '../../src/engine/placement/diagnosis/mismatch.ts';
import { createSelectionOptions } from '../../src/engine/placement/request/selection-options.ts';
import { readsPreviousTrialGpus } from '../../src/engine/placement/selection/first-fit.ts';
import { createHypotheticalJob } from '../../src/engine/query.ts';
import { Simulation } from '../../src/engine/simulation.ts';
import { explainAt } from '../../src/explain/why.ts';
import { createStyle } from '../../src/report/style.ts';
import { createExplanationData } from '../../src/report/why/explanation-data.ts';
import { renderExplanation } from '../../src/report/why/explanation-text.ts';
import { forAll } from '../properties/random-scenario.ts';
import { rejectingScenario } from './random-rejections.ts';

const LAST_SUBMISSION_SEC = 1200;
/** Causes that compare no amounts. */
const UNQUANTIFIED_RULES = ['ReqResv', 'RootOnly', 'AllocNodes', 'nodeList', 'QOS', 'account', 'group'];
const UNQUANTIFIED_MISMATCHES = ['required-node', 'node-group', 'layout'];

function isQuantified({ cause, rule, mismatch }) {
  if (cause === 'partition-rule') return !UNQUANTIFIED_RULES.includes(rule);
  return cause === 'limit' || (cause === 'node-mismatch' && !UNQUANTIFIED_MISMATCHES.includes(mismatch.kind));
}

function isLowerBound({ rule, measure, rejection }) {
  return (rule ?? rejection.rule) === 'MinNodes' || measure === 'minimum' || rejection.kind === 'negative-nice';
}

function listRejections(scenario) {
  const jobs = scenario.jobs.map(({ id }) => ({ id }));
  return explainAt(scenario, LAST_SUBMISSION_SEC, { jobs, maxFixSearchCount: 0 }).filter(
    ({ verdict }) => verdict === 'rejected',
  );
}

test('every rejection has one specific cause, whose values violate its limit', async () => {
  const kinds = new Set();
  await forAll(rejectingScenario, 80, (scenario) => {
    for (const explanation of listRejections(scenario)) {
      const [blocker] = explanation.blockers;
      const [{ summary, limit, used = 0, requested }] = createExplanationData(explanation, scenario).blockers;
      const label = `job ${explanation.job.id}: ${summary}`;
      kinds.add(blocker.rejection.kind);
      expect(
        explanation.blockers.filter(({ rejection }) => rejection !== undefined),
        label,
      ).toHaveLength(1);
      expect(summary, label).not.toMatch(/, or |\beither\b|finds no distribution|invalid syntax|sbatch says/);
      expect(renderExplanation(explanation, scenario, createStyle()), label).not.toMatch(
        /undefined|NaN|Infinity|\[object|\(\)/,
      );
      if (isQuantified(blocker)) {
        expect(limit, label).toBeDefined();
        expect(blocker.requested, label).toBeDefined();
      }
      if (limit === undefined || requested === undefined) continue;
      // The value that fits can be on either side of the requested one.
      if (blocker.mismatch?.kind === 'layout') continue;
      // Slurm 24.11 keeps one job record fewer than MaxJobCount.
      const maximum = blocker.rejection.capacity ?? limit;
      expect(isLowerBound(blocker) ? requested < limit : used + requested > maximum, label).toBe(true);
    }
  });
  expect(kinds.size).toBeGreaterThanOrEqual(28);
});

test('no amount is reported as insufficient for a job that node selection can place', async () => {
  let placedCount = 0;
  await forAll(rejectingScenario, 100, (scenario) => {
    const { state } = new Simulation(scenario);
    const { selector } = state.cluster;
    for (const spec of scenario.jobs) {
      for (const { selection, maxNodeCount } of createHypotheticalJob(state, spec)?.partitionRequests ?? []) {
        const terms = createSelectionOptions({ maxNodes: Math.max(maxNodeCount, selection.minNodes) });
        if (
          !selector.selectTestOnly(selection, selection.candidates, terms) ||
          !selector.selectOnIdleCluster(selection, terms)
        )
          continue;
        // Slurm 26.05 adds up the GPUs of the nodes that it tries, and so places some one-node jobs that no node can hold.
        if (readsPreviousTrialGpus(selection, terms.maxNodes)) continue;
        placedCount++;
        const mismatch = findNodeMismatch({
          selector,
          request: selection,
          options: terms,
          reservedNodes: undefined,
          isTestOnly: true,
        });
        expect(mismatch.kind, `job ${spec.id}: ${JSON.stringify(mismatch)}`).toBe('layout');
      }
    }
  });
  expect(placedCount).toBeGreaterThan(500);
});
