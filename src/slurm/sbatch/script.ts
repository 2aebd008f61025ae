// The `#SBATCH` lines of a job script, as sbatch reads them.
import type { IgnoredDirective } from '../../model/request.ts';
import { quoteInput } from '../../util/bad-value.ts';
import { checkSize } from '../size-limits.ts';
import { createFatalError, SbatchError } from './sbatch-error.ts';

export interface Script {
  readonly path: string;
  readonly text: string;
}

export interface ScriptLine {
  /** 1-based. */
  readonly line: number;
  readonly text: string;
}

export interface Directives {
  /** The directives of each component. `#SBATCH hetjob` starts a further one. */
  readonly linesByComponent: readonly (readonly ScriptLine[])[];
  readonly ignored: readonly IgnoredDirective[];
  /** The line at which sbatch stopped reading. */
  readonly firstCommand?: ScriptLine;
}

const DIRECTIVE = /^#(?:SBATCH|SLURM)/;
const COMPONENT_SEPARATOR = /^#(?:SBATCH|SLURM)\s*(?:hetjob|packjob)(?=\s|$)/i;
/**
 * Matches a directive that is indented, follows a bare CR, is not in upper case, or has a space or `!` after the `#`.
 * It does not match `##SBATCH`, which disables a directive on purpose.
 */
const MALFORMED_DIRECTIVE = /(?:^\s*|\r)#[ \t!]*SBATCH\s+-/i;

export function findDirectives(script: string): Directives {
  checkSize('scriptLength', script.length);
  const linesByComponent: ScriptLine[][] = [[]];
  const ignored: IgnoredDirective[] = [];
  let firstCommand: ScriptLine | undefined;
  for (const [index, text] of script.split(/\r?\n/).entries()) {
    const scriptLine = { line: index + 1, text };
    if (!DIRECTIVE.test(text)) {
      if (MALFORMED_DIRECTIVE.test(text)) ignored.push({ ...scriptLine, cause: 'misspelt' });
      else if (/^\s*[^\s#]/.test(text)) firstCommand ??= scriptLine;
    } else if (firstCommand !== undefined) ignored.push({ ...scriptLine, cause: 'after-command' });
    else if (COMPONENT_SEPARATOR.test(text))
      linesByComponent.push([{ ...scriptLine, text: text.replace(COMPONENT_SEPARATOR, '#SBATCH') }]);
    else linesByComponent[linesByComponent.length - 1].push(scriptLine);
  }
  return { linesByComponent, ignored, firstCommand };
}

/** sbatch's tokenization differs from a shell's: a `#` starts a comment even inside an argument. */
export function splitDirectiveArgs({ line, text }: ScriptLine, path: string): string[] {
  const rest = text.replace(/^#(?:SBATCH|SLURM|PBS|BSUB)[ \t]*/, '');
  const createError = (cause: string, sbatchText: string): SbatchError =>
    createFatalError({ message: `line ${line} ${cause}` }, `${path}: line ${line}: ${sbatchText} in [${rest}]`);
  const args = [''];
  let quote: string | undefined;
  for (const [token] of rest.matchAll(/\\.?|["'#]|[ \t]+|[^\\"'# \t]+/gs)) {
    const lastIndex = args.length - 1;
    if (token[0] === '\\') args[lastIndex] += token.slice(1);
    else if (token === quote) quote = undefined;
    else if (quote !== undefined) args[lastIndex] += token;
    else if (token === '"' || token === "'") quote = token;
    else if (token === '#') break;
    else if (token[0] === ':' && args[lastIndex] === '')
      throw createError('has an argument that starts with a colon', 'Unexpected `:`');
    else if (token[0] !== ' ' && token[0] !== '\t') args[lastIndex] += token;
    else args.push('');
  }
  if (quote !== undefined) throw createError(`has an opening ${quote} that is not closed`, `Unmatched \`${quote}\``);
  // An empty argument, such as '', ends the line.
  return args.includes('') ? args.slice(0, args.indexOf('')) : args;
}

/** Throws SbatchError if sbatch would reject `text` as a batch script. */
export function checkScript(text: string): void {
  if (text === '') throw new SbatchError({ message: 'the script is empty' }, 'Batch script is empty!');
  if (/^[ \t\r\n]*$/.test(text))
    throw new SbatchError({ message: 'the script contains only whitespace' }, 'Batch script contains only whitespace!');
  if (!text.startsWith('#!')) {
    const cause = text.startsWith('\uFEFF') ? 'a byte-order mark' : quoteInput(text.slice(0, text.search(/\r?\n|$/)));
    throw new SbatchError(
      {
        message: `the script starts with ${cause === "''" ? 'an empty line' : cause}, and must start with #!, as in #!/bin/bash`,
      },
      'This does not look like a batch script.  The first',
      'line must start with #! followed by the path to an interpreter.',
      'For instance: #!/bin/sh',
    );
  }
  if (text.includes('\0'))
    throw new SbatchError(
      { message: 'the script contains a NUL character' },
      'The Slurm controller does not allow scripts that',
      "contain a NULL character '\\0'.",
    );
  if (text.includes('\r\n')) {
    throw new SbatchError(
      { message: 'the script has CRLF line endings, which `dos2unix` removes' },
      'Batch script contains DOS line breaks (\\r\\n)',
      'instead of expected UNIX line breaks (\\n).',
    );
  }
}
