// Records a production-shaped scenario together with what the accounting database kept of it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateProduction } from '../generator/production/generate.ts';
import { record } from '../recorder/record.ts';
import { selectRelease } from '../recorder/releases.ts';
import { formatRecording, type Recording } from '../recording.ts';
import { type Event, printScenario, readScenario, type Scenario, withIds } from '../scenario.ts';

const SACCT_COLUMNS =
  'JobID,JobIDRaw,User,Account,Partition,QOS,Submit,Eligible,Start,End,ElapsedRaw,State,ExitCode,Timelimit,ReqTRES,AllocTRES,Reason,NodeList,SubmitLine';

export interface AccountingRecording {
  /** Each job has its id in the scenario as its `--comment`, which sacct shows in SubmitLine. */
  scenario: Scenario;
  recording: Recording;
}

/** The generator's own outages seldom delay many jobs. This one drains the first half of each node group. */
function createOutage({ nodes }: Scenario): Event[] {
  const hostlists = Object.keys(nodes).flatMap((hostlist) => {
    const [, prefix, last] = /^(\D+)\[01-(\d+)\]$/.exec(hostlist) ?? [];
    return prefix === undefined ? [] : `${prefix}[01-${String(Math.floor(Number(last) / 2)).padStart(2, '0')}]`;
  });
  const update = `scontrol update NodeName=${hostlists.join()}`;
  return [
    { at: '2m', command: `${update} State=DRAIN Reason=repair` },
    { at: '45m', command: `${update} State=RESUME` },
  ];
}

/** Uses the recording in `directory` if it has one for `seed`. */
export function recordAccounting(seed: number, directory: string): AccountingRecording {
  const [file, json] = ['yaml', 'json'].map((extension) => join(directory, `${seed}.${extension}`));
  if (!existsSync(json)) {
    const { text, until } = generateProduction(seed, selectRelease(seed));
    writeFileSync(file, text);
    const scenario = readScenario(file);
    const jobs = withIds(scenario.jobs).map((job) => ({ ...job, sbatch: `--comment=${job.id} ${job.sbatch}` }));
    const views = [
      `sacct -a -X -D -P -S 2024-01-01 -o ${SACCT_COLUMNS}`,
      'sacctmgr -P show event Start=2024-01-01',
      'sacctmgr -P show reservation Start=2024-01-01',
    ].map((command) => `#> ${until}s ${command}\n`);
    const events = [...(scenario.events ?? []), ...(seed % 2 === 1 ? createOutage(scenario) : [])];
    writeFileSync(file, printScenario({ ...scenario, jobs, events }, `Production seed ${seed}`) + views.join(''));
    writeFileSync(json, formatRecording(record(file, { until })));
  }
  return { scenario: readScenario(file), recording: JSON.parse(readFileSync(json, 'utf8')) };
}
