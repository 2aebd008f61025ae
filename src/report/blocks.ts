// The text renderers' output as structured blocks, so that the web page shows exactly what the command prints.
import { type Block, createStyle, type Style } from './style.ts';

/** Renderers escape the control characters of their input, so no text can contain a placeholder. */
const PLACEHOLDER = /\0(\d+)\0/;

/** Calls `render` with a style under which each layout function returns a placeholder for its block. */
export function collectBlocks(render: (style: Style) => string): Block[] {
  const recorded: Block[] = [];
  const recordBlock = (block: Block): string => `\0${recorded.push(block) - 1}\0`;
  const parseBlocks = (output: string): Block[] =>
    output.split(PLACEHOLDER).flatMap((part, index) => {
      if (index % 2 === 1) return recorded[Number(part)];
      return part
        .split('\n')
        .filter((line) => line.trim() !== '')
        .map((line): Block => ({ kind: 'paragraph', text: line.trim() }));
    });
  const recordHeading = (text: unknown): string =>
    parseBlocks(String(text))
      .map((block) => recordBlock(block.kind === 'paragraph' ? { ...block, kind: 'heading' } : block))
      .join('');
  const { width, colors } = createStyle();
  return parseBlocks(render({ width, colors: { ...colors, bold: recordHeading }, recordBlock }));
}
