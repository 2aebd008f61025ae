import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Simulation } from '../../../src/engine/simulation.ts';
import { ScenarioError } from '../../../src/scenario/diagnostic.ts';
import { exportScenario } from '../../../src/scenario/export/export.ts';
import { fuzzFiles } from '../../support/fuzz.ts';
import { load } from '../../support/load.ts';
import { runImport } from './support.ts';

/** This job's name forges a record. Saved output cannot be validated against squeue, so the job is removed. */
const FORGING_JOB_RECORD = /JobId=8 .*?\n\n(?=JobId=\d\d)/s;

const readRecordings = (...names) =>
  Object.fromEntries(
    names.map((name) => [name, readFileSync(`test/live/24.11/${name}.txt`, 'utf8').replace(FORGING_JOB_RECORD, '')]),
  );
const EXPORTED_FILES = Object.fromEntries(exportScenario(load('test/live/cluster.yaml')).files);

const FILE_SETS = {
  'exported files': {
    ...EXPORTED_FILES,
    dump: "Cluster - 'sim':Fairshare=1\nParent - 'root'\nAccount - 'a':GrpTRES=gres/gpu:a100=2",
  },
  history: {
    'slurm.conf': EXPORTED_FILES['slurm.conf'],
    ...readRecordings('sacct', 'sacctmgr-show-qos', 'sacctmgr-show-assoc'),
  },
  'includes and switches': {
    'slurm.conf':
      'TopologyPlugin=topology/tree\nInclude nodes.conf\nNodeSet=fast Feature=ib\nPartitionName=p Nodes=fast,c1',
    'nodes.conf': 'NodeName=g[1-4] CPUs=8 \\\n Features=ib\nNodeName=c1\nDownNodes=g2 Reason="a fan"',
    'topology.conf': 'SwitchName=s1 Nodes=g[1-4],c1\nSwitchName=top Switches=s1',
  },
  'columns and spreadsheets': {
    'slurm.conf': EXPORTED_FILES['slurm.conf'],
    qos: '      Name   Priority     MaxTRESPU\n---------- ---------- -------------\n      gpus          5    gres/gpu=4',
    columns: `JobID     User              Submit    Elapsed  NCPUS ReqMem
----- -------- ------------------- ---------- ------ ------
    1    alice 2025-03-03T09:00:00   00:10:00      4   2Gc`,
    sheet: 'JobID;User;Submit;Elapsed;AllocTRES\n2;bob;2025/03/03 09:00;1:00:00;"cpu=2,mem=1G"',
  },
  scontrol: readRecordings(
    ...['config', 'node', 'partition', 'job', 'reservation', 'assoc_mgr'].map((entity) => `scontrol-show-${entity}`),
  ),
};

test.for(Object.entries(FILE_SETS).map(([name, files]) => ({ name, files })))(
  'mutated input ($name) is rejected with a ScenarioError, or gives a scenario that runs',
  async ({ files }) => {
    await fuzzFiles(files, ScenarioError, (mutatedFiles) => {
      const { text, load } = runImport(mutatedFiles);
      expect(text).not.toContain('undefined');
      new Simulation(load().scenario).runUntil(86_400).outcome();
    });
  },
);
