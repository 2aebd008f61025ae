// Parts of a proposed policy that have no effect, which a study would otherwise report as "no difference".
import type { Finding } from '../explain/lint/finding.ts';
import { findIneffectiveSettings } from '../explain/lint/lint.ts';
import type { Scenario } from '../model/scenario.ts';
import { selectIsOrAre } from '../report/format.ts';
import { describeFinding } from '../report/lint/finding-messages.ts';
import { foldHostlist } from '../slurm/hostlist.ts';
import type { Policy, PolicyFault } from '../study/compare.ts';

function findUnpartitionedNodes({ nodes, partitions }: Scenario): Set<string> {
  const members = new Set(partitions.flatMap(({ Nodes }) => Nodes));
  return new Set(nodes.filter((_, index) => !members.has(index)).map(({ name }) => name));
}

function describeNodes(names: readonly string[]): Omit<PolicyFault, 'policy'>[] {
  if (names.length === 0) return [];
  const hostlist = foldHostlist(names);
  const summary = `${hostlist} ${selectIsOrAre(names.length)} in no partition, so no job can run there.`;
  return [{ code: 'unpartitioned-nodes', setting: `nodes.${hostlist}`, summary }];
}

/** `describeNodes` reports these, with or without GPUs. */
function isAboutUnpartitionedNodes(finding: Finding): boolean {
  return finding.code === 'unreachable-gpus' && finding.partitions.length === 0;
}

function describeSettings(scenario: Scenario): Omit<PolicyFault, 'policy'>[] {
  return findIneffectiveSettings(scenario)
    .filter((finding) => !isAboutUnpartitionedNodes(finding))
    .map((finding) => ({
      code: finding.code,
      setting: finding.settings[0],
      summary: describeFinding(finding, scenario).summary,
    }));
}

/** The findings that each of `policies` has and `baseline` lacks. */
export function findIntroducedFindings(baseline: Scenario, policies: readonly Policy[]): PolicyFault[] {
  const baselineNodes = findUnpartitionedNodes(baseline);
  let baselineSummaries: Set<string> | undefined;
  const isIntroduced = ({ summary }: { summary: string }): boolean => {
    baselineSummaries ??= new Set(describeSettings(baseline).map((fault) => fault.summary));
    return !baselineSummaries.has(summary);
  };
  return policies.flatMap(({ name, scenario }) =>
    [
      ...describeNodes([...findUnpartitionedNodes(scenario).difference(baselineNodes)]),
      ...describeSettings(scenario).filter(isIntroduced),
    ].map((fault) => ({ policy: name, ...fault })),
  );
}
