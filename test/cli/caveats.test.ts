import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { createTestWorkspace } from '../support/command.ts';

const FILES = { 'a.yaml': 'extends: cfca/example-1\npartitions: {dgx-full: {MaxCPUsPerSocket: 2}}' };
const CAVEAT = /MaxCPUsPerSocket[\s\S]*is not modelled/;

test.each([
  'run a.yaml',
  'run a.yaml --set jobs=null',
  'compare a.yaml --set config.PriorityWeightAge=5',
  'sweep a.yaml --vary config.PriorityWeightAge=0,5',
  'lint a.yaml',
])('every format of `%s` has the caveats', (line) => {
  const { sh, read } = createTestWorkspace(FILES);
  const hasReport = !line.startsWith('lint');
  expect(sh(`slurmsim ${line} ${hasReport ? '--report page.html' : ''}`).stdout).toMatch(CAVEAT);
  if (hasReport) expect(read('page.html')).toMatch(CAVEAT);
  expect(JSON.stringify(JSON.parse(sh(`slurmsim ${line} --format json`).stdout).caveats)).toMatch(CAVEAT);
  const { data, errors } = Papa.parse(sh(`slurmsim ${line} --format csv`).stdout.trim(), { header: true });
  expect(errors).toEqual([]);
  expect(hasReport ? data[0].caveats : Object.values(data.find(({ code }) => code === 'caveat')).join()).toMatch(
    CAVEAT,
  );
});

test('lint qualifies "No fault found" by its caveats', () => {
  const yaml = 'nodes: {n1: {}}\npartitions: {p: {Nodes: n1, Default: YES, MaxCPUsPerSocket: 2}}';
  expect(createTestWorkspace({ 'a.yaml': yaml }).sh('slurmsim lint a.yaml').stdout).toMatch(
    /^No fault found in what is modelled/,
  );
});
