import { BadValue } from '../util/bad-value.ts';

/** An error in the command line, or in access to a file that it names. */
export class UsageError extends BadValue {}
