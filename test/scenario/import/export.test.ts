import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BUNDLED_SCENARIOS } from '../../../src/scenario/bundled.ts';
import { exportScenario } from '../../../src/scenario/export/export.ts';
import { createTestWorkspace } from '../../support/command.ts';
import { load, loadText } from '../../support/load.ts';
import { runImport } from './support.ts';

/** Ignores the order of a user's associations and users without any, and makes the default TRES list explicit. */
function normalizeSetup({
  release,
  config,
  nodes: allNodes,
  switches,
  blockTopology,
  partitions,
  qos,
  accounts,
  users,
  newcomer,
}) {
  // Slurm's files have no durations, and no nodes that an event creates.
  const nodes = allNodes.filter(({ isAbsent }) => !isAbsent).map(({ BootDuration, ...node }) => node);
  const { BootDuration, PrologDuration, EpilogDuration, ...slurmConfig } = config;
  const ignoreAssociationOrder = ({ associations, ...user }) => ({ ...user, associations: new Set(associations) });
  const sourceOrderNodes = nodes.toSorted((a, b) => a.definitionIndex - b.definitionIndex);
  const allGresTres = sourceOrderNodes.flatMap(({ Gres }) =>
    Gres.flatMap(({ name, type }) => [`gres/${name}`, `gres/${name}${type ? `:${type}` : ''}`]),
  );
  const AccountingStorageTRES = config.AccountingStorageTRES ?? [
    ...new Set(allGresTres.map((name) => name.toLowerCase())),
  ];
  return {
    release,
    config: {
      ...slurmConfig,
      AccountingStorageTRES: AccountingStorageTRES.filter((name) => name !== 'cpu'),
      // Without a limit in the scenario, Slurm's default applies.
      MaxJobCount: config.MaxJobCount === Infinity ? 10_000 : config.MaxJobCount,
      GresTypes: new Set([...config.GresTypes, ...nodes.flatMap(({ Gres }) => Gres.map(({ name }) => name))]),
    },
    nodes: nodes.map(({ definitionIndex, ...node }) => node),
    nodeTypes: [
      ...new Set(
        sourceOrderNodes.map(({ name, definitionIndex, State, Reason, ...settings }) =>
          JSON.stringify(Object.entries(settings).sort()),
        ),
      ),
    ],
    switches: switches.map((record) => ({ ...record, Switches: new Set(record.Switches) })),
    blockTopology,
    // An import turns AllocNodes into a caveat.
    partitions: partitions.map(({ AllocNodes, absentNodes, ...partition }) => partition),
    qos,
    accounts,
    users: users.filter(({ associations }) => associations.length > 0).map(ignoreAssociationOrder),
    newcomer: ignoreAssociationOrder(newcomer),
  };
}

function expectRoundTrip(scenario) {
  const reimported = runImport(Object.fromEntries(exportScenario(scenario).files)).load().scenario;
  expect(normalizeSetup(reimported)).toEqual(normalizeSetup(scenario));
}

const CONFORMANCE_FILES = readdirSync('test/conformance').filter((name) => name.endsWith('.yaml'));

test.each([
  ...BUNDLED_SCENARIOS.map(({ name }) => name),
  ...CONFORMANCE_FILES.map((name) => `test/conformance/${name}`),
])('importing the export of %s restores its setup', (name) => expectRoundTrip(load(name)));

test('the round trip preserves special characters in names, and a user who unsets DEFAULT settings', () => {
  expectRoundTrip(
    loadText(`slurm: "26.05"
nodes: {n1: {Gres: "gpu:K80:2,mic:3", State: DRAIN, Reason: "fan #2"}}
partitions: {"1": {Nodes: n1}, __proto__: {}}
accounts: {"r&d": {MinPrioThreshold: 5}}
users: {DEFAULT: {Account: "r&d", MaxJobs: 2, Groups: lab}, "$(id)#1": {MaxJobs: null, Groups: null}}`),
  );
});

test('the standard output of export imports to the same scenario as its files', () => {
  const { sh } = createTestWorkspace();
  const fromFiles = sh('slurmsim export cfca -o etc && slurmsim import etc/* | tail -n +2');
  expect(fromFiles.stdout).toContain('ga-1gpu');
  expect(sh('slurmsim export cfca > all && slurmsim import all | tail -n +2').stdout).toBe(fromFiles.stdout);
});

test('export does not overwrite an existing slurm.conf', () => {
  const { sh, read } = createTestWorkspace({ 'etc/slurm.conf': 'ours' });
  expect(sh('slurmsim export cfca -o etc')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('exists already'),
  });
  expect(read('etc/slurm.conf')).toBe('ours');
});
