// The settings for power saving, and for the time that a node needs before and after a job. Durations are in seconds.
import { UNLIMITED } from './units.ts';

/** An item of SuspendExcNodes. */
export interface SuspendExclusion {
  readonly nodes: readonly string[];
  /** How many of `nodes` stay powered up; all if absent. */
  readonly count?: number;
}

export type SuspendExcState = 'DOWN' | 'DRAIN' | 'MAINTENANCE' | 'RESERVED';

/** A node takes the largest value that its partitions set, or else that of the cluster. */
export interface PowerTimes {
  /** The idle time after which a node is powered down; UNLIMITED for never. */
  readonly SuspendTime: number;
  readonly SuspendTimeout: number;
  readonly ResumeTimeout: number;
}

export interface NodeLifecycleConfig extends PowerTimes {
  /** These three are not settings of Slurm. They state how long the site's programs take. */
  readonly BootDuration: number;
  readonly PrologDuration: number;
  readonly EpilogDuration: number;
  readonly CompleteWait: number;
  /** Nodes per minute; 0 for no limit. */
  readonly ResumeRate: number;
  readonly SuspendRate: number;
  readonly SlurmctldParameters: { readonly idle_on_node_suspend: boolean };
  readonly SuspendExcNodes: readonly SuspendExclusion[];
  readonly SuspendExcParts: readonly string[];
  readonly SuspendExcStates: readonly SuspendExcState[];
}

/** Whether the cluster, a partition or a node has a finite SuspendTime, which enables power saving. */
export function hasSuspendTime(setup: {
  readonly config: PowerTimes;
  readonly partitions: readonly Partial<PowerTimes>[];
  readonly nodes: readonly Partial<PowerTimes>[];
}): boolean {
  const isSet = ({ SuspendTime = UNLIMITED }: Partial<PowerTimes>): boolean => SuspendTime !== UNLIMITED;
  return isSet(setup.config) || setup.partitions.some(isSet) || setup.nodes.some(isSet);
}

export type PowerState = 'POWERED_DOWN' | 'POWERING_DOWN' | 'POWERING_UP';
/** POWER_DOWN marks a node that is up, and is powered down as soon as it is idle. */
export type InitialPowerState = PowerState | 'POWER_DOWN';
export type PowerCommand = 'POWER_UP' | 'POWER_DOWN' | 'POWER_DOWN_ASAP' | 'POWER_DOWN_FORCE';
