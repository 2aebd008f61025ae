// Compares `why` with the recordings at every time at which real Slurm had a pending job.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Simulation } from '../../src/engine/simulation.ts';
import { explainNow } from '../../src/explain/why.ts';
import { createExplanationData } from '../../src/report/why/explanation-data.ts';
import { load } from '../support/load.ts';

const RECORDINGS_DIRECTORY = process.env.RECORDINGS ?? join(import.meta.dirname, '../conformance');

const recordingNames = readdirSync(RECORDINGS_DIRECTORY)
  .filter(
    (file) => file.endsWith('.yaml') && !/^slurm: "?26/m.test(readFileSync(join(RECORDINGS_DIRECTORY, file), 'utf8')),
  )
  .map((file) => file.replace('.yaml', ''));

/** The recorded state is constant between two of these times, so each represents the interval that follows it. */
function listChangeTimes({ jobs, until }) {
  const times = jobs.flatMap(({ submit, start, end, reasons = [] }) => [
    submit,
    start,
    end,
    ...reasons.map(([at]) => at),
  ]);
  return [...new Set(times)].filter((time) => time <= until).sort((a, b) => a - b);
}

test.each(recordingNames)(
  'why gives the recorded Reason and start, and a blocker, for each pending job of %s',
  (name) => {
    const recording = JSON.parse(readFileSync(join(RECORDINGS_DIRECTORY, `${name}.json`), 'utf8'));
    const scenario = load(join(RECORDINGS_DIRECTORY, `${name}.yaml`));
    const simulation = new Simulation(scenario, { reasons: true });
    for (const at of listChangeTimes(recording)) {
      const explanations = explainNow(simulation.runUntil(at), { maxFixSearchCount: 0 }).map((explanation) =>
        createExplanationData(explanation, scenario),
      );
      // A recording has only the last run of a requeued job, so it does not show when such a job was pending.
      const pending = recording.jobs.filter(
        ({ id, submit, start, end, errors, restarts, state }) =>
          !errors &&
          submit <= at &&
          (at < (start ?? end ?? Infinity) || state === 'CONFIGURING') &&
          (!restarts || explanations.some((explanation) => explanation.id === id)),
      );
      const actual = explanations.map(({ id, reason, start, blockers }) => ({
        id,
        reason,
        start: start <= recording.until ? start : undefined,
        hasBlocker: blockers.length > 0,
      }));
      const expected = pending.map(({ id, reasons, start, state }) => ({
        id,
        reason: at >= start ? undefined : reasons.findLast(([since]) => since <= at)?.[1],
        // Until its nodes have booted, Slurm shows the time of the allocation as a job's start.
        start: state === 'CONFIGURING' ? undefined : start,
        hasBlocker: true,
      }));
      expect(actual, `at ${at}s`).toEqual(expected);
    }
  },
);
