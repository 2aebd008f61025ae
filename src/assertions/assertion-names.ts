// Validates the names in an assertion. A `max` with a misspelt name would pass without testing anything.
import { admitUsers } from '../explain/hypothetical-job.ts';
import type { Assertion, JobSelection } from '../model/assertion.ts';
import { listGresTresNames } from '../model/gres-names.ts';
import type { Scenario } from '../model/scenario.ts';
import { BadValue, quoteInput, suggestName } from '../util/bad-value.ts';

/** Throws BadValue, with the assertion's file and line, for the first name that `scenario` lacks. */
export function checkAssertionNames(assertion: Assertion, scenario: Scenario): void {
  const path = `assertions.${assertion.name}`;
  const checkNames = (kind: string, names: readonly string[] | undefined, listValidNames: () => string[]): void => {
    const validNames = names?.length ? listValidNames() : [];
    const unknownName = names?.find((name) => !validNames.includes(name));
    if (unknownName === undefined) return;
    const source = scenario.sources.get(path);
    throw new BadValue(
      `${source ? `${source.file}:${source.line}: ` : ''}${path}: there is no ${kind} ${quoteInput(unknownName)}`,
      suggestName(unknownName, new Set(validNames)),
    );
  };
  const listNames = (records: readonly { readonly name: string }[]): string[] => records.map(({ name }) => name);
  const { partitions, qos, accounts, users = [] }: JobSelection = assertion;
  const resources = 'amounts' in assertion ? [...assertion.amounts.keys()] : [];
  checkNames('partition', partitions, () => listNames(scenario.partitions));
  checkNames('QOS', qos, () => listNames(scenario.qos));
  checkNames('account', accounts, () => listNames(scenario.accounts));
  checkNames('user', users, () => listNames(admitUsers(scenario, users).users));
  checkNames(
    'device or license',
    resources.filter((resource) => resource.includes('/')),
    () => [
      ...scenario.nodes.flatMap(({ Gres }) => Gres.flatMap(listGresTresNames)),
      ...scenario.config.Licenses.keys().map((name) => `license/${name.toLowerCase()}`),
    ],
  );
}
