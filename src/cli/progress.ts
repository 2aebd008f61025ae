import { SingleBar } from 'cli-progress';

const DISPLAY_DELAY_MS = 500;

export interface Progress {
  update(done: number, total: number): void;
  stop(): void;
}

/** A bar on standard error, if that is a terminal. It appears after DISPLAY_DELAY_MS, and `stop` erases it. */
export function startProgress(unit: string): Progress {
  const showAt = performance.now() + DISPLAY_DELAY_MS;
  let bar: SingleBar | undefined;
  return {
    update(done, total) {
      if (!process.stderr.isTTY || performance.now() < showAt) return;
      if (!bar) {
        // The terminal's cursor and wrapping are left alone, so Ctrl-C has nothing to restore.
        bar = new SingleBar({
          format: `{bar} {percentage}%  {value} of {total} ${unit}`,
          barsize: 24,
          barCompleteChar: '█',
          barIncompleteChar: '░',
          clearOnComplete: true,
          linewrap: true,
        });
        bar.start(total, done);
      }
      bar.setTotal(total);
      bar.update(done);
    },
    stop: () => bar?.stop(),
  };
}
