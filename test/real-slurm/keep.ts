import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type RecordOptions, record } from './recorder/record.ts';
import { getRelease, REFERENCE_RELEASES } from './recorder/releases.ts';
import { formatRecording, type Recording } from './recording.ts';
import { DEFAULT_RELEASE } from './scenario.ts';

const CASE_DIRECTORY = 'test/conformance';

function recordTwice(file: string, slurm: string, until?: number): Recording {
  const recording = record(file, { slurm, until });
  if (!isDeepStrictEqual(recording, record(file, { slurm, until }))) {
    throw new Error(`Slurm ${slurm} gave two different recordings of ${file}, so it cannot be a test case`);
  }
  return recording;
}

function getRecordingPath(release: string, name: string): string {
  return join(CASE_DIRECTORY, release === DEFAULT_RELEASE ? '' : release, `${name}.json`);
}

function writeRecording(path: string, recording: Recording): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, formatRecording(recording));
  console.log(path);
}

/**
 * Makes a scenario a conformance case, with a further recording for each reference release whose result differs.
 * With `slurm`, the case is for that release only.
 */
export function saveConformanceCase(file: string, name: string, { slurm, until }: RecordOptions): void {
  const recordings = new Map(
    (slurm ? [slurm] : REFERENCE_RELEASES).map((target) => [getRelease(target), recordTwice(file, target, until)]),
  );
  // The tests select the release, unless the case has a `slurm` key.
  const text = readFileSync(file, 'utf8').replace(/^slurm:.*\n/m, '');
  const releaseLine = slurm ? `slurm: "${getRelease(slurm)}"\n` : '';
  writeFileSync(join(CASE_DIRECTORY, `${name}.yaml`), text.replace(/^(?!#)/m, releaseLine));
  for (const [release, recording] of recordings) {
    const path = getRecordingPath(release, name);
    rmSync(path, { force: true });
    if (release === DEFAULT_RELEASE || !isDeepStrictEqual(recording.jobs, recordings.get(DEFAULT_RELEASE)?.jobs))
      writeRecording(path, recording);
  }
}

/** Records existing cases on a further release, up to the end of their first recording. */
export function extendConformanceCases(slurm: string, names: string[]): void {
  for (const name of names) {
    const firstPath = REFERENCE_RELEASES.map((release) => getRecordingPath(release, name)).find(existsSync);
    const until = firstPath && JSON.parse(readFileSync(firstPath, 'utf8')).until;
    const recording = record(join(CASE_DIRECTORY, `${name}.yaml`), { slurm, until });
    writeRecording(getRecordingPath(getRelease(slurm), name), recording);
  }
}
