import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderDiagnostics } from '../../src/report/diagnostics.ts';
import { SCENARIO_SECTIONS } from '../../src/scenario/section-table.ts';
import { SBATCH_OPTIONS } from '../../src/slurm/sbatch/options.ts';
import { collectDiagnostics, findByName, loadFiles, loadWithBase } from './files.ts';

test('all errors are reported together, each with its location and help', () => {
  let diagnostics = [];
  try {
    loadWithBase('partitions:\n  gpu: {MaxTme: 60}\njobs:\n  - {user: 山田, runtime: 3600}', {
      set: ['qos.cap.MaxWall=\u001b[0m'],
    });
  } catch (error) {
    diagnostics = error.diagnostics;
  }
  expect(renderDiagnostics(diagnostics)).toBe(`main.yaml:3:9: error: a partition has no setting 'MaxTme'
    gpu: {MaxTme: 60}
          ^^^^^^
help: did you mean 'MaxTime'?

main.yaml:5:25: error: runtime: '3600' may be seconds or, as in Slurm, minutes
    - {user: 山田, runtime: 3600}
                            ^^^^
help: write 3600s or 3600m

--set: error: MaxWall: expected a duration in Slurm's format, got '\\u001b[0m'
  qos.cap.MaxWall=\\u001b[0m
help: write minutes, MM:SS, HH:MM:SS, D-HH, D-HH:MM or D-HH:MM:SS

3 errors.`);
});

const ALIAS_BOMB = Array.from(
  { length: 12 },
  (_, level) => `k${level}: &a${level} [${Array(9).fill(level ? `*a${level - 1}` : 'x')}]`,
).join('\n');

const createLargeHostlistEntries = (formatEntry) =>
  Array.from({ length: 11 }, (_, index) => formatEntry(`"n[1-${199_000 + index}]"`, index));

test.for([
  { yaml: 'partitions: {gpu: {Nodes: n1,n2}}', expectedMessage: 'put quotes around a value that contains a comma' },
  { yaml: 'partitions: {gpu: {Nodes: n[1-2]}}', expectedMessage: 'put quotes around a value that contains [' },
  { yaml: 'config:\n\tKillWait: 1', expectedMessage: 'indent with spaces' },
  {
    yaml: 'config: {KillWait: 1, killwait: 2}',
    expectedMessage: "duplicate key: 'killwait' is the same as 'KillWait'",
  },
  { yaml: 'seed: 1\n---\nseed: 2', expectedMessage: 'expected one YAML document, got a second' },
  { yaml: 'rules: 3', expectedMessage: "rules: expected a mapping, got the scalar '3'" },
  { yaml: 'jobs: {user: a}', expectedMessage: 'jobs: expected a list, got a mapping' },
  { yaml: 'seed: [1]', expectedMessage: 'seed: expected a scalar, got a list' },
  { yaml: 'slurm: 23.02', expectedMessage: 'choose from 22.05, 23.11, 24.11, 25.05, 25.11, 26.05' },
  { yaml: 'timezone: JST+9', expectedMessage: 'expected an IANA time zone name' },
  { yaml: 'nodes: {n1: {CPUs: -4}}', expectedMessage: 'expected an integer' },
  { yaml: 'nodes: {n1: {GpuLinks: ["-1,0", "0,-1"]}}', expectedMessage: 'has 2 entries, but the node has 4 GPUs' },
  { yaml: 'nodes: {"m[1-999999999]": {}}', expectedMessage: 'limit of 200000 nodes' },
  {
    yaml: `nodes: {${createLargeHostlistEntries((hostlist) => `${hostlist}: {}`)}}`,
    expectedMessage: 'limit of 2000000 node names',
  },
  {
    yaml: `partitions: {${createLargeHostlistEntries((hostlist, index) => `p${index}: {Nodes: ${hostlist}}`)}}`,
    expectedMessage: 'limit of 2000000 node names',
  },
  { yaml: 'jobs: [{at: -5m, user: a, runtime: 1h}]', expectedMessage: 'before the scenario start' },
  { yaml: 'jobs: [{user: a, runtime: -5m}]', expectedMessage: 'expected a non-negative time' },
  { yaml: 'nodes: {n1: {Gres: "gpu:1000"}}', expectedMessage: 'limit of 64 GPUs' },
  { yaml: 'qos: {cap: {GrpTRES: gpu=4}}', expectedMessage: "did you mean 'gres/gpu'?" },
  { yaml: 'qos: {cap: null}', expectedMessage: "there is no QOS 'cap'" },
  { yaml: 'accounts: {lab: {Parent: b}, b: {Parent: lab}}', expectedMessage: 'its own ancestor: lab → b → lab' },
  { yaml: 'switches: {a: {Switches: b}, b: {Switches: a}}', expectedMessage: 'form a cycle' },
  { yaml: 'jobs: [{user: a, runtime: 999999999d}]', expectedMessage: '100 years' },
  { yaml: 'jobs: [{at: 2064-04-01, user: a, runtime: 1h}]', expectedMessage: '34 years' },
  { yaml: 'jobs: [{user: a, runtime: 1h}, {id: 1, user: a, runtime: 1h}]', expectedMessage: 'duplicate job ID 1' },
  { yaml: 'jobs: [{user: a, runtime: 1h, sbatch: --gress=gpu}]', expectedMessage: "did you mean '--gres'?" },
  {
    yaml: 'events: [{cron: "* * * * * *", command: scancel 1}]',
    expectedMessage: 'expected a five-field cron schedule',
  },
  {
    yaml: 'events: [{cron: "0 0 * * *", command: scontrol update JobId=1 StartTime=noon}]',
    expectedMessage: 'cannot specify a time of day',
  },
  { yaml: 'seed: &a [*a]', expectedMessage: 'undefined or recursive YAML alias' },
  { yaml: `seed: ${'['.repeat(100)}${']'.repeat(100)}`, expectedMessage: 'invalid YAML' },
  {
    yaml: `jobs:\n${[1, 2, 3, 4].map((first) => `  - {user: a, runtime: 1h, sbatch: -a ${first}-4000000}\n`).join('')}`,
    expectedMessage: 'counting the tasks',
  },
  { yaml: ALIAS_BOMB, expectedMessage: 'repeated through YAML aliases' },
])('reports exactly one diagnostic, containing $expectedMessage', ({ yaml, expectedMessage }) => {
  expect(collectDiagnostics(() => loadWithBase(yaml))).toEqual([expect.stringContaining(expectedMessage)]);
});

test('a cycle of `extends` is reported with its chain of files', () => {
  expect(
    collectDiagnostics(() => loadFiles({ 'main.yaml': 'extends: b.yaml', 'b.yaml': 'extends: main.yaml' })),
  ).toEqual(["b.yaml:1: 'main.yaml' extends itself: main.yaml → b.yaml → main.yaml"]);
});

test('reading stops after 50 errors', () => {
  expect(collectDiagnostics(() => loadWithBase(`jobs:\n${'  - {user: a}\n'.repeat(500)}`))).toHaveLength(50);
});

test('Object.prototype property names are treated as ordinary names', () => {
  const scenario = loadWithBase('accounts: {__proto__: {}}\nusers: {constructor: {Account: __proto__}}', {
    set: ['users.constructor.MaxJobs=1'],
  });
  expect(findByName(scenario.users, 'constructor').associations).toMatchObject([{ Account: '__proto__', MaxJobs: 1 }]);
  for (const yaml of [
    '__proto__: {a: 1}',
    'config: {constructor: 1}',
    'slurm: toString',
    'rules: {a: {when: {__proto__: 1}, reject: x}}',
  ]) {
    expect(collectDiagnostics(() => loadWithBase(yaml))).toHaveLength(1);
  }
  expect(collectDiagnostics(() => loadWithBase('', { set: ['__proto__.MaxJobs=1'] }))).toHaveLength(1);
});

// Fuzz tests. Text built from tokens that the parsers recognize reaches more code than random characters do.

const TOKENS =
  `0 1 7 60 -1 1.5 1e9 99999999999999999999 , , : : = = - - [ ] ( ) | & * % + ? _ . ; / # ' " \\ K G h m d T
  n1 n[1-2] gpu a100 cpu mem gres/gpu cap lab YES now noon 2024-04-02 UNLIMITED ALL afterok singleton bf_window null
  __proto__ constructor 山`.split(/\s+/);
const textArbitrary = fc
  .array(fc.constantFrom(...TOKENS, ' ', '\n'), { maxLength: 6 })
  .map((tokens) => tokens.join(''));

function hasNaN(value) {
  if (typeof value !== 'object' || value === null) return Number.isNaN(value);
  return (value instanceof Map ? [...value.values()] : Object.values(value)).some(hasNaN);
}

/** Asserts that each input either loads without NaN or throws ScenarioError, and that both outcomes occur. */
async function fuzzLoader(arbitrary, load) {
  const outcomes = new Set();
  const property = fc.property(arbitrary, (input) => {
    outcomes.add(collectDiagnostics(() => expect(hasNaN(load(input))).toBe(false)).length > 0);
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 1000) });
  expect(outcomes.size).toBe(2);
}

const RECORD_PATH_BY_SECTION = {
  config: '',
  nodes: '.n1',
  switches: '.s',
  partitions: '.gpu',
  qos: '.cap',
  accounts: '.lab',
  users: '.DEFAULT',
};
const settingPaths = Object.entries(RECORD_PATH_BY_SECTION).flatMap(([section, recordPath]) =>
  SCENARIO_SECTIONS[section].table.settings.map(([key]) => `${section}${recordPath}.${key}`),
);
const pathArbitrary = fc.oneof(
  fc.constantFrom(...settingPaths),
  fc.constantFrom(...Object.keys(SCENARIO_SECTIONS), 'rules.r.when.time', 'rules.r.set'),
);

test('an arbitrary --set value either loads or reports diagnostics', () =>
  fuzzLoader(fc.tuple(pathArbitrary, textArbitrary), (pair) => loadWithBase('', { set: [pair.join('=')] })));

test('an arbitrary submit time either loads or reports diagnostics', () =>
  fuzzLoader(textArbitrary, (at) => loadWithBase(`jobs: ${JSON.stringify([{ at, user: 'a', runtime: '1h' }])}`)));

test('an arbitrary event `set` either loads or reports diagnostics', async () => {
  await fuzzLoader(fc.tuple(pathArbitrary, textArbitrary), (pair) =>
    loadWithBase(`events: [{at: 0, set: ${JSON.stringify(pair.join('='))}}]`),
  );
});

test('an arbitrary sbatch option value, on the command line or in a script, either loads or reports diagnostics', async () => {
  await fuzzLoader(fc.tuple(fc.constantFrom(...SBATCH_OPTIONS), textArbitrary), ([{ name }, value]) => {
    const option = `--${name}=${value}`;
    const jobs = [{ script: 'x.sh' }, { sbatch: option }].map((job) => ({ user: 'a', runtime: '1h', ...job }));
    return loadWithBase(`jobs: ${JSON.stringify(jobs)}`, {}, { 'x.sh': `#!/bin/sh\n#SBATCH ${option}` });
  });
});

test('an arbitrary event command either loads or reports diagnostics', async () => {
  const commandPrefixes = `scancel |scancel -t |scontrol hold |scontrol update |scontrol delete |scontrol create |scontrol update JobId=1 TimeLimit
|scontrol update JobId=1 NumNodes=|scontrol update JobId=1 Features=|scontrol update NodeName=n1 Gres=|sacctmgr add |sacctmgr add user 
|scontrol create res Users=a Duration=1 Nodes=n1 StartTime=|sacctmgr modify qos cap set GrpTRES=|sacctmgr modify user set QOS+=`;
  await fuzzLoader(
    fc.tuple(fc.constantFrom(...commandPrefixes.replaceAll('\n', '').split('|')), textArbitrary),
    (parts) => loadWithBase(`events: [{at: 0, command: ${JSON.stringify(parts.join(''))}}]`),
  );
});

test('an arbitrary document structure either loads or reports diagnostics', async () => {
  const keyArbitrary = fc.constantFrom(
    ...Object.keys(SCENARIO_SECTIONS),
    ...'DEFAULT n1 gpu cap at user runtime sbatch set when cron command Nodes GrpTRES <<'.split(' '),
  );
  const valueArbitrary = fc.anything({
    key: keyArbitrary,
    values: [textArbitrary, fc.constant(null)],
    maxDepth: 3,
    maxKeys: 3,
  });
  await fuzzLoader(fc.tuple(keyArbitrary, valueArbitrary), ([section, value]) =>
    loadWithBase(`${section}: ${JSON.stringify(value)}`),
  );
});

test.for([
  { name: 'CSV job list', text: 'id,at,user,runtime,sbatch\n1,0,al,90s,"-p gpu,short"\n2,1h,bo,2h,-t 5\n' },
  { name: 'SWF log', text: '; Version: 2\n1 0 5 100 4 -1 -1 2 90 -1 1 7 1 -1 -1 -1 -1 -1\n' },
])('a mutated $name either loads or reports diagnostics', async ({ text }) => {
  await fuzzLoader(fc.tuple(fc.nat(text.length), fc.nat(3), textArbitrary), ([offset, deleteCount, insertedText]) =>
    loadWithBase('trace: jobs', {}, { jobs: text.slice(0, offset) + insertedText + text.slice(offset + deleteCount) }),
  );
});
