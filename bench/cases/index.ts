import type { BenchmarkCase } from '../benchmark-case.ts';
import { ALL_COMMAND_CASES } from './all-commands.ts';
import { CONTROLLER_CASES } from './controller.ts';
import { POLICY_CASES } from './policy.ts';
import { REAL_CLUSTER_CASES } from './real-clusters.ts';
import { RUN_CASES } from './run.ts';
import { SCALING_CASES } from './scaling.ts';
import { STUDY_CASES } from './study.ts';
import { WHY_CASES } from './why.ts';

// biome-ignore format: one file per line, in execution order
export const BENCHMARK_CASES: readonly BenchmarkCase[] = [
  ...RUN_CASES,
  ...SCALING_CASES,
  ...CONTROLLER_CASES,
  ...WHY_CASES,
  ...REAL_CLUSTER_CASES,
  ...POLICY_CASES,
  ...STUDY_CASES,
  ...ALL_COMMAND_CASES,
];
