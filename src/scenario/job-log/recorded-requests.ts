// The requests of the rows of a job log, from their columns and their SubmitLine.
import type { EligibilityCause, JobLogRow, RecordedRequest } from '../../model/job-log.ts';
import type { Request } from '../../model/request.ts';
import type { Scenario } from '../../model/scenario.ts';
import { joinShellArgs } from '../../slurm/getopt.ts';
import { parseTres } from '../../slurm/tres.ts';
import { catchBadValue } from '../../util/bad-value.ts';
import { memoize } from '../../util/memoize.ts';
import { RequestCache } from '../request-cache.ts';

export function findEligibilityCause({ hold, dependency, begin }: Request): EligibilityCause | undefined {
  if (dependency !== undefined) return 'dependency';
  if (begin !== undefined) return 'begin-time';
  return hold ? 'hold' : undefined;
}

/** The log has the time at which a job became eligible, and the replay groups the tasks of an array itself. */
export function omitEligibilityOptions({ hold, dependency, begin, deadline, array, ...request }: Request): Request {
  return request;
}

/**
 * The program and its options, each with at most one separate value. sacct joins the arguments without their quotes, so
 * what follows `--wrap` or the script is not an option.
 */
function omitScript(line: string): string {
  return /^\S*(?: (?!--wrap)-(?:\S*=\S*|\S*(?: [^-\s]\S*)?))*/.exec(line)?.[0] ?? '';
}

export class RecordedRequestParser {
  readonly #requests: RequestCache;
  readonly #cache = new Map<readonly string[], Map<string, RecordedRequest>>();

  constructor(scenario: Scenario) {
    this.#requests = new RequestCache({ calendar: scenario, release: scenario.release }, { read: () => '' });
  }

  /** Undefined if the line is not a valid command. */
  parseSubmitLine(line: string): Request | undefined {
    return this.#parseCommand(omitScript(line));
  }

  parseRequest(row: JobLogRow): RecordedRequest {
    return this.#cache
      .getOrInsertComputed(row.options, () => new Map())
      .getOrInsertComputed(`${row.reservation}\n${row.requestedTres}\n${omitScript(row.submitLine)}`, () =>
        this.#createRequest(row),
      );
  }

  readonly #parseCommand = memoize((command: string): Request | undefined => {
    const [program, ...args] = command.split(' ');
    const client = program.slice(program.lastIndexOf('/') + 1);
    if (!['sbatch', 'salloc', 'srun'].includes(client)) return undefined;
    const request = catchBadValue(() => this.#requests.readSubmission(joinShellArgs([client, ...args]), 0).request);
    return (request?.sbatchErrors ?? request?.malformed) === undefined ? request : undefined;
  });

  #createRequest({ options, submitLine, requestedTres, reservation }: JobLogRow): RecordedRequest {
    const fromColumns = this.#requests.readSubmission(joinShellArgs(options), 0).request;
    const fromLine = this.parseSubmitLine(submitLine);
    const base = { ...fromColumns, reservation: reservation || fromLine?.reservation };
    const amounts = parseTres(requestedTres);
    if (fromLine === undefined) return { inferred: base, requestedTres: amounts };
    const { constraint = base.resources.constraint, nodeList, excludedNodes, exclusive } = fromLine.resources;
    const { nice, timeMinMin, partitions = [], licenses = base.licenses } = fromLine;
    const addedOptions = { constraint, nodeList, excludedNodes, exclusive: exclusive ?? base.resources.exclusive };
    const inferred = {
      ...base,
      nice,
      licenses,
      resources: this.#requests.internResources({ ...base.resources, ...addedOptions }),
    };
    // The columns have any later update, but only the partition in which a job started.
    const hasPartitionList = base.partitions?.every((name) => partitions.includes(name));
    const submitted = {
      ...inferred,
      timeMinMin,
      timeLimitMin: (timeMinMin && fromLine.timeLimitMin) ?? base.timeLimitMin,
      partitions: hasPartitionList ? partitions : base.partitions,
      resources: this.#requests.internResources({ ...fromLine.resources, constraint }),
    };
    return {
      inferred,
      submitted: amounts.size === 0 ? undefined : submitted,
      requestedTres: amounts,
      eligibilityCause: findEligibilityCause(fromLine),
    };
  }
}
