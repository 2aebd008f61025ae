// The paths that an override sets, with canonical keys.
import { catchBadValue } from '../util/bad-value.ts';
import { DiagnosticCollector } from './diagnostic-collector.ts';
import { parseOverride } from './override.ts';
import { createArgumentLocation } from './source.ts';
import type { TreeValue } from './tree.ts';

function listLeafPaths(value: TreeValue): string[][] {
  if (value.kind !== 'map' || value.entries.size === 0) return [[]];
  return [...value.entries].flatMap(([key, entry]) => listLeafPaths(entry.value).map((path) => [key, ...path]));
}

/** Returns the key path of each value in `PATH=VALUE`. Empty for an invalid override, which loading reports. */
export function listOverriddenPaths(option: string, text: string): string[][] {
  const overlay = catchBadValue(() =>
    parseOverride(text, createArgumentLocation(option, text), new DiagnosticCollector()),
  );
  return overlay === undefined ? [] : listLeafPaths(overlay);
}
