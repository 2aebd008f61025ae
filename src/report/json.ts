import { escapeCharacter } from '../util/escape.ts';

/** Control characters that JSON.stringify does not escape and that a terminal would interpret. */
const UNESCAPED_CONTROL_PATTERN = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

export function formatJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, undefined, indent).replace(UNESCAPED_CONTROL_PATTERN, escapeCharacter);
}

/** Formats a complete result for `--format json`. */
export function formatJsonDocument(value: unknown): string {
  return `${formatJson(value, 2)}\n`;
}

/** Formats `{[name]: [...items], ...trailingFields}` like `formatJsonDocument`, but lazily, one item at a time. */
export function* formatJsonList(
  name: string,
  items: Iterable<unknown>,
  trailingFields: object = {},
): Generator<string> {
  yield `{\n  ${formatJson(name)}: [`;
  let separator = '';
  for (const item of items) {
    yield `${separator}\n${formatJson(item, 2)}`.replaceAll('\n', '\n    ');
    separator = ',';
  }
  const fields = Object.entries(trailingFields).map(([key, value]) => `,\n  ${formatJson(key)}: ${formatJson(value)}`);
  yield `${separator && '\n  '}]${fields.join('')}\n}\n`;
}
