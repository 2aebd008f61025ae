import { createScenarioSchema } from '../scenario/schema.ts';

/** The JSON Schema of scenarios. */
export function schema(): object {
  return createScenarioSchema();
}
