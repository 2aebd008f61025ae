// The ways to make a failing scenario smaller, for the differential test and the property tests.
import type { Scenario } from './scenario.ts';

/** Removes one job, event or setting from a scenario, in place. */
type Cut = (scenario: Scenario) => void;

/** Slurm does not start without these keys. */
const STRUCTURAL = /^(Nodes|Default|Account|Parent|Partition|QOS|DefaultQOS|SchedulerParameters)$/;

export function* listWorkloadCuts({ jobs, events = [] }: Scenario): Generator<Cut> {
  for (const { at, command } of events) {
    yield (scenario) => {
      scenario.events = scenario.events?.filter((event) => event.at !== at || event.command !== command);
    };
  }
  for (const { id } of jobs) {
    yield (scenario) => {
      scenario.jobs = scenario.jobs.filter((job) => job.id !== id);
    };
  }
}

export function* listSettingCuts(original: Scenario): Generator<Cut> {
  const listSections = ({ config, partitions, qos, accounts, users }: Scenario): Record<string, unknown>[] => [
    config ?? {},
    ...[partitions, qos, accounts, users].flatMap((section) => Object.values(section ?? {}).flat()),
  ];
  for (const [index, section] of listSections(original).entries()) {
    for (const key of Object.keys(section))
      if (!STRUCTURAL.test(key)) yield (scenario) => delete listSections(scenario)[index][key];
  }
}
