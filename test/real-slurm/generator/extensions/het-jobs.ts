// Heterogeneous jobs. Each takes its later components from other jobs of the same user.
import type { Scenario } from '../../scenario.ts';
import type { SeededRandom } from '../seeded-random.ts';

const ARRAY_OPTION = /(?:^| )(?:-a |--array=)\S+/;
/** Options that a later component may not have, or that could name a job which is not submitted yet. */
const LEADER_OPTIONS = /(?:^| )(?:-[dL] |--(?:dependency|licenses|begin|deadline)=)\S+/g;

export function addHetJobs(scenario: Scenario, random: SeededRandom): void {
  random.hasFeature('het-jobs', 1);
  const plainJobs = scenario.jobs.filter(({ sbatch }) => !ARRAY_OPTION.test(sbatch)).map((job) => ({ ...job }));
  const share = random.pick([0.08, 0.15, 0.3]);
  for (const job of scenario.jobs.filter(({ sbatch }) => !ARRAY_OPTION.test(sbatch) && random.nextBoolean(share))) {
    const sources = plainJobs.filter(({ user }) => user === job.user);
    const components = Array.from({ length: random.pick([1, 1, 1, 2]) }, () => {
      const options = random.pick(sources).sbatch.replace(LEADER_OPTIONS, '');
      // `--mem` carries over to the next component, where it would conflict with these.
      return options.replace(/ --mem-per-\S+/, '').trim();
    });
    job.sbatch = [job.sbatch, ...components].join(' : ');
  }
  const parameters = [
    ...(random.hasFeature('bf_hetjob_immediate', 0.25) ? ['bf_hetjob_immediate'] : []),
    ...(random.hasFeature('bf_hetjob_prio', 0.25) ? [`bf_hetjob_prio=${random.pick(['min', 'avg', 'max'])}`] : []),
  ];
  if (parameters.length === 0) return;
  const allParameters = [scenario.config?.SchedulerParameters, ...parameters].filter(Boolean);
  scenario.config = { ...scenario.config, SchedulerParameters: allParameters.join() };
}
