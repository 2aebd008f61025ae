// Reads the `jobs` section.

import type { Calendar } from '../../slurm/calendar.ts';
import { parseTime } from '../../slurm/scenario-time.ts';
import { catchBadValue } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import { JOB_KEYS, type JobKey, type JobList } from '../job-list.ts';
import { findJobKeyHelp } from '../key-help.ts';
import { isSnapshotOverride } from '../snapshot/overlay.ts';
import {
  checkKeys,
  expectJoinedText,
  expectList,
  expectMapping,
  getValue,
  type Mapping,
  type TreeValue,
} from '../tree.ts';

export function readJobs(root: Mapping, jobs: JobList, diagnostics: DiagnosticCollector): void {
  const snapshot = getValue(root, 'snapshot');
  const timeAfterSnapshot = snapshot && formatTimeAfter(snapshot, jobs.calendar);
  for (const [index, item] of expectList(getValue(root, 'jobs'), diagnostics, 'jobs').entries()) {
    const record = expectMapping(item, diagnostics, 'an entry of jobs');
    if (item.kind === 'list' || (item.kind === 'text' && item.text !== '')) continue;
    if (!checkKeys(record, 'a job', JOB_KEYS, diagnostics, findJobKeyHelp)) continue;
    const isAdded = snapshot !== undefined && isSnapshotOverride(root, item);
    const getText = (key: JobKey): string | undefined => {
      const value = getValue(record, key);
      return value ? expectJoinedText(value, ' ') : key === 'at' && isAdded ? timeAfterSnapshot : undefined;
    };
    const defaultId = snapshot === undefined ? index + 1 : Math.max(index + 1, jobs.nextId);
    jobs.addFromInput({ getText, getLocation: (key) => (key && getValue(record, key)) ?? record }, defaultId);
  }
}

/** Formats `snapshot.at` plus 1 second, the default submit time of a job that is added to a snapshot. */
function formatTimeAfter(snapshot: TreeValue, calendar: Calendar): string | undefined {
  const at = snapshot.kind === 'map' ? getValue(snapshot, 'at') : undefined;
  return at?.kind === 'text' ? catchBadValue(() => `${parseTime(at.text, calendar) + 1}s`) : undefined;
}
