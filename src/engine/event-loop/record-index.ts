// Finds a job's record by its id in constant time, even after slurmctld has purged the job.

import { getComponentId, isComponentId, listComponentSpecs } from '../../model/het-job.ts';
import type { JobRecord } from '../../model/outcome.ts';
import type { JobRef } from '../../model/request.ts';
import type { JobSpec } from '../../model/scenario.ts';
import { writeRecords } from '../jobs/records.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';

export class RecordIndex {
  readonly #state: ReadonlyState;
  /** By job id, the index of the job's first task in `State.records`. */
  readonly #firstIndices = new Map<number, number>();

  constructor(state: ReadonlyState) {
    this.#state = state;
    for (const [id, { firstRecordIndex }] of state.submissions) this.#firstIndices.set(id, firstRecordIndex);
    for (const [index, record] of state.records.entries())
      if (record !== undefined) this.#firstIndices.getOrInsert(record.spec.id, index);
  }

  /** To be called directly before `spec` is submitted. */
  addNextSubmission(spec: JobSpec): void {
    const { length } = this.#state.records;
    // A heterogeneous job has a record for each component, or one of its own if it is rejected.
    this.#firstIndices.set(spec.id, length);
    if (spec.request.laterComponents === undefined) return;
    for (const [offset, { id }] of listComponentSpecs(spec).entries()) this.#firstIndices.set(id, length + offset);
  }

  /** The id of an array gives its last task, and that of a heterogeneous job its first component. */
  findRecord(ref: JobRef): JobRecord | undefined {
    const record = this.#findExactRecord(ref);
    return (
      record ?? (isComponentId(ref.id) ? undefined : this.#findExactRecord({ ...ref, id: getComponentId(ref.id, 0) }))
    );
  }

  #findExactRecord({ id, task }: JobRef): JobRecord | undefined {
    const state = this.#state;
    const firstIndex = this.#firstIndices.get(id);
    if (firstIndex === undefined) return undefined;
    const firstRecord = state.records[firstIndex];
    const submission = state.submissions.get(id);
    const spec = (submission ?? firstRecord)?.spec;
    if (spec?.id !== id) return undefined;
    if (firstRecord?.refusal !== undefined) return firstRecord;
    const tasks = spec.request.array?.tasks ?? [undefined];
    const taskIndex = task === undefined ? tasks.length - 1 : tasks.indexOf(task as never);
    if (taskIndex < 0) return undefined;
    const endedRecord = state.records[firstIndex + taskIndex];
    const job = endedRecord
      ? undefined
      : submission?.members.find(({ taskIndices }) => taskIndices.includes(taskIndex));
    if (job === undefined) return endedRecord;
    const records: JobRecord[] = [];
    writeRecords(state, job, job.isPending ? 'PENDING' : 'RUNNING', records);
    return records[firstIndex + taskIndex];
  }
}
