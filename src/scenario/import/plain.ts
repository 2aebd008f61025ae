// Builds a scenario as plain data, and formats it as compact YAML.

import { dump, FAILSAFE_SCHEMA, nullCoreTag, realMapTag } from 'js-yaml';
import type { PlainMap, PlainValue } from '../tree.ts';

/** Omits the entries whose value is undefined or empty. */
export function createPlainMap(entries: Readonly<Record<string, PlainValue | undefined>>): PlainMap {
  const isEmpty = (value: PlainValue): boolean => (value instanceof Map ? value.size : (value as string).length) === 0;
  return new Map(
    Object.entries(entries).filter((pair): pair is [string, PlainValue] => !!pair[1] && !isEmpty(pair[1])),
  );
}

const YAML_STYLE = {
  schema: FAILSAFE_SCHEMA.withTags(realMapTag, nullCoreTag),
  lineWidth: -1,
  quoteStyle: 'double',
  noRefs: true,
} as const;

/** The depth from which a section is written on one line, where it is not 2. Lua code keeps its lines. */
const FLOW_LEVELS: Readonly<Record<string, number>> = { snapshot: 3, topologies: 4, job_submit: -1 };

/** Formats each node, partition, user or job on one line. `comment` is the first line. */
export function formatDocument(document: PlainMap, comment: string): string {
  const sections = Array.from(document, (section) =>
    dump(new Map([section]), { ...YAML_STYLE, flowLevel: FLOW_LEVELS[section[0]] ?? 2 }),
  );
  return [`# ${comment.replace(/\p{C}/gu, ' ')}\n`, ...sections].join('');
}
