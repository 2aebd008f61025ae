// A choice of QOSs, and the settings that change which submissions are accepted or when a requeued job may start.
import { appendParameter, type Scenario } from '../../scenario.ts';
import type { SeededRandom } from '../seeded-random.ts';

function addQosChoices(scenario: Scenario, random: SeededRandom): void {
  const extraQos = { Priority: random.pick([0, 5, 500]), MaxJobsPerUser: random.pick([1, 2]) };
  scenario.qos = { ...scenario.qos, spare: extraQos };
  const associations = [...Object.values(scenario.accounts ?? {}), ...Object.values(scenario.users ?? {}).flat()];
  for (const association of associations) if (association.QOS) association.QOS += ',spare';
  scenario.accounts = { ...scenario.accounts, root: { QOS: 'normal,spare', ...scenario.accounts?.root } };
  for (const job of scenario.jobs) {
    if (!random.nextBoolean(0.4)) continue;
    const [, qos = 'normal'] = /-q (\S+)/.exec(job.sbatch) ?? [];
    job.sbatch += ` -q ${random.sample([qos, 'spare'], 2).join()}`;
  }
}

export function addSubmitPolicy(scenario: Scenario, random: SeededRandom): void {
  if (random.hasFeature('qos-choice', 0.8)) addQosChoices(scenario, random);
  if (random.hasFeature('requeue_delay', 0.5))
    appendParameter(scenario, 'SchedulerParameters', `requeue_delay=${random.pick([59, 299])}`);
  if (random.hasFeature('ignore_prefer_validation', 0.5)) {
    appendParameter(scenario, 'SchedulerParameters', 'ignore_prefer_validation');
    for (const job of scenario.jobs) if (random.nextBoolean(0.15)) job.sbatch += ' --prefer=absent';
  }
  if (scenario.config?.Licenses && random.hasFeature('allow_zero_lic', 0.7)) {
    appendParameter(scenario, 'SchedulerParameters', 'allow_zero_lic');
    random.pick(scenario.jobs).sbatch += ` -L ${`${scenario.config.Licenses}`.split(':')[0]}:99`;
  }
}
