// PreemptMode, of the cluster, a partition or a QOS.
import { type ClusterPreemptMode, isGangEnabled, type PreemptMode } from '../../model/config.ts';
import type { Scenario } from '../../model/scenario.ts';
import { BadValue } from '../../util/bad-value.ts';
import { createFlagsType } from './keywords.ts';
import { reportUnmodelled, type UnmodelledFeature, type ValueType } from './table.ts';
import { createOptionalType } from './values.ts';

/** Each of these also changes the start times of preemptors, so it is not scoped to a partition or QOS. */
const PRIORITY_PREEMPTION: UnmodelledFeature = { feature: 'preemption by job priority', affects: 'timing', scope: {} };
const QOS_SUSPENSION: UnmodelledFeature = {
  feature: 'the time-slicing that suspension by QOS causes',
  affects: 'timing',
  scope: {},
};

export const UNMODELLED_QOS_PREEMPT_MODES = {
  SUSPEND: QOS_SUSPENSION,
  ON: QOS_SUSPENSION,
  GANG: QOS_SUSPENSION,
  PRIORITY: PRIORITY_PREEMPTION,
};

/** Whether two jobs of one partition can have the same core, and then take turns. */
function canTimeSlice({ config, partitions, events }: Scenario): boolean {
  return (
    partitions.some(({ OverSubscribe }) => Number(OverSubscribe.split(':')[1]) > 1) ||
    (config.PreemptType === 'preempt/qos' && config.PreemptMode.endsWith('SUSPEND')) ||
    events.some(({ command }) => command.kind === 'resume')
  );
}

const GANG_FEATURES: readonly UnmodelledFeature[] = [
  { feature: 'time-slicing between the jobs of a partition', affects: 'timing', scope: {}, appliesTo: canTimeSlice },
  {
    feature: 'a change of PreemptMode to or from GANG',
    affects: 'timing',
    scope: {},
    appliesTo: ({ events }) =>
      events.some(({ command }) => command.kind === 'reconfigure' && 'PreemptMode' in command.changes),
  },
  {
    feature: 'gang scheduling with heterogeneous jobs',
    affects: 'timing',
    scope: {},
    appliesTo: ({ jobs }) => jobs.some(({ request }) => request.laterComponents !== undefined),
  },
  {
    feature: 'gang scheduling under select/linear',
    affects: 'timing',
    scope: {},
    appliesTo: ({ config }) => config.SelectType === 'select/linear',
  },
];

const FLAGS_TYPE = createFlagsType(['OFF', 'CANCEL', 'REQUEUE', 'SUSPEND', 'GANG'], {
  aliases: { CLUSTER: 'OFF', ON: 'SUSPEND' },
  unmodelled: { PRIORITY: PRIORITY_PREEMPTION, WITHIN: { feature: 'WITHIN outside a QOS', affects: 'timing' } },
});

const SUSPENSION_WITHOUT_GANG: UnmodelledFeature = {
  feature: "suspension without GANG in the cluster's PreemptMode",
  affects: 'timing',
  scope: {},
  appliesTo: ({ config }) => !isGangEnabled(config),
};

const UNSET = /^(?:|\(null\))$/;

/** Slurm ignores GANG on a partition. */
export const PARTITION_PREEMPT_MODE_TYPE: ValueType<PreemptMode> = createOptionalType(UNSET, {
  parse(text, context) {
    const mode = FLAGS_TYPE.parse(text, context)?.find((flag) => flag !== 'GANG') ?? 'OFF';
    if (mode === 'SUSPEND') reportUnmodelled(SUSPENSION_WITHOUT_GANG, mode, context);
    return mode;
  },
  format: String,
  choices: ['OFF', 'CANCEL', 'REQUEUE', 'SUSPEND'],
});

export const CLUSTER_PREEMPT_MODE_TYPE: ValueType<ClusterPreemptMode> = createOptionalType(UNSET, {
  parse(text, context) {
    const flags = FLAGS_TYPE.parse(text, context) ?? [];
    const mode = flags.find((flag) => flag !== 'GANG') ?? 'OFF';
    if (!flags.includes('GANG')) {
      if (mode === 'SUSPEND') throw new BadValue('PreemptMode=SUSPEND requires GANG', 'write SUSPEND,GANG');
      return mode;
    }
    for (const feature of GANG_FEATURES) reportUnmodelled(feature, 'GANG', context);
    return mode === 'OFF' ? 'GANG' : `GANG,${mode}`;
  },
  format: String,
  choices: ['OFF', 'CANCEL', 'REQUEUE', 'SUSPEND,GANG'],
});
