// Builds a request from options. A later option replaces an earlier one.

import type { Caveat } from '../../model/caveat.ts';
import type {
  EnvironmentOption,
  MalformedOption,
  OptionValue,
  OverriddenOption,
  ParseError,
  Request,
  Resources,
} from '../../model/request.ts';
import type { RequestPatch } from '../../model/rule.ts';
import type { Setup } from '../../model/scenario.ts';
import { BadValue } from '../../util/bad-value.ts';
import { TotalLimitError } from '../size-limits.ts';
import { isInherited } from './components.ts';
import { checkConsistency, resolveConflicts, resolveHint } from './conflicts.ts';
import type { OptionContext, RequestFields, SbatchOption } from './option.ts';
import { formatBadValue, SbatchError } from './sbatch-error.ts';

/** The fields of `Request` that are not in `resources`. */
const TOP_LEVEL_FIELDS: Record<Exclude<keyof Request, 'resources'>, true> = {
  name: true,
  partitions: true,
  account: true,
  qos: true,
  qosChoice: true,
  reservation: true,
  timeLimitMin: true,
  timeMinMin: true,
  begin: true,
  deadline: true,
  hold: true,
  nice: true,
  dependency: true,
  killOnInvalidDependency: true,
  array: true,
  licenses: true,
  licenseChoice: true,
  client: true,
  requeue: true,
  noKill: true,
  laterComponents: true,
  malformed: true,
  sbatchErrors: true,
  script: true,
  args: true,
  environment: true,
  scriptText: true,
  optionValues: true,
  filterReport: true,
  overridden: true,
  ignoredDirectives: true,
  parseErrors: true,
};

/** Moves the resource fields under `resources`. An undefined field becomes `unsetValue`, or is omitted without one. */
export function nestFields(fields: RequestFields, unsetValue?: null): RequestPatch {
  const resources: Record<string, unknown> = {};
  const request: Record<string, unknown> = { resources };
  for (const field in fields) {
    const value = fields[field as keyof RequestFields] ?? unsetValue;
    if (value !== undefined) (field in TOP_LEVEL_FIELDS ? request : resources)[field] = value;
  }
  return request as { resources: Resources };
}

export interface SubmitContext extends OptionContext {
  /** The environment that sbatch runs in. */
  readonly environment?: Readonly<Record<string, string | undefined>>;
  /** Treats even a likely misspelling as a plugin option. Set it when the cluster's sbatch has accepted the job. */
  readonly acceptsUnknownOptions?: boolean;
  /** Sets the request's `scriptText` and `optionValues`. */
  readonly keepsText?: boolean;
}

/** The fields of a SubmitContext that follow from the cluster. */
export function getClusterContext({
  release,
  config,
  jobSubmit,
}: Pick<Setup, 'release' | 'config' | 'jobSubmit'>): Pick<
  SubmitContext,
  'release' | 'keepsText' | 'hasExtraConstraints'
> {
  return {
    release,
    keepsText: jobSubmit !== undefined,
    hasExtraConstraints: config.SchedulerParameters.extra_constraints,
  };
}

export interface GivenOption extends OptionValue {
  readonly option: SbatchOption;
  /** The environment variable that set the option, if any. */
  readonly variable: string | undefined;
  readonly isInherited?: boolean;
  fields: RequestFields;
}

export class RequestBuilder {
  readonly caveats: Caveat[] = [];
  /** The last occurrence of each option, by long name and in the order given. */
  readonly #given = new Map<string, GivenOption>();
  readonly #replaced: GivenOption[] = [];
  readonly #context: OptionContext;

  constructor(context: OptionContext) {
    this.#context = context;
  }

  /** Starts with the options that carry over from the previous component of a heterogeneous job. */
  inheritOptions(previous: RequestBuilder): void {
    for (const [name, given] of previous.#given)
      if (isInherited(given.option)) this.#given.set(name, { ...given, isInherited: true });
  }

  /** Throws SbatchError for a value that sbatch validates at once. */
  addOption(option: SbatchOption, text: string | undefined, source: OptionValue['source'], variable?: string): void {
    const value = text || (option.implicitValue ?? '');
    const given: GivenOption = { option, value, source, variable, fields: {} };
    const name = option.aliasOf ?? option.name;
    const previous = this.#given.get(name);
    if (previous !== undefined && !previous.isInherited) this.#replaced.push(previous);
    this.#given.delete(name);
    this.#given.set(name, given);
    if (!isDeferred(option)) this.#readFields(given);
  }

  /** Adds an option of a later component, unless this one has its own value or an option that excludes it. */
  addDefault(option: SbatchOption, text: string | undefined): void {
    const names = option.name === 'mem' ? ['mem', 'mem-per-cpu', 'mem-per-gpu'] : [option.aliasOf ?? option.name];
    if (isInherited(option) && !names.some((name) => this.#given.has(name)))
      this.addOption(option, text, 'command-line');
  }

  removeOption(name: string): void {
    this.#given.delete(name);
  }

  /** Undefined if the option has not been given. */
  getValue(name: string): string | undefined {
    return this.#given.get(name)?.value;
  }

  listValues(): Map<string, string> {
    const values = new Map<string, string>();
    for (const [name, { value }] of this.#given) values.set(name, value);
    return values;
  }

  /** Call once, after the last option. */
  build(): RequestPatch {
    const given = this.#given;
    for (const name of resolveHint(given)) given.delete(name);
    const parseErrors = this.#readDeferredOptions();
    for (const name of resolveConflicts(given, this.#context)) given.delete(name);
    const fields: RequestFields = {};
    for (const { option, value, fields: optionFields } of given.values()) {
      Object.assign(fields, optionFields);
      const message = option.getCaveat?.(value, this.#context);
      const { name, affects } = option;
      if (message) this.caveats.push({ setting: `--${name}`, message, ...(affects && { affects }) });
    }
    checkConsistency(given, fields, this.#context);
    if (parseErrors !== undefined) Object.assign(fields, { parseErrors, malformed: Object.keys(parseErrors) });
    return nestFields(fields);
  }

  /** The variables in effect that can affect scheduling. */
  listEnvironmentOptions(): EnvironmentOption[] {
    const options: EnvironmentOption[] = [];
    for (const { option, value, variable } of this.#given.values())
      if (variable !== undefined && !option.inertReason) options.push({ variable, value, option: option.name });
    return options;
  }

  /** The discarded values that could have affected scheduling. */
  listOverriddenOptions(): OverriddenOption[] {
    return this.#replaced.flatMap(({ option, value, source }) => {
      const name = option.aliasOf ?? option.name;
      const effective = this.#given.get(name);
      if (effective === undefined || effective.value === value || option.inertReason) return [];
      return {
        option: name,
        discarded: { value, source },
        effective: { value: effective.value, source: effective.source },
      };
    });
  }

  #readFields(given: GivenOption): void {
    try {
      given.fields = given.option.read?.(given.value, this.#context) ?? {};
    } catch (error) {
      if (error instanceof SbatchError && given.variable !== undefined)
        error.parseError = { ...error.parseError, message: `${error.parseError.message} (from ${given.variable})` };
      throw error;
    }
  }

  /** Returns the errors that slurmctld reports, if there are any. */
  #readDeferredOptions(): Partial<Record<MalformedOption, ParseError>> | undefined {
    let errors: Partial<Record<MalformedOption, ParseError>> | undefined;
    for (const given of this.#given.values()) {
      const { option, value } = given;
      try {
        if (isDeferred(option)) this.#readFields(given);
      } catch (error) {
        if (!option.malformed || !(error instanceof BadValue) || error instanceof TotalLimitError) throw error;
        const message = `in --${option.name}, ${formatBadValue(error)}`;
        errors = { ...errors, [option.malformed]: { option: `--${option.name}`, value, message } };
      }
    }
    return errors;
  }
}

function isDeferred(option: SbatchOption): boolean {
  return option.isDeferred === true || option.malformed !== undefined;
}
