// Something that the model may lack, and the events that add it to a scenario.

import type { LimitName } from '../../model/accounting.ts';
import type { NodeIndex } from '../../model/cluster.ts';
import type { Command, Event } from '../../model/command.ts';
import type { Scenario } from '../../model/scenario.ts';
import { type Instant, UNLIMITED } from '../../model/units.ts';
import type { LimitOwner } from '../limit-owner.ts';

interface HypothesisBase {
  /** Absent if it holds from the start of the log, or until its end. */
  readonly from?: Instant;
  readonly to?: Instant;
  /** The unexplained wait that it may explain. Only a replay can tell. */
  readonly estimatedWaitSec: number;
  /** A factor around 1, from the evidence other than that wait. It ranks hypotheses that explain about as much. */
  readonly plausibility: number;
}

export interface LimitHypothesis extends HypothesisBase {
  readonly kind: 'limit';
  readonly owner: LimitOwner;
  /** Set if `owner` is a new QOS for this partition. */
  readonly partition?: string;
  readonly setting: LimitName;
  /** Absent for a limit on jobs or on time. */
  readonly resource?: string;
  /** The highest usage at any recorded start, which is the lowest limit that contradicts none. */
  readonly value: number;
  /** The highest limit that explains as much. */
  readonly maxValue: number;
  /** The number of recorded starts at which the usage was within one such job of `value`. */
  readonly peakStartCount: number;
  /** The number of times at which a job that it would block started as soon as the usage had fallen. */
  readonly releaseCount: number;
  /** Set if the log has this Reason for a job that the limit would explain. */
  readonly recordedReason?: string;
}

export interface OutageHypothesis extends HypothesisBase {
  readonly kind: 'outage';
  readonly nodes: readonly NodeIndex[];
  readonly from: Instant;
}

export type Hypothesis = LimitHypothesis | OutageHypothesis;

export function compareHypotheses(a: Hypothesis, b: Hypothesis): number {
  return b.estimatedWaitSec * b.plausibility - a.estimatedWaitSec * a.plausibility;
}

/** The value that `scenario` gives the limit, or UNLIMITED. */
function getConfiguredValue({ qos, accounts, users }: Scenario, { owner, setting, resource }: LimitHypothesis): number {
  const hasName = ({ name }: { name: string }): boolean => name === owner.name;
  const settings = {
    qos: () => qos.find(hasName),
    account: () => accounts.find(hasName),
    user: () => users.find(hasName)?.associations.find(({ Account }) => Account === owner.account),
  }[owner.kind]() as Partial<Record<LimitName, number | ReadonlyMap<string, number>>> | undefined;
  const value = settings?.[setting];
  return (typeof value === 'object' ? value.get(resource as string) : value) ?? UNLIMITED;
}

function createLimitCommand({ owner, setting, resource }: LimitHypothesis, value: number): Command {
  const changes = {
    [setting]: resource !== undefined ? new Map([[resource, value]]) : value === UNLIMITED ? null : value,
  };
  if (owner.kind === 'user')
    return { kind: 'modify-association', users: [owner.name], account: owner.account, changes };
  return { kind: owner.kind === 'qos' ? 'modify-qos' : 'modify-account', names: [owner.name], changes };
}

/** The commands that begin and end the hypothesis. The first has no time if it holds from the start of the log. */
export function listCommands(hypothesis: Hypothesis, scenario: Scenario): { at?: Instant; command: Command }[] {
  const createCommand = (isEnd: boolean): Command =>
    hypothesis.kind === 'outage'
      ? { kind: 'update-nodes', nodes: hypothesis.nodes, state: isEnd ? 'RESUME' : 'DRAIN', changes: {} }
      : createLimitCommand(hypothesis, isEnd ? getConfiguredValue(scenario, hypothesis) : hypothesis.value);
  const { from, to } = hypothesis;
  return [
    { at: from, command: createCommand(false) },
    ...(to === undefined ? [] : [{ at: to, command: createCommand(true) }]),
  ];
}

export function applyHypothesis(scenario: Scenario, hypothesis: Hypothesis): Scenario {
  const events = listCommands(hypothesis, scenario).map(({ at = 0, command }): Event => ({ at, command, text: '' }));
  const extended = { ...scenario, events: [...scenario.events, ...events] };
  if (hypothesis.kind === 'outage' || hypothesis.partition === undefined) return extended;
  const { name } = hypothesis.owner;
  return {
    ...extended,
    qos: [...scenario.qos, { name, Flags: [], GraceTime: 0, Preempt: [], Priority: 0, UsageFactor: 1 }],
    partitions: scenario.partitions.map((partition) =>
      partition.name === hypothesis.partition ? { ...partition, QOS: name } : partition,
    ),
  };
}
