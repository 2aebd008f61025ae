import { expect, test } from 'vitest';
import { runImport, SLURM_CONF } from './support.ts';

const EXPECTED_SECTIONS = `accounts:
  science: {Fairshare: 10, GrpTRES: "cpu=64,gres/gpu:a100=6"}
  optics: {Parent: science, MaxWall: 20:00:00}
users:
  zoë: [{Account: optics, Fairshare: parent}, {Account: science, Partition: gpu, MaxJobs: 3}]
`;

const HEADINGS = [
  'Cluster',
  'Account',
  'User',
  'Partition',
  'Share',
  'GrpTRES',
  'MaxJobs',
  'MaxWall',
  'QOS',
  'Def QOS',
];
const TREE_ROWS = [
  ['north', 'root', '', '', '1', '', '', '', 'normal', ''],
  ['north', ' root', 'root', '', '1', '', '', '', 'normal', ''],
  ['north', ' science', '', '', '10', 'cpu=64,gres/gpu:a100=6', '', '', 'normal', ''],
  ['north', '  optics', '', '', '1', '', '', '20:00:00', 'normal', ''],
  ['north', '   optics', 'zoë', '', 'parent', '', '', '20:00:00', 'normal', ''],
  ['north', '  science', 'zoë', 'gpu', '1', '', '3', '', 'normal', ''],
  ['south', 'root', '', '', '7', '', '', '', 'normal', ''],
];

/** Pads as sacctmgr does: by byte count, with only the Account column left-aligned. */
function formatFixedWidth(rows) {
  const padCell = (cell, column) => {
    const padding = ' '.repeat(24 - Buffer.byteLength(cell));
    return column === 1 ? cell + padding : padding + cell;
  };
  return [HEADINGS, HEADINGS.map(() => '-'.repeat(24)), ...rows].map((row) => row.map(padCell).join(' ')).join('\n');
}

const formatDelimited = (delimiter, suffix = '') =>
  [HEADINGS, ...TREE_ROWS].map((row) => row.join(delimiter) + suffix).join('\n');

test.for([
  {
    name: 'a dump',
    text: `# To edit this file start with a cluster line
Cluster - 'north':Fairshare=1:QOS='normal'
Parent - 'root'
User - 'root':DefaultAccount='root':AdminLevel='Administrator':Fairshare=1
Account - 'science':Description='a: b':Fairshare=10:GrpTRES=cpu=64,gres/gpu:a100=6
Parent - 'science'
Account - 'optics':MaxWallDurationPerJob=20:00:00
User - 'zoë':Partition='gpu':DefaultAccount='optics':MaxJobs=3
Parent - 'optics'
User - 'zoë':DefaultAccount='optics':Fairshare=2147483647`,
  },
  {
    name: 'a script',
    text: `#!/bin/sh
sacctmgr -i add cluster north
sacctmgr -i create account Science Fairshare=10 GrpCPUs=64 GrpTRES=node=2 Description="The sciences"
modify account where name=science set GrpTRES=gres/gpu:a100=6,node=-1
add account optics,typo parent=science
delete account typo
modify account optics set maxwall=1200
add user zoë account=science partition=gpu MaxJobs=3
add user name=zoë DefaultAccount=optics
modify user zoë where account=optics set fairshare=parent
list assoc tree`,
  },
  { name: 'a tree with -P', text: formatDelimited('|') },
  {
    name: 'a tree with -p, under a prompt',
    text: `[zoe@login ~]$ sacctmgr -p show assoc tree\r\n${formatDelimited('|', '|\r')}\n[zoe@login ~]$ `,
  },
  { name: 'a tree from a spreadsheet', text: formatDelimited(';') },
  { name: 'a tree in fixed-width columns', text: formatFixedWidth(TREE_ROWS) },
])('imports the same accounts and users from $name', ({ text }) => {
  const { body } = runImport({ 'slurm.conf': SLURM_CONF, accounting: text });
  expect(body.slice(body.indexOf('accounts:'))).toBe(EXPECTED_SECTIONS);
});

test('--cluster selects one cluster, and a note names the others', () => {
  const { body, notes } = runImport({ table: formatDelimited('|') }, { cluster: 'south' });
  expect(body).toBe('accounts:\n  root: {Fairshare: 7}\n');
  expect(notes[0]).toContain('cluster north');
});

test('default accounts come from `show user`, with a note if that table is missing', () => {
  const assoc = 'Account|User|ParentName|GrpTRES\na||root|\nb||root|\na|ann||\nb|ann||';
  expect(runImport({ assoc }).notes[0]).toContain('first account is assumed to be the default');
  expect(runImport({ assoc, users: 'User|Def Acct|Admin\nann|b|None' }).body).toContain(
    'ann: [{Account: b}, {Account: a}]',
  );
});

test('a table without parent names gives a caveat on accounts.Parent', () => {
  const { scenario } = runImport({ 'slurm.conf': SLURM_CONF, table: 'Account|User|Share\nroot||1\noptics||4' }).load();
  expect(scenario.caveats).toMatchObject([{ setting: 'accounts.Parent' }, { setting: 'sacctmgr show assoc' }]);
});

test('+= and -= update a list, or an inherited QOS list', () => {
  const script = `add qos a Flags=NoDecay\nadd qos b\nmodify qos a set Flags+=DenyOnLimit\nmodify qos a set Flags-=NoDecay
add account x QOS=a,b\nmodify account x set QOS-=b\nadd user u Account=x\nmodify user u set QOS+=b`;
  expect(runImport({ script }).body).toBe(
    'qos:\n  a: {Flags: DenyOnLimit}\n  b: {}\naccounts:\n  x: {QOS: a}\nusers:\n  u: {Account: x, QOS: +b}\n',
  );
});

const TRUNCATED_QOS_TABLE = `      Name     MaxTRESPU    MaxWall
---------- ------------- ----------
      long cpu=8,gres/g+ 14-00:00:+
`;

test('a truncated value is omitted, with a caveat', () => {
  const { scenario } = runImport({ 'slurm.conf': SLURM_CONF, qos: TRUNCATED_QOS_TABLE }).load();
  expect(scenario.qos[1].MaxTRESPerUser).toEqual(new Map([['cpu', 8]]));
  expect(scenario.qos[1].MaxWall).toBeUndefined();
  expect(scenario.caveats.map(({ setting }) => setting)).toEqual([
    'qos.long.MaxTRESPerUser',
    'qos.long.MaxWall',
    'sacctmgr show qos',
  ]);
});

test.for([
  {
    name: 'a truncated name',
    text: TRUNCATED_QOS_TABLE.replace('      long', 'very-long+'),
    expectedError: /:3: name: expected a complete name, got the truncated 'very-long\+'/,
  },
  {
    name: 'a row with too many values',
    text: 'Name|Priority\na|1|2',
    expectedError: /:2: expected 2 values, one for each column, got 3/,
  },
  {
    name: 'a shell variable',
    text: 'sacctmgr add user $USER Account=a',
    expectedError: /:1: expected literal arguments, got a shell expansion/,
  },
  {
    name: 'an undefined user',
    text: 'add qos a\nmodify user nobody set MaxJobs=1',
    expectedError: /:2: there is no user 'nobody'/,
  },
  {
    name: 'a cycle of accounts',
    text: 'add account a parent=b\nadd account b parent=a',
    expectedError: /below itself|cycle|circle|own ancestor/,
  },
])('rejects $name with an error that names the cause', ({ text, expectedError }) => {
  expect(() => runImport({ 'slurm.conf': SLURM_CONF, text })).toThrow(expectedError);
});
