import picocolors from 'picocolors';

export type TextColor = 'bold' | 'dim' | 'red' | 'yellow' | 'green' | 'cyan';

/** One element of a command's output, before it is laid out as text. */
export type Block =
  | { readonly kind: 'heading'; readonly text: string }
  | { readonly kind: 'paragraph'; readonly text: string }
  | { readonly kind: 'row'; readonly label: string; readonly text: string; readonly location?: string }
  | { readonly kind: 'commands'; readonly lines: readonly string[] }
  | { readonly kind: 'fix'; readonly start: string; readonly command: string; readonly summary: string }
  | { readonly kind: 'caveats'; readonly title: string; readonly items: readonly string[] }
  | {
      readonly kind: 'table';
      readonly columns: readonly { readonly title: string; readonly align?: 'right' }[];
      readonly rows: readonly (readonly { readonly text: string; readonly color?: TextColor }[])[];
    };

/** Options for text output. */
export interface Style {
  /** The terminal width in columns; Infinity for a file or a pipe. */
  readonly width: number;
  /** If colour is disabled, each function returns its argument unchanged. */
  readonly colors: ReturnType<typeof picocolors.createColors>;
  /** Set by `collectBlocks`. A layout function then passes it its block, and returns the result in place of text. */
  readonly recordBlock?: (block: Block) => string;
}

export function createStyle({ color = false, width = Number.POSITIVE_INFINITY } = {}): Style {
  return { width, colors: picocolors.createColors(color) };
}
