// The shell commands that submit a chain of segments.

import type { WorkEstimate } from '../../explain/work/work-estimate.ts';
import type { Request } from '../../model/request.ts';
import type { Scenario } from '../../model/scenario.ts';
import { formatSubmission } from './fix-commands.ts';

/** A longer run of equal commands is printed as a loop. */
const MAX_REPEATED_LINES = 6;

/** One command for each segment. `original` is the request as the user wrote it. Empty unless the chain finishes. */
export function listSegmentCommands(work: WorkEstimate | undefined, original: Request, scenario: Scenario): string[] {
  if (work?.segmentSec === undefined || work.failure !== undefined) return [];
  const formatCommand = (request: Request): string => formatSubmission(original, request, scenario).command;
  const [{ request: first }] = work.specs;
  if (first.array === undefined || work.specs.length === 1) {
    const commands = new Map<Request, string>();
    return work.specs.map(({ request }) => commands.getOrInsertComputed(request, formatCommand));
  }
  // With several clusters, `--parsable` prints `ID;CLUSTER`.
  const captureId = (command: string): string => `id=$(${command.replace(/\bsbatch /, '$&--parsable ')})`;
  const { request: second } = work.specs[1];
  const laterCommand = formatCommand(second).replace(/--dependency=afterany:\d+/, '--dependency=afterany:$${id%%;*}');
  return work.specs.map((_, index) => captureId(index === 0 ? formatCommand(first) : laterCommand));
}

/** The lines to paste into a shell. */
export function foldCommands(commands: readonly string[]): string[] {
  return Array.from(
    Map.groupBy(commands, (command) => command),
    ([command, repeats]) =>
      repeats.length > MAX_REPEATED_LINES ? `for i in $(seq ${repeats.length}); do ${command}; done` : repeats,
  ).flat();
}
