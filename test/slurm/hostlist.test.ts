import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  compareHostnames,
  expandHostlist,
  foldHostlist,
  formatIndices,
  parseIndices,
} from '../../src/slurm/hostlist.ts';

test.for([
  { input: 'n[1-3]', expected: 'n1 n2 n3' },
  { input: 'n[08-10],gpu', expected: 'n08 n09 n10 gpu' },
  { input: 'n[9-10,3]', expected: 'n9 n10 n3' },
  { input: 'r[1-2]n[1-2]-ib', expected: 'r1n1-ib r1n2-ib r2n1-ib r2n2-ib' },
  { input: 'a, b', expected: 'a b' },
])('expandHostlist expands $input to $expected', ({ input, expected }) => {
  expect(expandHostlist(input).join(' ')).toBe(expected);
});

test.for(['n[1-', 'n1]', 'n[[1]]', 'n[3-1]', 'n[a]', 'n[]'])(
  'expandHostlist rejects the malformed list %s',
  (input) => {
    expect(() => expandHostlist(input)).toThrow('is not a list of nodes');
  },
);

test.for(['n[1-999999999]', 'a[1-1000]b[1-1000]', 'a[1-150000],b[1-150000]'])(
  'expandHostlist rejects %s, which exceeds the node limit',
  (input) => {
    expect(() => expandHostlist(input)).toThrow('limit of 200000 nodes');
  },
);

test.for([
  { input: 'n1', expected: 'n1' },
  { input: 'n3 n1', expected: 'n[1,3]' },
  { input: 'n9 n10 n11', expected: 'n[9-11]' },
  { input: 'sp099 sp100 sp007', expected: 'sp[007,099-100]' },
  { input: 'v1 a2 a1 h', expected: 'a[1-2],h,v1' },
  { input: 'n n1 n2', expected: 'n,n[1-2]' },
  { input: 'r10n1 r2n1 r2n2', expected: 'r2n[1-2],r10n1' },
])('foldHostlist folds $input to $expected', ({ input, expected }) => {
  expect(foldHostlist(input.split(' '))).toBe(expected);
});

test('compareHostnames sorts names in natural order', () => {
  expect(['n10', 'gxa1', 'n2', 'ga1001', 'n'].sort(compareHostnames)).toEqual(['ga1001', 'gxa1', 'n', 'n2', 'n10']);
});

test('expandHostlist inverts foldHostlist for any set of names', async () => {
  const namesArbitrary = fc.uniqueArray(fc.stringMatching(/^[ab]{1,2}(\d[xy])?\d{0,3}$/), {
    minLength: 1,
    maxLength: 30,
  });
  const property = fc.property(namesArbitrary, (names) => {
    expect(expandHostlist(foldHostlist(names)).sort()).toEqual(names.toSorted());
  });
  await fc.assert(property, { seed: 1 });
});

test('parseIndices expands ranges', () => {
  expect(parseIndices('0-2,8')).toEqual([0, 1, 2, 8]);
});

test('formatIndices folds consecutive indices into ranges', () => {
  expect(formatIndices([0, 1, 2, 8, 9, 10])).toBe('0-2,8-10');
});
