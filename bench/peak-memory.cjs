// Loaded into the process under test, to report its peak memory in KiB.
if (require('node:worker_threads').isMainThread) {
  process.on('exit', () => require('node:fs').writeSync(3, `peak ${process.resourceUsage().maxRSS}\n`));
}
