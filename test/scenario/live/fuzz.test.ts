import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Simulation } from '../../../src/engine/simulation.ts';
import { buildScenario } from '../../../src/scenario/build.ts';
import { ScenarioError } from '../../../src/scenario/diagnostic.ts';
import { createDocument } from '../../../src/scenario/document.ts';
import { parseCommandResults } from '../../../src/scenario/live/client-scripts.ts';
import { createSnapshotDocument } from '../../../src/scenario/live/snapshot.ts';
import { BadValue } from '../../../src/util/bad-value.ts';
import { fuzzFiles } from '../../support/fuzz.ts';

const FILE_BY_CALL = {
  config: 'scontrol-show-config',
  nodes: 'scontrol-show-node',
  partitions: 'scontrol-show-partition',
  reservations: 'scontrol-show-reservation',
  licenses: 'scontrol-show-licenses',
  jobs: 'scontrol-show-job',
  queue: 'squeue',
  usage: 'scontrol-show-assoc_mgr',
  qos: 'sacctmgr-show-qos',
  associations: 'sacctmgr-show-assoc',
  statistics: 'sdiag',
  caller: 'sshare',
};

function simulateSnapshot(sections) {
  const document = createSnapshotDocument(
    parseCommandResults('MARK', Object.values(sections).join(''), ''),
    'MARK',
    false,
  );
  const files = { read: () => '' };
  return new Simulation(buildScenario(createDocument(document, 'live', files), files).scenario)
    .runUntil(3600)
    .outcome();
}

test.each(['24.11', 'private'])(
  'mutated client output (%s) is rejected with an input error, or gives a scenario that runs',
  async (recording) => {
    const sections = Object.entries(FILE_BY_CALL).map(([callName, file]) => [
      callName,
      `\nMARK begin\n${readFileSync(`test/live/${recording}/${file}.txt`, 'utf8')}\nMARK ${callName} 0\n`,
    ]);
    expect(simulateSnapshot(Object.fromEntries(sections)).jobs.length).toBeGreaterThan(2);
    await fuzzFiles(Object.fromEntries(sections), [BadValue, ScenarioError], simulateSnapshot);
  },
);
