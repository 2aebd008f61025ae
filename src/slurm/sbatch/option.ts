// The descriptor of an sbatch, salloc or srun option.
import type { Caveat } from '../../model/caveat.ts';
import type { Release } from '../../model/release.ts';
import type { MalformedOption, Request, Resources } from '../../model/request.ts';
import type { RequestField } from '../../model/rule.ts';
import type { OptionSyntax } from '../getopt.ts';
import type { Clock } from '../time-spec.ts';

/** A partial request with the fields of `resources` flattened into it. */
export type RequestFields = Partial<Omit<Request, 'resources'> & Resources>;

export interface OptionContext extends Clock {
  readonly release: Release;
  /** SchedulerParameters=extra_constraints. */
  readonly hasExtraConstraints?: boolean;
  readonly client?: Request['client'];
  /** Overrides `expandDistinctHosts`, for callers whose jobs may repeat one long hostlist. */
  readonly expandHosts?: (hostlist: string) => readonly string[];
  /** Returns the text of a file that an option names, or undefined if it cannot be read. */
  readonly readFile?: (path: string) => string | undefined;
}

/** An option is modelled (`read`), a caveat (`getCaveat`), or inert (`inertReason`). */
export interface SbatchOption extends OptionSyntax {
  /** The commands that accept the option; absent if all three do. */
  readonly clients?: readonly string[];
  /** The name of the option that it is a synonym of. */
  readonly aliasOf?: string;
  /** Validates `value`, and returns the fields that it sets. An undefined field is unset. */
  readonly read?: (value: string, context: OptionContext) => RequestFields;
  /** The field that a rule tests to detect this option. */
  readonly field?: RequestField;
  /** The value to use if the option is given without one. */
  readonly implicitValue?: string;
  /** Set where slurmctld, not sbatch, validates the value. */
  readonly malformed?: MalformedOption;
  /** Whether sbatch validates only the value that takes effect. `malformed` implies it. */
  readonly isDeferred?: boolean;
  /** The caveat's message, if this value can affect scheduling in a way that is not modelled. */
  readonly getCaveat?: (value: string, context: OptionContext) => string | false;
  /** What that caveat can change, if not every result. */
  readonly affects?: Caveat['affects'];
  /** Why no valid value can affect scheduling. */
  readonly inertReason?: string;
}

/**
 * `name`, `name=` (requires a value) or `name[=]` (optional value). A short form may precede it, and the commands that
 * have it may follow: `o|output=@sbatch,srun`.
 */
export function parseOptionSpec(spec: string): SbatchOption {
  const [, short, name, value, clients] = /^(?:(\w)\|)?([\w-]+)([^@]*)(?:@(.*))?$/.exec(spec) ?? [];
  return {
    name,
    short,
    value: value === '' ? 'none' : value === '=' ? 'required' : 'optional',
    clients: clients?.split(','),
  };
}
