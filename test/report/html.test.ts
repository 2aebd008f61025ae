import { describe, expect, test } from 'vitest';
import { CHROMIUM } from '../support/browser.js';
import { createTestWorkspace } from '../support/command.ts';
import { findLayoutErrors, listAxeViolations, PHONE, useBrowser } from '../support/page.ts';

const MARKUP = '</script><img/src/onerror>&amp';
const MARKUP_SCENARIO = `extends: cfca
users: {"${MARKUP}": {}}
jobs: [&job {user: "${MARKUP}", runtime: 1h, sbatch: "--gres=gpu:1 -J '<b>$(id)</b>'"}, *job, *job]`;
const WRONG_LIMIT_FIRST = `extends: cfca
jobs:
  - {at: 0, user: alice, runtime: 8h, sbatch: "-p ga80-4gpu --gres=gpu:1 -t 9:00:00"}
  - {at: 0, user: alice, runtime: 10m, sbatch: "-p ga80-4gpu --gres=gpu:4 -t 9:00:00"}
  - {at: 0, user: bob, runtime: 8h, sbatch: "-p ga40-2gpu --gres=gpu:2 -t 9:00:00"}`;
/** Three jobs without a GPU share n1 with one that has its GPU. */
const SHARED_NODE = `nodes: {n1: {CPUs: 8, RealMemory: 64000, Gres: "gpu:1"}}
partitions: {p: {Nodes: n1, Default: YES, DefMemPerCPU: 1000}}
jobs:
  - {user: alice, runtime: 4h, sbatch: "-n 1"}
  - {user: bob, runtime: 2h, sbatch: "-n 4"}
  - {user: carol, runtime: 3h, sbatch: "-n 1"}
  - {user: dave, runtime: 3h, sbatch: "--gres=gpu:1"}
  - {user: erin, runtime: 1h, sbatch: "-n 4"}`;
/** Twelve users run one after another, each for less time than the one before. */
const TWELVE_USERS = `nodes: {n1: {Gres: "gpu:1"}}
partitions: {p: {Nodes: n1, Default: YES}}
jobs: ${JSON.stringify(Array.from({ length: 12 }, (_, index) => ({ user: `u${index + 1}`, runtime: `${20 - index}h`, sbatch: '--gres=gpu:1' })))}`;
const OPTION_FILES = {
  'loosen.yaml': '# Loosen the limits.\nextends: cfca/example-1\nqos: {ga-1gpu: {MaxTRESPerUser: gres/gpu=3}}',
  'tighten.yaml': '# Tighten the limits.\nextends: cfca/example-1\nqos: {ga-1gpu: {MaxTRESPerUser: gres/gpu=1}}',
};
const THREE_GPU_LIMIT = 'qos.ga-1gpu.MaxTRESPerUser=gres/gpu=3';

test('run prints a sparkline of GPU usage for each node, and one for pending jobs', () => {
  const { stdout } = createTestWorkspace().sh('slurmsim run cfca/example-1');
  expect(stdout).toContain(`ga1003       ${'▄'.repeat(5)}▅${'▆'.repeat(31)}▅${'▄'.repeat(26)}   63% of 4\n`);
  expect(stdout).toContain(`Pending      ${'█'.repeat(32)}${'·'.repeat(32)}  █ 1 job`);
});

describe.runIf(CHROMIUM)('in Chromium', () => {
  const openPage = useBrowser();

  async function openReport(command, options = {}) {
    const page = await openPage(`${command} --report page.html`, options);
    if (command.startsWith('run')) await page.waitForSelector('body.drawn');
    return page;
  }

  /** In example-1, ga1003's GPUs are rows 9 to 12 of 35, counting half a row between nodes. */
  async function getTimelinePoint(page, timeFraction, gpuIndex) {
    const { x, y, width, height } = await page.locator('#timeline .u-over').boundingBox();
    return [x + timeFraction * width, y + ((9.5 + gpuIndex) / 35) * height];
  }

  function getPixelColor(page, point) {
    return page.locator('#timeline canvas').evaluate((canvas, [x, y]) => {
      const { left, top } = canvas.getBoundingClientRect();
      return [...canvas.getContext('2d').getImageData(x - left, y - top, 1, 1).data].slice(0, 3).join();
    }, point);
  }

  test('the run page has every section, and colours GPUs by user or by partition', async () => {
    const page = await openReport('run cfca/example-1');
    expect(await page.locator('section:not([hidden]) h2').allTextContents()).toEqual([
      'Who held each GPU',
      'Pending jobs, by Reason',
      'Jobs in view',
      'GPUs idle while jobs waited, by cause',
      'Usage against each limit',
      'Fair-share',
    ]);
    expect(await page.locator('#limits summary').first().textContent()).toMatch(/ga-1gpu.MaxTRESPerUser.*reached 100%/);
    const getColors = () =>
      Promise.all([0, 2, 3].map(async (gpuIndex) => getPixelColor(page, await getTimelinePoint(page, 0.3, gpuIndex))));
    const [alice, bob, idle] = await getColors();
    expect(new Set([alice, bob, idle]).size).toBe(3);
    await page.selectOption('#colour', 'partition');
    expect(await getColors()).toEqual([alice, alice, idle]);
    await page.emulateMedia({ colorScheme: 'dark' });
    await expect.poll(async () => (await getColors())[2]).not.toBe(idle);
  });

  test('clicking a job shows its Reasons and a runnable why command', async () => {
    const page = await openReport('run cfca/example-1 --set "config.ClusterName=a;b"');
    await page.mouse.click(...(await getTimelinePoint(page, 0.55, 1)));
    expect(await page.locator('#job .totals').innerText()).toMatch(/Total\s+QOSMaxGRESPerUser\s+1h$/);
    const command = await page.locator('#job code').textContent();
    expect(command).toBe("slurmsim why cfca/example-1 --set 'config.ClusterName=a;b' 3 --at 0s");
    expect(createTestWorkspace().sh(command).stdout).toContain('QOSMaxGRESPerUser');
  });

  test("dragging zooms in and double-clicking resets, with times in the cluster's time zone", async () => {
    const page = await openReport('run cfca/example-1 --set timezone=Asia/Tokyo', { timezoneId: 'America/Lima' });
    await page.mouse.move(...(await getTimelinePoint(page, 0.51, 3)));
    await page.mouse.down();
    await page.mouse.move(...(await getTimelinePoint(page, 0.76, 3)), { steps: 3 });
    await page.mouse.up();
    expect(await page.textContent('#range')).toMatch(/^2024-04-01T01:01:\d\d to 2024-04-01T01:31:\d\d, Asia\/Tokyo$/);
    await page.mouse.dblclick(...(await getTimelinePoint(page, 0.5, 3)));
    expect(await page.textContent('#range')).toMatch(/^2024-04-01T00:00:00 to 2024-04-01T02:00:00/);
  });

  test.for([
    { name: 'run', command: 'run a.yaml' },
    { name: 'compare', command: `compare a.yaml --set ${THREE_GPU_LIMIT}` },
    {
      name: 'sweep',
      command: 'sweep a.yaml --vary qos.ga-1gpu.MaxTRESPerUser=gres/gpu=2,3 --vary "config.ClusterName=<b>,<img>"',
    },
  ])('the $name page escapes HTML in names', async ({ command }) => {
    const page = await openReport(command, { files: { 'a.yaml': MARKUP_SCENARIO } });
    if (command.startsWith('run')) await page.fill('#find', '3');
    expect(await page.locator('main').innerText()).toContain(MARKUP);
    expect(await page.locator('img, b').count()).toBe(0);
  });

  test.for([
    { name: 'no jobs', command: 'run cfca' },
    {
      name: 'no GPUs',
      command: 'run a.yaml',
      yaml: 'nodes: {n1: {}}\npartitions: {p: {Nodes: n1, Default: YES}}\njobs: [{user: a, runtime: 1h}]',
    },
    { name: 'an --until time', command: 'run cfca/example-1 --until 20m' },
    { name: 'jobs that never start', command: 'run cfca/job-limits' },
  ])('the page of a run with $name loads, and fits a 390-pixel viewport', async ({ command, yaml = '' }) => {
    const page = await openReport(command, { files: { 'a.yaml': yaml }, ...PHONE });
    expect(await findLayoutErrors(page)).toEqual([]);
  });

  test('the sweep page names the best setting in its title, and marks it on the heat map', async () => {
    const vary = '--vary qos.ga-1gpu.MaxTRESPerUser=gres/gpu=1,2,3 --vary config.PriorityWeightFairshare=10000,0';
    const page = await openReport(`sweep cfca/example-1 ${vary}`);
    expect(await page.textContent('h1')).toContain(`Best for mean wait: ${THREE_GPU_LIMIT}`);
    expect(await page.locator('.heat tr:nth-child(2) td div').allInnerTexts()).toEqual(['1h15m', '15m', '0s best']);
  });

  const getTileText = (page, label) => page.locator('.tile', { hasText: label }).innerText();

  test('limits are ranked by the waiting that they cause, and idle GPU-hours have a total for each cause', async () => {
    const page = await openReport('run a.yaml', { files: { 'a.yaml': WRONG_LIMIT_FIRST } });
    const [first, second] = await page.locator('#limits summary').allTextContents();
    expect(first).toMatch(/ga-4gpu.MaxTRESPerUser.*blocked jobs for 8h/);
    expect(second).toMatch(/ga-2gpu.MaxTRESPerUser.*not seen to block/);
    // The waiting job could use the 4 GPUs of one node. The 3 beside alice's job are too few.
    const rows = await page.locator('section:has(#idle) tr').allInnerTexts();
    expect(rows.slice(1).map((row) => row.split('\t').slice(0, 2))).toEqual([
      ['no waiting job asks for them', '176'],
      ['wanted only by jobs over a limit', '32.0'],
      ['too few are free together', '24.0'],
    ]);
  });

  test.for([
    { name: 'a down node', scenario: 'gxa2-out', gpuHours: '1,340', row: 26.5, status: 'down or drained' },
    { name: 'removed GPUs', scenario: 'gxa1-six-gpus', gpuHours: '6.0', row: 25, status: 'not installed' },
  ])('the GPU-hours of $name are out of service, and not idle', async ({ scenario, gpuHours, row, status }) => {
    const page = await openReport(`run cfca/${scenario}`, { viewport: { width: 1200, height: 1200 } });
    expect(await getTileText(page, 'Out of service')).toContain(`\n${gpuHours}\n`);
    expect(await page.textContent('#timeline-legend')).toContain('out of service');
    await page.mouse.move(...(await getTimelinePoint(page, 0.5, row - 9)));
    expect(await page.textContent('#tooltip')).toContain(status);
    // gxa1-six-gpus: bob waits 1h, while 16 + 1 GPUs on average are idle and 2 are removed.
    if (scenario === 'gxa1-six-gpus') expect(await getTileText(page, 'Idle while')).toContain('\n17.0\n');
  });

  test("a job that never starts says so, a rejected job has sbatch's message, and an unknown ID has an error", async () => {
    const page = await openReport('run cfca/job-limits');
    const getPanelText = async (id) => {
      await page.fill('#find', id);
      return page.innerText('#job');
    };
    expect(await getPanelText('1')).toMatch(/Never starts\s+Reason: QOSMaxGRESPerJob/);
    expect(await getPanelText('3')).toMatch(/Rejected by sbatch\s+.*a job in ga40 may have at most 24 CPUs/);
    expect(await page.innerText('#job-list')).not.toContain('Waited');
    await page.fill('#find', '99');
    expect(await page.textContent('#find-status')).toBe('This run has no job 99.');
  });

  test('jobs that share a node have separate rows, and the keyboard reaches each', async () => {
    const page = await openReport('run a.yaml', { files: { 'a.yaml': SHARED_NODE } });
    const { x, y, width, height } = await page.locator('#timeline .u-over').boundingBox();
    const points = [0, 1, 2, 3].map((row) => [x + 0.4 * width, y + ((row + 0.5) / 4.5) * height]);
    expect(new Set(await Promise.all(points.map((point) => getPixelColor(page, point)))).size).toBe(4);
    await page.focus('#timeline');
    const users = [];
    for (const key of ['Down', 'Down', 'Down', 'Right', 'Down']) {
      await page.keyboard.press(`Arrow${key}`);
      users.push(/ of (\w+)/.exec(await page.textContent('#timeline-status'))[1]);
    }
    expect(users).toEqual(['dave', 'alice', 'bob', 'erin', 'carol']);
    await page.keyboard.press('Enter');
    expect(await page.textContent('#job:focus h2')).toBe('Job 3');
    await page.keyboard.press('Escape');
    expect(await page.locator('#timeline:focus').count()).toBe(1);
  });

  test('a GPU that jobs share is not drawn as idle', async () => {
    const yaml = SHARED_NODE.replace('"gpu:1"', '"gpu:1,shard:4"').replace('--gres=gpu:1', '--gres=shard:2');
    const page = await openReport('run a.yaml', { files: { 'a.yaml': yaml } });
    await page.locator('#timeline .u-over').hover({ position: { x: 100, y: 8 } });
    expect(await page.textContent('#tooltip')).toBe('n1, GPU 0:\nshared by job 4');
  });

  test('the list pages through every job, the legend follows the zoom, and a reload keeps zoom and job', async () => {
    const page = await openReport('run a.yaml', { files: { 'a.yaml': TWELVE_USERS } });
    expect(await page.textContent('#timeline-legend')).toContain('5 others');
    await page.getByRole('button', { name: 'Next' }).press('Enter');
    await page.getByRole('button', { name: 'Job 1', exact: true }).press('Enter');
    expect(await page.innerText('#job')).toMatch(/GPUs\s+n1:0/);
    for (const id of ['zoom-in', 'later', 'later']) await page.press(`#${id}`, 'Enter');
    const getState = () => Promise.all(['#timeline-legend', '#range', '#job h2'].map((id) => page.textContent(id)));
    const state = await getState();
    expect(state[0]).toContain('u11');
    await page.reload();
    await page.waitForSelector('body.drawn');
    expect(await getState()).toEqual(state);
  });

  test('the panel shows backfilling, starts at its top for each job, and reports the result of Copy', async () => {
    const page = await openReport('run cfca/backfill', { viewport: { width: 1200, height: 400 } });
    await page.fill('#find', '4');
    await page.evaluate(() => Object.defineProperty(navigator, 'clipboard', { value: undefined, configurable: true }));
    await page.getByRole('button', { name: 'Copy' }).click();
    expect(await page.innerText('#job')).toContain('The text is selected');
    expect(await page.evaluate(() => `${getSelection()}`)).toBe('slurmsim why cfca/backfill 4 --at 10m');
    expect(await page.evaluate(() => document.getElementById('job').scrollTop)).toBeGreaterThan(0);
    await page.fill('#find', '5');
    expect(await page.evaluate(() => document.getElementById('job').scrollTop)).toBe(0);
    expect(await page.innerText('#job')).toContain('backfilled');
    await page.evaluate(() => delete navigator.clipboard);
    await page.getByRole('button', { name: 'Copy' }).click();
    await page.getByText('Copied.').waitFor();
  });

  test('on a phone, a tap selects a job and a drag zooms', async () => {
    const page = await openReport('run cfca/example-1', PHONE);
    await page.locator('#timeline').scrollIntoViewIfNeeded();
    await page.touchscreen.tap(...(await getTimelinePoint(page, 0.7, 0.5)));
    await page.locator('#job').waitFor();
    expect(await findLayoutErrors(page)).toEqual([]);
    expect(await listAxeViolations(page)).toEqual([]);
    await page.getByRole('button', { name: 'Close' }).tap();
    const session = await page.context().newCDPSession(page);
    for (const [type, fraction] of [
      ['touchStart', 0.51],
      ['touchMove', 0.6],
      ['touchMove', 0.76],
    ]) {
      const [x, y] = await getTimelinePoint(page, fraction, 3);
      await session.send('Input.dispatchTouchEvent', { type, touchPoints: [{ x, y }] });
    }
    await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await expect.poll(() => page.textContent('#range')).toMatch(/^2024-04-01T01:0\d:\d\d to 2024-04-01T01:3/);
  });

  test('a dark run page is accessible, and its charts are printed light and at the width of the paper', async () => {
    const page = await openReport('run cfca/example-1', { colorScheme: 'dark' });
    await page.fill('#find', '3');
    expect(await listAxeViolations(page)).toEqual([]);
    await page.evaluate(() =>
      addEventListener('beforeprint', () => {
        const canvas = document.querySelector('#timeline canvas');
        const [red] = canvas.getContext('2d').getImageData(canvas.width / 2, 20, 1, 1).data;
        window.printed = { isLight: red > 200, isNarrow: canvas.width < 700 };
      }),
    );
    await page.pdf();
    expect(await page.evaluate(() => window.printed)).toEqual({ isLight: true, isNarrow: true });
  });

  test('the first printed page of a comparison ranks the options, and says what each changes and who loses', async () => {
    const page = await openReport('compare cfca/example-1 tighten.yaml loosen.yaml', { files: OPTION_FILES });
    expect(await page.textContent('h1')).toBe('Best for mean wait: “Loosen the limits”, at 0s.');
    expect(await page.locator('.ranking th[scope=row]').allTextContents()).toEqual([
      '1 Loosen the limits',
      '2 cfca/example-1',
      '3 Tighten the limits',
    ]);
    expect(await page.locator('.option', { hasText: 'Tighten' }).innerText()).toMatch(
      /qos.ga-1gpu.MaxTRESPerUser\s+gres\/gpu=2 → gres\/gpu=1.*Who loses.*alice.*Who gains/s,
    );
    expect(await listAxeViolations(page)).toEqual([]);
    await page.setViewportSize(PHONE.viewport);
    expect(await findLayoutErrors(page)).toEqual([]);
    // The printable area that A4 and Letter have in common.
    await page.setViewportSize({ width: 700, height: 965 });
    await page.emulateMedia({ media: 'print' });
    expect(await findLayoutErrors(page)).toEqual([]);
    const { y, height } = await page.locator('.method').boundingBox();
    expect(y + height).toBeLessThan(965);
  });

  test("a sweep's axis shows what differs, and its page is whole on a phone and on paper", async () => {
    const vary = `--vary 'qos.ga-1gpu.MaxTRESPerUser=cpu=28,gres/gpu=4;cpu=14,gres/gpu=4' --vary config.PriorityWeightAge=0,1`;
    const page = await openReport(`sweep cfca/example-1 ${vary}`, { ...PHONE, colorScheme: 'dark' });
    expect(await page.locator('.ticks').first().locator('span').allTextContents()).toEqual(['cpu=28', 'cpu=14']);
    expect(await findLayoutErrors(page)).toEqual([]);
    expect(await listAxeViolations(page)).toEqual([]);
    await page.setViewportSize({ width: 700, height: 965 });
    await page.emulateMedia({ media: 'print' });
    expect(await findLayoutErrors(page)).toEqual([]);
  });
});
