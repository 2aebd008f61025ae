// A sweep's finished runs, on disk. Each process appends to a file of its own, one line per run, so shards that share a
// file system need no locks, and a kill can truncate only the last line.
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { StudyTask } from '../../api/study.ts';
import type { SeedResult } from '../../study/measure.ts';
import { describeError } from '../input.ts';
import { UsageError } from '../usage-error.ts';

interface SavedRun extends StudyTask {
  readonly result: SeedResult;
}

const SHARD_PREFIX = 'shard-';

export class SavedRuns {
  readonly directory: string;
  readonly #file: string;

  /** `fingerprint` covers every input of a run except its policy and seed. */
  constructor(parentDirectory: string, fingerprint: string, shard: number | undefined) {
    this.directory = join(parentDirectory, fingerprint);
    this.#file = join(this.directory, `${shard ? `${SHARD_PREFIX}${shard}-` : ''}${randomUUID()}.jsonl`);
  }

  #listFileNames(): string[] {
    return existsSync(this.directory) ? readdirSync(this.directory).filter((name) => name.endsWith('.jsonl')) : [];
  }

  *read(): Generator<SavedRun> {
    for (const name of this.#listFileNames()) {
      const bytes = readFileSync(join(this.directory, name));
      // Line by line, as a large sweep's file is longer than a string can be.
      for (let start = 0, end = bytes.indexOf('\n'); end >= 0; start = end + 1, end = bytes.indexOf('\n', start)) {
        try {
          yield JSON.parse(bytes.toString('utf8', start, end));
        } catch {
          // A corrupt line is skipped, so its run is repeated.
        }
      }
    }
  }

  add(run: SavedRun): void {
    try {
      mkdirSync(this.directory, { recursive: true });
      appendFileSync(this.#file, `${JSON.stringify(run)}\n`);
    } catch (error) {
      throw new UsageError(
        `cannot save runs in ${this.directory}: ${describeError(error)}`,
        'choose another directory with --runs',
      );
    }
  }

  /** Runs from shards are expensive to repeat, and are kept. */
  discardUnlessSharded(): void {
    if (!existsSync(this.directory) || this.#listFileNames().some((name) => name.startsWith(SHARD_PREFIX))) return;
    rmSync(this.directory, { recursive: true, force: true });
    try {
      rmdirSync(dirname(this.directory));
    } catch {
      // Another sweep's runs are in it.
    }
  }
}
