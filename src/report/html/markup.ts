// An HTML template tag that escapes every interpolated value except `Markup` instances.
import { escapeUnprintable } from '../../util/escape.ts';

export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

function serializeContent(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === false || content === undefined) return '';
  if (typeof content === 'object') return content.map(serializeContent).join('');
  return escapeUnprintable(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(strings: TemplateStringsArray, ...contents: readonly Content[]): Markup {
  return new Markup(
    String.raw({ raw: strings.map((text) => text.replace(/\n\s+/g, '\n')) }, ...contents.map(serializeContent)),
  );
}
