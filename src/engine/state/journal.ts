// The past, as far as Slurm's clients can still show it. No decision reads it, so it is kept only on request.

import type { NodeIndex } from '../../model/cluster.ts';
import type { Event } from '../../model/command.ts';
import type { JobState } from '../../model/outcome.ts';
import type { Instant } from '../../model/units.ts';
import type { Job } from './job.ts';

export interface ExecutedCommand {
  readonly at: Instant;
  readonly event: Event;
  /** The first job id that could be assigned during the command. */
  readonly firstJobId: number;
}

/** A job that has ended, or a run that was requeued. */
export interface EndedRun {
  /** A copy of the job at that time. */
  readonly job: Job;
  readonly state: JobState | 'REQUEUED';
  readonly at: Instant;
  readonly priority: number;
  /** The command that ended it, if one did. */
  readonly cause: ExecutedCommand | undefined;
}

export class Journal {
  endedRuns: EndedRun[] = [];
  /** The commands that succeeded. */
  commands: ExecutedCommand[] = [];
  /** The nodes that the last backfill cycle marked as PLANNED. */
  plannedNodes = new Set<NodeIndex>();
  /** By counter id, the normalized usage from which each classic fair-share factor was last computed. */
  classicUsage = new Map<number, number>();
  #currentCommand: ExecutedCommand | undefined = undefined;

  /** For a fork. */
  continueFrom({ endedRuns, commands, plannedNodes, classicUsage }: Journal): void {
    this.endedRuns = endedRuns.slice();
    this.commands = commands.slice();
    this.plannedNodes = new Set(plannedNodes);
    this.classicUsage = new Map(classicUsage);
  }

  beginCommand(command: ExecutedCommand): void {
    this.#currentCommand = command;
  }

  endCommand(isAccepted: boolean): void {
    if (isAccepted) this.commands.push(this.#currentCommand as ExecutedCommand);
    this.#currentCommand = undefined;
  }

  addEndedRun(run: Omit<EndedRun, 'cause'>): void {
    this.endedRuns.push({ ...run, cause: this.#currentCommand });
  }
}
