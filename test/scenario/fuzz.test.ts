// Fuzzes whole files. diagnostics.test.ts fuzzes single values.
import { expect, test } from 'vitest';
import { Simulation } from '../../src/engine/simulation.ts';
import { ScenarioError } from '../../src/scenario/diagnostic.ts';
import { fuzzFiles } from '../support/fuzz.ts';
import { loadWithBase } from './files.ts';

const CASES = [
  {
    name: 'workload',
    files: {
      main: `workload:
  span: 2d
  groups:
    DEFAULT: {no_time: 25%, overstate: {median: 2, p95: 20, min: 1}, time_step: 1h}
    a: {users: 3, skew: 1, jobs_per_day: 9, daily: [1, 4], gpus: {1: 3, 2: 1}, runtime: {mean: 1h}, bursts: {share: 10%, size: 2}}
    b: {users: "u[1-2]", load: 5%, sbatch: [-p gpu -c 4], runtime: {min: 1h, max: 3h}, max_time: 1d}
    c: {resample: log, scale: 1.5}`,
      log: 'at,user,runtime,sbatch\n2024-04-01 9:30,al,90s,-t 5\n1d2h,bo,1:00:00,-c 2\n',
    },
  },
  {
    name: 'snapshot',
    files: {
      main: `jobs:
  - {id: 1, at: -1h, user: a, runtime: unknown, sbatch: --gres=gpu:2 -t 120}
  - {id: 2, at: 2024-03-31T23:30, user: b, runtime: 20m, sbatch: -a 1-3 -d afterok:1}
snapshot:
  format: 1
  at: 2m
  last_backfill: 1m
  running: [{JobId: 1, StartTime: -1h, Partition: gpu, TimeLimit: 120, Nodes: [n1 CPU_IDs=0-1 Mem=2000 GPU_IDs=0-1]}]
  pending: [{JobId: 2, Tasks: 1-3, Priority: 7, Reason: Dependency, AccrueTime: -30m}]
  reservations: {r: {StartTime: 2024-04-01T05:00, EndTime: 2024-04-01T06:00, Nodes: n2, Users: a}}
  usage: [{Account: lab, User: a, RawUsage: 100.5}, {QOS: cap, GrpTRESMins: cpu=5}]`,
    },
  },
  {
    name: 'scenario with rules, events, anchors and a script',
    files: {
      main: `timezone: Asia/Tokyo
rules:
  big: {when: {gpus: ">2", missing: time}, unless: {user: root}, reject: Too large}
  small: {when: {cpus: 1..2}, set: -p short, default: --mem=1G}
events:
  - {cron: "0 1 * * mon", set: qos.cap.MaxJobs=2}
  - {at: 30m, user: a, command: "scancel 2_[1-2]"}
jobs:
  - &job {at: 10m, user: a, runtime: 1h, script: job}
  - {<<: *job, sbatch: "-a 1-4%2 -C 'x|y' -w n[1-2]"}`,
      job: '#!/bin/sh\n#SBATCH -J "a b" --gres=gpu:a100:1 # why\n#SBATCH --begin=now+1hour -N 1-2\ntrue\n#SBATCH -t 5\n',
    },
  },
];

test.for(CASES)('a mutated $name either runs or throws ScenarioError', async ({ files }) => {
  const simulate = ({ main, ...otherFiles }) =>
    new Simulation(loadWithBase(main, {}, otherFiles)).runUntil(7200).outcome();
  expect(simulate(files).jobs.length).toBeGreaterThan(0);
  await fuzzFiles(files, ScenarioError, simulate);
});
