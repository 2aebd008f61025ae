import { expect, test } from 'vitest';
import { load, parse } from '../../src/index.ts';
import { listSettingChanges } from '../../src/study/setting-changes.ts';

test.for([
  { name: 'no change', yaml: '', expected: [] },
  {
    name: 'a setting that leaves its default',
    yaml: 'config: {PriorityWeightAge: 5}',
    expected: [{ path: 'config.PriorityWeightAge', kind: 'changed', from: '0', to: '5' }],
  },
  {
    name: 'equal nodes, as one host list',
    yaml: 'nodes: {"x[1-2]": {Gres: "gpu:4"}}',
    expected: [{ path: 'nodes.x[1-2]', kind: 'added', to: expect.stringContaining('Gres=gpu:4') }],
  },
  {
    name: "every user's limit",
    yaml: 'users: {DEFAULT: {GrpTRES: gres/gpu=8}}',
    expected: [{ path: 'users.DEFAULT.GrpTRES', kind: 'changed', from: 'gres/gpu=16', to: 'gres/gpu=8' }],
  },
  {
    name: 'an event',
    yaml: 'events: [{at: 1h, command: scontrol update NodeName=gxa1 State=DOWN Reason=x}]',
    expected: [{ path: 'events', kind: 'added', to: 'scontrol update NodeName=gxa1 State=DOWN Reason=x' }],
  },
  {
    name: 'a rule',
    yaml: 'rules: {ga40-cpus: {reject: too many CPUs}}',
    expected: [{ path: 'rules.ga40-cpus', kind: 'changed' }],
  },
])('listSettingChanges reports $name', ({ yaml, expected }) => {
  expect(listSettingChanges(load('cfca'), parse(`extends: cfca\n${yaml}`))).toEqual(expected);
});
