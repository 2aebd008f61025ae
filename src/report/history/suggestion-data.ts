// Suggestions as plain data: what to add to the scenario, and the evidence for it.
import { type Hypothesis, type LimitHypothesis, listCommands } from '../../explain/history/hypothesis.ts';
import type { Suggestion } from '../../explain/history/suggestions.ts';
import { getOwnerPath } from '../../explain/limit-owner.ts';
import type { Scenario } from '../../model/scenario.ts';
import { MINUTE } from '../../model/units.ts';
import { formatDate } from '../../slurm/calendar.ts';
import { formatCommandArgs } from '../../slurm/commands/format.ts';
import { formatDuration } from '../../slurm/duration.ts';
import { NodeNames } from '../../slurm/node-names.ts';
import { formatTresLimit } from '../../slurm/tres.ts';
import { formatCount, formatPercent } from '../format.ts';
import { formatShellCommand } from '../why/fix-commands.ts';
import { capitalize } from '../why/formatters.ts';
import { formatTotalWait } from './cause-messages.ts';

export interface SuggestionData {
  readonly summary: string;
  readonly evidence: string;
  /** By how much it reduces the unexplained wait, after the suggestions before it. */
  readonly waitSec: number;
  /** Values for `--set`, each `PATH=VALUE`. */
  readonly set: readonly string[];
  /** Entries to append to the scenario's `events`. */
  readonly events: readonly { readonly at: string; readonly command: string }[];
  /** Set if it explains the same waiting as the suggestion before it, so that only one of them is needed. */
  readonly alternative?: true;
}

const MAX_HOSTLIST_LENGTH = 40;

function formatLimitValue({ resource, setting }: LimitHypothesis, value: number): string {
  if (resource !== undefined) return formatTresLimit(new Map([[resource, value]]));
  return setting === 'MaxWall' ? formatDuration(value * MINUTE) : String(value);
}

function formatAssignment(limit: LimitHypothesis): string {
  return `${getOwnerPath(limit.owner)}.${limit.setting}=${formatLimitValue(limit, limit.value)}`;
}

function formatDates({ from, to }: Hypothesis, scenario: Scenario): string {
  return [
    from !== undefined && ` from ${formatDate(from, scenario)}`,
    to !== undefined && ` until ${formatDate(to, scenario)}`,
  ]
    .filter(Boolean)
    .join('');
}

function formatNodeNames(indices: readonly number[], nodes: NodeNames): string {
  const hostlist = nodes.format(indices);
  if (hostlist.length > MAX_HOSTLIST_LENGTH) return formatCount(indices.length, 'node');
  return `${indices.length === 1 ? 'node' : 'nodes'} ${hostlist}`;
}

function describeLimit(limit: LimitHypothesis, scenario: Scenario): { claim: string; evidence: string } {
  const { owner, partition, setting, value, maxValue, peakStartCount, releaseCount, recordedReason } = limit;
  const ownerName =
    partition === undefined ? `${owner.kind === 'qos' ? 'QOS' : owner.kind} ${owner.name}` : `partition ${partition}`;
  const sentences = [
    `Jobs that had free nodes waited whenever they would have exceeded it. No recorded start exceeds it, and ${formatCount(peakStartCount, 'start')} left no room for another such job.`,
    releaseCount > 0 && `A waiting job started as soon as the usage fell, ${formatCount(releaseCount, 'time')}.`,
    maxValue > value && `Any value up to ${formatLimitValue(limit, maxValue)} fits as well.`,
    recordedReason !== undefined && `Slurm recorded the Reason ${recordedReason}.`,
  ];
  return {
    claim: `the ${ownerName} seems to have had ${setting}=${formatLimitValue(limit, value)}${formatDates(limit, scenario)}`,
    evidence: sentences.filter(Boolean).join(' '),
  };
}

/** `--set` would apply to every association of a user, so a user who has several gets an event. */
function isSettable(hypothesis: Hypothesis, { users }: Scenario): hypothesis is LimitHypothesis {
  if (hypothesis.kind !== 'limit' || (hypothesis.from ?? hypothesis.to) !== undefined) return false;
  const { kind, name } = hypothesis.owner;
  return kind !== 'user' || users.find((user) => user.name === name)?.associations.length === 1;
}

export function createSuggestionData(
  { hypothesis, explainedWaitSec, isAlternative }: Suggestion,
  totalWaitSec: number,
  scenario: Scenario,
): SuggestionData {
  const nodes = new NodeNames(scenario.nodes);
  const hasNodeLists = scenario.logRows?.some(({ nodeList }) => nodeList !== '');
  const context = { nodes, calendar: scenario, clusterName: scenario.config.ClusterName };
  const { claim, evidence } =
    hypothesis.kind === 'limit'
      ? describeLimit(hypothesis, scenario)
      : {
          claim: `${formatNodeNames(hypothesis.nodes, nodes)} seem${hypothesis.nodes.length === 1 ? 's' : ''} to have been out of service or reserved${formatDates(hypothesis, scenario)}`,
          evidence: `Waiting jobs would have fitted there, and none started there. The outage may have begun earlier${hypothesis.to === undefined ? '' : ' and ended later'}.${hasNodeLists ? '' : ' The log does not list nodes, so it may have been of other, equal ones.'}`,
        };
  const events = listCommands(hypothesis, scenario).map(({ at = 0, command }) => {
    const reasonArgs = command.kind === 'update-nodes' && command.state === 'DRAIN' ? ['Reason=inferred'] : [];
    return {
      at: formatDate(at, scenario),
      command: formatShellCommand([...formatCommandArgs(command, context), ...reasonArgs]),
    };
  });
  const set = isSettable(hypothesis, scenario) ? [formatAssignment(hypothesis)] : [];
  const usesEvents = set.length === 0;
  if (hypothesis.kind === 'limit' && hypothesis.partition !== undefined) {
    if (usesEvents) set.push(`qos.${hypothesis.owner.name}={}`);
    set.push(`partitions.${hypothesis.partition}.QOS=${hypothesis.owner.name}`);
  }
  return {
    summary: `${isAlternative ? `Or ${claim}` : capitalize(claim)}. That would explain ${formatTotalWait(explainedWaitSec)} of waiting (${formatPercent(explainedWaitSec / totalWaitSec)}).`,
    evidence,
    waitSec: explainedWaitSec,
    set,
    events: usesEvents ? events : [],
    ...(isAlternative && { alternative: true }),
  };
}
