// Creates one `Request` for each distinct option string and script. The engine's performance depends on that.

import type { Resources } from '../model/request.ts';
import type { Instant } from '../model/units.ts';
import { resolveRelativePath } from '../slurm/files/paths.ts';
import { splitShellArgs } from '../slurm/getopt.ts';
import { countHostlist } from '../slurm/hostlist.ts';
import { expandDistinctHosts } from '../slurm/sbatch/node-list.ts';
import type { SubmitContext } from '../slurm/sbatch/request-builder.ts';
import type { Script } from '../slurm/sbatch/script.ts';
import { readSubmission, type Submission } from '../slurm/sbatch/submission.ts';
import { LimitCounter } from '../slurm/size-limits.ts';
import { catchBadValue } from '../util/bad-value.ts';
import { memoize } from '../util/memoize.ts';
import { type FileAccess, readFile } from './document.ts';

/** Returns a function that expands each distinct hostlist once, and counts its nodes against the size limit. */
export function createHostlistCache(): (hostlist: string) => readonly string[] {
  const referenceCounter = new LimitCounter('listedNodeNames');
  return memoize((hostlist) => {
    referenceCounter.add(countHostlist(hostlist));
    return expandDistinctHosts(hostlist);
  });
}

interface OpenedScript {
  readonly script: Script;
  /** Reads a node file, with the script's directory as the working directory. */
  readonly readFile: (path: string) => string | undefined;
  readonly submissionsByOptions: Map<string, Submission>;
}

export class RequestCache {
  readonly #clusterContext: Omit<SubmitContext, 'now'>;
  readonly #files: FileAccess;
  readonly #submissionsByOptions = new Map<string, Submission>();
  readonly #resourcesByKey = new Map<string, Resources>();
  readonly #expandHostlist = createHostlistCache();
  #nodeListCount = 0;
  /** A node list may be long, so cache keys contain a numeric ID instead. */
  readonly #getNodeListId = memoize((_: Resources['nodeList']) => this.#nodeListCount++);

  constructor(clusterContext: Omit<SubmitContext, 'now'>, files: FileAccess) {
    this.#clusterContext = clusterContext;
    this.#files = files;
  }

  /** Parses `options` and the optional script as sbatch would at the time `at`. Throws `BadValue`. */
  readSubmission(options: string, at: Instant, scriptPath?: string): Submission {
    const openedScript = scriptPath === undefined ? undefined : this.openScript(scriptPath);
    const cache = openedScript?.submissionsByOptions ?? this.#submissionsByOptions;
    const cachedSubmission = cache.get(options);
    if (cachedSubmission !== undefined) return cachedSubmission;
    let isTimeIndependent = true;
    const getNow = (): Instant => {
      isTimeIndependent = false;
      return at;
    };
    const { calendar, release, keepsText, hasExtraConstraints } = this.#clusterContext;
    const submitContext = {
      calendar,
      release,
      keepsText,
      hasExtraConstraints,
      now: getNow,
      expandHosts: this.#expandHostlist,
      readFile: openedScript?.readFile,
    };
    const submission = readSubmission(splitShellArgs(options), openedScript?.script, submitContext);
    // The request is not shared yet, and copying it would slow down a trace of distinct jobs.
    Object.assign(submission.request, { resources: this.internResources(submission.request.resources) });
    if (isTimeIndependent) cache.set(options, submission);
    return submission;
  }

  /** Returns the shared object that equals `resources`, so that otherwise different requests can share it. */
  internResources(resources: Resources): Resources {
    const { nodeList, excludedNodes } = resources;
    const key = JSON.stringify(
      nodeList || excludedNodes
        ? { ...resources, nodeList: this.#getNodeListId(nodeList), excludedNodes: this.#getNodeListId(excludedNodes) }
        : resources,
    );
    return this.#resourcesByKey.getOrInsertComputed(key, () => resources);
  }

  /** Reads each script only once. */
  readonly openScript = memoize(
    (path: string): OpenedScript => ({
      script: { path, text: readFile(path, this.#files, 'scriptLength') },
      readFile: memoize((name: string) =>
        catchBadValue(() => readFile(resolveRelativePath(path, name), this.#files, 'scriptLength')),
      ),
      submissionsByOptions: new Map(),
    }),
  );
}
