// The quantities that accounting limits apply to.

/** The quantity that is compared with a limit. engine/limits/measures.ts computes it. */
export type Measure =
  | 'running-jobs'
  | 'submitted-jobs'
  | 'wall-used'
  | 'time-limit'
  | 'minutes-spent'
  | 'minutes-committed'
  | 'minutes-of-job'
  | 'held'
  | 'of-job'
  | 'of-node'
  | 'minimum';

/** Whether a job's usage still counts against the limit after the job ends. */
export function isCumulativeLimit({ measure }: { readonly measure: Measure }): boolean {
  return measure === 'wall-used' || measure === 'minutes-spent';
}
