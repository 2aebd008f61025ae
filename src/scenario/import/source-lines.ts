// Finds the lines of Slurm's own files that the settings of an imported scenario come from.
import type { SourcePosition } from '../../model/scenario.ts';
import { splitLines } from '../../slurm/files/lines.ts';

/** Each maps a line to the path of what it defines. The first match counts. */
const LINE_PATTERNS: readonly (readonly [pattern: RegExp, section: string])[] = [
  [/^\s*PartitionName=(\S+)/i, 'partitions'],
  [/^\s*NodeName=(\S+)(?!.*\bName=)/i, 'nodes'],
  [/^\s*(\w+)\s*=/, 'config'],
  [/\b(?:add|create) +qos +(?:name=)?'?([\w.-]+)|^QOS *- *'?([\w.-]+)|^([\w.-]+)\|\d+\|/i, 'qos'],
  [/\b(?:add|create) +account +(?:name=)?'?([\w.-]+)|^Account *- *'?([\w.-]+)/i, 'accounts'],
  [/\b(?:add|create) +user +(?:name=)?'?([\w.-]+)|^User *- *'?([\w.-]+)/i, 'users'],
];

/**
 * Replaces each position in `importedFile` by the line in `textByPath` that defines the setting or its record, and
 * removes it if there is none.
 */
export function relocateSources(
  sources: ReadonlyMap<string, SourcePosition>,
  importedFile: string,
  textByPath: ReadonlyMap<string, string>,
): Map<string, SourcePosition> {
  const positions = new Map<string, SourcePosition>();
  for (const [file, text] of textByPath) {
    for (const [index, line] of splitLines(text).entries()) {
      const [pattern, section] = LINE_PATTERNS.find(([candidate]) => candidate.test(line)) ?? [];
      const name = pattern?.exec(line)?.slice(1).find(Boolean);
      if (name !== undefined) positions.getOrInsert(`${section}.${name}`.toLowerCase(), { file, line: index + 1 });
    }
  }
  const findPosition = (path: string): SourcePosition | undefined =>
    positions.get(path) ?? positions.get(path.replace(/\.[^.]*$/, ''));
  return new Map(
    sources.entries().flatMap(([path, position]): [string, SourcePosition][] => {
      const relocated = position.file === importedFile ? findPosition(path.toLowerCase()) : position;
      return relocated === undefined ? [] : [[path, relocated]];
    }),
  );
}
