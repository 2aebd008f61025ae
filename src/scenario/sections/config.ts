import type { Config, ResourceDefaults } from '../../model/config.ts';
import { RELEASES } from '../../model/release.ts';
import { CONFIG_SETTINGS } from '../../slurm/settings/config.ts';
import { mergePreemptParameters } from '../../slurm/settings/scheduler-parameters.ts';
import type { SettingsDraft } from '../../slurm/settings/table.ts';
import { getValue, type Mapping } from '../tree.ts';
import { createSettingContext, type ParseContext, readSettings, recordSettingSources } from './settings.ts';

export function readConfig(record: Mapping, parseContext: ParseContext): Config {
  recordSettingSources(record, 'config', parseContext.diagnostics);
  const draft = readSettings(CONFIG_SETTINGS, record, 'config', parseContext);
  const resolvedDraft = resolveConflicts(draft, record, 'config', parseContext);
  let config = CONFIG_SETTINGS.applyDefaults(addReleaseDefaults(resolvedDraft, parseContext));
  const { release } = parseContext.clock;
  const parameters = config.SchedulerParameters;
  if (parameters.time_min_as_soft_limit && !RELEASES[release].hasSoftLimits) {
    createSettingContext('config.SchedulerParameters', parseContext).reportNote(
      `Slurm ${release} ignores time_min_as_soft_limit`,
    );
    config = { ...config, SchedulerParameters: { ...parameters, time_min_as_soft_limit: false } };
  }
  return { ...config, PreemptParameters: mergePreemptParameters(config) };
}

/** select/linear does not start with a unit of allocation in SelectTypeParameters, so that implies select/cons_tres. */
function addReleaseDefaults(draft: SettingsDraft<Config>, parseContext: ParseContext): SettingsDraft<Config> {
  const { release } = parseContext.clock;
  if (RELEASES[release].defaultsToConsumableResources) return draft;
  const hasUnit = draft.SelectTypeParameters?.some((flag) => /^CR_(?:CPU|Core|Socket)/.test(flag));
  const applyDefault = <Value extends string>(key: string, value: Value): Value => {
    createSettingContext(`config.${key}`, parseContext).reportNote(`it is not set, so Slurm ${release} uses ${value}`);
    return value;
  };
  return {
    ...draft,
    PriorityType: draft.PriorityType ?? applyDefault('PriorityType', 'priority/basic'),
    SelectType: draft.SelectType ?? (hasUnit ? 'select/cons_tres' : applyDefault('SelectType', 'select/linear')),
  };
}

/** Pairs of settings that Slurm stores in one field. In slurm.conf the first takes precedence, in either order. */
const CONFLICTING_SETTINGS = [
  ['DefMemPerNode', 'DefMemPerCPU'],
  ['MaxMemPerNode', 'MaxMemPerCPU'],
  ['Priority', 'PriorityJobFactor'],
  ['Priority', 'PriorityTier'],
] as const;

/** Within one file, Slurm's precedence applies. Otherwise the later file or override takes precedence. */
export function resolveConflicts<Fields extends SettingsDraft<ResourceDefaults>>(
  draft: Fields,
  record: Mapping,
  path: string,
  parseContext: ParseContext,
): Fields {
  const resolved: Record<string, unknown> = { ...draft };
  const { entries } = record;
  const keys = [...entries.keys()];
  for (const [dominantKey, ignoredKey] of CONFLICTING_SETTINGS) {
    if (getValue(record, dominantKey) === undefined || resolved[ignoredKey] == null) continue;
    const isSameFile = entries.get(dominantKey)?.source === entries.get(ignoredKey)?.source;
    // Within one file, `dominantKey` takes precedence even with the value 0, which sets nothing.
    if (!isSameFile && resolved[dominantKey] == null) continue;
    if (isSameFile)
      createSettingContext(`${path}.${ignoredKey}`, parseContext).reportNote(
        `Slurm ignores it, since ${dominantKey} is also set`,
      );
    if (isSameFile || keys.indexOf(dominantKey) > keys.indexOf(ignoredKey)) delete resolved[ignoredKey];
    // Priority still provides the other of PriorityJobFactor and PriorityTier.
    else if (dominantKey !== 'Priority') delete resolved[dominantKey];
  }
  return resolved as Fields;
}
