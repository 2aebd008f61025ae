// The state of one form and its result. Each form has its own worker, so a slow query delays no other.
import type { RefObject } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { WebPageData } from '../report/html/web-page.ts';
import { EngineClient } from './engine-client.ts';
import { type CommandName, type Fields, formatFragment, parseFragment, type QueryResult } from './query.ts';

export interface QueryState<Name extends CommandName> {
  /** The values in the form. */
  readonly fields: Fields<Name>;
  readonly setFields: (changes: Partial<Fields<Name>>) => void;
  /** The last query that was submitted, with its result once it has one. */
  readonly submitted?: { readonly fields: Fields<Name>; readonly fragment: string; readonly result?: QueryResult };
  /** Also puts the query in the page's address. */
  readonly submitQuery: (fields?: Fields<Name>) => void;
  readonly cancelQuery: () => void;
  /** The element to scroll to when a link opens this query. */
  readonly anchor: RefObject<HTMLDivElement | null>;
}

function createFailure(error: unknown): QueryResult {
  const text =
    'getOrInsertComputed' in Map.prototype
      ? `slurmsim failed: ${error instanceof Error ? error.message : error}`
      : 'This browser is too old to run the simulation. Open the page in a current one.';
  return { tone: 'failure', blocks: [{ kind: 'heading', text }] };
}

/** When the page loads, `onLoad: 'connect'` starts the worker, and `'run'` also runs the query. */
export function useQuery<Name extends CommandName>(
  command: Name,
  data: WebPageData,
  initialFields: Fields<Name>,
  onLoad?: 'connect' | 'run',
): QueryState<Name> {
  const client = useMemo(() => new EngineClient(data), [data]);
  const anchor = useRef<HTMLDivElement>(null);
  const [fields, replaceFields] = useState(initialFields);
  const [submitted, setSubmitted] = useState<QueryState<Name>['submitted']>();
  const runQuery = async (queryFields: Fields<Name>): Promise<void> => {
    const query = { fields: queryFields, fragment: formatFragment(command, queryFields) };
    replaceFields(queryFields);
    setSubmitted(query);
    setSubmitted({ ...query, result: await client.runQuery(command, queryFields).catch(createFailure) });
  };
  useEffect(() => {
    const openLink = (): boolean => {
      const linkFields = parseFragment(command, location.hash);
      if (linkFields !== undefined) void runQuery(linkFields).then(() => anchor.current?.scrollIntoView());
      return linkFields !== undefined;
    };
    addEventListener('hashchange', openLink);
    if (openLink()) return;
    if (onLoad === 'run') void runQuery(initialFields);
    // A query reports the failure.
    if (onLoad === 'connect') client.startWorker().api.catch(() => {});
  }, [client]);
  return {
    fields,
    setFields: (changes) => replaceFields((current) => ({ ...current, ...changes })),
    submitted,
    submitQuery(queryFields = fields) {
      void runQuery(queryFields);
      history.replaceState(null, '', formatFragment(command, queryFields));
    },
    cancelQuery() {
      client.cancelQuery();
      setSubmitted(undefined);
    },
    anchor,
  };
}
