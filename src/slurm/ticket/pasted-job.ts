// A job as the text of a ticket shows it.

import type { TresMap } from '../../model/units.ts';
import type { ScontrolJob } from '../files/scontrol-job.ts';

/** A field is absent if the text does not have it. squeue may have truncated a name. */
export interface PastedJob {
  /** As printed: `5`, `5_2` or `5_[3-9%2]`. */
  readonly id: string;
  /** The long form, such as `PENDING`. */
  readonly state: string;
  readonly user?: string;
  readonly partition?: string;
  readonly reason?: string;
  readonly account?: string;
  readonly qos?: string;
  /** Allocated to a running job, or requested by a pending one. */
  readonly tres?: TresMap;
  /** Slurm's expected start of a pending job, as printed. */
  readonly expectedStart?: string;
  /** Set if the text has the output of `scontrol show job`. */
  readonly record?: ScontrolJob;
  /** The tokens of a squeue line whose columns are not known. */
  readonly tokens?: readonly string[];
  /** As in `MailLine`. */
  readonly depth: number;
}
