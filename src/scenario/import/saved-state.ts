// Reads the jobs in saved output of `scontrol show job`, and adds caveats for the state that the files lack.

import { splitLines } from '../../slurm/files/lines.ts';
import { parseScontrolJob } from '../../slurm/files/scontrol-job.ts';
import { splitRecords } from '../../slurm/files/scontrol-records.ts';
import { BadValue } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import {
  addHiddenJobPlaceholders,
  addRemovedEntityPlaceholders,
  addUnlistedNodePlaceholders,
  HIDDEN_USER,
} from '../live/placeholders.ts';
import type { Source } from '../source.ts';
import { isAssocMgr } from './assoc-mgr.ts';
import { addMissingUsageCaveats, hasAccounting } from './caveats.ts';
import { addCaveat, type ImportedCluster } from './imported-cluster.ts';
import { getSubmissionId } from './queue-writer.ts';
import { addJob, inferSnapshotTime } from './state.ts';

/** An invalid record is a caveat. If every record is invalid, each is an error. */
export function readSavedJobs(cluster: ImportedCluster, source: Source, diagnostics: DiagnosticCollector): void {
  const records = splitRecords(splitLines(source.text)).filter(({ kind }) => kind === 'JobId');
  const failures = records.flatMap((record) => {
    try {
      addJob(cluster, parseScontrolJob(record));
      return [];
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      return { line: record.line, error };
    }
  });
  for (const { line, error } of failures) {
    const message = `the job at ${source.file}:${line} is left out: ${error.message}`;
    if (failures.length === records.length) diagnostics.addThrownError(source.getLineLocation(line), error);
    else addCaveat(cluster, { setting: 'scontrol show job', message, affects: 'timing' });
  }
}

/**
 * Input with queued jobs is a snapshot: adds placeholders and caveats for its missing parts. `fileTexts` has every
 * input file.
 */
export function inferMissingState(cluster: ImportedCluster, fileTexts: readonly string[]): void {
  if (cluster.jobs.every(({ state }) => state === 'FAILED')) return;
  const lines = fileTexts.flatMap(splitLines);
  const hasNodesAndPartitions = cluster.nodes.size > 0 && cluster.partitions.size > 0;
  if (cluster.nodeLoads.size > 0) {
    const partitionRecords = splitRecords(lines).filter(
      ({ kind, lines }) => kind === 'PartitionName' && /\sTotalCPUs=/.test(lines.join(' ')),
    );
    addUnlistedNodePlaceholders(cluster, partitionRecords);
  }
  if (hasNodesAndPartitions) addRemovedEntityPlaceholders(cluster);
  addMissingJobs(cluster);
  if (!lines.some((line) => /^\s*(?:ReservationName=\S.* StartTime=|No reservations in the system)/.test(line))) {
    const message = 'reservations were not seen; import the output of this command too';
    addCaveat(cluster, { setting: 'scontrol show reservation', message, affects: 'timing' });
  }
  if (!hasAccounting(cluster)) return;
  if (!lines.some(isAssocMgr))
    addMissingUsageCaveats(cluster, 'scontrol show assoc_mgr', 'past usage was not imported');
  if (cluster.qos.size === 0)
    addCaveat(cluster, { setting: 'sacctmgr show qos', message: 'the limits of QOSs were not seen; import them too' });
}

/** Only the node loads can confirm that `scontrol show job` listed every job, and was not run with a job id. */
function addMissingJobs(cluster: ImportedCluster): void {
  const isSingleJob = new Set(cluster.jobs.map(getSubmissionId)).size === 1;
  const hasHiddenLoad = addHiddenJobPlaceholders(cluster, inferSnapshotTime(cluster, 'UTC').nowSec).length > 0;
  if (cluster.nodeLoads.size > 0 && !hasHiddenLoad && !isSingleJob) return;
  const message = hasHiddenLoad
    ? `other jobs were not seen; user ${HIDDEN_USER} holds the resources that are allocated to them`
    : `other jobs ${isSingleJob ? 'were not' : 'may not have been'} seen; import \`scontrol --details show job\` without an id, with \`scontrol --details show node\``;
  addCaveat(cluster, { setting: 'scontrol show job', message, affects: 'timing' });
}
