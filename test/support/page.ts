// Opens the pages that the command writes in Chromium, and checks them.
import { pathToFileURL } from 'node:url';
import { AxeBuilder } from '@axe-core/playwright';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchBrowser } from './browser.js';
import { createTestWorkspace } from './command.ts';

export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true };

/**
 * Starts one browser for the enclosing `describe`. The returned function runs a command that writes page.html, and
 * opens that file. Any page error or network request fails the test.
 */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  }, 60_000);
  afterAll(() => browser.close(), 60_000);
  return async (command, { files, workspace = createTestWorkspace(files), ...options } = {}) => {
    const { sh, directory } = workspace;
    expect(sh(`slurmsim ${command}`)).toMatchObject({ status: 0 });
    const context = await browser.newContext({ viewport: { width: 1200, height: 900 }, ...options });
    const page = await context.newPage();
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    page.on('request', (request) => /^(?:data|blob):|page\.html$/.test(request.url()) || errors.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect(errors).toEqual([]);
    });
    await page.goto(pathToFileURL(`${directory}/page.html`).href);
    return page;
  };
}

export async function listAxeViolations(page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

/** The visible elements that extend past the viewport, and those with text under 9 pixels high. */
export function findLayoutErrors(page) {
  return page.evaluate(() =>
    [
      ...document.querySelectorAll(
        'main :is(table, td, th[scope=row], canvas, text, p, li, pre, .ticks span):not(.visually-hidden)',
      ),
    ]
      .filter((element) => {
        const { left, right, height, width } = element.getBoundingClientRect();
        return width > 0 && (left < 0 || right > innerWidth + 0.5 || (element.textContent.trim() !== '' && height < 9));
      })
      .map(({ outerHTML }) => outerHTML.slice(0, 200)),
  );
}
