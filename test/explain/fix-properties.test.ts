// Each fix is applied as a user would: as text, appended to the scenario.
import * as fc from 'fast-check';
import { dump, load as parseYaml } from 'js-yaml';
import { expect, test } from 'vitest';
import { findJobRecord, findLiveJob, listTaskRefs } from '../../src/engine/query.ts';
import { Simulation } from '../../src/engine/simulation.ts';
import { explainAt } from '../../src/explain/why.ts';
import { getMaxSchedulerIntervalSec } from '../../src/model/config.ts';
import { createFixData } from '../../src/report/why/fix-data.ts';
import { formatRequest } from '../../src/slurm/sbatch/format.ts';
import { forAllScenarios, getScenarioYaml } from '../properties/random-scenario.ts';
import { loadText } from '../support/load.ts';

const RUN_COUNT = 25;

/** Calls `verifyFix` for each fix of one waiting or rejected job of each random scenario, and returns the number of calls. */
async function forAllFixes(verifyFix) {
  let fixCount = 0;
  await forAllScenarios(
    RUN_COUNT,
    (scenario, at, jobSeed, delaySeed) => {
      const jobs = scenario.jobs.filter((job) => job.at <= at).map(({ id }) => ({ id }));
      const blocked = explainAt(scenario, at, { jobs, maxFixSearchCount: 0 }).filter(
        ({ blockers }) => blockers.length > 0,
      );
      if (blocked.length === 0) return;
      const [explanation] = explainAt(scenario, at, { jobs: [blocked[jobSeed % blocked.length].job] });
      createFixData(explanation, scenario).forEach((data, index) => {
        const fix = explanation.fixSearch.fixes[index];
        verifyFix({
          scenario,
          explanation,
          fix,
          data,
          delaySeed,
          label: JSON.stringify({ job: explanation.job, ...data }),
        });
        fixCount++;
      });
    },
    fc.integer({ min: 0, max: 5000 }),
    fc.nat(100),
    fc.nat(100),
  );
  return fixCount;
}

function applyFix(scenario, { events, jobs }, time) {
  const document = parseYaml(getScenarioYaml(scenario));
  const setEntryTimes = (entries) => entries.map((entry) => ({ ...entry, at: `${time}s` }));
  const extended = {
    ...document,
    events: [...document.events, ...setEntryTimes(events)],
    jobs: [...document.jobs, ...setEntryTimes(jobs)],
  };
  return new Simulation(loadText(dump(extended)));
}

function getFixedRef({ job }, { submission }) {
  if (submission === undefined) return job;
  const { id, request } = submission.spec;
  return { id, task: request.array?.tasks.find((task) => task === job.task) ?? request.array?.tasks[0] };
}

test('a fix that is applied by its deadline, or up to 15 minutes late, starts the job at most that much later', async () => {
  const fixCount = await forAllFixes(({ scenario, explanation, fix, data, delaySeed, label }) => {
    const maxDelayMin = ((data.deadline ?? fix.at + 900) - fix.at) / 60;
    for (const delayMin of new Set([maxDelayMin, delaySeed % (maxDelayMin + 1)])) {
      const latestStart = data.start + delayMin * 60 + getMaxSchedulerIntervalSec(scenario.config);
      const simulation = applyFix(scenario, data, fix.at + delayMin * 60).runUntil(latestStart);
      const { run, requeuedRuns } = findJobRecord(simulation.state, getFixedRef(explanation, fix));
      expect(run ?? requeuedRuns.at(-1), `${delayMin} minutes late: ${label}`).toBeDefined();
    }
  });
  expect(fixCount).toBeGreaterThan(15);
});

function listLimits({ qos, accounts, users }) {
  const records = [...qos, ...accounts, ...users.flatMap(({ associations }) => associations)];
  return records.map((record) =>
    Object.entries(record)
      .filter(([name]) => /^(?:Max|Grp)/.test(name))
      .flatMap(([name, value]) =>
        value instanceof Map ? [...value].map(([tres, amount]) => [`${name} ${tres}`, amount]) : [[name, value]],
      ),
  );
}

test('a fix cancels or edits only the jobs that its summary names, and lowers or removes no limit', async () => {
  const fixCount = await forAllFixes(({ scenario, explanation, fix, data, label }) => {
    const before = new Simulation(scenario).runUntil(fix.at).state;
    const after = applyFix(scenario, data, fix.at).runUntil(fix.at).state;
    const isMentioned = ({ id }) => id === explanation.job.id || new RegExp(`\\b${id}(?:\\b|_)`).test(data.summary);
    for (const ref of before.listLiveJobs().flatMap(listTaskRefs)) {
      if (isMentioned(ref)) continue;
      const [original, current] = [before, after].map((state) => findLiveJob(state, ref));
      expect(findJobRecord(after, ref).state, `job ${ref.id}: ${label}`).not.toBe('CANCELLED');
      if (current === undefined) continue;
      expect(formatRequest(current.request, scenario), label).toEqual(formatRequest(original.request, scenario));
    }
    const newLimits = listLimits(after.cluster.setup).map((entries) => new Map(entries));
    listLimits(before.cluster.setup).forEach((entries, index) => {
      for (const [name, amount] of entries) expect(newLimits[index].get(name), label).toBeGreaterThanOrEqual(amount);
    });
  });
  expect(fixCount).toBeGreaterThan(15);
});

test('a fix states every option that it changes, and the GPUs that the job loses', async () => {
  let changeCount = 0;
  await forAllFixes(({ scenario, explanation, fix, data, label }) => {
    const baseline = new Simulation(scenario).runUntil(fix.at - 1);
    const original = findLiveJob(baseline.state, explanation.job)?.request ?? explanation.spec.request;
    const simulation = applyFix(scenario, data, fix.at).runUntil(data.start);
    const job = findLiveJob(simulation.state, getFixedRef(explanation, fix));
    const [before, after] = [original, job.request].map((request) => formatRequest(request, scenario));
    const KEYWORD_BY_OPTION = {
      time: 'time limit',
      qos: 'QOS',
      'job-name': 'name',
      ntasks: 'task',
      hold: 'hold|elease',
    };
    for (const name of new Set([...before.keys(), ...after.keys()])) {
      // A resubmission has the same begin time, deadline and unmet dependencies in another form.
      const isRestated = data.jobs.length > 0 && ['begin', 'deadline', 'dependency'].includes(name);
      if (before.get(name) === after.get(name) || isRestated) continue;
      expect(data.summary, `--${name}: ${label}`).toMatch(new RegExp(KEYWORD_BY_OPTION[name] ?? name));
      changeCount++;
    }
    const countGpus = ({ shares }) => shares.reduce((sum, { gpus }) => sum + gpus.length, 0);
    const gpuCount = countGpus(job.run.allocation);
    if (
      fix.edit?.resources &&
      fix.prerequisite === undefined &&
      gpuCount < (explanation.effectiveRequest?.gpuCount ?? 0)
    )
      expect(data.changes, label).toContainEqual(expect.objectContaining({ quantity: 'gpus', to: gpuCount }));
  });
  expect(changeCount).toBeGreaterThan(10);
});
