// The manual's examples, run in one directory per page:
//   ```console            each `$ command` prints the lines below it, where a line `…` stands for any lines
//   ```yaml title="NAME"  is saved as NAME
//   ```js                 that imports slurmsim is run, and prints what follows each `// =>`
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestWorkspace, ROOT } from '../support/command.ts';

const pages = [
  'README.md',
  'CONTRIBUTING.md',
  'CHANGELOG.md',
  ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`),
]
  .filter((name) => name.endsWith('.md'))
  .map((name) => ({ name, text: readFileSync(join(ROOT, name), 'utf8') }));

const trimLines = (text) => text.replace(/ +$/gm, '').trimEnd();

function expectOutput(command, actual, expected) {
  const linePatterns = expected
    .split('\n')
    .map((line) => (line.trim() === '…' ? '(?:.*\n)*' : `${line.replace(/[^\w ]/g, '\\$&')}\n`));
  if (!new RegExp(`^${linePatterns.join('')}$`).test(`${actual}\n`)) expect(actual, command).toBe(expected);
}

function runSession(text, { sh }) {
  for (const entry of text.split(/^\$ /m).slice(1)) {
    const [, command, expected] = /^((?:.*\\\n)*.*)\n([\s\S]*)/.exec(entry);
    const { status, stdout, stderr } = sh(command);
    // An example that exits with an error shows its standard error.
    if (status > 1) expectOutput(command, trimLines(stderr), trimLines(expected));
    else if (expected.trim()) expectOutput(command, trimLines(stdout), trimLines(expected));
  }
}

function runProgram(code, { sh, write }) {
  write('example.mjs', code);
  const { status, stdout, stderr } = sh('node example.mjs');
  expect(status, stderr).toBe(0);
  expect(stdout).toBe([...code.matchAll(/\/\/ => (.*\n)/g)].map(([, line]) => line).join(''));
}

test.for(pages.filter(({ text }) => /^```(console|js)$/m.test(text)))(
  'the examples in $name print the documented output',
  ({ text }) => {
    const workspace = createTestWorkspace();
    for (const [, language, title, body] of text.matchAll(/^```(\w*)(?: title="(.+)")?\n([\s\S]*?)^```$/gm)) {
      if (title) workspace.write(title, body);
      else if (language === 'console') runSession(body, workspace);
      else if (language === 'js' && body.includes("from 'slurmsim'")) runProgram(body, workspace);
    }
  },
);

/** The fragments that GitHub generates for the headings of a page. */
const listAnchors = (text) =>
  [...text.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.for(pages)('the relative links in $name point to existing files and headings', ({ name, text }) => {
  for (const [link, target, anchor] of text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
    const path = target ? join(ROOT, name, '..', target) : join(ROOT, name);
    expect.soft(readdirSync(join(path, '..'))).toContain(basename(path));
    if (anchor) expect.soft(listAnchors(readFileSync(path, 'utf8')), link).toContain(anchor);
  }
});

test('the README links to every page in docs/', () => {
  const [readme] = pages;
  const unlinkedPages = pages.filter(({ name }) => name.startsWith('docs/') && !readme.text.includes(`](${name})`));
  expect(unlinkedPages.map(({ name }) => name)).toEqual([]);
});
