// Runs a query as its command does, and returns what the command prints.
import { computeCheck } from '../api/check.ts';
import { computeIdle } from '../api/idle.ts';
import { limits } from '../api/limits.ts';
import { listScriptDiagnostics } from '../api/script-diagnostics.ts';
import { computeWhy } from '../api/why.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { collectBlocks } from '../report/blocks.ts';
import { renderRecordedWaits } from '../report/history/recorded-text.ts';
import { joinSections } from '../report/layout.ts';
import { renderLimits } from '../report/limits/limits-text.ts';
import type { Style } from '../report/style.ts';
import { renderCheck } from '../report/why/check-text.ts';
import { MAX_JOBS_IN_FULL, renderExplanations } from '../report/why/groups-text.ts';
import { renderIdle } from '../report/why/idle-text.ts';
import { isCommandList } from '../slurm/sbatch/command-list.ts';
import { BadValue } from '../util/bad-value.ts';
import type { CommandName, Fields, QueryResult } from './query.ts';

interface Target {
  readonly scenario: Scenario;
  readonly at?: Instant;
}

const COMMANDS: { readonly [Name in CommandName]: (fields: Fields<Name>, target: Target) => QueryResult } = {
  check({ script, sbatch, ...otherFields }, { scenario, at }) {
    const hasScript = script.trim() !== '';
    const givenOptions = Object.entries(otherFields).map(([name, value]) => [name, value.trim() || undefined]);
    const options = { ...Object.fromEntries(givenOptions), script: hasScript ? script : undefined, sbatch, at };
    const result = computeCheck(scenario, options, { isHasty: true });
    return {
      blocks: collectBlocks((style) => renderCheck(result, result.scenario, style)),
      tone: result.hasFailed
        ? 'failure'
        : result.explanation.verdict === 'started' && result.explanation.caveats.length === 0
          ? 'success'
          : undefined,
      diagnostics: hasScript && !isCommandList(script) ? listScriptDiagnostics(result, script, sbatch) : [],
    };
  },
  why({ job }, { scenario, at }) {
    const { explanations, recorded } = computeWhy(
      scenario,
      { jobs: job.trim().split(/\s+/), at },
      { maxFixSearchCount: MAX_JOBS_IN_FULL, isLookaheadLimited: true },
    );
    const renderResult = (style: Style): string =>
      joinSections(
        recorded?.explanations.length ? renderRecordedWaits(recorded, style) : '',
        renderExplanations(explanations, scenario, style, MAX_JOBS_IN_FULL, ''),
      );
    return { blocks: collectBlocks(renderResult) };
  },
  idle(_, { scenario, at }) {
    const result = computeIdle(scenario, at);
    return { blocks: collectBlocks((style) => renderIdle(result.report, scenario, result.at, style)) };
  },
  limits(fields, { scenario, at }) {
    const user = fields.user.trim() || undefined;
    return { blocks: collectBlocks((style) => renderLimits(limits(scenario, { user, at }), user, style)) };
  },
};

/** Invalid input is a result too. Any other error is a bug, and is thrown. */
export function runCommand<Name extends CommandName>(command: Name, fields: Fields<Name>, target: Target): QueryResult {
  try {
    return COMMANDS[command](fields, target);
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    const help = error.help === undefined ? [] : [{ kind: 'row', label: 'Help', text: error.help } as const];
    return { tone: 'failure', blocks: [{ kind: 'heading', text: `Error: ${error.message}` }, ...help] };
  }
}
