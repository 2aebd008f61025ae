// `slurmsim run`, on generated workloads and on the scenarios named on the command line.
import { basename } from 'node:path';
import type { BenchmarkCase } from '../benchmark-case.ts';
import {
  createAccountingEventWorkload,
  createCfcaWorkload,
  createClassicWorkload,
  createLimitBoundWorkload,
  createTrainingWorkload,
  type WorkloadWriter,
} from '../workloads.ts';

type Targets = Omit<BenchmarkCase, 'name' | 'prepareArgs'>;

/** Targets for real traces, by scenario file name. */
const TRACE_TARGETS: Readonly<Record<string, Targets>> = {
  'kth-sp2': { maxSec: 0.6 },
  'philly-cfca': { maxSec: 0.35 },
  'lonestar6-a100': { maxSec: 1 },
  philly: { maxSec: 3 },
  'ricc-2010': { maxSec: 30, maxMiB: 600, isHeavy: true },
};

function createGeneratedCase(
  name: string,
  createWorkload: (name: string) => WorkloadWriter,
  targets: Targets = {},
): BenchmarkCase {
  return { name, prepareArgs: (directory) => ['run', createWorkload(name)(directory)], ...targets };
}

/** Returns `benchmarkCase` and its variants with JSON, CSV and `--reasons` output. */
function addOutputVariants(benchmarkCase: BenchmarkCase): BenchmarkCase[] {
  const createVariant = (suffix: string, factor: number, ...args: string[]): BenchmarkCase => ({
    name: `${benchmarkCase.name} ${suffix}`,
    prepareArgs: (directory) => [...benchmarkCase.prepareArgs(directory), ...args],
    maxRatio: { baseline: benchmarkCase.name, factor },
    isHeavy: benchmarkCase.isHeavy,
  });
  return [
    benchmarkCase,
    createVariant('json', 1.5, '--format', 'json'),
    createVariant('csv', 1.5, '--format', 'csv'),
    createVariant('reasons', 3, '--reasons'),
  ];
}

const BASE_SIZE = { jobs: 20_000, nodes: 128, users: 100, maxGpus: 128 };
const TENFOLD_TARGETS: Targets = { maxRatio: { baseline: 'training', factor: 12 }, isHeavy: true };

export const RUN_CASES: readonly BenchmarkCase[] = [
  ...addOutputVariants(createGeneratedCase('cfca-year', (name) => createCfcaWorkload(name, 12_000))),
  ...addOutputVariants(createGeneratedCase('classic', (name) => createClassicWorkload(name, 30_000))),
  ...addOutputVariants(createGeneratedCase('training', (name) => createTrainingWorkload(name, BASE_SIZE))),
  createGeneratedCase(
    'training-10x-jobs',
    (name) => createTrainingWorkload(name, { ...BASE_SIZE, jobs: 10 * BASE_SIZE.jobs }),
    TENFOLD_TARGETS,
  ),
  createGeneratedCase(
    'training-10x-nodes',
    (name) => createTrainingWorkload(name, { ...BASE_SIZE, nodes: 10 * BASE_SIZE.nodes }),
    TENFOLD_TARGETS,
  ),
  createGeneratedCase('accounting-events', (name) => createAccountingEventWorkload(name, 300)),
  createGeneratedCase('accounting-events-10x', (name) => createAccountingEventWorkload(name, 3000), {
    maxRatio: { baseline: 'accounting-events', factor: 3 },
  }),
  createGeneratedCase('pending-100k', (name) => createLimitBoundWorkload(name, 100_000), { maxSec: 10, isHeavy: true }),
  createGeneratedCase('arrays-100k', (name) => createLimitBoundWorkload(name, 100_000, 10_000), {
    maxSec: 10,
    isHeavy: true,
  }),
  createGeneratedCase(
    'million',
    (name) => createTrainingWorkload(name, { jobs: 1_000_000, nodes: 4096, users: 1000, maxGpus: 512 }),
    {
      maxSec: 60,
      maxMiB: 1500,
      isHeavy: true,
    },
  ),
];

export function createScenarioCases(path: string): BenchmarkCase[] {
  const name = basename(path).replace(/\.ya?ml$/, '');
  return addOutputVariants({ name: `given/${name}`, prepareArgs: () => ['run', path], ...TRACE_TARGETS[name] });
}
