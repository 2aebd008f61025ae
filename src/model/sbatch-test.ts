// The result of `sbatch --test-only` for a script.
import type { ErrorCode } from './reason.ts';
import type { Instant } from './units.ts';

export type SbatchTestResult =
  | {
      readonly status: 'accepted';
      /** sbatch's output, including the messages of a submit filter. */
      readonly lines: readonly string[];
      readonly partition?: string;
      /** Slurm's estimate. It assumes that running jobs reach their time limits, and ignores usage limits. */
      readonly start?: Instant;
    }
  | {
      /** `unplaced`: no nodes were found, which is also reported for jobs that sbatch accepts. */
      readonly status: 'rejected' | 'unplaced';
      readonly lines: readonly string[];
      readonly code?: ErrorCode;
    }
  | { readonly status: 'failed'; readonly cause: string };
