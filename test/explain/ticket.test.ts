// `why` on a Reason, and on the text of a ticket.
import { expect, test } from 'vitest';
import { listLimitReasons } from '../../src/explain/reasons/limit-reasons.ts';
import { explainReason, explainTicket, load, parse, show, why } from '../../src/index.ts';
import { SCHEDULER_CODES } from '../../src/model/reason.ts';

const cfca = load('cfca');
const example = load('cfca/example-1');
const QUOTA_LINE = '   7 ga80-1gpu train.sh    alice PD       0:00      1 (QOSMaxGRESPerUser)';

const wrapAtSpaces = (text, width) => text.replace(new RegExp(`(?=.{${width + 1}})(.{1,${width}}) `, 'g'), '$1\n');
const wrapHard = (text, width) => text.replace(new RegExp(`.{${width}}(?=.)`, 'g'), '$&\n');
const quote = (text, prefix) => text.replace(/^/gm, prefix);

const MAIL_FORMS = {
  'a reply': (text) =>
    `Hi,\r\n\r\n${quote(wrapAtSpaces(text, 60), '> > ').replaceAll('\n', '\r\n')}\r\nThanks\r\nAlice`,
  'double spacing': (text) => text.replaceAll('\n', '\n\n').replaceAll(' ', '\u00a0'),
  'lost line breaks': (text) => `I see this: ${text.replace(/\s+/g, ' ')} What now?`,
  HTML: (text) => `<div>${quote(text, '&gt; ').replaceAll('  ', '&nbsp; ').replaceAll('\n', '<br>')}</div>`,
  'quoted-printable': (text) => `a=3Db\n${text.replaceAll('=', '=3D').replace(/.{50}(?=.)/g, '$&=\n')}`,
  Markdown: (text) => `\`\`\`console\n$ the command\n${text}\`\`\``,
};

test.for([
  { text: 'qosmaxgresperuser', expected: 'QOSMaxGRESPerUser' },
  { text: '(QOSMaxGRESPerU', expected: 'QOSMaxGRESPerUser' },
  { text: 'Reason=ReqNodeNotAvail,_UnavailableNodes:n1', expected: 'ReqNodeNotAvail' },
  { text: 'Nodes required for job are DOWN, DRAINED or res', expected: 'Resources' },
  { text: 'launch_failed_requeued_held', expected: 'launch failed requeued held' },
  { text: 'AssocGrpBBMinutes', expected: 'AssocGrpBBMinutes' },
])('$text is the Reason $expected', ({ text, expected }) => {
  expect(explainReason(text).reason).toBe(expected);
});

test.for([
  { text: 'QOSMaxGRES', message: 'is the start of 4 Reasons' },
  { text: 'Prioirty', message: 'not a job ID or a Reason' },
])('$text is an error', ({ text, message }) => {
  expect(() => explainReason(text)).toThrow(message);
});

test('every Reason of the engine has a text and can list its values', () => {
  for (const code of [...SCHEDULER_CODES, ...listLimitReasons().keys()])
    expect(JSON.stringify(explainReason(code, cfca))).not.toMatch(/undefined|\[object/);
});

test("a Reason has the site's values for its kind of TRES only", () => {
  const listValues = (reason) => explainReason(reason, example).values.map(({ owner, value }) => `${owner} ${value}`);
  expect(listValues('QOSMaxCpuPerJobLimit')[0]).toBe('qos dgx MaxTRESPerJob=cpu=128');
  expect(listValues('AssocGrpGRES')).toEqual(['each user, by default GrpTRES=gres/gpu=16']);
  expect(listValues('QOSGrpGRES')).toEqual([]);
});

test.for(['squeue', 'squeue -l', 'squeue --start', 'scontrol show job', 'scontrol -o show job'])(
  'the output of %s gives the same result in every form of mail',
  (command) => {
    const text = show(example, '20m', [command]);
    const expected = explainTicket(text, cfca);
    expect(expected.jobs).toMatchObject([{ id: '3', values: [{ setting: 'qos.ga-1gpu.MaxTRESPerUser' }] }]);
    for (const [name, convert] of Object.entries(MAIL_FORMS))
      expect(explainTicket(convert(text), cfca), name).toEqual(expected);
  },
);

test('a record gives the same result when a terminal has wrapped it within words', () => {
  const text = show(example, '20m', ['scontrol show job']);
  const expected = explainTicket(text, cfca);
  expect(expected.jobs[0]).toMatchObject({ heldBy: ['1', '2'], verdict: 'waits', conclusive: false });
  for (let width = 40; width <= 80; width++)
    expect(explainTicket(quote(wrapHard(text, width), '> '), cfca), `width ${width}`).toEqual(expected);
});

test.for([
  { name: 'a sentence', text: `job 5 is fine, but "${QUOTA_LINE.trim()}" is not.` },
  { name: 'a name with spaces', text: QUOTA_LINE.replace('train.sh', 'my run') },
  { name: 'a wrapped Reason', text: QUOTA_LINE.replace('GRESPer', 'GRESPer\n') },
  { name: 'unknown columns', text: '7 alice PENDING 4:00:00 ga80-1gpu QOSMaxGRESPerUser' },
  {
    name: 'a table',
    text: '| JOBID | USER | PARTITION | REASON |\n|--|--|--|--|\n| 7 | alice | ga80-1gpu | QOSMaxGRESPerUser |',
  },
  { name: 'a newer state', text: `${QUOTA_LINE}\n\n> ${QUOTA_LINE.replace('QOSMaxGRESPerUser', 'None')}` },
])('a line of squeue is found in $name', ({ text }) => {
  expect(explainTicket(text, cfca).jobs).toMatchObject([{ id: '7', partition: 'ga80-1gpu', values: [{ limit: 2 }] }]);
});

test('the output of the next command shows which jobs use the limit', () => {
  expect(explainTicket(QUOTA_LINE, cfca).nextCommand).toMatch(/^squeue -u alice -O .*tres-alloc/);
  const reply = `JOBID USER PARTITION QOS ST TRES_ALLOC REASON
7 alice ga80-1gpu normal PD cpu=1,node=1,gres/gpu=1 QOSMaxGRESPerUser
4 alice dgx-full normal R cpu=1,node=1,gres/gpu=4 None
5 alice ga40-1gpu normal R cpu=1,node=1,gres/gpu=1 None
6 alice ga80-1gpu normal R cpu=1,node=1,gres/gpu=1 None`;
  expect(explainTicket(reply, cfca).jobs).toMatchObject([{ heldBy: ['5', '6'], nextCommand: 'squeue --start -j 7' }]);
});

const OVERSIZED_RECORD = show(load('cfca/job-limits'), '5m', ['scontrol show job 1']);

test("a request that can never start is conclusive if Slurm's Reason confirms it", () => {
  const { jobs, nextCommand } = explainTicket(OVERSIZED_RECORD, cfca);
  expect(jobs[0]).toMatchObject({ verdict: 'never', conclusive: true, blockers: [{ limit: 1, requested: 2 }] });
  expect([jobs[0].fixes[0].command, nextCommand]).toEqual(['scontrol update JobId=1 Partition=ga40-2gpu', undefined]);
});

test.for([
  {
    name: 'another Reason',
    text: OVERSIZED_RECORD.replace('QOSMaxGRESPerJob', 'Priority'),
    scenario: cfca,
    expected: { verdict: 'waits', conclusive: false, fixes: [], notes: [expect.stringContaining('can never start')] },
  },
  {
    name: 'a higher limit',
    text: OVERSIZED_RECORD,
    scenario: load('cfca', { set: ['qos.ga-1gpu.MaxTRESPerJob=gres/gpu=2'] }),
    expected: { verdict: 'never', notes: [expect.stringContaining('may be stale')] },
  },
])("Slurm's Reason outranks the scenario: $name", ({ text, scenario, expected }) => {
  expect(explainTicket(text, scenario).jobs[0]).toMatchObject(expected);
});

test('a job that a snapshot has gets the result of why', () => {
  const snapshot = parse(`
extends: cfca
jobs: [{id: 7, at: 0, user: alice, runtime: unknown, sbatch: -p ga80-1gpu --gres=gpu:2}]
snapshot: {format: 1, at: 1m, pending: [{JobId: 7, Reason: QOSMaxGRESPerJob}]}
`);
  expect(explainTicket(QUOTA_LINE, snapshot).jobs[0].why).toEqual(why(snapshot, { jobs: [7] })[0]);
  expect(explainReason('QOSMaxGRESPerJob', snapshot).jobIds).toEqual(['7']);
});

test('a name from the text is quoted in the next command', () => {
  expect(explainTicket(QUOTA_LINE.replace('alice', 'a;$(b)'), cfca).nextCommand).toContain("-u 'a;$(b)' ");
});

test('a text without a job gives the Reasons that it mentions', () => {
  const { reasons, nextCommand } = explainTicket('High Priority! Job 42 has said AssocGrpGRES since Monday.', cfca);
  expect([reasons.map(({ reason }) => reason), nextCommand]).toEqual([['AssocGrpGRES'], 'scontrol show job 42']);
});

test.for([
  { text: 'Nothing works.', message: 'the text has no line of squeue' },
  { text: 'x'.repeat(200_001), message: 'limit of 200000 characters' },
])('an unusable text is an error: $message', ({ text, message }) => {
  expect(() => explainTicket(text, cfca)).toThrow(message);
});
