import { describe, expect, test } from 'vitest';
import { resolveNames } from '../../src/engine/config/name-resolution.ts';
import { CompiledConfig, checkPartitionAccess, getApplicableLimits, listTestedLimits } from '../../src/engine/query.ts';
import { compareLimits, limits } from '../../src/index.ts';
import { isListed, isUserSelected } from '../../src/model/assertion.ts';
import { formatLimitsMarkdown } from '../../src/report/limits/limits-markdown.ts';
import { readCluster } from '../live/support.ts';
import { forAllScenarios } from '../properties/random-scenario.ts';
import { load, loadText } from '../support/load.ts';

const CLUSTER = `
nodes: {"g[1-2]": {CPUs: 8, RealMemory: 8000, Gres: "gpu:a100:4"}, c1: {CPUs: 8}}
partitions: {a: {Nodes: g1, Default: YES}, b: {Nodes: g2}, cpu: {Nodes: c1}}
`;

function loadPolicy(yaml, ...set) {
  return loadText(CLUSTER + yaml, ...set);
}

/** `scope limit setting`, followed by the audience, for each limit in `partition`. */
function listLimits(scenario, partition, options = {}) {
  return limits(scenario, options)
    .limits.filter((row) => row.partition === partition)
    .map(({ scope, limit, setting, qos, accounts, users, exceptUsers }) =>
      [scope, limit, setting, qos, accounts, users, exceptUsers && `-${exceptUsers}`]
        .filter((x) => x !== undefined)
        .join(' '),
    );
}

describe('limits', () => {
  test("gives the values of CfCA's guide, with the shared counters", () => {
    const rows = limits(load('cfca')).limits.filter(({ partition }) => partition === 'ga40-1gpu');
    expect(rows).toMatchObject([
      { scope: 'job', measure: 'time-limit', limit: 7 * 1440, setting: 'partitions.ga40-1gpu.MaxTime' },
      { scope: 'job', resource: 'cpu', limit: 24, setting: 'rules.ga40-cpus', sharedPartitions: [] },
      { scope: 'job', resource: 'gres/gpu', limit: 1, setting: 'qos.ga-1gpu.MaxTRESPerJob' },
      { scope: 'user', resource: 'gres/gpu', limit: 2, sharedPartitions: ['ga80-1gpu', 'ga40-1gpu'] },
      { scope: 'user', limit: 16, setting: 'users.DEFAULT.GrpTRES', sharedPartitions: { length: 7 } },
    ]);
  });

  test.for([
    {
      name: "a partition's QOS masks the job's QOS",
      set: ['partitions.a.QOS=part'],
      yaml: 'qos: {normal: {MaxTRESPerUser: cpu=2}, part: {MaxTRESPerUser: cpu=6}}',
      expected: ['user 6 qos.part.MaxTRESPerUser'],
    },
    {
      name: 'OverPartQOS reverses that order',
      set: ['partitions.a.QOS=part'],
      yaml: 'qos: {normal: {MaxTRESPerUser: cpu=7, Flags: OverPartQOS}, part: {MaxTRESPerUser: cpu=6}}',
      expected: ['user 7 qos.normal.MaxTRESPerUser'],
    },
    {
      name: 'a QOS masks an association only for its own jobs',
      yaml: 'qos: {high: {MaxJobsPerUser: 9}}\nusers: {DEFAULT: {MaxJobs: 2, QOS: "normal,high"}}',
      expected: ['user 2 users.DEFAULT.MaxJobs normal', 'user 9 qos.high.MaxJobsPerUser high'],
    },
    {
      name: "LimitFactor scales an association's limit",
      yaml: 'qos: {twice: {LimitFactor: 2}}\nusers: {DEFAULT: {GrpTRES: cpu=3, QOS: "normal,twice"}}',
      expected: ['user 3 users.DEFAULT.GrpTRES normal', 'user 6 users.DEFAULT.GrpTRES twice'],
    },
    {
      name: 'the stricter of MaxTime and MaxWall is in force',
      set: ['partitions.a.MaxTime=60'],
      yaml: 'qos: {normal: {MaxWall: 30}, long: {Flags: PartitionTimeLimit}, other: {}}\nusers: {DEFAULT: {QOS: "normal,long,other"}}',
      expected: ['job 30 qos.normal.MaxWall normal', 'job 60 partitions.a.MaxTime other'],
    },
    {
      name: 'every level of the account tree has a counter',
      yaml: 'accounts: {root: {GrpJobs: 9}, lab: {GrpJobs: 4}, other: {}}\nusers: {ann: {Account: lab}, bob: {Account: other}}',
      expected: ['account 4 accounts.lab.GrpJobs lab', 'all 9 accounts.root.GrpJobs'],
    },
    {
      name: "a user's own limit replaces the inherited one",
      yaml: 'accounts: {lab: {MaxJobs: 4}}\nusers: {DEFAULT: {Account: lab}, ann: {MaxJobs: 8}}',
      expected: ['user 4 accounts.lab.MaxJobs -ann', 'user 8 users.ann.MaxJobs ann'],
    },
    {
      name: 'a QOS that nobody is granted has no rows',
      yaml: 'qos: {unused: {MaxWall: 5}}',
      expected: [],
    },
    {
      name: 'anyone may use any QOS unless QOSs are enforced',
      yaml: 'config: {AccountingStorageEnforce: limits}\nqos: {unused: {MaxWall: 5}}',
      expected: ['job 5 qos.unused.MaxWall unused'],
    },
    {
      name: 'a rule has exemptions',
      yaml: 'rules: {size: {when: {gpus: ">=3"}, unless: {user: ann}, reject: no}}\nusers: {DEFAULT: {}, ann: {}}',
      expected: ['job 2 rules.size -ann'],
    },
  ])('$name', ({ yaml, set = [], expected }) => {
    expect(listLimits(loadPolicy(yaml, ...set), 'a')).toEqual(expected);
  });

  test.for([
    { yaml: 'config: {AccountingStorageEnforce: qos}\nqos: {normal: {MaxWall: 5}}', note: /AccountingStorageEnforce/ },
    { yaml: 'config: {AccountingStorageTRES: cpu}\nqos: {normal: {GrpTRES: gres/gpu=1}}', note: /does not track/ },
  ])('omits a limit without effect, with the note $note', ({ yaml, note }) => {
    expect(limits(loadPolicy(yaml))).toMatchObject({ limits: [], notes: [expect.stringMatching(note)] });
  });

  test('lists a masked limit with the setting that masks it', () => {
    const { maskedLimits } = limits(load('cfca/partition-wide-cap'));
    expect(maskedLimits[0]).toMatchObject({ setting: 'users.DEFAULT.GrpTRES', maskedBy: 'qos.ga-4gpu.GrpTRES' });
  });

  test("a partition's own association has a separate counter", () => {
    const scenario = loadPolicy('users: {ann: [{GrpTRES: cpu=4}, {Partition: b, GrpTRES: cpu=2}]}');
    expect(limits(scenario).limits.map(({ limit, sharedPartitions }) => [limit, ...sharedPartitions])).toEqual([
      [4, 'a', 'cpu'],
      [2],
      [4, 'a', 'cpu'],
    ]);
  });

  test("gives one user's usage at a time, and the limits that events have set by then", () => {
    const findRow = (data, setting) => data.limits.find((row) => row.setting === setting);
    const usage = limits(load('cfca/example-1'), { user: 'alice', at: '20m' });
    expect(findRow(usage, 'qos.ga-1gpu.MaxTRESPerUser')).toMatchObject({ limit: 2, used: 2 });
    expect(findRow(limits(load('austral'), { at: '5d' }), 'qos.a100.MaxTRESPerUser').limit).toBe(32);
  });

  test("on a live cluster, a user's usage is that of their running jobs", async () => {
    const scenario = await readCluster();
    const runningIds = scenario.snapshot.jobs.filter(({ run, ended }) => run && !ended).map(({ id }) => id);
    const { user } = scenario.jobs.find(({ id }) => runningIds.includes(id));
    expect(limits(scenario, { user }).limits.some(({ scope, used }) => scope === 'user' && used > 0)).toBe(true);
  });

  test('the rows for all users give each user the limits that the engine tests', async () => {
    await forAllScenarios(25, (scenario) => {
      const cluster = new CompiledConfig(scenario);
      const data = limits(scenario);
      const isForMany = ({ scope }) => scope !== 'job';
      for (const [user, { name }] of scenario.users.entries().drop(1)) {
        for (const [index, { name: partition }] of scenario.partitions.entries()) {
          const request = { name: 'job', resources: {}, partitions: [partition] };
          const { association, qos, partitions } = resolveNames(cluster, user, request);
          if (partitions?.[0] !== index || scenario.partitions[index].RootOnly) continue;
          const applicable = getApplicableLimits(cluster, user, association, qos, index);
          if (checkPartitionAccess(cluster, index, applicable) !== undefined) continue;
          const { gres } = data.partitions[index];
          const expected = listTestedLimits(applicable)
            .map(({ limit, tres, max }) => ({ ...limit, resource: cluster.tres.names[tres], limit: max }))
            .filter((row) => isForMany(row) && (!row.resource?.startsWith('gres/') || gres.includes(row.resource)));
          const actual = data.limits.filter(
            (row) =>
              row.partition === partition &&
              isForMany(row) &&
              !row.setting.startsWith('partitions.') &&
              isListed(row.qos, qos.name) &&
              isListed(row.accounts, association?.account) &&
              isUserSelected(row, name),
          );
          const summarize = (rows) => new Set(rows.map((row) => `${row.measure} ${row.resource} ${row.limit}`));
          expect(summarize(actual), `${name} in ${partition}`).toEqual(summarize(expected));
        }
      }
    });
  });

  test('rejects a user without an association', () => {
    expect(() => limits(loadPolicy('users: {alice: {}}'), { user: 'alcie' })).toThrow(/no association/);
  });

  test('Markdown keeps a name as text', () => {
    const scenario = loadPolicy('rules: {"<b>|[x](y)": {when: {missing: time}, reject: no}}');
    expect(formatLimitsMarkdown(limits(scenario), undefined)).toContain(String.raw`\<b\>\|[x]\(y)`);
  });
});

describe('compareLimits', () => {
  const listChanges = (before, after) =>
    compareLimits(loadPolicy(before), loadPolicy(after)).changes.filter(({ partition }) => partition === 'a');

  test('a limit that only moves to another setting is no change', () => {
    expect(listChanges('users: {DEFAULT: {GrpTRES: cpu=4}}', 'qos: {normal: {MaxTRESPerUser: cpu=4}}')).toEqual([]);
  });

  test('names the users whose limit changes, even if the first scenario does not list them', () => {
    const changes = listChanges('users: {DEFAULT: {MaxJobs: 4}}', 'users: {DEFAULT: {MaxJobs: 4}, ann: {MaxJobs: 8}}');
    expect(changes).toMatchObject([{ before: { limit: 4 }, after: { limit: 8 }, users: ['ann'] }]);
  });

  test('follows a user to another account', () => {
    const accounts = 'accounts: {x: {GrpJobs: 1}, y: {GrpJobs: 2}}\n';
    const changes = listChanges(`${accounts}users: {ann: {Account: x}}`, `${accounts}users: {ann: {Account: y}}`);
    expect(changes).toMatchObject([{ before: { limit: 1 }, after: { limit: 2 } }]);
  });

  test('reports a new QOS as access, with the limits that differ', () => {
    const policy = (qos) => `qos: {high: {MaxWall: 5}}\nusers: {DEFAULT: {}, ann: {QOS: "${qos}"}}`;
    expect(listChanges(policy('normal'), policy('normal,high'))).toMatchObject([
      { kind: 'access', isGranted: true, qos: ['high'], users: ['ann'] },
      { kind: 'limit', after: { setting: 'qos.high.MaxWall' }, qos: ['high'], users: ['ann'] },
    ]);
  });
});
