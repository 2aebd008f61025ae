import { describe, expect, test } from 'vitest';
import { createCluster } from '../live/support.ts';
import { CHROMIUM } from '../support/browser.js';
import { createTestWorkspace } from '../support/command.ts';
import { findLayoutErrors, listAxeViolations, PHONE, useBrowser } from '../support/page.ts';

const SCRIPT = '#!/bin/bash\n#SBATCH -p ga80-1gpu\n#SBATCH --gres=gpu:2\nsrun ./a\n';
const MARKUP = '</script><!--<img/src/onerror>&amp';
const FILTER = `function slurm_job_submit(job)
  slurm.log_user("ask <b>support</b>")
  return slurm.ERROR
end
function slurm_job_modify() return slurm.SUCCESS end`;

/** The first paragraph of a command's output, on one line. */
function getVerdict(workspace, command) {
  return workspace.sh(`slurmsim ${command}`).stdout.split('\n\n')[0].replaceAll('\n', ' ');
}

function getHeading(page, section) {
  return page.locator(`${section} .blocks > h3`).first().textContent();
}

test("a page from a live cluster has the snapshot's pseudonyms, unless --keep-names is given", () => {
  const { sh } = createCluster();
  const [snapshot, page] = ['snapshot', 'web'].map((command) => sh(`slurmsim ${command}`).stdout);
  const replacedNames = ['alice', 'bob', 'carol'].filter((name) => !snapshot.includes(name));
  expect(replacedNames).not.toEqual([]);
  const data = /"input":.*/.exec(page)[0];
  expect(replacedNames.filter((name) => data.includes(name))).toEqual([]);
  expect(/"input":.*/.exec(sh('slurmsim web --keep-names').stdout)[0]).toContain(replacedNames[0]);
});

test('the page of CfCA is under 2 MB, and replaces only its own output', () => {
  const { sh, read } = createTestWorkspace({ 'guide.html': '<!doctype html><p>Our guide' });
  expect(sh('slurmsim web cfca -o a.html && slurmsim web cfca -o a.html').status).toBe(0);
  expect(Buffer.byteLength(read('a.html'))).toBeLessThan(2_000_000);
  expect(sh('slurmsim web cfca -o guide.html').status).toBe(2);
});

describe.runIf(CHROMIUM)('in Chromium', () => {
  const openPage = useBrowser();

  test("a script checked by keyboard gets the command's result, a mark at its line, and a link that reproduces it", async () => {
    const workspace = createTestWorkspace({ 'job.sh': SCRIPT });
    const page = await openPage('web cfca -o page.html', { workspace });
    expect(await page.innerText('.limits')).toMatch(/ga80-1gpu.*7 days.*2 GPUs \(shared with ga40-1gpu\)/);
    await page.fill('#script', SCRIPT);
    await page.keyboard.press('Control+Enter');
    const expected = getVerdict(workspace, 'check cfca job.sh');
    expect(await getHeading(page, '#check')).toBe(expected);
    expect(await page.textContent('.lines [data-severity=error]')).toContain('--gres=gpu:2');
    await page.getByRole('button', { name: 'Line 3' }).press('Enter');
    expect(await page.evaluate(() => document.activeElement.selectionStart)).toBe(SCRIPT.indexOf('#SBATCH --gres'));
    expect(await listAxeViolations(page)).toEqual([]);

    const link = await page.textContent('#check details code');
    await page.goto('about:blank');
    await page.goto(link);
    expect(await getHeading(page, '#check')).toBe(expected);
    expect(await page.inputValue('#script')).toBe(SCRIPT);
  });

  test("on a dark phone, a live cluster's page explains a job and the idle GPUs as the command does", async () => {
    const workspace = createCluster();
    workspace.sh('slurmsim snapshot -o now.yaml');
    const page = await openPage('web -o page.html', { workspace, ...PHONE, colorScheme: 'dark' });
    const button = page.locator('#why table button').first();
    await button.tap();
    expect(await getHeading(page, '#why')).toBe(getVerdict(workspace, `why now.yaml ${await button.textContent()}`));
    expect(await getHeading(page, '#idle')).toBe(getVerdict(workspace, 'idle now.yaml'));
    await page.getByRole('button', { name: 'Show each setting' }).tap();
    await page.locator('#user-limits table').waitFor();
    expect(await findLayoutErrors(page)).toEqual([]);
    expect(await listAxeViolations(page)).toEqual([]);
  });

  test('a Lua filter runs in the page, and names from the scenario or a link stay text', async () => {
    const files = {
      'a.yaml': `extends: cfca\njob_submit: filter.lua\npartitions: {"${MARKUP}": {Nodes: gxa1}}`,
      'filter.lua': FILTER,
    };
    const page = await openPage(`web a.yaml --title '${MARKUP}' -o page.html`, { files });
    await page.goto(`${page.url()}#${new URLSearchParams({ command: 'check', script: `#!/bin/sh\n# ${MARKUP}` })}`);
    expect(await page.innerText('#check .result')).toContain('ask <b>support</b>');
    await page.goto(`${page.url().split('#')[0]}#${new URLSearchParams({ command: 'check', sbatch: `'${MARKUP}'` })}`);
    await page.locator('#check .result', { hasText: MARKUP }).waitFor();
    expect(await page.textContent('h1')).toBe(MARKUP);
    expect(await page.innerText('.limits')).toContain(MARKUP);
    expect(await page.locator('img, b').count()).toBe(0);
  });

  test('a query shows progress and can be cancelled, and the next one still runs', async () => {
    const page = await openPage('web cfca -o page.html');
    // Without its messages, the worker appears to compute for ever.
    await page.evaluate(() => {
      const { postMessage } = Worker.prototype;
      Worker.prototype.postMessage = function (message, ...args) {
        if (!JSON.stringify(message).includes('stalled')) postMessage.call(this, message, ...args);
      };
    });
    await page.getByLabel('Further sbatch options').fill('-J stalled');
    await page.keyboard.press('Enter');
    await page.getByRole('progressbar').waitFor();
    await page.getByRole('button', { name: 'Cancel' }).click();
    await page.getByRole('progressbar').waitFor({ state: 'detached' });
    await page.getByLabel('Further sbatch options').fill('');
    await page.keyboard.press('Enter');
    expect(await getHeading(page, '#check')).toMatch(/would start at once/);
  });
});
