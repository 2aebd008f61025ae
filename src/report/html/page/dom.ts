// DOM helpers. Strings are inserted as text nodes, never as HTML.
import { getColorVariable } from '../palette.ts';

type Child = Node | string | false;

export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: readonly Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child !== false));
  return element;
}

export function getElement<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** Resolves a CSS variable, which a canvas cannot do itself. */
export function getCssColor(variable: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(variable);
}

export function createSwatch(colorIndex: number): HTMLElement {
  const element = createElement('i', { className: 'swatch' });
  element.style.background = `var(${getColorVariable(colorIndex)})`;
  return element;
}

export function createLegend(names: readonly string[]): HTMLElement {
  return createElement(
    'ul',
    { className: 'legend' },
    ...names.map((name, colorIndex) => createElement('li', {}, createSwatch(colorIndex), name)),
  );
}
