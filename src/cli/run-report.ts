import { gzipSync } from 'node:zlib';
import { renderRunPage, type SimulatedRun } from '../report/html/run-page.ts';
import { joinShellArgs } from '../slurm/getopt.ts';
import { formatInvocation, formatOptionArgs } from './command-line.ts';
import type { ScenarioOptions } from './options.ts';
import { writeFileAtomically } from './output.ts';

export function writeRunReport(
  path: string,
  name: string,
  run: SimulatedRun,
  { set, trace, seed }: ScenarioOptions,
): Promise<void> {
  const page = renderRunPage(run, {
    name,
    command: formatInvocation(),
    whyCommand: joinShellArgs(['slurmsim', 'why', name, ...formatOptionArgs({ set, trace, seed })]),
    compressJson: (json) => gzipSync(json, { level: 4 }).toString('base64'),
  });
  return writeFileAtomically(path, page);
}
