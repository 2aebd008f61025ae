import { type Imported, type ImportOptions, importScenario as importFiles } from '../scenario/import/import.ts';
import { assertArgument, assertOptions, createCheckedReader } from './arguments.ts';

export function importScenario(paths: readonly string[], options: ImportOptions): Imported {
  assertArgument('paths', paths, 'a list of strings');
  assertOptions(options, {
    read: 'a function',
    columns: 'a string',
    cluster: 'a string',
    tracePath: 'a function',
    listDirectory: 'a function',
    timezone: 'a string',
  });
  assertArgument('read', options.read, 'a function');
  return importFiles(paths, { ...options, read: createCheckedReader(options.read) });
}
