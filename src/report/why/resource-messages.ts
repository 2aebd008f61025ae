// Messages for blockers on nodes, reservations, switches and licences.

import type {
  BlockerOf,
  NodeMismatchReason,
  NodeShortage,
  NodeStatusCounts,
  QueueHead,
} from '../../explain/blocker.ts';
import { NEVER } from '../../model/units.ts';
import { formatInteger, formatList, formatRoundedDuration, selectIsOrAre } from '../format.ts';
import type { LabeledRow } from '../layout.ts';
import { formatSettingName } from '../setting-names.ts';
import { createBlocksRow, formatAwaitedBlocks } from './block-messages.ts';
import {
  formatJobNames,
  formatMaxRuntime,
  formatQuantity,
  formatRequestedResources,
  formatResourceName,
} from './formatters.ts';
import { type BlockerMessage, formatHolders, type MessageContext } from './message-context.ts';
import { formatMismatch } from './mismatch-messages.ts';

/** Each phrase follows a node count. */
const MISMATCH_PHRASES: Record<NodeMismatchReason, (gres: string) => string> = {
  excluded: () => 'ruled out by its node lists',
  features: () => 'without the features of --constraint',
  gres: (gres) => `with too few ${gres} of the kind asked for`,
  cpus: () => 'with too few CPUs',
  'bound-cpus': () => "with too few CPUs on the GPUs' own socket, which --gres-flags=enforce-binding keeps the job to",
  'partition-cpus': () => 'where the partition may use too few CPUs',
  memory: () => 'with too little memory',
};

export const SHORTAGE_PHRASES: Record<NodeShortage, (gres: string) => string> = {
  gres: (gres) => `short of free ${gres}`,
  cpus: () => 'short of free CPUs',
  'partition-cpus': () => "where the partition's jobs hold all the CPUs that they may",
  memory: () => 'short of free memory',
  exclusive: () => 'held whole by one job',
  'other-user': () => "running another user's jobs, and not to be shared",
  'unshared-jobs': () => 'running jobs that do not share cores, which a job under OverSubscribe cannot join',
  oversubscribed: () => 'running jobs that accept OverSubscribe, which this job cannot join',
  'not-idle': () => 'partly in use, while this job needs whole nodes',
  completing: () => 'running an epilog',
  'powering-down': () => 'powering down',
};

function createNodeCountsRow(
  nodeCounts: NodeStatusCounts,
  partition: string | undefined,
  { effectiveRequest }: MessageContext,
  fittingPhrase = 'with room',
): LabeledRow {
  const gres = effectiveRequest?.gpuCount === 0 ? 'devices (--gres)' : 'GPUs';
  const categories: (readonly [number, string])[] = [
    ...[...nodeCounts.shortages].map(([shortage, nodeCount]) => [nodeCount, SHORTAGE_PHRASES[shortage](gres)] as const),
    [nodeCounts.fittingCount, fittingPhrase],
    [nodeCounts.reservedCount, 'reserved'],
    [nodeCounts.unavailableCount, 'down or drained'],
    ...[...nodeCounts.mismatched].map(
      ([mismatchKind, nodeCount]) => [nodeCount, MISMATCH_PHRASES[mismatchKind](gres)] as const,
    ),
  ];
  const nonEmptyCategories = categories.filter(([nodeCount]) => nodeCount > 0);
  const totalCount = nonEmptyCategories.reduce((sum, [nodeCount]) => sum + nodeCount, 0);
  const breakdown =
    nonEmptyCategories.length === 1
      ? `${totalCount === 1 ? '' : totalCount === 2 ? 'both ' : 'all '}${nonEmptyCategories[0][1]}`
      : nonEmptyCategories.map(([nodeCount, text]) => `${formatInteger(nodeCount)} ${text}`).join(', ');
  return {
    label: 'The nodes',
    text: `${formatInteger(totalCount)} in ${partition}${nonEmptyCategories.length > 1 ? ':' : ','} ${breakdown}`,
  };
}

function formatFreeResources(
  { resource = '', partition, maxFree, requested = 0 }: BlockerOf<'busy'>,
  { capacities, effectiveRequest }: MessageContext,
): string {
  const capacity = capacities.find((candidate) => candidate.partition === partition);
  const free = resource === 'gres/gpu' ? capacity?.gpus.free : resource === 'cpu' ? capacity?.cpus.free : undefined;
  const type = resource === 'gres/gpu' ? capacity?.gpus.type : undefined;
  const typedResource = type === undefined ? resource : `${resource}:${type}`;
  if (maxFree !== undefined && resource.startsWith('gres/'))
    return ` No GPU that it may use has ${maxFree === 0 ? `free ${formatResourceName(resource)}` : `more than ${formatQuantity(resource, maxFree)} free`}.`;
  if (free === 0 || maxFree === 0)
    return ` No ${formatResourceName(typedResource)} ${resource === 'mem' ? 'is' : 'are'} free in ${partition}.`;
  if (maxFree !== undefined && effectiveRequest?.nodeCount === 1)
    return maxFree < requested ? ` No node has more than ${formatQuantity(resource, maxFree)} free.` : '';
  return free === undefined ? '' : ` ${formatQuantity(typedResource, free)} ${selectIsOrAre(free)} free in all.`;
}

function formatQueueHead({ limitedJobs, setting, user }: QueueHead): LabeledRow {
  const limit = setting === undefined ? 'a limit' : formatSettingName(setting);
  const limitedJobsText =
    limitedJobs.length === 1
      ? `${formatJobNames(limitedJobs)} (${user}) does not hold it up while it waits at ${limit}`
      : `${formatJobNames(limitedJobs)} do not hold it up while they wait at limits such as ${limit}`;
  return { label: 'The queue', text: `this job is first in line for these nodes; ${limitedJobsText}.` };
}

function formatGpuSharing({ resource, gpuSharingHolders }: BlockerOf<'busy'>): LabeledRow {
  const holders = `${formatJobNames(gpuSharingHolders)} ${gpuSharingHolders.length === 1 ? 'holds' : 'hold'}`;
  const text =
    resource === 'gres/gpu'
      ? `${holders} shares of GPUs (shards or MPS). A GPU cannot be allocated whole while any share of it is in use.`
      : `${holders} whole GPUs, whose ${formatResourceName(resource ?? '')} cannot be allocated meanwhile.`;
  return { label: 'Shared GPUs', text };
}

export function describeBusyNodes(blocker: BlockerOf<'busy'>, context: MessageContext): BlockerMessage {
  const { resource = 'node', nodeCounts, holders, partition, hasAllMemoryHolder, queueHead, blockShortage } = blocker;
  const isWholeNode = resource === 'node';
  const allMemoryNote = hasAllMemoryHolder ? ". Here a job that gives no --mem takes all of its node's memory." : '';
  return {
    awaited: blockShortage
      ? formatAwaitedBlocks(blockShortage)
      : `${isWholeNode ? 'nodes' : formatResourceName(resource)} to come free`,
    rows: [
      ...(context.effectiveRequest
        ? [
            {
              label: 'This job',
              text: `needs ${formatRequestedResources(context.effectiveRequest)}.${formatFreeResources(blocker, context)}`,
            },
          ]
        : []),
      createNodeCountsRow(nodeCounts, partition, context),
      ...(blockShortage ? [createBlocksRow(blockShortage)] : []),
      ...(holders.length > 0
        ? [
            {
              label: 'In use by',
              text: formatHolders(holders, context, isWholeNode ? undefined : resource) + allMemoryNote,
            },
          ]
        : []),
      ...(blocker.gpuSharingHolders.length > 0 ? [formatGpuSharing(blocker)] : []),
      ...(queueHead === undefined ? [] : [formatQueueHead(queueHead)]),
    ],
  };
}

export function describeNodeMismatch(
  { nodeCounts, partition = '', mismatch, gpuTypes, invalidNodes }: BlockerOf<'node-mismatch'>,
  context: MessageContext,
): BlockerMessage {
  const { requirement, capacity } = formatMismatch(mismatch, partition, context);
  const { setting, resource = '' } = mismatch;
  const suitableCount = [...nodeCounts.shortages.values()].reduce(
    (a, b) => a + b,
    nodeCounts.fittingCount + nodeCounts.unavailableCount + nodeCounts.reservedCount,
  );
  const idleNodeCounts = {
    ...nodeCounts,
    shortages: new Map(),
    unavailableCount: 0,
    reservedCount: 0,
    fittingCount: suitableCount,
  };
  const isFromDefault = /\.(?:Def|MaxMem)\w+$/.test(setting ?? '');
  const location = context.formatter.formatSettingSource(setting);
  const isDefaultTested = setting?.endsWith('.DefMemPerGPU');
  const rows: (LabeledRow | false)[] = [
    {
      label: 'This job',
      text: `needs ${requirement}.${isDefaultTested ? ' Slurm tests this default even if the job has --mem. Only --mem-per-gpu replaces it.' : ''}`,
      location: isFromDefault ? location : undefined,
    },
    { label: 'Available', text: capacity, location: isFromDefault ? undefined : location },
    resource.startsWith('gres/gpu:') &&
      gpuTypes.length > 0 && { label: 'GPU types', text: `${partition} has ${formatList(gpuTypes, 'and', 12)}` },
    invalidNodes.length > 0 &&
      mismatch.resource?.startsWith('gres/gpu') === true && {
        label: 'Not counted',
        text: `the GPUs of ${context.formatter.formatNodes(invalidNodes)}, in state INVAL: ${context.formatter.scenario.nodes[invalidNodes[0]].invalidReason}`,
      },
    nodeCounts.mismatched.size + Math.sign(suitableCount) > 1 &&
      createNodeCountsRow(idleNodeCounts, partition, context, 'of the right kind'),
  ];
  return {
    awaited: `a set of nodes in ${partition} that it fits on`,
    because: `it needs ${requirement}, and ${capacity}`,
    rows: rows.filter((row) => row !== false),
  };
}

export function describeUnavailableNodes(
  { nodes, nodeReasons, lasting, partition }: BlockerOf<'nodes-unavailable'>,
  { formatter }: MessageContext,
): BlockerMessage {
  const stateText = `${formatter.formatNodes(nodes)} ${selectIsOrAre(nodes.length)} down or drained`;
  const note = nodeReasons.length > 0 ? ` (${formatList(nodeReasons.map((nodeReason) => `"${nodeReason}"`))})` : '';
  const effect = lasting
    ? `The job does not fit on the rest of ${partition}.`
    : 'There would be room for the job otherwise.';
  return {
    awaited: 'nodes that are out of service',
    because: `it needs nodes that are out of service`,
    rows: [{ label: 'Out of use', text: `${stateText}${note}. ${effect}` }],
  };
}

export function describeReservedNodes(
  { name, start, end, isMaintenance, nodes, durationSec }: BlockerOf<'reserved'>,
  { formatter }: MessageContext,
): BlockerMessage {
  const reservationName = isMaintenance ? 'maintenance' : `reservation ${name}`;
  const period = `from ${formatter.formatTime(start)} ${end >= NEVER ? 'on' : `to ${formatter.formatTime(end)}`}`;
  const overlapRow = {
    label: 'This job',
    text: `${formatMaxRuntime(durationSec)}, but only ${formatRoundedDuration(start - formatter.now)} are left before that. Slurm starts no job that could run into it.`,
  };
  return {
    awaited:
      start > formatter.now
        ? `the end of ${reservationName}, which its time limit would run into`
        : `the end of ${reservationName}`,
    because:
      start > formatter.now
        ? `its time limit is longer than the gaps that ${reservationName} leaves`
        : `${reservationName} keeps the nodes that it needs`,
    rows: [
      {
        label: isMaintenance ? 'Maintenance' : 'Reserved',
        text: `${nodes.length > 0 ? `${formatter.formatNodes(nodes)}, ` : ''}${period}`,
        location: `reservation ${name}`,
      },
      ...(start > formatter.now ? [overlapRow] : []),
    ],
  };
}

export function describeLicenses(
  { resource = '', limit = 0, used = 0, requested = 0, holders, completingCount, setting }: BlockerOf<'licenses'>,
  context: MessageContext,
): BlockerMessage {
  const externalCount =
    context.formatter.scenario.snapshot?.externalLicenses?.get(resource.slice('license/'.length)) ?? 0;
  const reservedCount = used - externalCount - completingCount - holders.reduce((sum, { amount }) => sum + amount, 0);
  const uses = [
    formatHolders(holders, context, resource),
    externalCount > 0 ? `${externalCount} held outside the jobs shown, as by a licence server's other clients` : '',
    completingCount > 0 ? `${completingCount} held by a job that is COMPLETING` : '',
    reservedCount > 0 ? `${reservedCount} kept by a reservation` : '',
  ];
  return {
    awaited: `${formatResourceName(resource)} to come free`,
    because: `it asks for ${formatQuantity(resource, requested)}, and the cluster has ${limit}`,
    rows: [
      {
        label: 'Licences',
        text: `the cluster has ${formatQuantity(resource, limit)}`,
        location: context.formatter.formatSettingSource(setting),
      },
      ...(used > 0 ? [{ label: 'In use', text: `${used}: ${uses.filter(Boolean).join(', ')}` }] : []),
      { label: 'This job', text: `needs ${requested} more.` },
    ],
  };
}

export function describeSwitches(
  { count: switchCount, until }: BlockerOf<'switches'>,
  { formatter }: MessageContext,
): BlockerMessage {
  const switchesText = switchCount === 1 ? 'one leaf switch' : `${switchCount} leaf switches`;
  const text = `there is room, but not under ${switchesText}, as --switches asks. Slurm enforces that ${formatter.formatRemainingTime(until)}.`;
  return { awaited: `nodes under ${switchesText}`, rows: [{ label: 'Switches', text }] };
}
