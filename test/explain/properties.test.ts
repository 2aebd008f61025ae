import * as fc from 'fast-check';
import { dump, load as parseYaml } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { findJobRecord, listTaskRefs, QueryContext } from '../../src/engine/query.ts';
import { Simulation } from '../../src/engine/simulation.ts';
import { findJobBlockers } from '../../src/explain/job-blockers.ts';
import { explainWaits } from '../../src/explain/wait.ts';
import { explainAt } from '../../src/explain/why.ts';
import { idle, run, why } from '../../src/index.ts';
import { createStyle } from '../../src/report/style.ts';
import { createExplanationData } from '../../src/report/why/explanation-data.ts';
import { renderExplanation } from '../../src/report/why/explanation-text.ts';
import { forAllScenarios, getScenarioYaml } from '../properties/random-scenario.ts';
import { loadText } from '../support/load.ts';

const queryTime = fc.integer({ min: 0, max: 5000 });

const getExplanationData = (scenario, at) =>
  explainAt(scenario, at, { maxFixSearchCount: 0 }).map((explanation) => createExplanationData(explanation, scenario));

describe('on random scenarios', () => {
  test('a job with the verdict never or held does not start, unless there is a later event', async () => {
    let neverCount = 0;
    await forAllScenarios(
      100,
      (scenario, at) => {
        const withoutLaterEvents = { ...scenario, events: scenario.events.filter((event) => event.at <= at) };
        const context = new QueryContext(new Simulation(withoutLaterEvents, { reasons: true }).runUntil(at));
        const blockedTasks = context.state
          .listLiveJobs((job) => job.isPending && findJobBlockers(context, job).verdict !== 'waits')
          .flatMap(listTaskRefs);
        const laterState = context.simulation.fork({ reasons: false }).runUntil(at + 43_200).state;
        neverCount += blockedTasks.length;
        expect(blockedTasks.filter((ref) => findJobRecord(laterState, ref).run !== undefined)).toEqual([]);
      },
      queryTime,
    );
    expect(neverCount).toBeGreaterThan(30);
  });

  test("a limit's usage equals that of the jobs in heldBy", async () => {
    let limitCount = 0;
    await forAllScenarios(
      50,
      (scenario, at) => {
        const outcome = new Simulation(scenario).runUntil(at).outcome();
        const running = new Map(
          outcome.jobs
            .filter(({ state }) => state === 'RUNNING')
            .map((job) => [[job.spec.id, job.task].join('_').replace(/_$/, ''), job.run]),
        );
        for (const blocker of getExplanationData(scenario, at).flatMap(({ blockers }) => blockers)) {
          const { kind, setting = '', resource, limit, used, requested = Infinity, heldBy = [] } = blocker;
          const label = JSON.stringify(blocker);
          if (kind === 'limit' || kind === 'resources')
            expect(
              heldBy.filter((id) => !running.has(id)),
              label,
            ).toEqual([]);
          if (kind !== 'limit') continue;
          limitCount++;
          expect(setting.endsWith('MinTRESPerJob') ? requested < limit : used + requested > limit, label).toBe(true);
          const runs = heldBy.map((id) => running.get(id));
          if (/(?:Grp|Max)Jobs(?:Per\w+)?$/.test(setting)) expect(used, label).toBe(runs.length);
          if (!/(?:GrpTRES|TRESPerUser|TRESPerAccount)$/.test(setting)) continue;
          const nodes = new Set(runs.flatMap(({ shares }) => shares.map(({ node }) => node)));
          const heldAmount = runs.reduce((sum, { tres }) => sum + tres[outcome.tresNames.indexOf(resource)], 0);
          expect(used, label).toBe(resource === 'node' ? nodes.size : heldAmount);
        }
      },
      queryTime,
    );
    expect(limitCount).toBeGreaterThan(30);
  });

  test('each fix, appended to the scenario as text, gives the start that it reports, which is earlier than without it', async () => {
    let fixCount = 0;
    await forAllScenarios(
      30,
      (scenario, at, jobSeed) => {
        const submitted = scenario.jobs.filter((job) => job.at <= at).map(({ id }) => id);
        const waiting = explainAt(scenario, at, { jobs: submitted.map((id) => ({ id })), maxFixSearchCount: 0 }).filter(
          ({ blockers }) => blockers.length > 0,
        );
        if (waiting.length === 0) return;
        const { id, task } = waiting[jobSeed % waiting.length].job;
        const [explanation] = why(scenario, { at, jobs: [task === undefined ? id : `${id}_${task}`] });
        for (const { start, events, jobs, summary } of explanation.fixes) {
          const document = parseYaml(getScenarioYaml(scenario));
          const changed = loadText(
            dump({ ...document, events: [...document.events, ...events], jobs: [...document.jobs, ...jobs] }),
          );
          const row = run(changed, { until: start + 2 * 86_400 }).jobs.find((job) =>
            jobs.length > 0 ? job.id.split('_')[0] === `${jobs[0].id}` : job.id === explanation.id,
          );
          expect(row.start, JSON.stringify({ job: explanation.id, summary, events, jobs })).toBe(start);
          expect(start).toBeLessThan(explanation.start ?? Infinity);
          fixCount++;
        }
      },
      queryTime,
      fc.nat(100),
    );
    expect(fixCount).toBeGreaterThan(20);
  });

  test('idle accounts for each free GPU once', async () => {
    await forAllScenarios(
      100,
      (scenario, at) => {
        const { total, free, causes, nodes } = idle(scenario, at);
        const running = run(scenario, { until: at }).jobs.filter(({ state }) => state === 'RUNNING');
        const formatGpuIds = (node, gpus) => gpus.map((gpu) => `${node}:${gpu}`);
        const gpuIds = [
          ...running.flatMap((job) => Object.entries(job.gpus).flatMap(([node, gpus]) => formatGpuIds(node, gpus))),
          ...nodes.flatMap(({ node, gpus }) => formatGpuIds(node, gpus)),
        ];
        expect(gpuIds).toHaveLength(total);
        expect(new Set(gpuIds).size).toBe(total);
        expect(Object.values(causes).reduce((a, b) => a + b, 0)).toBe(free);
      },
      queryTime,
    );
  });

  test("a wait's periods are contiguous from submission to start, and its text has no invalid values", async () => {
    await forAllScenarios(8, (scenario) => {
      for (const explanation of explainWaits(scenario, { maxFixSearchCount: 0 }).explanations) {
        const { periods, spec, prediction: future } = explanation;
        expect(renderExplanation(explanation, scenario, createStyle())).not.toMatch(/undefined|NaN|Infinity|\[object/);
        if (periods.length === 0) continue;
        expect([spec.at, ...periods.map(({ to }) => to)]).toEqual([
          ...periods.map(({ from }) => from),
          future.start ?? future.dropped?.at,
        ]);
      }
    });
  });
});
