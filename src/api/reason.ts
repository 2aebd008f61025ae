import type { Scenario } from '../model/scenario.ts';
import { createReasonData, type ReasonData, requireReason } from '../report/reasons/reason-lookup.ts';
import { assertArgument, assertScenario } from './arguments.ts';

/** What `why REASON` prints as JSON. With `scenario`, it has the site's values. */
export function explainReason(reason: string, scenario?: Scenario): ReasonData {
  assertArgument('reason', reason, 'a string');
  if (scenario !== undefined) assertScenario(scenario);
  return createReasonData(requireReason(reason), scenario);
}
