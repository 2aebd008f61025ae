// The progress of a query, and then its result with a link.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Blocks, CopyableText } from './blocks.tsx';
import type { CommandName } from './query.ts';
import type { QueryState } from './use-query.ts';

/** The engine cannot predict the length of a query, so this shows the elapsed time. */
function Progress({ onCancel }: { onCancel: () => void }): VNode {
  const [elapsedSec, setElapsedSec] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setElapsedSec((seconds) => seconds + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <p class="pager hint">
      <progress aria-label="Simulating" />
      <span>Simulating{elapsedSec > 0 ? `: ${elapsedSec} s` : '…'}</span>
      <button type="button" onClick={onCancel}>
        Cancel
      </button>
    </p>
  );
}

export function Result<Name extends CommandName>({ query }: { query: QueryState<Name> }): VNode {
  const { submitted, fields, cancelQuery } = query;
  const result = submitted?.result;
  const isStale = JSON.stringify(fields) !== JSON.stringify(submitted?.fields);
  const heading = result?.blocks.find((block) => block.kind === 'heading')?.text;
  return (
    <div>
      <p class="visually-hidden" role="status">
        {submitted && (result ? (heading ?? 'Done.') : 'Simulating…')}
      </p>
      {submitted && !result && <Progress key={submitted.fragment} onCancel={cancelQuery} />}
      {result && (
        <div class={`result ${isStale ? '' : (result.tone ?? '')}`}>
          {isStale && <p class="hint">The form has changed since this result.</p>}
          <Blocks blocks={result.blocks} />
          <details class="screen-only">
            <summary>Link to this result</summary>
            <CopyableText text={new URL(submitted.fragment, location.href).href} label="Copy the link" />
          </details>
        </div>
      )}
    </div>
  );
}
