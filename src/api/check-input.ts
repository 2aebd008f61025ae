// Reads the scripts that `check` is given as a sequence of submissions.

import type { Caveat } from '../model/caveat.ts';
import type { Dependency, Request } from '../model/request.ts';
import type { SbatchTestResult } from '../model/sbatch-test.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { attachLineNumber, LineError } from '../slurm/files/lines.ts';
import { resolveRelativePath } from '../slurm/files/paths.ts';
import { isCommandList, parseCommandList } from '../slurm/sbatch/command-list.ts';
import { getClusterContext } from '../slurm/sbatch/request-builder.ts';
import type { Script } from '../slurm/sbatch/script.ts';
import { readSubmission } from '../slurm/sbatch/submission.ts';
import { checkSize } from '../slurm/size-limits.ts';
import { BadValue } from '../util/bad-value.ts';
import type { LiveCluster } from './live-cluster.ts';

/** One call of sbatch. */
export interface SbatchInput {
  readonly args: readonly string[];
  readonly script?: Script;
  /** Whether it runs after the previous one, whatever its options say. */
  readonly followsPrevious: boolean;
}

export interface ParsedInputs {
  readonly requests: readonly Request[];
  readonly caveatsByJob: readonly (readonly Caveat[])[];
  /** Of the first job only, since sbatch cannot test a dependency on a job that does not exist. */
  readonly sbatchTest?: SbatchTestResult;
}

interface ParseContext {
  readonly at: Instant;
  readonly firstId: number;
  readonly environment?: Readonly<Record<string, string | undefined>>;
  /** For node files. */
  readonly read?: (path: string) => string | undefined;
  /** Set if `sbatch --test-only` can be run as the job's user. */
  readonly cluster?: LiveCluster;
}

interface InputContext {
  /** Options for every call. They override those of a command list. */
  readonly args: readonly string[];
  /** The id that the first job gets. */
  readonly firstId: number;
  readonly readScript?: (path: string) => string | undefined;
  readonly onNote?: (note: string) => void;
}

function readCommandList(list: Script, firstId: number, { args, readScript }: InputContext): SbatchInput[] {
  const scripts = new Map<string, Script>();
  const openScript = (path: string, line: number): Script => {
    const text = readScript?.(path) ?? readScript?.(resolveRelativePath(list.path, path));
    if (text !== undefined) return { path, text };
    throw attachLineNumber(
      line,
      new BadValue(`cannot read the script ${path}`, 'run check in the directory that has it'),
    );
  };
  return parseCommandList(list.text, firstId).map(({ line, args: ownArgs, scriptPath }) => ({
    args: [...ownArgs, ...args],
    script:
      scriptPath === undefined
        ? undefined
        : scripts.getOrInsertComputed(scriptPath, () => openScript(scriptPath, line)),
    followsPrevious: false,
  }));
}

/** A script with a shebang that calls sbatch among other commands is a job that submits further jobs. */
function readScriptInputs(script: Script, firstId: number, context: InputContext): SbatchInput[] {
  const asJob = [{ args: context.args, script, followsPrevious: true }];
  if (!isCommandList(script.text)) return asJob;
  try {
    return readCommandList(script, firstId, context);
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    const message = `${script.path}${error instanceof LineError ? `:${error.line}` : ''}: ${error.message}`;
    if (!script.text.startsWith('#!')) throw new BadValue(message, error.help);
    context.onNote?.(`${message}; so it is checked as one job script, and not as a chain`);
    return asJob;
  }
}

/** Each of `scripts` is a job script, or a list of sbatch commands. Without any, there is one call with `args` alone. */
export function listSbatchInputs(scripts: readonly Script[], context: InputContext): SbatchInput[] {
  const inputs: SbatchInput[] = [];
  for (const script of scripts) {
    inputs.push(...readScriptInputs(script, context.firstId + inputs.length, context));
    checkSize('chainJobs', inputs.length);
  }
  return scripts.length === 0 ? [{ args: context.args, followsPrevious: false }] : inputs;
}

/** Makes `request` wait for the end of job `id`. A list of alternatives cannot take a further condition. */
function addDependency(request: Request, id: number): Request {
  const { needs = 'all', terms = [] } = request.dependency ?? {};
  if (needs === 'any')
    throw new BadValue(`${request.script} has a --dependency with '?'`, 'write the chain as sbatch commands in a file');
  const dependency: Dependency = { needs, terms: [...terms, { kind: 'afterany', job: { id } }] };
  return { ...request, dependency };
}

export function parseSbatchInputs(
  inputs: readonly SbatchInput[],
  scenario: Scenario,
  { at, firstId, environment, read, cluster }: ParseContext,
): ParsedInputs {
  const test = cluster?.testSubmission(inputs[0].args, inputs[0].script?.text ?? '');
  const status = test?.result.status;
  const context = {
    calendar: scenario,
    ...getClusterContext(scenario),
    now: () => at,
    environment: test?.environment ?? environment,
    readFile: read,
    acceptsUnknownOptions: status === 'accepted' || status === 'unplaced',
  };
  const submissions = inputs.map(({ args, script }) => readSubmission(args, script, context));
  return {
    requests: submissions.map(({ request }, index) =>
      index > 0 && inputs[index].followsPrevious ? addDependency(request, firstId + index - 1) : request,
    ),
    caveatsByJob: submissions.map(({ caveats }) => caveats),
    sbatchTest: test?.result,
  };
}
