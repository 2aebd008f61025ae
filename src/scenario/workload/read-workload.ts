// Reads the `workload` section.

import { sum } from 'simple-statistics';
import { computeCapacity } from '../../model/quantities.ts';
import { DAY } from '../../model/units.ts';
import type { Workload, WorkloadGroup } from '../../model/workload.ts';
import { parseScenarioDuration } from '../../slurm/scenario-time.ts';
import { parseName } from '../../slurm/settings/values.ts';
import { checkSize, LimitCounter } from '../../slurm/size-limits.ts';
import { mergeMappings } from '../merge.ts';
import { copyLocation } from '../source.ts';
import {
  checkKeys,
  expectMapping,
  getSection,
  getValue,
  listNonNullEntries,
  type Mapping,
  readField,
} from '../tree.ts';
import { computeExpectedJobCount, createJobGenerator } from './generate.ts';
import { GROUP_KEYS, readGroup, type WorkloadParseContext } from './read-group.ts';
import { parseAmount } from './read-values.ts';

/** The keys of `workload`, with their descriptions for the JSON Schema. */
export const WORKLOAD_KEYS = {
  span: 'The duration of the arrival period; the default is 30d',
  warm_up: 'The initial period whose jobs a study simulates but does not measure',
  scale: "Multiplies every group's rate",
  groups: 'Groups of users and the jobs that they submit, by name; DEFAULT provides defaults for the others',
} as const;

const DEFAULT_DURATION_SEC = 30 * DAY;

function readGroups(groupsSection: Mapping, scale: number, parseContext: WorkloadParseContext): WorkloadGroup[] {
  const { diagnostics } = parseContext;
  const defaults = getSection(groupsSection, 'default', diagnostics);
  return listNonNullEntries(groupsSection).flatMap((entry) => {
    const groupRecord = expectMapping(entry.value, diagnostics, `workload.groups.${entry.key}`);
    const isResampled = getValue(groupRecord, 'resample') !== undefined;
    const validKeys = isResampled ? ['resample', 'scale'] : Object.keys(GROUP_KEYS);
    const hasValidKeys = checkKeys(
      groupRecord,
      isResampled ? 'a group that resamples' : 'a group',
      validKeys,
      diagnostics,
    );
    if (!hasValidKeys || entry.key.toLowerCase() === 'default') return [];
    const record = { ...mergeMappings(defaults, groupRecord), ...copyLocation(entry) };
    return diagnostics.tryRead(entry, () => readGroup(parseName(entry.key), record, scale, parseContext)) ?? [];
  });
}

/** Also generates the jobs for `baseContext.seed`, and adds them to `baseContext.jobs`. */
export function readWorkload(
  root: Mapping,
  baseContext: Omit<WorkloadParseContext, 'userCounter'>,
): Workload | undefined {
  if (getValue(root, 'workload') === undefined) return undefined;
  const parseContext = { ...baseContext, userCounter: new LimitCounter('generatedUsers') };
  const { diagnostics, jobs } = parseContext;
  const record = getSection(root, 'workload', diagnostics);
  checkKeys(record, 'a workload', Object.keys(WORKLOAD_KEYS), diagnostics);
  const scale = readField(record, 'scale', diagnostics, parseAmount) ?? 1;
  const workload: Workload = {
    spanSec: readField(record, 'span', diagnostics, parseScenarioDuration) ?? DEFAULT_DURATION_SEC,
    warmUpSec: readField(record, 'warm_up', diagnostics, parseScenarioDuration),
    groups: readGroups(getSection(record, 'groups', diagnostics), scale, parseContext),
    capacity: computeCapacity(parseContext.setup.nodes),
    firstId: jobs.nextId,
  };
  if (diagnostics.errorCount > 0) return undefined;
  if (workload.groups.length === 0)
    diagnostics.addError(record, 'workload.groups: expected at least one group, got none');
  if (workload.spanSec === 0) diagnostics.addError(record, 'workload.span: expected a positive duration, got 0');
  diagnostics.tryRead(record, () => {
    checkSize('generatedJobs', sum(workload.groups.map((group) => computeExpectedJobCount(group, workload))));
    for (const job of createJobGenerator(workload, jobs.calendar)(parseContext.seed)) jobs.add(job);
  });
  return workload;
}
