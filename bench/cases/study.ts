// `compare`, `sweep` and the HTML report.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { BenchmarkCase } from '../benchmark-case.ts';
import type { TargetCheck } from '../report.ts';
import { createTrainingWorkload } from '../workloads.ts';

const MAX_REPORT_MB = 15;
const MAX_OPENING_SEC = 2;
const MIN_SPEED_UP = 1.7;

function createSweepCase(coreCount: number): BenchmarkCase {
  const args = 'sweep cfca/month --vary qos.ga-4gpu.MaxTRESPerUser=gres/gpu=4,5,6,8 --seeds 250'.split(' ');
  return {
    name: `sweep-1000 ${coreCount}-core`,
    prepareArgs: (directory) => [...args, '--threads', `${coreCount}`, '--runs', join(directory, `runs-${coreCount}`)],
    coreCount,
    clock: 'wall',
    isHeavy: true,
  };
}

function checkReport(directory: string): TargetCheck[] {
  const path = join(directory, 'report.html');
  const megabytes = statSync(path).size / 1e6;
  const result = spawnSync(process.execPath, ['bench/open-report.js', path], { encoding: 'utf8' });
  const seconds = result.status === 0 ? Number(result.stdout) : Number.NaN;
  return [
    [`${MAX_REPORT_MB} MB (${megabytes.toFixed(1)})`, megabytes < MAX_REPORT_MB],
    [`opens in ${MAX_OPENING_SEC} s (${seconds || 'needs chromium on PATH'})`, seconds <= MAX_OPENING_SEC],
  ];
}

export const STUDY_CASES: readonly BenchmarkCase[] = [
  { name: 'compare', prepareArgs: () => ['compare', 'cfca/month', '--set', 'qos.ga-4gpu.MaxTRESPerUser=gres/gpu=6'] },
  createSweepCase(1),
  { ...createSweepCase(2), maxSec: 20, maxRatio: { baseline: 'sweep-1000 1-core', factor: 1 / MIN_SPEED_UP } },
  {
    name: 'report-100k',
    prepareArgs: (directory) => [
      'run',
      createTrainingWorkload('report-100k', { jobs: 100_000, nodes: 64, users: 100, maxGpus: 64 })(directory),
      '--report',
      join(directory, 'report.html'),
    ],
    checkOutput: checkReport,
    isHeavy: true,
  },
];
