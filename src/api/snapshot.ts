import { formatDocument } from '../scenario/import/plain.ts';
import { assertArgument, assertOptions } from './arguments.ts';
import { type Connection, readCluster } from './live.ts';
import { createLoadOptions, createScenarioSource } from './load.ts';

export interface SnapshotOptions extends Connection {
  /** Keeps the names of other users, their accounts and their jobs. */
  readonly keepNames?: boolean;
  /** Receives each note and each caveat. */
  readonly onNote?: (note: string) => void;
}

/** The live cluster, as the YAML text of a scenario. */
export function snapshot(options: SnapshotOptions): string {
  assertOptions(options, {
    runScript: 'a function',
    host: 'a string',
    cluster: 'a string',
    keepNames: 'true or false',
    onNote: 'a function',
  });
  assertArgument('runScript', options.runScript, 'a function');
  const { keepNames = false, onNote } = options;
  const { document, scenario } = readCluster(
    options,
    { ...createLoadOptions({}, createScenarioSource({})), onNote },
    keepNames,
  );
  for (const caveat of scenario.caveats) onNote?.(`${caveat.setting}: ${caveat.message}`);
  const names = keepNames ? '' : ", with other people's names replaced";
  return formatDocument(document, `A snapshot of ${scenario.config.ClusterName}${names}.`);
}
