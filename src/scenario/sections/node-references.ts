import { countHostlist } from '../../slurm/hostlist.ts';
import { LimitCounter } from '../../slurm/size-limits.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import type { SourceSpan } from '../source.ts';
import { getValue, type Mapping, type MappingEntry, type TextValue, toValueList } from '../tree.ts';

export function checkNodeReferenceCount(root: Mapping, diagnostics: DiagnosticCollector): void {
  const checkHostlists = (hostlists: Iterable<readonly [hostlist: string, SourceSpan]>): void => {
    const referenceCounter = new LimitCounter('listedNodeNames');
    for (const [hostlist, location] of hostlists)
      diagnostics.readOrAbort(location, () => referenceCounter.add(countHostlist(hostlist)));
  };
  checkHostlists(listSectionEntries(root, 'nodes').map((entry) => [entry.key, entry]));
  const topologies = listSectionEntries(root, 'topologies').flatMap(({ value }) => (value.kind === 'map' ? value : []));
  const records = [root, ...topologies].flatMap((parent) =>
    ['partitions', 'switches', 'blocks'].flatMap((section) => listSectionEntries(parent, section)),
  );
  checkHostlists(new Map(records.flatMap(listHostlists).map((hostlist) => [hostlist.text, hostlist])));
}

function listSectionEntries(root: Mapping, sectionKey: string): MappingEntry[] {
  const records = getValue(root, sectionKey);
  return records?.kind === 'map' ? [...records.entries.values()] : [];
}

function listHostlists({ value: record }: MappingEntry): TextValue[] {
  const values =
    record.kind === 'map' ? ['Nodes', 'Switches'].flatMap((key) => toValueList(getValue(record, key))) : [];
  return values.filter((value) => value.kind === 'text');
}
