// The HTML document of every report: a single file that makes no network requests.
import type { CaveatData } from '../../model/caveat.ts';
import { formatCaveat } from '../caveats.ts';
import { type Content, html, Markup } from './markup.ts';

/** The contents of page/style.css, inlined by the build. */
declare const PAGE_STYLE: string;

const CONTENT_SECURITY_POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; worker-src blob:; img-src data:; connect-src data:; form-action 'none'; base-uri 'none'";

export interface DocumentOptions {
  readonly kind: string;
  readonly title: string;
  readonly lead: string;
  /** Shown above `title`: the evidence for its claim. */
  readonly preface?: string;
  /** Replaces the reports' style sheet. */
  readonly style?: string;
  readonly body: Content;
  readonly caveats: readonly CaveatData[];
  /** The command line that regenerates the page. */
  readonly command: string;
}

export function renderSection(title: string, hint: Content, body: Content): Markup {
  return html`<section><h2>${title}</h2>${hint && html`<p class="hint">${hint}</p>`}${body}</section>`;
}

export function renderTile(label: string, value: Content, detail: Content): Markup {
  return html`<div class="tile"><span>${label}</span><strong>${value}</strong><span>${detail}</span></div>`;
}

export function renderWarning(text: string): Markup {
  return html`<p class="warning">${text}</p>`;
}

export function renderDocument({
  kind,
  title,
  lead,
  preface,
  style = PAGE_STYLE,
  body,
  caveats,
  command,
}: DocumentOptions): string {
  const caveatList = html`<ul>${caveats.map((caveat) => html`<li>${formatCaveat(caveat)}</li>`)}</ul>`;
  return html`<!doctype html>
    <html lang="en">
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="${CONTENT_SECURITY_POLICY}">
    <link rel="icon" href="data:,">
    <title>${title}</title>
    <style>${new Markup(style)}</style>
    <body>
    <header><p class="brand">slurmsim <span>${kind}</span></p>${preface && renderWarning(preface)}<h1>${title}</h1><p class="lead">${lead}</p></header>
    <main>${body}${caveats.length > 0 && renderSection('Caveats', 'Real Slurm may decide otherwise.', caveatList)}</main>
    <footer>Made by <code>${command}</code></footer>
    </body>
    </html>
  `.source;
}
