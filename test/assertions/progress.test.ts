import { expect, test, vi } from 'vitest';
import { init } from '../../src/api/init.ts';
import { parse } from '../../src/api/load.ts';
import { test as testAssertions } from '../../src/api/test.ts';

test('onProgress is called after each assertion', () => {
  const onProgress = vi.fn();
  testAssertions(parse(init()), { budget: 100, onProgress });
  expect(onProgress.mock.calls).toEqual([
    [1, 2],
    [2, 2],
  ]);
});
