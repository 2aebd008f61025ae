import { BUNDLED_SCENARIOS } from '../scenario/bundled.ts';

/** The bundled scenarios, which `load` takes by `name`. */
export function examples(): { name: string; summary: string }[] {
  return BUNDLED_SCENARIOS.map(({ name, summary }) => ({ name, summary }));
}
