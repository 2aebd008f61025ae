// A program that submits 100,000 jobs from a listener, against the same jobs from a trace.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { BenchmarkCase } from '../benchmark-case.ts';

const PROGRAM = 'bench/controller.js';
const BASELINE = 'library, 100,000 jobs from a trace';

function writeTrace(directory: string): string {
  const path = join(directory, 'controller.csv');
  execFileSync(process.execPath, [join(import.meta.dirname, '../..', PROGRAM), 'submit', path, 'write']);
  return path;
}

export const CONTROLLER_CASES: readonly BenchmarkCase[] = [
  { name: BASELINE, program: PROGRAM, prepareArgs: (directory) => ['trace', writeTrace(directory)] },
  {
    name: 'library, 100,000 submissions',
    program: PROGRAM,
    prepareArgs: () => ['submit'],
    maxRatio: { baseline: BASELINE, factor: 2 },
  },
];
