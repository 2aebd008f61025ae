// The entry point of the script in the page that `web` writes.
import { render, type VNode } from 'preact';
import { getElement } from '../report/html/page/dom.ts';
import type { WebPageData } from '../report/html/web-page.ts';
import { CheckSection } from './check-section.tsx';
import { Field, QueryForm } from './form.tsx';
import { IdleSection, WhySection } from './queue-sections.tsx';
import { useQuery } from './use-query.ts';

function UserLimits({ data }: { data: WebPageData }): VNode {
  const query = useQuery('limits', data, { user: '' });
  return (
    <QueryForm query={query} action="Show each setting">
      <Field query={query} name="user" label="Limits of the user" placeholder="anyone" />
    </QueryForm>
  );
}

const data: WebPageData = JSON.parse(getElement('data').textContent);
const { pendingJobs, hasGpus } = data;
render(
  <>
    {pendingJobs && <WhySection data={data} jobs={pendingJobs} />}
    {pendingJobs && hasGpus && <IdleSection data={data} />}
    <CheckSection data={data} />
  </>,
  getElement('app'),
);
render(<UserLimits data={data} />, getElement('user-limits'));
