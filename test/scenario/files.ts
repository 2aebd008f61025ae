import { ScenarioError } from '../../src/scenario/diagnostic.ts';
import { loadScenario } from '../../src/scenario/load.ts';

const BASE = `start: 2024-04-01T00:00
config: {SchedulerParameters: "bf_interval=60,bf_window=2880", DefMemPerCPU: 1000}
nodes:
  n[1-4]: {CPUs: 8, RealMemory: 64000, Gres: "gpu:a100:4"}
partitions:
  DEFAULT: {MaxTime: 1-0}
  gpu: {Nodes: "n[1-4]", Default: YES, QOS: cap}
  short: {Nodes: n1, MaxTime: 60}
qos:
  cap: {MaxTRESPerUser: "cpu=16,gres/gpu=2"}
  high: {Priority: 10}
accounts:
  lab: {}
users:
  DEFAULT: {Account: lab}
`;

/** Loads main.yaml from the in-memory `files`, to which base.yaml is added. */
export function loadFiles(files, options = {}) {
  const textByPath = new Map(Object.entries({ 'base.yaml': BASE, ...files }));
  const read = (path) => {
    if (!textByPath.has(path)) throw new Error('no such file');
    return textByPath.get(path);
  };
  return loadScenario('main.yaml', { read, ...options });
}

/** Loads `yaml` as an overlay that extends base.yaml. */
export function loadWithBase(yaml, options, files) {
  return loadFiles({ 'main.yaml': `extends: base.yaml\n${yaml}`, ...files }, options).scenario;
}

/** Returns the diagnostics of `load`, each as `file:line: message (help)`. Rethrows any other error. */
export function collectDiagnostics(load) {
  try {
    load();
    return [];
  } catch (error) {
    if (!(error instanceof ScenarioError)) throw error;
    return error.diagnostics.map(
      ({ file, line, message, help }) => `${file}:${line ?? ''}: ${message}${help ? ` (${help})` : ''}`,
    );
  }
}

export function findByName(records, name) {
  return records.find((record) => record.name === name);
}
