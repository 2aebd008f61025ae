import { writeFileSync } from 'node:fs';
import { type Difference, findDifferences } from './agreement.ts';
import { listSettingCuts, listWorkloadCuts } from './cuts.ts';
import { record } from './recorder/record.ts';
import { formatRecording, type Recording } from './recording.ts';
import { printScenario, readScenario, type Scenario, seconds, withIds } from './scenario.ts';

export interface ShrinkOptions {
  slurm?: string;
  until?: number;
  /** The maximum number of recordings. */
  budget: number;
}

/** A scenario that is known to differ. */
interface Counterexample {
  scenario: Scenario;
  recording: Recording;
  first: Difference;
}

/** Nothing after the first difference can have caused it. */
function truncateScenario(scenario: Scenario, second: number): Scenario {
  const isIncluded = ({ at }: { at?: string }): boolean => seconds(at) <= second;
  return { ...scenario, jobs: scenario.jobs.filter(isIncluded), events: scenario.events?.filter(isIncluded) };
}

/** Minimizes a differing scenario, and writes the result and its recording beside `file`. */
export function shrinkScenario(file: string, { slurm, until, budget }: ShrinkOptions): void {
  const outputFile = file.replace(/(\.ya?ml)?$/, '.small.yaml');
  let recordingCount = 0;
  const findCounterexample = (scenario: Scenario, stop?: number): Counterexample | undefined => {
    writeFileSync(outputFile, printScenario(scenario, 'Being shrunk.'));
    recordingCount++;
    const recording = record(outputFile, { slurm, until: stop && Math.ceil(stop / 60) * 60 }); // On any step.
    const [first] = findDifferences(outputFile, recording);
    return first && { scenario: truncateScenario(scenario, first.at), recording, first };
  };

  const original = readScenario(file);
  const initial = findCounterexample({ ...original, jobs: withIds(original.jobs) }, until);
  if (!initial) throw new Error(`slurmsim agrees with real Slurm on ${file}`);
  let best = initial;
  for (const listCuts of [listWorkloadCuts, listSettingCuts]) {
    // Large groups of cuts first; a group that hides the difference is halved and tried again later.
    const groups = [[...listCuts(best.scenario)]];
    for (let group = groups.shift(); group?.length && recordingCount < budget - 1; group = groups.shift()) {
      const scenario = structuredClone(best.scenario);
      for (const cut of group) cut(scenario);
      const smaller = scenario.jobs.length
        ? ignoreErrors(() => findCounterexample(scenario, best.first.at))
        : undefined;
      if (smaller) best = smaller;
      else if (group.length > 1) groups.push(group.slice(group.length >> 1), group.slice(0, group.length >> 1));
    }
  }
  best = findCounterexample(best.scenario, best.first.at) ?? best;
  writeFileSync(outputFile, printScenario(best.scenario, best.first.text));
  writeFileSync(outputFile.replace(/yaml$/, 'json'), formatRecording(best.recording));
  console.log(
    `${outputFile}: ${best.scenario.jobs.length} jobs, after ${recordingCount} recordings\nsecond ${best.first.at}: ${best.first.text}`,
  );
}

/** A cut may leave a scenario that Slurm or slurmsim rejects, such as a preemption type without its mode. */
function ignoreErrors(findCounterexample: () => Counterexample | undefined): Counterexample | undefined {
  try {
    return findCounterexample();
  } catch {
    return undefined;
  }
}
