// Detects misspelled names in overrides. If the QOS is `gpu`, `--set qos.gpus.MaxJobs=1` would add an unused QOS.
import type { Scenario } from '../../model/scenario.ts';
import { expandHostlist } from '../../slurm/hostlist.ts';
import { quoteInput, suggestName } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import { isOverride } from '../override.ts';
import type { Mapping } from '../tree.ts';
import { listRecords, type NameRegistry } from './name-registry.ts';

/** Reports each unused record that an override adds. `referencedUsers` are the users of jobs and events. */
export function checkOverriddenNames(
  root: Mapping,
  scenario: Scenario,
  names: NameRegistry,
  referencedUsers: readonly string[],
  diagnostics: DiagnosticCollector,
): void {
  const { jobs, partitions } = scenario;
  const sections: Record<
    string,
    [noun: string, records: readonly { name: string }[], isUsed: (name: string) => boolean]
  > = {
    partitions: [
      'partition',
      partitions,
      (name) => partitions.some((record) => record.name === name && record.Nodes.length > 0),
    ],
    qos: [
      'QOS',
      scenario.qos,
      (name) =>
        name === 'normal' ||
        names.isReferenced('QOS', name) ||
        jobs.some(({ request }) => request.qos?.split(',').includes(name)),
    ],
    accounts: ['account', scenario.accounts, (name) => name === 'root' || names.isReferenced('account', name)],
    users: ['user', scenario.users, (name) => name === 'root' || referencedUsers.includes(name)],
  };
  for (const [sectionKey, [noun, records, isUsed]] of Object.entries(sections)) {
    for (const [name, entry] of listRecords(root, sectionKey, diagnostics)) {
      if (!isOverride(entry) || isUsed(name)) continue;
      const otherNames = records.map((record) => record.name).filter((other) => other !== name);
      diagnostics.addError(entry, `the scenario has no ${noun} ${quoteInput(name)}`, suggestName(name, otherNames));
    }
  }
  if (diagnostics.errorCount === 0) checkAddedNodes(root, scenario, diagnostics);
}

/** An override with CPUs may add nodes. Reports those in no partition, unless an event changes partitions. */
function checkAddedNodes(
  root: Mapping,
  { nodes, partitions, events }: Scenario,
  diagnostics: DiagnosticCollector,
): void {
  const records = listRecords(root, 'nodes', diagnostics);
  const overrides = records.filter(([, entry]) => isOverride(entry));
  if (overrides.length === 0 || events.some(({ command }) => command.kind.endsWith('-partition'))) return;
  const definedNames = records.flatMap(([hostlist, entry]) => (isOverride(entry) ? [] : expandHostlist(hostlist)));
  const validNames = new Set([
    ...definedNames,
    ...partitions.flatMap(({ Nodes }) => Nodes.map((node) => nodes[node].name)),
  ]);
  for (const [hostlist, entry] of overrides) {
    const unknownName = expandHostlist(hostlist).find((name) => !validNames.has(name));
    if (unknownName !== undefined)
      diagnostics.addError(
        entry,
        `the scenario has no node ${quoteInput(unknownName)}, and no partition lists it`,
        suggestName(unknownName, validNames),
      );
  }
}
