// The entry point of the worker, in which the engine runs.
import { expose } from 'comlink';
import { parse } from 'devalue';
import type { Scenario } from '../model/scenario.ts';
import type { EngineInput } from '../report/html/web-page.ts';
import { runCommand } from './commands.ts';
import type { CommandName, Fields, QueryResult } from './query.ts';

let target: Parameters<typeof runCommand>[2];

const workerApi = {
  loadInput({ scenario, at, luaModules }: EngineInput): void {
    Object.assign(globalThis, { luaModules });
    target = { scenario: parse(scenario) as Scenario, at };
  },
  runQuery: (command: CommandName, fields: Fields<CommandName>): QueryResult => runCommand(command, fields, target),
};

export type WorkerApi = typeof workerApi;

expose(workerApi);
