// Judges slurmsim's account of one recording: against the Reasons that Slurm showed, and with parts of the model hidden.
import type { JobRecord } from '../recording.ts';
import type { Event, Scenario, Settings } from '../scenario.ts';
import type { AccountingRecording } from './record.ts';

interface Suggestion {
  set: string[];
  events: Event[];
}

export interface History {
  totalWaitSec: number;
  unexplainedWaitSec: number;
  suggestions: Suggestion[];
}

export interface Explanation {
  id: string;
  periods: { from: number; to: number; unexplained?: true; blockers: { kind: string; setting?: string }[] }[];
}

/** Each runs on `scenario`. For the first two, the log replaces its jobs. */
export interface Simulator {
  history(scenario: Scenario): History;
  why(scenario: Scenario, ids: string[]): Explanation[];
  run(scenario: Scenario, until: number): JobRecord[];
}

export interface HiddenCase {
  name: string;
  isFound: boolean;
  /** Whether other blockers still explain nearly all the waiting, so that no suggestion could explain more. */
  isMasked: boolean;
}

export interface Judgement extends Pick<History, 'totalWaitSec' | 'unexplainedWaitSec'> {
  /** The waiting for which Slurm showed a Reason other than None, and the part of it that has the same kind of cause. */
  reasonSec: number;
  agreeingSec: number;
  suggestionCount: number;
  hiddenCases: HiddenCase[];
}

const MIN_HIDDEN_SHARE = 0.1;
const MASKED_SHARE = 0.005;

/** The first match gives the kind. Slurm's code for "Nodes required…" and for a topology error is Resources. */
const KIND_BY_REASON: [RegExp, string][] = [
  [/^(?:Resources|Licenses|Nodes required|Insufficient resources|Exceeded maximum node)/, 'resources'],
  [/^Priority/, 'priority'],
  [/^(?:QOSNotAllowed|AccountNotAllowed|Partition|MaxMemPerLimit)/, 'partition'],
  [/^(?:QOS|Assoc|Max|JobArrayTaskLimit)/, 'limit'],
  [/^Dependency/, 'dependency'],
  [/^JobHeld/, 'hold'],
  [/^BeginTime/, 'begin-time'],
  [/^Reservation|maintenance/, 'reservation'],
  [/^ReqNodeNotAvail/, 'node-state'],
];

function compareReasons(
  { recording }: AccountingRecording,
  model: Scenario,
  simulator: Simulator,
): Pick<Judgement, 'reasonSec' | 'agreeingSec'> & { secondsBySetting: Map<string, number> } {
  const scenarioIds = new Map(
    Array.from(recording.views[0].output.matchAll(/^(\d+).*--comment=(\d+)/gm), ([, slurmId, id]) => [slurmId, id]),
  );
  const records = new Map(recording.jobs.map((job) => [job.id, job]));
  const waitingIds = new Set(recording.jobs.filter(({ reasons }) => reasons?.length).map(({ id }) => id.split('_')[0]));
  const slurmIds = [...scenarioIds].flatMap(([slurmId, id]) => (waitingIds.has(id) ? slurmId : []));
  const secondsBySetting = new Map<string, number>();
  let [reasonSec, agreeingSec] = [0, 0];
  for (const { id, periods } of slurmIds.length === 0 ? [] : simulator.why(model, slurmIds)) {
    const reasons = records.get(id.replace(/^\d+/, (slurmId) => scenarioIds.get(slurmId) ?? ''))?.reasons ?? [];
    for (const { from, to, unexplained, blockers } of periods.filter((period) => period.blockers.length > 0)) {
      for (const [index, [time, reason]] of reasons.entries()) {
        const overlapSec = Math.min(to, reasons[index + 1]?.[0] ?? to) - Math.max(from, time);
        if (overlapSec <= 0 || reason === 'None') continue;
        reasonSec += overlapSec;
        const [{ kind, setting = '' }] = blockers;
        if (unexplained || KIND_BY_REASON.find(([pattern]) => pattern.test(reason))?.[1] !== kind) continue;
        agreeingSec += overlapSec;
        secondsBySetting.set(setting, (secondsBySetting.get(setting) ?? 0) + overlapSec);
      }
    }
  }
  return { reasonSec, agreeingSec, secondsBySetting };
}

/** Removes the setting at `path`, and any event that changes it. */
function hideLimit(model: Scenario, path: string): Scenario {
  const [section, name, setting] = path.split('.') as ['qos' | 'accounts', string, string];
  const hidden = structuredClone(model);
  delete (hidden[section] as Record<string, Settings>)[name][setting];
  return { ...hidden, events: hidden.events?.filter(({ command }) => !command.includes(`${name} set ${setting}=`)) };
}

function namesLimit({ set, events }: Suggestion, path: string): boolean {
  const [, name, setting] = path.split('.');
  const pattern = new RegExp(`[ =]${name} .*\\b${setting}=`);
  return set.some((value) => value.startsWith(`${path}=`)) || events.some(({ command }) => pattern.test(command));
}

/** The nodes of `NodeName=gl[01-03,05],ga01` in the command. */
function listNodes({ command }: Event): string[] {
  const hostlist = /NodeName=([^\s']+)/.exec(command)?.[1] ?? '';
  return [...hostlist.matchAll(/([a-z]+)(?:\[([^\]]+)\]|(\d+))/g)].flatMap(([, prefix, ranges, single]) =>
    (ranges ?? single).split(',').flatMap((range) => {
      const [first, last = first] = range.split('-').map(Number);
      return Array.from({ length: last - first + 1 }, (_, index) => `${prefix}${first + index}`);
    }),
  );
}

function judgeHiddenCase(name: string, history: History, isRight: (suggestion: Suggestion) => boolean): HiddenCase {
  const isFound = history.suggestions.some(isRight);
  return { name, isFound, isMasked: !isFound && history.unexplainedWaitSec < MASKED_SHARE * history.totalWaitSec };
}

function sumWaitSec(jobs: readonly JobRecord[], until: number): number {
  return jobs.reduce((sum, { submit, start, end }) => sum + (start ?? end ?? until) - submit, 0);
}

function testHiddenOutages(
  { scenario, recording: { until } }: AccountingRecording,
  model: Scenario,
  simulator: Simulator,
): HiddenCase[] {
  const nodes = new Set(scenario.events?.flatMap(({ command }) => /NodeName=(\S+)/.exec(command)?.[1] ?? []));
  const computeWaitSec = (variant: Scenario): number =>
    sumWaitSec(
      simulator.run(variant, until).filter(({ state }) => state !== 'REJECTED'),
      until,
    );
  const waitSec = nodes.size === 0 ? 0 : computeWaitSec(scenario);
  return [...nodes].flatMap((hostlist) => {
    const isPartOfOutage = ({ command }: Event): boolean => command.includes(`NodeName=${hostlist} `);
    const hideOutage = (full: Scenario): Scenario => ({
      ...full,
      events: full.events?.filter((event) => !isPartOfOutage(event)),
    });
    if (waitSec - computeWaitSec(hideOutage(scenario)) < MIN_HIDDEN_SHARE * waitSec) return [];
    const hiddenNodes = new Set(scenario.events?.filter(isPartOfOutage).flatMap(listNodes));
    const isRight = ({ events }: Suggestion): boolean => {
      const suggestedNodes = events.flatMap(listNodes);
      return 2 * suggestedNodes.filter((node) => hiddenNodes.has(node)).length > suggestedNodes.length;
    };
    return judgeHiddenCase(`the outage of ${hostlist}`, simulator.history(hideOutage(model)), isRight);
  });
}

export function judgeRecording(accounting: AccountingRecording, simulator: Simulator): Judgement {
  // An administrator knows of these commands. Those for single jobs show only in the log.
  const events = accounting.scenario.events?.filter(({ command }) =>
    /NodeName=|^sacctmgr|create reservation/.test(command),
  );
  const model = { ...accounting.scenario, jobs: [], events };
  const { totalWaitSec, unexplainedWaitSec, suggestions } = simulator.history(model);
  const { secondsBySetting, ...agreement } = compareReasons(accounting, model, simulator);
  // Only the waiting for which Slurm showed a limit counts as caused by one.
  const limitCases = [...secondsBySetting].flatMap(([setting, waitSec]) => {
    if (!/^(?:qos|accounts)\./.test(setting) || waitSec < MIN_HIDDEN_SHARE * totalWaitSec) return [];
    return judgeHiddenCase(setting, simulator.history(hideLimit(model, setting)), (suggestion) =>
      namesLimit(suggestion, setting),
    );
  });
  return {
    totalWaitSec,
    unexplainedWaitSec,
    ...agreement,
    suggestionCount: suggestions.length,
    hiddenCases: [...limitCases, ...testHiddenOutages(accounting, model, simulator)],
  };
}
