import { expect, test } from 'vitest';
import { loadText } from '../support/load.ts';

const CLUSTER = 'nodes:\n  n1: {CPUs: 4, RealMemory: 100}\npartitions:\n  p:\n    Nodes: n1\n    Default: YES\n';

test.for([
  { node: '{<<: *a, cpus: 8}', expected: 8 },
  { node: '{Procs: 16, <<: *a}', expected: 16 },
  { node: '{<<: [{procs: 2}, *a]}', expected: 2 },
  { node: '{<<: *a, <<: {Weight: 3}}', expected: 4 },
])('a key from `<<` is overridden under any spelling in $node', ({ node, expected }) => {
  const { nodes } = loadText(`nodes: {a: &a {CPUs: 4}, b: ${node}}\npartitions: {p: {Nodes: ALL}}`);
  expect(nodes[1].CPUs).toBe(expected);
});

test('two spellings of one key in a mapping are an error', () => {
  expect(() => loadText(CLUSTER.replace('CPUs: 4', 'CPUs: 4, Procs: 8'))).toThrow(
    "duplicate key: 'Procs' is the same as 'CPUs'",
  );
});

test.for([
  { position: 'after a colon', yaml: `start:\u00a02024-04-01T09:00\n${CLUSTER}`, line: 1 },
  { position: 'in the indentation', yaml: CLUSTER.replace('    Default', '  \u00a0\u00a0Default'), line: 6 },
  { position: 'after a dash', yaml: `${CLUSTER}jobs:\n  -\u00a0user: ann\n    runtime: 1h`, line: 8 },
  { position: 'in a flow mapping', yaml: CLUSTER.replace('CPUs: 4', 'CPUs:\u202f4'), line: 2 },
  { position: 'in a key', yaml: CLUSTER.replace('Default', 'Default\u200b'), line: 6 },
])('reports the line and code point of an invisible character $position', ({ yaml, line }) => {
  const diagnostic = expect.objectContaining({ line, help: expect.stringMatching(/space \(U\+\w{4}\)/) });
  expect(() => loadText(yaml)).toThrow(expect.objectContaining({ diagnostics: expect.arrayContaining([diagnostic]) }));
});

test('a no-break space is accepted in a message or a comment', () => {
  const { rules } = loadText(
    `#\u00a0Règles\n${CLUSTER}rules:\n  r:\n    when: {partition: p}\n    reject: Erreur\u00a0:\u00a0non`,
  );
  expect(rules[0].reject).toBe('Erreur\u00a0:\u00a0non');
});
