import { expect, test } from 'vitest';
import { computeCheck } from '../../src/api/check.ts';
import { load } from '../../src/index.ts';
import { createStyle } from '../../src/report/style.ts';
import { renderCheck } from '../../src/report/why/check-text.ts';
import { runCommand } from '../../src/web/commands.ts';

const scenario = load('cfca');

function checkLines(lines, sbatch = '', fields = {}) {
  return runCommand('check', { script: lines.join('\n'), sbatch, ...fields }, { scenario });
}

test.for([
  { name: 'a valid script', lines: ['#SBATCH --gres=gpu:1'], expected: [] },
  { name: 'an invalid value', lines: ['#SBATCH -n 1', '#SBATCH --mem=lots', '#SBATCH -t 5'], expected: [3] },
  { name: 'a misspelt option', lines: ['', '#SBATCH --partiton=dgx-full', '#SBATCH -t 5'], expected: [3] },
  { name: 'an unclosed quote', lines: ['#SBATCH -J "x', '#SBATCH -t 5'], expected: [2] },
  { name: 'an unknown partition', lines: ['#SBATCH -t 5', '#SBATCH -p ga81'], expected: [3] },
  { name: 'an unknown account', lines: ['#SBATCH -A physics', '#SBATCH -p dgx-full'], expected: [2] },
  { name: 'a request over a limit', lines: ['#SBATCH -t 5', '#SBATCH --gres=gpu:2'], expected: [3] },
  { name: 'an error in the options alone', lines: ['#SBATCH -t 5'], sbatch: '--mem=lots', expected: [] },
])('check marks the lines of $name', ({ lines, sbatch, expected }) => {
  const { diagnostics } = checkLines(['#!/bin/sh', ...lines], sbatch);
  expect(diagnostics.map(({ line, severity }) => [line, severity])).toEqual(expected.map((line) => [line, 'error']));
});

test('check marks a missing #! as an error, and a directive after a command as a warning', () => {
  expect(checkLines(['hostname', '#SBATCH -t 5']).diagnostics).toMatchObject([
    { line: 1, severity: 'error', message: expect.stringContaining('#!') },
    { line: 2, severity: 'warning' },
  ]);
});

test('a plan of segments has its commands in one block', () => {
  const { blocks } = checkLines([], '--gres=gpu:1', { totalRuntime: ' 10d ', by: '' });
  expect(blocks[0].text).toContain('would end in 10d');
  expect(blocks.at(-1)).toEqual({ kind: 'commands', lines: [expect.stringMatching(/^sbatch /), expect.any(String)] });
});

test('invalid input gives an error result with its help', () => {
  expect(runCommand('why', { job: '7' }, { scenario, at: 0 })).toMatchObject({
    tone: 'failure',
    blocks: [{ text: 'Error: there is no job 7' }, { label: 'Help' }],
  });
});

test("the blocks have every word of the command's text", () => {
  const listWords = (text) => new Set(text.match(/[\w=:/-]+/g));
  const result = computeCheck(scenario, { sbatch: '--gres=gpu:2' }, { isHasty: true });
  const { blocks } = checkLines([], '--gres=gpu:2');
  const missingWords = listWords(renderCheck(result, result.scenario, createStyle())).difference(
    listWords(JSON.stringify(blocks)),
  );
  // The page labels each fix in place of a header row.
  expect([...missingWords]).toEqual(['JOB', 'COMMAND']);
  expect(new Set(blocks.map(({ kind }) => kind))).toEqual(new Set(['heading', 'row', 'table', 'fix']));
});
