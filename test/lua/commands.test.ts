// A filter in each command. test/conformance/lua-* compares the filter's interface with real Slurm.
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { computeLint } from '../../src/api/lint.ts';
import { computeShow } from '../../src/api/show.ts';
import { check, exportScenario, importScenario, parse, run, why } from '../../src/index.ts';
import { createCluster } from '../live/support.ts';
import { collectDiagnostics, loadWithBase } from '../scenario/files.ts';
import { CHROMIUM, launchBrowser } from '../support/browser.js';
import { createTestWorkspace, ROOT } from '../support/command.ts';
import { createFilter, formatCaveats, loadWithFilter } from './support.ts';

const GPU_LIMIT = `if (tonumber((job.gres or ""):match("%d+$")) or 0) > 1 then
  slurm.log_user("One GPU at most")
  return 2072
end`;
const WORK_DIR_TEST = 'if job.name == "x" and job.work_dir == "/tmp" then return slurm.ERROR end';
const WORK_DIR_CAVEAT = 'job_submit.lua:2 reads job_desc.work_dir, which slurmsim does not have';

const checkJob = (scenario, sbatch, options) => check(scenario, { user: 'ana', sbatch, ...options }).jobs[0];
const listCommands = ({ fixes }) => fixes.map(({ command }) => command);

test('why names the line that rejects a job, and offers the largest request that the filter accepts', () => {
  const [explanation] = why(loadWithFilter(createFilter(GPU_LIMIT), ['--gres=gpu:2']), { jobs: ['1'] });
  expect(explanation).toMatchObject({
    conclusive: true,
    summary: expect.stringContaining('(job_submit.lua:4): "One GPU at most"'),
    errors: ['One GPU at most', 'Batch job submission failed: Invalid generic resource (gres) specification'],
  });
  expect(listCommands(explanation)).toEqual(['sbatch --gres=gpu:1 job.sh']);
});

test('a rejection in a helper function also names the line that called it', () => {
  const filter = createFilter('do return reject() end', { header: 'local function reject() return slurm.ERROR end' });
  const helper = filter.replace(' function slurm_job_submit', '\n$&');
  expect(checkJob(loadWithFilter(helper), '').summary).toContain('(job_submit.lua:1, reached from job_submit.lua:3)');
});

test('check adds each option that the filter requires', () => {
  const body = 'if job.time_limit == slurm.NO_VAL then return -1 end\nif job.account == nil then return -1 end';
  expect(listCommands(checkJob(loadWithFilter(createFilter(body)), ''))[0]).toMatch(/--account=lab --time=1-/);
});

test('check reports the changes, the messages and a Lua error of an accepted job', () => {
  const body = 'job.partition = "short" job.time_limit = 5\nslurm.log_user("Moved")\nlocal _ = job.qos:upper()';
  expect(checkJob(loadWithFilter(createFilter(body)), '-t 5').notes).toEqual([
    'job_submit.lua:2 sets the job\'s partition to "short".',
    'The site\'s submit filter says: "Moved"',
    expect.stringContaining("(job_submit.lua:4: attempt to index field 'qos' (a nil value))"),
  ]);
});

test("a fix starts from the user's options, and does not bypass the filter with scontrol", () => {
  const body = 'if job.partition or job.qos then return slurm.ERROR end job.partition = "short"';
  const scenario = loadWithFilter(createFilter(body), ['-t 30 -c 6', '-t 30 -c 4']);
  const commands = listCommands(why(scenario, { jobs: ['2'] })[0]).join('\n');
  expect(commands).toContain('--cpus-per-task=2');
  expect(commands).not.toMatch(/partition/i);
});

test('a field that slurmsim lacks makes only the jobs that reach its line inconclusive', () => {
  const scenario = loadWithFilter(createFilter(WORK_DIR_TEST));
  expect(formatCaveats(checkJob(scenario, '-J x'))).toEqual([WORK_DIR_CAVEAT]);
  expect(['-J x', '-J y', '-J x -D /tmp'].map((sbatch) => checkJob(scenario, sbatch).conclusive)).toEqual([
    false,
    true,
    true,
  ]);
});

test.for([
  ['job.script == nil or job.script == ""', undefined, true],
  ['not job.script', undefined, true],
  ['job.script and job.script:find("conda")', undefined, false],
  ['job.script and job.script:find("conda")', '#!/bin/sh\nhostname\n', true],
])('the condition %s with the script %j is conclusive: %s', ([condition, script, expected]) => {
  const scenario = loadWithFilter(createFilter(`if ${condition} then return slurm.ERROR end`));
  expect(checkJob(scenario, '', { script })).toMatchObject({ verdict: 'started', conclusive: expected });
});

test('an assignment that is not modelled is a caveat for every job that gets it', () => {
  expect(formatCaveats(run(loadWithFilter(createFilter('job.site_factor = 5'), ['', ''])))).toEqual([
    'job_submit.lua:2 gives job_desc.site_factor a value that is not modelled (5) [1,2]',
  ]);
});

test('a rejection after an unknown makes the wait of another job inconclusive', () => {
  const filter = createFilter('if job.name == "x" and job.work_dir ~= "/scratch" then return slurm.ERROR end');
  const scenario = loadWithFilter(filter, ['-J x', '-p short -c 8 -t 30', '-p short -c 8 -t 30']);
  expect(why(scenario, { jobs: ['1', '3'] }).map(formatCaveats)).toEqual([
    [WORK_DIR_CAVEAT],
    [expect.stringContaining('could delay others')],
  ]);
});

test('a program whose command differs from job to job is one caveat', () => {
  const scenario = loadWithFilter(createFilter('os.execute("log " .. job.name)'), ['-J a', '-J b']);
  expect(formatCaveats(run(scenario))).toEqual(['job_submit.lua:2 calls a program [1,2]']);
});

test('check lists no partition that the filter moves the job out of', () => {
  const { partitions } = check(loadWithFilter(createFilter('job.partition = "short"')), { user: 'ana' });
  expect(partitions.map(({ partition }) => partition)).toEqual(['short']);
});

test('check names the line that gives a job an unknown partition', () => {
  expect(checkJob(loadWithFilter(createFilter('job.partition = "old"')), '')).toMatchObject({
    verdict: 'rejected',
    notes: ['job_submit.lua:2 sets the job\'s partition to "old".'],
  });
});

test('show and lint report the caveats of their own simulations', () => {
  const scenario = loadWithFilter(createFilter('local _ = job.work_dir'), ['']);
  expect(formatCaveats(computeShow(scenario, 0, ['squeue']))).toEqual([`${WORK_DIR_CAVEAT} [1]`]);
  expect(formatCaveats(computeLint(scenario, {}))).toEqual([WORK_DIR_CAVEAT]);
});

test('rules apply before the filter', () => {
  const yaml = 'rules: {gpus: {default: "--gres=gpu:2"}}';
  expect(run(loadWithFilter(createFilter(GPU_LIMIT), [''], { yaml })).jobs[0].errors[0]).toBe('One GPU at most');
});

test.for([
  ['lua', []],
  ['lua,require_timelimit', [expect.stringContaining('(JobSubmitPlugins=require_timelimit)')]],
])('with JobSubmitPlugins=%s, only the other plugins are a caveat', ([plugins, expected]) => {
  const yaml = `config: {JobSubmitPlugins: "${plugins}"}`;
  expect(formatCaveats(loadWithFilter(createFilter(''), [], { yaml }))).toEqual(expected);
});

test('a file name in the scenario cannot be a path', () => {
  expect(collectDiagnostics(() => loadWithBase('job_submit: {job_submit.lua: "", ../up.lua: ""}'))).toEqual([
    "main.yaml:2: job_submit: expected a file name that ends in .lua, got '../up.lua'",
  ]);
});

test('import picks up the files that export writes', () => {
  const filter = createFilter('do return require("code") end');
  const { files } = exportScenario(loadWithFilter(filter, [], { files: { 'site/code.lua': 'return 2002\n' } }));
  const read = (path) => files.get(path) ?? expect.unreachable();
  const { text, notes } = importScenario(['slurm.conf', 'sacctmgr.sh'], { read });
  expect(notes.join()).not.toContain('job_submit');
  expect(checkJob(parse(text), '').errors).toEqual(['Batch job submission failed: Access/permission denied']);
});

test('a sweep runs the filter on threads, and reports its caveats', () => {
  const { sh } = createTestWorkspace({
    'strict.lua': createFilter('local _ = job.work_dir'),
    'open.lua': createFilter(''),
    'site.yaml': 'extends: cfca/example-1\njob_submit: open.lua',
  });
  const { stdout } = sh('slurmsim sweep site.yaml --vary job_submit=open.lua,strict.lua --threads 2 --format json');
  expect(formatCaveats(JSON.parse(stdout))).toEqual([WORK_DIR_CAVEAT.replace('job_submit', 'strict')]);
});

function createClusterWithFilter(filter) {
  const cluster = createCluster('24.11', {
    'scontrol-show-config.txt': (text) => text.replace(/(JobSubmitPlugins +=) \(null\)/, '$1 lua'),
    'etc/job_submit.lua': filter,
    'etc/limit.lua': 'return 5',
  });
  return { ...cluster, takeSnapshot: (args) => cluster.sh(`SLURM_CONF=$PWD/etc/slurm.conf slurmsim snapshot ${args}`) };
}

test('a snapshot has the filter beside slurm.conf only if it keeps names', () => {
  const { takeSnapshot } = createClusterWithFilter(createFilter('job.time_limit = require("limit")'));
  const [named, anonymous] = ['--keep-names', ''].map((args) => parse(takeSnapshot(args).stdout));
  expect(checkJob(named, '', { user: named.snapshot.user }).notes).toContain(
    "job_submit.lua:2 sets the job's time_limit to 5.",
  );
  expect(anonymous.jobSubmit).toBeUndefined();
  const hasPluginCaveat = ({ caveats }) => caveats.some(({ setting }) => setting === 'config.JobSubmitPlugins');
  expect([named, anonymous].map(hasPluginCaveat)).toEqual([false, true]);
});

test.for([
  ['count = (count or 0) + 1', 'job_submit.lua keeps the variable count between calls'],
  ['if uid == 1234 then return slurm.ERROR end', 'job_submit.lua:2 tests a user ID'],
])('in a snapshot, `%s` is a caveat', ([body, expected]) => {
  const snapshot = parse(createClusterWithFilter(createFilter(body)).takeSnapshot('--keep-names').stdout);
  expect(formatCaveats(checkJob(snapshot, '', { user: snapshot.snapshot.user }))).toContainEqual(
    expect.stringContaining(expected),
  );
});

test.skipIf(!CHROMIUM)('the library runs a filter in a browser', async ({ onTestFinished }) => {
  const yaml = JSON.stringify({
    extends: 'cfca/example-1',
    job_submit: { 'job_submit.lua': createFilter(GPU_LIMIT.replace('> 1', '> 0')) },
  });
  const contents = `import { parse, run } from './index.js'; window.result = run(parse(${JSON.stringify(yaml)}));`;
  const stdin = { contents, resolveDir: join(ROOT, 'dist') };
  const [bundle] = buildSync({ stdin, bundle: true, platform: 'browser', write: false }).outputFiles;
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.addScriptTag({ content: bundle.text });
  const expected = run(parse(yaml)).jobs.map(({ errors }) => errors?.[0] ?? null);
  expect(expected).toContain('One GPU at most');
  expect(await page.evaluate('window.result.jobs.map((job) => job.errors?.[0] ?? null)')).toEqual(expected);
});
