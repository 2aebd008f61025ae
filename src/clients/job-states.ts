import type { EndedRun } from '../engine/query.ts';
import { createUnknownNameError } from '../util/bad-value.ts';

export const STATE_CODES: Readonly<Record<Exclude<EndedRun['state'], 'REJECTED'>, string>> = {
  PENDING: 'PD',
  RUNNING: 'R',
  COMPLETED: 'CD',
  FAILED: 'F',
  TIMEOUT: 'TO',
  CANCELLED: 'CA',
  NODE_FAIL: 'NF',
  PREEMPTED: 'PR',
  DEADLINE: 'DL',
  REQUEUED: 'RQ',
};

/** Flags that squeue and scontrol print instead of the state. The holds are those that slurmctld itself sets. */
export const FLAG_STATE_CODES = {
  REQUEUE_HOLD: 'RH',
  RESV_DEL_HOLD: 'RD',
  COMPLETING: 'CG',
  CONFIGURING: 'CF',
  SUSPENDED: 'S',
};

/** Valid in Slurm, but no simulated job ever has these states. */
const UNSIMULATED_STATE_CODES = {
  OUT_OF_MEMORY: 'OOM',
  BOOT_FAIL: 'BF',
};

/** Resolves state names, state codes and `all` to full state names. */
export function parseJobStates(tokens: readonly string[]): string[] {
  const knownStates = Object.entries({ ...STATE_CODES, ...FLAG_STATE_CODES, ...UNSIMULATED_STATE_CODES });
  return tokens.flatMap((token) => {
    if (token.toLowerCase() === 'all') return Object.keys({ ...STATE_CODES, ...FLAG_STATE_CODES });
    const state = knownStates.find((names) => names.includes(token.toUpperCase()));
    if (state === undefined) throw createUnknownNameError('job state', token, Object.keys(STATE_CODES));
    return state[0];
  });
}
