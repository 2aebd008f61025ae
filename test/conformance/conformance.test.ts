// Simulates each NAME.yaml and compares it with real Slurm's recording: RELEASE/NAME.json if it exists, else NAME.json.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createRunHeader } from '../../src/api/run.ts';
import { Simulation } from '../../src/engine/simulation.ts';
import { RELEASES } from '../../src/model/release.ts';
import { formatRunJson } from '../../src/report/run-data.ts';
import { REFERENCE_RELEASES } from '../real-slurm/recorder/releases.ts';
import { load } from '../support/load.ts';

const CASES_DIRECTORY = import.meta.dirname;
const SCHEDULE_KEYS = ['id', 'state', 'submit', 'start', 'end', 'partition', 'restarts', 'errors'];
const PLACEMENT_KEYS = ['nodes', 'gpus', 'tres', 'backfilled'];

const files = readdirSync(CASES_DIRECTORY).filter((file) => file.endsWith('.yaml'));

/** A case was recorded on the reference releases, unless it has a `slurm:` key, and on those that have a file for it. */
function appliesToRelease(release, file) {
  if (existsSync(join(CASES_DIRECTORY, release, file.replace(/yaml$/, 'json')))) return true;
  const ownRelease = /^slurm: "?(\d+\.\d+)/m.exec(readFileSync(join(CASES_DIRECTORY, file), 'utf8'))?.[1];
  return (ownRelease ? [ownRelease] : REFERENCE_RELEASES).includes(release);
}

const recordedReleases = Object.keys(RELEASES).filter((release) =>
  files.some((file) => appliesToRelease(release, file)),
);

describe.each(recordedReleases)('Slurm %s', (release) => {
  test.each(files.filter((file) => appliesToRelease(release, file)))('%s matches its recording', (file) => {
    const name = file.replace(/yaml$/, 'json');
    const recording = JSON.parse(
      readFileSync([join(CASES_DIRECTORY, release, name), join(CASES_DIRECTORY, name)].find(existsSync), 'utf8'),
    );
    const scenario = load(join(CASES_DIRECTORY, file), `slurm=${release}`);
    for (const reasons of [false, true]) {
      const keys = [...SCHEDULE_KEYS, ...PLACEMENT_KEYS, ...(reasons ? ['reasons'] : [])];
      const selectRecordedKeys = ({ jobs }) =>
        jobs.map((job) => Object.fromEntries(keys.map((key) => [key, job[key]])));
      for (const skipping of [false, true]) {
        const outcome = new Simulation(scenario, { reasons, skipping }).runUntil(recording.until).outcome();
        const actual = JSON.parse([...formatRunJson(scenario, outcome, createRunHeader(scenario, outcome))].join(''));
        expect(selectRecordedKeys(actual), JSON.stringify({ reasons, skipping })).toEqual(
          selectRecordedKeys(recording),
        );
      }
    }
  });
});
