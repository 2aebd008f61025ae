import { importScenario } from '../../../src/scenario/import/import.ts';
import { loadScenario } from '../../../src/scenario/load.ts';

function createFileReader(files) {
  return (path) => {
    if (!Object.hasOwn(files, path)) throw new Error('no such file');
    return files[path];
  };
}

/** Imports `paths`, by default all of `files`. `body` is `text` without its header line, and `load` loads `text`. */
export function runImport(files, { paths = Object.keys(files), ...options } = {}) {
  const { text, notes } = importScenario(paths, { read: createFileReader(files), ...options });
  const load = () => loadScenario('imported.yaml', { read: createFileReader({ ...files, 'imported.yaml': text }) });
  return { text, body: text.slice(text.indexOf('\n') + 1), notes, load };
}

export const SLURM_CONF = `AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=associations,limits,qos
AccountingStorageTRES=gres/gpu,gres/gpu:a100
NodeName=g[1-2] CPUs=8 RealMemory=16000 Gres=gpu:a100:4 Feature=ib
PartitionName=gpu Nodes=g[1-2] Default=YES
`;
