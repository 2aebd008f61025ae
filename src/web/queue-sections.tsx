// The pending jobs with `why`, and the idle GPUs.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatCount, formatInteger } from '../report/format.ts';
import type { PendingJobRow, WebPageData } from '../report/html/web-page.ts';
import { Table } from './blocks.tsx';
import { Field, PLAIN_TEXT_ATTRIBUTES, QueryForm } from './form.tsx';
import { Result } from './result.tsx';
import { useQuery } from './use-query.ts';

const PAGE_SIZE = 8;
const COLUMNS = ['Job', 'User', 'Name', 'Partition', 'Reason'].map((title) => ({ title, className: 'text' }));

function PendingJobTable({
  jobs,
  onSelect,
}: {
  jobs: readonly PendingJobRow[];
  onSelect: (id: string) => void;
}): VNode {
  const [filter, setFilter] = useState('');
  const [visibleCount, setVisibleCount] = useState(PAGE_SIZE);
  const matches = jobs.filter(({ id, user, name, partition, reason }) =>
    [id, user, name, partition, reason].some((text) => text.toLowerCase().includes(filter.trim().toLowerCase())),
  );
  const rows = matches.slice(0, visibleCount).map(({ id, taskCount, user, name, partition, reason }) => [
    <>
      <button type="button" class="link" aria-label={`Explain job ${id}`} onClick={() => onSelect(id)}>
        {id}
      </button>
      {taskCount > 1 && <span class="faint"> and {formatCount(taskCount - 1, 'more task')}</span>}
    </>,
    user,
    name,
    partition,
    reason,
  ]);
  const isPaged = jobs.length > PAGE_SIZE;
  return (
    <>
      {isPaged && (
        <label class="field">
          Filter by job, user, name, partition or Reason
          <input
            {...PLAIN_TEXT_ATTRIBUTES}
            type="search"
            onInput={({ currentTarget }) => setFilter(currentTarget.value)}
          />
        </label>
      )}
      <Table columns={COLUMNS} rows={rows} />
      {isPaged && (
        <p class="pager hint">
          <button
            type="button"
            aria-disabled={rows.length === matches.length}
            onClick={() => setVisibleCount(2 * visibleCount)}
          >
            Show more
          </button>
          <span role="status">
            {formatInteger(rows.length)} of {formatInteger(matches.length)}
          </span>
        </p>
      )}
    </>
  );
}

export function WhySection({ data, jobs }: { data: WebPageData; jobs: readonly PendingJobRow[] }): VNode {
  const query = useQuery('why', data, { job: '' }, jobs.length > 0 ? 'connect' : undefined);
  const explainJob = (job: string): void => {
    query.submitQuery({ job });
    query.anchor.current?.scrollIntoView({ block: 'center' });
  };
  return (
    <section id="why">
      <h2>Why is a job pending?</h2>
      <p class="hint">{jobs.length > 0 ? 'Select a job, or type its ID.' : 'No job is pending.'}</p>
      {jobs.length > 0 && <PendingJobTable jobs={jobs} onSelect={explainJob} />}
      <QueryForm query={query} action="Explain">
        <Field query={query} name="job" label="Job ID" isRequired />
      </QueryForm>
    </section>
  );
}

export function IdleSection({ data }: { data: WebPageData }): VNode {
  const query = useQuery('idle', data, {}, 'run');
  return (
    <section id="idle">
      <div ref={query.anchor}>
        <h2>Why are GPUs idle?</h2>
        {query.submitted === undefined && (
          <button type="button" onClick={() => query.submitQuery()}>
            Explain the idle GPUs
          </button>
        )}
        <Result query={query} />
      </div>
    </section>
  );
}
