// Reads a list of `sbatch` commands, as a user's guide or a launcher script has them. Nothing is executed.

import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { attachLineNumber, LineError, splitLines } from '../files/lines.ts';
import { splitShellArgs } from '../getopt.ts';
import { checkSize } from '../size-limits.ts';
import { findScriptIndex } from './submission.ts';

export interface SbatchCommand {
  /** 1-based. */
  readonly line: number;
  /** The options. An earlier command's job is referred to by `firstId` plus that command's index. */
  readonly args: readonly string[];
  /** Absent with `--wrap`. */
  readonly scriptPath?: string;
}

interface Statement {
  readonly line: number;
  readonly text: string;
}

const PROMPT =
  /^\s*(?:(?:\([\w.-]+\) )?(?:\[[^\]]{0,200}\]|\S{1,200}@\S{1,200}?|[\w.-]{1,50}(?=[$%>] ))?[$%>](?:\s+|$))?/;
const SHELL_TOKEN = /'[^']*'|"(?:\\.|[^"\\])*"|\$\([^()]*\)|\$\{[^{}]*\}|\(\([^()]*\)\)|`[^`]*`|\\.|(?<!\S)#.*|&&|./g;
const SBATCH_CALL = /^(?:(?:export |local )?(\w+)="?(?:\$\(|`)\s*)?sbatch(?=\s|$)(.*)$/;
const ASSIGNMENT = /^(?:export |local )?(\w+)=("[^"`(]*"|'[^']*'|[^\s`(]*)$/;
const SUBMITTED_MESSAGE = /^Submitted batch job (\d+)/;
const IGNORED_STATEMENT = /^(?:(?:echo|printf|set|sleep|squeue|mkdir)\b|```|sbatch: )/;

function splitStatements(text: string): Statement[] {
  const statements: Statement[] = [];
  let continuedText = '';
  for (const [index, rawLine] of splitLines(text.replaceAll('\u00a0', ' ').replace(/^\uFEFF/, '')).entries()) {
    const lineText = continuedText + rawLine.replace(PROMPT, '').trimEnd();
    continuedText = lineText.endsWith('\\') ? `${lineText.slice(0, -1)} ` : '';
    if (continuedText !== '') continue;
    const parts = [''];
    for (const [token] of lineText.matchAll(SHELL_TOKEN)) {
      if (token === ';' || token === '&&') parts.push('');
      else if (token[0] !== '#' || token.length === 1) parts[parts.length - 1] += token;
    }
    for (const part of parts.map((partText) => partText.trim().replace(/^do(?:\s+|$)/, '')))
      if (part !== '' && part !== '#') statements.push({ line: index + 1, text: part });
  }
  return statements;
}

/** Whether `text` calls sbatch and has no directive of its own, so that it is not itself a job script. */
export function isCommandList(text: string): boolean {
  return !/^#SBATCH/m.test(text) && /^[^#\n]{0,300}\bsbatch[ \t\u00a0]/m.test(text);
}

class CommandListReader {
  readonly commands: SbatchCommand[] = [];
  readonly #firstId: number;
  readonly #variables = new Map<string, string>();
  /** By the id in a pasted `Submitted batch job` line. */
  readonly #simulatedIds = new Map<string, number>();
  #statementCount = 0;

  constructor(firstId: number) {
    this.#firstId = firstId;
  }

  readStatements(statements: readonly Statement[]): void {
    for (let index = 0; index < statements.length; index++) {
      const statement = statements[index];
      try {
        checkSize('chainStatements', ++this.#statementCount);
        if (!/^for\b/.test(statement.text)) this.#readStatement(statement);
        else index = this.#readLoop(statements, index);
      } catch (error) {
        throw attachLineNumber(statement.line, error);
      }
    }
  }

  /** Returns the index of the loop's `done`. */
  #readLoop(statements: readonly Statement[], startIndex: number): number {
    let endIndex = startIndex;
    for (let depth = 1; depth > 0;) {
      const text = statements[++endIndex]?.text;
      if (text === undefined) throw new BadValue('this loop has no `done`');
      depth += Number(/^for\b/.test(text)) - Number(text === 'done');
      checkSize('loopDepth', depth);
    }
    const [, name, list] = /^for (\w+) in (.*)$/.exec(statements[startIndex].text) ?? [];
    if (name === undefined) throw new BadValue('expected a loop such as `for i in $(seq 5)` or `for i in {1..5}`');
    for (const value of parseLoopValues(this.#expandVariables(list))) {
      checkSize('chainStatements', ++this.#statementCount);
      this.#variables.set(name, value);
      this.readStatements(statements.slice(startIndex + 1, endIndex));
    }
    return endIndex;
  }

  #readStatement({ line, text }: Statement): void {
    const [isCall, resultName, rest] = SBATCH_CALL.exec(text) ?? [];
    const [, name, value] = ASSIGNMENT.exec(text) ?? [];
    const printedId = SUBMITTED_MESSAGE.exec(text)?.[1];
    if (isCall) this.#readCall(line, resultName === undefined ? rest : rest.replace(/[)`]"?$/, ''), resultName);
    else if (name !== undefined) this.#variables.set(name, splitShellArgs(this.#expandVariables(value)).join(' '));
    else if (printedId !== undefined) this.#simulatedIds.set(printedId, this.#firstId + this.commands.length - 1);
    else if (!IGNORED_STATEMENT.test(text))
      throw new LineError(
        line,
        `expected an sbatch command, got ${quoteInput(text)}`,
        'a chain can have sbatch commands, assignments such as id=$(sbatch --parsable …), and for loops',
      );
  }

  #readCall(line: number, argumentText: string, resultName: string | undefined): void {
    const tokens = Array.from(argumentText.matchAll(SHELL_TOKEN), ([token]) => token);
    const endIndex = tokens.findIndex(
      (token, index) => token === '|' || (token === '>' && /^[ 12]$/.test(tokens[index - 1])),
    );
    const commandText = (endIndex < 0 ? tokens : tokens.slice(0, endIndex)).filter((token) => token !== '<').join('');
    const allArgs = splitShellArgs(this.#expandVariables(commandText));
    const scriptIndex = findScriptIndex(allArgs);
    const args = (scriptIndex < 0 ? allArgs : allArgs.slice(0, scriptIndex)).map((arg) =>
      /after\w*:/.test(arg) ? arg.replace(/(?<=:)\d+/g, (id) => String(this.#simulatedIds.get(id) ?? id)) : arg,
    );
    if (scriptIndex < 0 && !args.some((arg) => arg.startsWith('--wrap')))
      throw new BadValue('this sbatch command names no script');
    const id = this.#firstId + this.commands.length;
    checkSize('chainJobs', this.commands.push({ line, args, scriptPath: allArgs[scriptIndex] }));
    // A filter such as `cut` or `awk` is taken to extract the id.
    const isIdOnly = args.includes('--parsable') || tokens[endIndex] === '|';
    if (resultName !== undefined) this.#variables.set(resultName, isIdOnly ? `${id}` : `Submitted batch job ${id}`);
  }

  /** A modifier, as in `${id##* }`, is taken to extract a job id. */
  #expandVariables(text: string): string {
    return text.replace(/'[^']*'|\$(\w+)|\$\{(\w+)(?!\w)([^{}]*)\}/g, (match, plainName, bracedName, modifier) => {
      const name = plainName ?? bracedName;
      if (name === undefined) return match;
      const value = this.#variables.get(name);
      if (value === undefined) throw new BadValue(`the variable ${name} is not set`, 'replace it with its value');
      if (!modifier) return value;
      if (/^[#%]/.test(modifier) && /^(?:Submitted batch job )?\d+$/.test(value)) return value.replace(/^\D+/, '');
      throw new BadValue(`cannot expand ${quoteInput(match)}`, 'replace it with its value');
    });
  }
}

/** Accepts `{1..5}`, `$(seq 5)`, `$(seq 2 5)`, or plain words. */
function parseLoopValues(list: string): string[] {
  const range = /^\{(\d+)\.\.(\d+)\}$|^(?:\$\(|`)seq (?:(\d+) )?(\d+)[)`]$/.exec(list);
  if (range === null && /[$`{*?]/.test(list))
    throw new BadValue(`cannot expand ${quoteInput(list)}`, 'write $(seq 5), {1..5}, or the values themselves');
  if (range === null) return splitShellArgs(list);
  const [first, last] = [range[1] ?? range[3] ?? 1, range[2] ?? range[4]].map(Number);
  checkSize('chainJobs', last - first + 1);
  return Array.from({ length: last - first + 1 }, (_, index) => String(first + index));
}

/** Throws LineError for a statement that is not understood. */
export function parseCommandList(text: string, firstId: number): SbatchCommand[] {
  checkSize('chainLength', text.length);
  const reader = new CommandListReader(firstId);
  reader.readStatements(splitStatements(text));
  if (reader.commands.length === 0) throw new BadValue('expected at least one sbatch command, got none');
  return reader.commands;
}
