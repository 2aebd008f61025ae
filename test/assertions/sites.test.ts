import { expect, test } from 'vitest';
import { test as checkAssertions, lint, load } from '../../src/index.ts';

test.for(['cfca', 'austral', 'cc-in2p3', 'lille', 'komondor'])(
  '%s passes its assertions, and accepts its findings',
  (name) => {
    const scenario = load(name);
    expect(checkAssertions(scenario, { budget: 100 }).assertions.filter(({ passed }) => !passed)).toEqual([]);
    expect(lint(scenario).filter(({ accepted }) => !accepted)).toEqual([]);
  },
);

test("a scenario that deletes a partition loads, although its base's assertions name it", () => {
  const scenario = load('lille', { set: ['partitions.short=null'] });
  expect(() => checkAssertions(scenario)).toThrow(/lille.yaml:\d+: assertions.\S+: there is no partition 'short'/);
});
