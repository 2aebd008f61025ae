// Creates the files that configure real Slurm with a scenario's policy.
import { hasDatabase } from '../../model/config.ts';
import { listFilterFiles } from '../../model/job-submit.ts';
import type { Scenario } from '../../model/scenario.ts';
import { NodeNames } from '../../slurm/node-names.ts';
import { formatSacctmgrScript } from './sacctmgr.ts';
import { formatGresConf, formatSlurmConf, formatTopologyConf } from './slurm-conf.ts';
import { formatTopologyYaml } from './topology-yaml.ts';

export interface Exported {
  /** File contents by file name. */
  readonly files: ReadonlyMap<string, string>;
  /** One message for each part of the scenario that the files cannot represent. */
  readonly notes: readonly string[];
}

export function exportScenario(scenario: Scenario): Exported {
  const context = { nodes: new NodeNames(scenario.nodes), calendar: scenario };
  // The order of the lines breaks ties between nodes of equal weight.
  const sourceOrderScenario = {
    ...scenario,
    nodes: scenario.nodes.toSorted((a, b) => (a.definitionIndex ?? 0) - (b.definitionIndex ?? 0)),
  };
  const notes = [
    scenario.rules.length > 0 && 'the rules are not exported: on Slurm they need a job_submit plugin',
    scenario.events.length > 0 && 'the events are not exported: they are commands to run, by hand or from cron',
    ...scenario.caveats
      .filter(({ jobs, affects }) => jobs === undefined && affects !== 'none')
      .map(({ setting, message }) => `${setting} is not exported: ${message}`),
  ].filter((note) => note !== false);
  const comments = notes.map((note) => `# ${note.replace(/[\p{C}\\]/gu, ' ')}`);
  const files = Object.entries({
    'slurm.conf': formatSlurmConf(sourceOrderScenario, context).toSpliced(1, 0, ...comments),
    'gres.conf': formatGresConf(sourceOrderScenario),
    'topology.conf': scenario.topologies ? [] : formatTopologyConf(scenario, context),
    'topology.yaml': formatTopologyYaml(scenario, context),
    'sacctmgr.sh': hasDatabase(scenario.config) ? formatSacctmgrScript(scenario, context) : [],
  }).filter(([, lines]) => lines.length > 0);
  return {
    files: new Map([
      ...files.map(([name, lines]) => [name, `${lines.join('\n')}\n`] as const),
      ...(scenario.jobSubmit === undefined ? [] : listFilterFiles(scenario.jobSubmit)),
    ]),
    notes,
  };
}
