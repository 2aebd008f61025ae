import type { Event } from '../../model/command.ts';
import type { SlurmError } from '../../model/reason.ts';
import type { State } from '../state/state.ts';
import { executeDynamicNodeCommand } from './dynamic-nodes.ts';
import { executeJobCommand } from './jobs.ts';
import { updateNodes } from './nodes.ts';
import { executeReservationCommand } from './reservations.ts';
import { executeSetupCommand } from './setup.ts';

/** Executes the command of `event`, and returns Slurm's error, if any. A user may only act on their own jobs. */
export function executeCommand(state: State, event: Event): SlurmError | undefined {
  const { command } = event;
  const user = event.user === 'root' ? undefined : event.user;
  if ('filter' in command) return executeJobCommand(state, command, user);
  if (user !== undefined) return { code: 'access-denied' };
  switch (command.kind) {
    case 'create-reservation':
    case 'update-reservation':
    case 'delete-reservation':
      return executeReservationCommand(state, command);
    case 'create-nodes':
    case 'delete-nodes':
      return executeDynamicNodeCommand(state, command);
    case 'update-nodes':
      return updateNodes(state, command);
    default:
      return executeSetupCommand(state, command);
  }
}
