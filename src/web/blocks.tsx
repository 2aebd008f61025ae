// Shows the blocks of a command's output. Preact inserts every string as text.
import type { ComponentChildren, VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { copyText } from '../report/html/page/clipboard.ts';
import type { Block } from '../report/style.ts';

type BlockOf<Kind> = Extract<Block, { kind: Kind }>;

/** A table with this few columns fits a phone without stacking. */
const MAX_COMPACT_COLUMNS = 3;

export function CopyableText({ text, label }: { text: string; label: string }): VNode {
  const source = useRef<HTMLElement>(null);
  const [status, setStatus] = useState('');
  return (
    <div class="copyable">
      <code class="command" ref={source}>
        {text}
      </code>
      <button
        type="button"
        aria-label={label}
        onClick={async () => setStatus(await copyText(source.current as HTMLElement))}
      >
        Copy
      </button>
      <span class="hint" role="status">
        {status}
      </span>
    </div>
  );
}

interface TableProps {
  readonly columns: readonly { readonly title: string; readonly className?: string }[];
  readonly rows: readonly (readonly ComponentChildren[])[];
}

/** The markup is that of report/html/table.ts. */
export function Table({ columns, rows }: TableProps): VNode {
  return (
    <table class={columns.length <= MAX_COMPACT_COLUMNS ? 'compact' : undefined}>
      <tbody>
        <tr class="head">
          {columns.map(({ title, className }) => (
            <th scope="col" class={className}>
              {title}
            </th>
          ))}
        </tr>
        {rows.map(([header, ...cells]) => (
          <tr>
            {header === '' ? <td /> : <th scope="row">{header}</th>}
            {cells.map((cell, index) => (
              <td class={columns[index + 1].className} data-label={columns[index + 1].title}>
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function TableBlock({ columns, rows }: BlockOf<'table'>): VNode {
  return (
    <Table
      columns={columns.map(({ title, align }) => ({
        title: (title[0] + title.slice(1).toLowerCase()).replace(/\b[cg]pu(?=s?\b)/gi, (unit) => unit.toUpperCase()),
        className: align === 'right' ? undefined : 'text',
      }))}
      rows={rows.map((cells) =>
        cells.map(({ text, color }) => (color && text ? <span class={color}>{text}</span> : text)),
      )}
    />
  );
}

function BlockView({ block }: { block: Block }): VNode {
  switch (block.kind) {
    case 'heading':
      return <h3>{block.text}</h3>;
    case 'paragraph':
      return <p>{block.text}</p>;
    case 'row':
      return (
        <p class="row">
          <span class="label">{block.label}</span>
          <span>
            {block.text} {block.location && <code class="faint">{block.location}</code>}
          </span>
        </p>
      );
    case 'table':
      return <TableBlock {...block} />;
    case 'commands':
      return <CopyableText text={block.lines.join('\n')} label="Copy the commands" />;
    case 'fix':
      return (
        <div class="row fix">
          <span class="label green">Starts {block.start}</span>
          <div>
            <CopyableText text={block.command} label="Copy the command" />
            <p class="faint">{block.summary}</p>
          </div>
        </div>
      );
    case 'caveats':
      return (
        <div class="warning">
          <h3>{block.title}</h3>
          <ul>
            {block.items.map((item) => (
              <li>{item}</li>
            ))}
          </ul>
        </div>
      );
  }
}

export function Blocks({ blocks }: { blocks: readonly Block[] }): VNode {
  return (
    <div class="blocks">
      {blocks.map((block) => (
        <BlockView block={block} />
      ))}
    </div>
  );
}
