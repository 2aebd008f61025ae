// Saved client output is read like a live cluster, and missing data gives caveats.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Simulation } from '../../../src/engine/simulation.ts';
import { listCaveatSettings, RECORDINGS_DIRECTORY } from '../../live/support.ts';
import { runImport } from '../import/support.ts';

const SCONTROL_FILE_NAMES = ['config', 'node', 'partition', 'reservation', 'assoc_mgr', 'job'].map(
  (name) => `scontrol-show-${name}`,
);
const FILES = Object.fromEntries(
  [...SCONTROL_FILE_NAMES, 'sacctmgr-show-qos', 'sacctmgr-show-assoc'].map((name) => [
    name,
    readFileSync(join(RECORDINGS_DIRECTORY, 'unusual', `${name}.txt`), 'utf8'),
  ]),
);
const JOB_RECORDS = FILES['scontrol-show-job'].split(/^(?=JobId=)/m);

function importRecording({ omittedFiles = [], jobs = JOB_RECORDS }) {
  const files = { ...FILES, 'scontrol-show-job': jobs.join('') };
  const { scenario } = runImport(files, {
    paths: Object.keys(files).filter((name) => !omittedFiles.includes(name)),
  }).load();
  return {
    scenario,
    caveatSettings: listCaveatSettings(scenario).filter((setting) => setting !== 'JobState=SUSPENDED'),
  };
}

test('importing the output of every client gives no caveat', () => {
  expect(importRecording({}).caveatSettings).toEqual([]);
});

test.for([
  { file: 'scontrol-show-reservation', setting: 'scontrol show reservation' },
  { file: 'scontrol-show-assoc_mgr', setting: 'scontrol show assoc_mgr' },
])('omitting $file gives a caveat on $setting', ({ file, setting }) => {
  expect(importRecording({ omittedFiles: [file] }).caveatSettings).toEqual([setting]);
});

test('resources that are allocated to jobs missing from the file stay allocated', () => {
  const { scenario, caveatSettings } = importRecording({
    jobs: JOB_RECORDS.filter((record) => record.includes('UserId=alice')),
  });
  const placeholderJobs = new Simulation(scenario).outcome().jobs.filter(({ spec }) => spec.user === 'hidden');
  expect(placeholderJobs.flatMap(({ run }) => run.shares[0].gpus).length).toBe(8);
  expect(caveatSettings).toEqual(['scontrol show job']);
});

test('importing a single job gives a caveat that other jobs are missing', () => {
  const { body } = runImport({ job: JOB_RECORDS.find((record) => record.startsWith('JobId=6 ')) });
  expect(body).toContain('scontrol show job: {message: "other jobs were not seen');
});

test('an invalid record is a caveat with its line number, or an error if it is the only record', () => {
  const invalidRecord = 'JobId=99 JobName=cut\n';
  expect(importRecording({ jobs: [invalidRecord, ...JOB_RECORDS] }).scenario.caveats).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining('scontrol-show-job:1 is left out') }),
  );
  expect(() => importRecording({ jobs: [invalidRecord] })).toThrow(/the job record lacks JobName, UserId or JobState/);
});
