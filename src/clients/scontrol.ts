// `scontrol show`, limited to the fields that slurmsim models.

import { compareListOrder, type Simulation } from '../engine/query.ts';
import { expandHostlist } from '../slurm/hostlist.ts';
import { parseJobRef } from '../slurm/sbatch/dependency.ts';
import { BadValue, createUnknownNameError, quoteInput } from '../util/bad-value.ts';
import { escapeUnprintable } from '../util/escape.ts';
import type { Client, ClientArguments } from './client.ts';
import { listControllerJobs } from './job-view.ts';
import { createNodeViews } from './node-view.ts';
import { createNodeRecord, createPartitionRecord, createReservationRecord } from './scontrol-cluster.ts';
import { createJobRecord, type ScontrolRecord } from './scontrol-job.ts';
import { createUnknownJobError, selectByRefs } from './squeue.ts';

function selectByName<Item>(
  noun: string,
  items: ReadonlyMap<string, Item>,
  names: readonly string[] | undefined,
): Item[] {
  return (names ?? [...items.keys()]).map((name) => {
    const item = items.get(name);
    if (item === undefined) throw createUnknownNameError(noun, name, items.keys());
    return item;
  });
}

function listJobRecords(simulation: Simulation, id?: string): ScontrolRecord[] {
  const views = listControllerJobs(simulation);
  if (id === undefined) return views.map(createJobRecord);
  // The record that has kept the array's id comes first.
  const found = selectByRefs(views, [parseJobRef(id)]).sort(
    (a, b) => a.numericId - b.numericId || compareListOrder(b.job, a.job),
  );
  if (found.length > 0) return found.map(createJobRecord);
  throw createUnknownJobError(id);
}

const ENTITIES: Readonly<Record<string, (simulation: Simulation, name?: string) => ScontrolRecord[]>> = {
  jobs: listJobRecords,
  nodes: (simulation, hosts) =>
    selectByName(
      'node',
      new Map(
        createNodeViews(simulation)
          .filter(({ node }) => !node.isAbsent)
          .map((view) => [view.node.name, view]),
      ),
      hosts === undefined ? hosts : expandHostlist(hosts),
    ).map((view) => createNodeRecord(simulation.state, view)),
  partitions: ({ state }, name) =>
    selectByName('partition', state.cluster.partitionIndex, name?.split(',')).map((index) =>
      createPartitionRecord(state, index),
    ),
  reservations: ({ state }, name) =>
    selectByName(
      'reservation',
      new Map(state.reservations.map((reservation) => [reservation.name, reservation])),
      name?.split(','),
    ).map((reservation) => createReservationRecord(state, reservation)),
};

function formatOutput(simulation: Simulation, args: ClientArguments): string[] {
  const [verb = '', subject = '', ...rest] = args.operands;
  // `job=5` and `JobId=5` mean `job 5`.
  const [entityPrefix, inlineValue] = subject
    .toLowerCase()
    .replace(/(?:id|name)(?==|$)/, '')
    .split('=');
  const entity = Object.keys(ENTITIES).find((entityName) => entityPrefix !== '' && entityName.startsWith(entityPrefix));
  const [name, ...extra] = inlineValue === undefined ? rest : [subject.slice(subject.indexOf('=') + 1), ...rest];
  if (verb.length < 3 || !'show'.startsWith(verb.toLowerCase()) || entity === undefined || extra.length > 0) {
    throw new BadValue(
      `show does not support ${quoteInput(['scontrol', ...args.operands].join(' '))}`,
      'expected scontrol show job, node, partition or reservation, with an optional name',
    );
  }
  const records = ENTITIES[entity](simulation, name);
  if (records.length === 0) return [`No ${entity} in the system`];
  return records.flatMap((record) => {
    const [first, ...others] = record
      .map((line) => Object.entries(line).flatMap(([key, value]) => (value === undefined ? [] : `${key}=${value}`)))
      .flatMap((pairs) => (pairs.length === 0 ? [] : escapeUnprintable(pairs.join(' '))));
    return args.has('oneliner') ? [first, ...others].join(' ') : [first, ...others.map((line) => `   ${line}`), ''];
  });
}

export const scontrol: Client = {
  options: ['o,oneliner', 'a,all'],
  takesOperands: true,
  simulationOptions: { reasons: true, estimates: true },
  formatOutput,
};
