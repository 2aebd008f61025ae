// Each command prints what the library's function of the same name returns.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/program.ts';
import * as api from '../../src/index.ts';
import { createCluster } from '../live/support.ts';
import { createTestWorkspace } from '../support/command.ts';

const SCRIPT = '#!/bin/sh\n#SBATCH -p ga80-1gpu --gres=gpu:2 -t 60\n';
const TICKET = '> 7 ga80-1gpu train.sh alice PD 0:00 1 (QOSMaxGRESPerUser)';
const SLURM_CONF = 'NodeName=n1 CPUs=2\nPartitionName=p Nodes=n1 Default=YES\n';
const LOG_SCENARIO = 'nodes: {n1: {}}\npartitions: {p: {Nodes: n1, Default: YES}}\ntrace: sacct.txt\n';
const SACCT = 'JobID|Submit|Start|End|NCPUS\n1|2024-01-01T00:00:00|2024-01-01T01:00:00|2024-01-01T02:00:00|1\n';
const RAISED_LIMIT = 'qos.ga-1gpu.MaxTRESPerUser=gres/gpu=3';
const EXAMPLE = 'cfca/example-1';
const scenario = api.load(EXAMPLE);

const JSON_CASES = [
  { args: `run ${EXAMPLE} --reasons`, call: () => api.run(scenario, { reasons: true }) },
  { args: `run ${EXAMPLE} --until 30m`, call: () => api.run(scenario, { until: '30m' }) },
  { args: `why ${EXAMPLE} 3 --at 20m`, call: () => ({ jobs: api.why(scenario, { jobs: [3], at: '20m' }) }) },
  { args: `why ${EXAMPLE}`, call: () => ({ jobs: api.why(scenario) }) },
  {
    args: `check ${EXAMPLE} train.sh --user alice --at 20m`,
    call: () => api.check(scenario, { user: 'alice', at: '20m', script: SCRIPT, scriptPath: 'train.sh' }),
  },
  {
    args: `check ${EXAMPLE} train.sh`,
    call: () => api.check(scenario, { user: 'newcomer', script: SCRIPT, scriptPath: 'train.sh' }),
  },
  {
    args: 'check cfca train.sh train.sh --user alice --runtime 20m --by 1h -- -p dgx-full',
    call: () =>
      api.check(api.load('cfca'), {
        user: 'alice',
        scripts: new Array(2).fill({ path: 'train.sh', text: SCRIPT }),
        sbatch: '-p dgx-full',
        runtime: '20m',
        by: '1h',
      }),
  },
  { args: `why ${EXAMPLE} QOSMaxGRESPerUser`, call: () => api.explainReason('QOSMaxGRESPerUser', scenario) },
  { args: `why ${EXAMPLE} --ticket mail.txt`, call: () => api.explainTicket(TICKET, scenario) },
  { args: `idle ${EXAMPLE} --at 20m`, call: () => api.idle(scenario, '20m') },
  { args: `idle ${EXAMPLE}`, call: () => api.idle(scenario, '10m') },
  { args: `limits ${EXAMPLE} --user alice --at 20m`, call: () => api.limits(scenario, { user: 'alice', at: '20m' }) },
  {
    args: 'limits cfca cfca/partition-wide-cap',
    call: () => api.compareLimits(api.load('cfca'), api.load('cfca/partition-wide-cap')),
  },
  { args: 'history log.yaml', call: () => api.history(api.parse(LOG_SCENARIO, { read: () => SACCT })) },
  { args: 'test lille', call: () => api.test(api.load('lille')) },
  { args: 'lint cfca', call: () => ({ faults: api.lint(api.load('cfca')), caveats: [] }) },
  {
    args: `compare ${EXAMPLE} --set ${RAISED_LIMIT}`,
    call: () =>
      api.compare([
        {
          name: EXAMPLE,
          title: api
            .examples()
            .find(({ name }) => name === EXAMPLE)
            .summary.slice(0, -1),
          scenario,
        },
        { name: RAISED_LIMIT, scenario: api.load(EXAMPLE, { set: [RAISED_LIMIT] }) },
      ]),
  },
  {
    args: `sweep ${EXAMPLE} --vary ${RAISED_LIMIT},4`,
    call: () => api.sweep(EXAMPLE, { vary: [`${RAISED_LIMIT},4`] }),
  },
  { args: 'examples', call: () => ({ examples: api.examples() }) },
];

const TEXT_CASES = [
  { args: `show ${EXAMPLE} --at 20m -- squeue -l`, call: () => api.show(scenario, '20m', ['squeue', '-l']) },
  { args: 'import slurm.conf', call: () => api.importScenario(['slurm.conf'], { read: () => SLURM_CONF }).text },
  {
    args: 'export cfca -o etc && cat etc/slurm.conf',
    call: () => api.exportScenario(api.load('cfca')).files.get('slurm.conf'),
  },
  { args: 'web cfca', call: () => api.web(api.load('cfca'), { title: 'cfca' }) },
  { args: 'init', call: () => api.init() },
  { args: 'schema', call: () => `${JSON.stringify(api.schema(), undefined, 2)}\n` },
];

function runCommand(args) {
  return createTestWorkspace({
    'train.sh': SCRIPT,
    'mail.txt': TICKET,
    'slurm.conf': SLURM_CONF,
    'log.yaml': LOG_SCENARIO,
    'sacct.txt': SACCT,
  }).sh(`slurmsim ${args}`).stdout;
}

test.for(JSON_CASES)('the JSON of $args equals the result of the library', ({ args, call }) => {
  expect(JSON.parse(runCommand(args.replace(/ -- |$/, ' --format json$&')))).toEqual(
    JSON.parse(JSON.stringify(call())),
  );
});

test.for(TEXT_CASES)('the output of $args equals the result of the library', ({ args, call }) => {
  expect(runCommand(args)).toBe(call());
});

test('the output of snapshot equals the result of the library', () => {
  const { sh, directory } = createCluster();
  const env = {
    ...process.env,
    RECORDING: directory,
    PATH: `${join(import.meta.dirname, '../live/clients')}:${process.env.PATH}`,
  };
  const runScript = (input) => spawnSync('sh', ['-s'], { input, env, encoding: 'utf8' });
  expect(sh('slurmsim snapshot').stdout).toBe(api.snapshot({ runScript }));
});

test('every command but shell completion is compared with the library', () => {
  const compared = [...JSON_CASES, ...TEXT_CASES].map(({ args }) => args.split(' ')[0]);
  expect(new Set([...compared, 'snapshot', 'completion', 'complete'])).toEqual(new Set(Object.keys(COMMANDS)));
});
