// Fuzzes by replacing a few tokens of valid files, which reaches much more of a parser than random characters do.

import * as fc from 'fast-check';
import { expect } from 'vitest';

const HOSTILE_TOKENS = [
  ...`-1 0 1e9 99999999999999999999 NaN __proto__ constructor [1-999999999] (null) null + | " ' \\ = , é { [ *a`.split(
    ' ',
  ),
  ...['', ' ', '\n', '\r', '\t'],
];

/** Replaces a token, or truncates the file there if `text` is null. */
const editArbitrary = fc.record({
  fileIndex: fc.nat(),
  tokenIndex: fc.nat(),
  text: fc.option(fc.constantFrom(...HOSTILE_TOKENS), { freq: 20 }),
});

function applyEdits(files, edits) {
  const result = { ...files };
  for (const { fileIndex, tokenIndex, text } of edits) {
    const name = Object.keys(files)[fileIndex % Object.keys(files).length];
    const tokens = [...result[name].matchAll(/(?<=[=|:,[{ -])[\w.]+|^\w+/gm)];
    const { 0: token = '', index = 0 } = tokens[tokenIndex % tokens.length] ?? {};
    result[name] =
      result[name].slice(0, index) + (text === null ? '' : text + result[name].slice(index + token.length));
  }
  return result;
}

/** Calls `consumeFiles` with mutated copies of `files`. It may throw an `ExpectedError`, but must sometimes succeed. */
export async function fuzzFiles(files, ExpectedError, consumeFiles) {
  let successCount = 0;
  const property = fc.property(fc.array(editArbitrary, { minLength: 1, maxLength: 4 }), (edits) => {
    try {
      consumeFiles(applyEdits(files, edits));
      successCount++;
    } catch (error) {
      if (![ExpectedError].flat().some((kind) => error instanceof kind)) throw error;
    }
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 120) });
  expect(successCount).toBeGreaterThan(2);
}
