// Chromium, for the tests and the benchmark of reports.
import { spawnSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/** Empty if it is not on PATH. */
export const CHROMIUM = spawnSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).stdout.trim();

export function launchBrowser() {
  const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
  return chromium.launch({ executablePath: CHROMIUM, args });
}
