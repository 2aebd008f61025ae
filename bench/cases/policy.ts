// `lint`, `limits`, `test` and `show`, on a bundled cluster and on large ones.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BenchmarkCase } from '../benchmark-case.ts';
import { createCfcaWorkload } from '../workloads.ts';
import { createLiveCase } from './real-clusters.ts';

/** 3,000 users in 300 accounts, and 50 partitions of 20 nodes, all with limits. Returns the scenario's path. */
function writeLargePolicy(directory: string): string {
  const createSection = (count: number, createEntry: (index: number) => [name: string, record: object]): object =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => createEntry(index)));
  const scenario = {
    config: { SelectTypeParameters: 'CR_Core' },
    nodes: createSection(50, (index) => [`n${index}x[01-20]`, { CPUs: 64, Gres: 'gpu:a100:4' }]),
    partitions: createSection(50, (index) => [`p${index}`, { Nodes: `n${index}x[01-20]`, QOS: `part${index}` }]),
    qos: {
      ...createSection(50, (index) => [`part${index}`, { MaxTRESPerUser: `gres/gpu=${4 + (index % 5) * 4}` }]),
      ...createSection(4, (index) => [`q${index}`, { MaxJobsPerUser: 20 + index, MaxWall: `${index + 1}-0` }]),
    },
    accounts: createSection(300, (index) => [
      `a${index}`,
      { GrpTRES: `gres/gpu=${32 + (index % 64)}`, QOS: `normal,q${index % 4}` },
    ]),
    users: createSection(3000, (index) => [
      `u${index}`,
      { Account: `a${index % 300}`, GrpTRES: `gres/gpu=${index % 7 === 0 ? 24 : 16}` },
    ]),
    assertions: { 'user-gpu-limit': { scope: 'user', max: 'gres/gpu=24' } },
  };
  const path = join(directory, 'large-policy.json');
  writeFileSync(path, JSON.stringify(scenario));
  return path;
}

export const POLICY_CASES: readonly BenchmarkCase[] = [
  { name: 'show-cfca', prepareArgs: () => ['show', 'cfca/example-1', '--at', '20m', '--', 'squeue'], maxSec: 0.3 },
  {
    name: 'show-cfca-year',
    prepareArgs: (directory) => [
      'show',
      createCfcaWorkload('cfca-year', 12_000)(directory),
      '--at',
      '365d',
      '--',
      'sacct',
      '-X',
      '-S',
      'now-400days',
    ],
  },
  {
    name: 'lint-cfca',
    prepareArgs: () => [
      'lint',
      'cfca',
      '--set',
      'config.EnforcePartLimits=ALL',
      '--set',
      'qos.normal.Flags=DenyOnLimit',
    ],
    maxSec: 0.3,
  },
  { name: 'test-cfca', prepareArgs: () => ['test', 'cfca'] },
  { name: 'test-3000-users', prepareArgs: (directory) => ['test', writeLargePolicy(directory)] },
  { name: 'limits-3000-users', prepareArgs: (directory) => ['limits', writeLargePolicy(directory)] },
  createLiveCase('lint-live-10k', 'lint'),
];
