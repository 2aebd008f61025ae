// `--constraint`: `a&b`, `a|b`, `(a|b)&c` and `[a|b]`.
import type { Constraint } from '../../model/request.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { checkSize } from '../size-limits.ts';

/** `a*2` requests two nodes with feature `a`. The count is parsed and then discarded. */
export function hasNodeCount(text: string): boolean {
  return text.includes('*');
}

const NESTING_ERRORS: readonly (readonly [pattern: RegExp, cause: string])[] = [
  [/\([^()]*[([]/, 'has parentheses or brackets inside parentheses'],
  [/\[[^[]*\[/, 'has more than one pair of brackets'],
  [/\([^()*]*\*/, 'has a node count inside parentheses'],
  [/^(?=.*[&,|].)(?:[^[*]*|[^\]]*\][^*]*)\*/, 'has several features, and a node count outside brackets'],
];

function checkNesting(text: string): void {
  const error = NESTING_ERRORS.find(([pattern]) => pattern.test(text));
  if (error !== undefined) throw new BadValue(`${quoteInput(text)} ${error[1]}`);
}

/** `&` and `|` have equal precedence, and are left-associative. */
export function parseConstraint(text: string): Constraint {
  checkNesting(text);
  // Slurm ignores a trailing operator.
  const tokens = text.replace(/[&,|]$/, '').match(/[&,|()[\]]|\*\d*|[^&,|()[\]*]+/g) ?? [];
  const createSyntaxError = (): BadValue =>
    new BadValue(`${quoteInput(text)} is not a constraint`, "write it like 'a&(b|c)'");
  let tokenIndex = 0;

  function readSeries(depth: number): Constraint {
    let series = readTerm(depth);
    let terms: Constraint[] | undefined;
    while (/^[&,|]$/.test(tokens[tokenIndex] ?? '')) {
      const kind = tokens[tokenIndex++] === '|' ? 'or' : 'and';
      if (terms === undefined || series.kind !== kind) {
        checkSize('constraintDepth', ++depth);
        terms = [series];
        series = { kind, terms };
      }
      terms.push(readTerm(depth));
    }
    return series;
  }

  function readTerm(depth: number): Constraint {
    checkSize('constraintDepth', depth);
    const token = tokens[tokenIndex++] ?? '';
    let term: Constraint = { kind: 'feature', name: token };
    if (token === '(' || token === '[') {
      term = readSeries(depth + 1);
      if (tokens[tokenIndex++] !== (token === '(' ? ')' : ']')) throw createSyntaxError();
      if (token === '[' && term.kind === 'or') term = { ...term, kind: 'same' };
      else if (token === '[' && term.kind === 'and' && hasNodeCount(text)) term = { ...term, kind: 'or' };
    } else if (!/^[^&,|)\]*\s]+$/.test(token)) throw createSyntaxError();
    if (/^\*0*[1-9]/.test(tokens[tokenIndex] ?? '')) tokenIndex++;
    return term;
  }

  const constraint = readSeries(0);
  if (tokenIndex < tokens.length) throw createSyntaxError();
  return constraint;
}

export function formatConstraint(constraint: Constraint): string {
  return formatSeries(constraint, false);
}

/** Parentheses cannot nest. The first term needs none, because the operators are left-associative. */
function formatSeries(constraint: Constraint, isInParentheses: boolean): string {
  if (constraint.kind === 'feature') return constraint.name;
  const terms = constraint.terms.map((term, index) => {
    if (term.kind === 'feature' || term.kind === 'same') return formatSeries(term, isInParentheses);
    const isFlat = term.terms.every(({ kind }) => kind === 'feature');
    return index === 0 && (isInParentheses || !isFlat)
      ? formatSeries(term, isInParentheses)
      : `(${formatSeries(term, true)})`;
  });
  return constraint.kind === 'same' ? `[${terms.join('|')}]` : terms.join(constraint.kind === 'and' ? '&' : '|');
}
