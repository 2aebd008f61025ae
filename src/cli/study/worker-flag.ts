/** The command starts itself on each thread of a study, with this as its one argument. */
export const WORKER_FLAG = '--study-worker';
