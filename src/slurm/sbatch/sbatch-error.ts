import type { Caveat } from '../../model/caveat.ts';
import type { ParseError } from '../../model/request.ts';
import { BadValue } from '../../util/bad-value.ts';
import { joinShellArgs } from '../getopt.ts';

/** A rejection caused by the options alone. `lines` is sbatch's own output, without the `sbatch: error: ` prefix. */
export class SbatchError extends BadValue {
  readonly lines: readonly string[];
  parseError: ParseError;
  /** Set where a setting that slurmsim does not read could make sbatch accept the job. */
  caveat: Caveat | undefined;

  constructor(parseError: ParseError, ...lines: string[]) {
    super(lines.join(' '));
    this.parseError = parseError;
    this.lines = lines;
  }
}

export function createFatalError(parseError: ParseError, text: string): SbatchError {
  return new SbatchError(parseError, `sbatch: fatal: ${text}`);
}

const MAX_VALUE_LENGTH = 80;

/** Formats `--name=value` for a message, truncating a long `value`. */
export function formatOption(name: string, value: string): string {
  if (value === '') return `--${name}`;
  return `--${name}=${joinShellArgs([value.length > MAX_VALUE_LENGTH ? `${value.slice(0, MAX_VALUE_LENGTH)}…` : value])}`;
}

/** `cause` completes "--name=value …". Without `lines`, sbatch prints its generic message. */
export function createValueError(name: string, value: string, cause: string, ...lines: string[]): SbatchError {
  const message = value === '' ? `--${name} has an empty value` : `${formatOption(name, value)} ${cause}`;
  return new SbatchError(
    { option: `--${name}`, value, message },
    ...(lines.length > 0 ? lines : [`Invalid --${name} specification`]),
  );
}

export function formatBadValue({ message, help }: BadValue): string {
  return help === undefined ? message : `${message}; ${help}`;
}
