// Prints the seconds from navigating to a run's HTML report in Chromium until its charts are rendered.
import { pathToFileURL } from 'node:url';
import { launchBrowser } from '../test/support/browser.js';

const browser = await launchBrowser();
const page = await browser.newPage();
await page.goto(pathToFileURL(process.argv[2]).href);
const drawnAt = await page.waitForFunction(() => document.body.classList.contains('drawn') && performance.now());
console.log(((await drawnAt.jsonValue()) / 1000).toFixed(2));
await browser.close();
