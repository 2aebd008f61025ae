// The differential test of `history`. See docs/real-slurm.md.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SLURMSIM } from '../agreement.ts';
import { printScenario, type Scenario } from '../scenario.ts';
import { type Judgement, judgeRecording, type Simulator } from './judge.ts';
import { recordAccounting } from './record.ts';

export interface HistoryTestOptions {
  from: number;
  count: number;
  without?: string[];
  directory: string;
}

const TARGETS = { explained: 0.95, agreeing: 0.9, found: 0.9, withSuggestion: 0.05 };

/** The last column is the only one that can contain `|`. */
function removeColumns(output: string, names: readonly string[]): string {
  const rows = output
    .trimEnd()
    .split('\n')
    .map((line) => line.split('|'));
  const [headings] = rows;
  const isKept = (_: string, index: number): boolean => !names.includes(headings[Math.min(index, headings.length - 1)]);
  return rows.map((cells) => `${cells.filter(isKept).join('|')}\n`).join('');
}

function createSimulator(directory: string, sacctOutput: string): Simulator {
  const [file, trace] = ['model.yaml', 'sacct.txt'].map((name) => join(directory, name));
  writeFileSync(trace, sacctOutput);
  const runCommand = (command: string, scenario: Scenario, ...args: string[]): string => {
    writeFileSync(file, printScenario(scenario, 'The model under test'));
    return execFileSync(process.execPath, [SLURMSIM, command, file, ...args, '--format', 'json'], {
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
      stdio: 'pipe',
    });
  };
  return {
    history: (scenario) => JSON.parse(runCommand('history', scenario, '--trace', trace)),
    why: (scenario, ids) => JSON.parse(runCommand('why', scenario, ...ids, '--trace', trace)).jobs,
    run: (scenario, until) => JSON.parse(runCommand('run', scenario, '--until', `${until}s`)).jobs,
  };
}

const formatShare = (part: number, whole: number): string => `${((100 * part) / (whole || 1)).toFixed(1)}%`;

function formatJudgement({
  totalWaitSec,
  unexplainedWaitSec,
  agreeingSec,
  reasonSec,
  suggestionCount,
  hiddenCases,
}: Judgement): string {
  return [
    `${formatShare(totalWaitSec - unexplainedWaitSec, totalWaitSec)} explained`,
    `${formatShare(agreeingSec, reasonSec)} by Slurm's cause`,
    ...(suggestionCount > 0 ? [`${suggestionCount} FALSE SUGGESTIONS`] : []),
    ...hiddenCases.map(
      ({ name, isFound, isMasked }) => `${isFound ? 'found' : 'MISSED'} ${name}${isMasked ? ' (masked)' : ''}`,
    ),
  ].join('; ');
}

/** Prints the totals, and returns whether they meet TARGETS. */
function reportTotals(judgements: readonly Judgement[]): boolean {
  const sum = (getValue: (judgement: Judgement) => number): number =>
    judgements.reduce((total, judgement) => total + getValue(judgement), 0);
  const totalWaitSec = sum((judgement) => judgement.totalWaitSec);
  const explainedSec = totalWaitSec - sum(({ unexplainedWaitSec }) => unexplainedWaitSec);
  const [agreeingSec, reasonSec] = [sum((judgement) => judgement.agreeingSec), sum((judgement) => judgement.reasonSec)];
  const cases = judgements.flatMap(({ hiddenCases }) => hiddenCases);
  const foundCount = cases.filter(({ isFound }) => isFound).length;
  const falseCount = judgements.filter(({ suggestionCount }) => suggestionCount > 0).length;
  console.log(`
explained          ${formatShare(explainedSec, totalWaitSec)} of ${Math.round(totalWaitSec / 3600)} hours
by Slurm's cause   ${formatShare(agreeingSec, reasonSec)} of ${Math.round(reasonSec / 3600)} hours
hidden and found   ${foundCount}/${cases.length}; ${cases.filter(({ isMasked }) => isMasked).length} others leave no waiting unexplained
with a suggestion  ${falseCount}/${judgements.length} true models`);
  return (
    totalWaitSec > 0 &&
    explainedSec >= TARGETS.explained * totalWaitSec &&
    agreeingSec >= TARGETS.agreeing * reasonSec &&
    foundCount >= TARGETS.found * cases.length &&
    falseCount <= TARGETS.withSuggestion * judgements.length
  );
}

export function runHistoryTest({ from, count, without = [], directory }: HistoryTestOptions): boolean {
  mkdirSync(directory, { recursive: true });
  const judgements = Array.from({ length: count }, (_, index) => {
    const accounting = recordAccounting(from + index, directory);
    const simulator = createSimulator(directory, removeColumns(accounting.recording.views[0].output, without));
    const judgement = judgeRecording(accounting, simulator);
    console.log(`seed ${from + index}: ${formatJudgement(judgement)}`);
    return judgement;
  });
  return reportTotals(judgements);
}
