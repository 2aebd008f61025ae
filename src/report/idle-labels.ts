import type { IdleCause } from '../explain/idle.ts';

export const IDLE_LABELS: Readonly<Record<IdleCause, string>> = {
  'node-state': 'the node is down or drained',
  completing: 'the node is running an epilog',
  'powering-down': 'the node is powering down',
  'next-pass': "waiting for the scheduler's next pass",
  promised: 'promised to a job',
  reserved: 'reserved',
  queued: 'kept for an earlier job',
  limit: 'wanted only by jobs over a limit',
  stranded: 'too few CPUs or too little memory beside them',
  'too-few': 'too few are free together',
  'not-ready': 'wanted only by jobs that cannot start yet',
  'powered-down': 'the node is powered down until a job needs it',
  unwanted: 'no waiting job asks for them',
};
