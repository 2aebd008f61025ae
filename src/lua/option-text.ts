// The fields of job_desc that hold an option's text.
import type { Request } from '../model/request.ts';
import type { RequestPatch } from '../model/rule.ts';
import { formatGpus, formatGres, formatLicenses } from '../slurm/gres.ts';
import { foldHostlist } from '../slurm/hostlist.ts';
import { formatArray } from '../slurm/sbatch/array.ts';
import { formatConstraint } from '../slurm/sbatch/constraint.ts';
import { formatDependency } from '../slurm/sbatch/dependency.ts';
import type { OptionContext } from '../slurm/sbatch/option.ts';
import { getSbatchOption } from '../slurm/sbatch/options.ts';
import { nestFields } from '../slurm/sbatch/request-builder.ts';
import { catchBadValue } from '../util/bad-value.ts';
import type { Controller } from './controller.ts';

/** By option name. */
const FORMATTERS = {
  account: ({ account }) => account,
  array: ({ array }) => array && formatArray(array),
  constraint: ({ resources: { constraint } }) => constraint && formatConstraint(constraint),
  dependency: ({ dependency }) => dependency && formatDependency(dependency),
  exclude: ({ resources: { excludedNodes } }) => excludedNodes && foldHostlist(excludedNodes),
  gpus: ({ resources: { gpus } }) => gpus && formatGpus(gpus),
  'gpus-per-node': ({ resources: { gpusPerNode } }) => gpusPerNode && formatGpus(gpusPerNode),
  gres: ({ resources: { gres } }) => gres && formatGres(gres),
  licenses: ({ licenses, licenseChoice }) =>
    licenses && formatLicenses(licenses).replaceAll(',', licenseChoice ? '|' : ','),
  prefer: ({ resources: { prefer } }) => prefer && formatConstraint(prefer),
  qos: ({ qos }) => qos,
  reservation: ({ reservation }) => reservation,
} satisfies Record<string, (request: RequestPatch) => string | undefined>;

export type TextOption = keyof typeof FORMATTERS;

export function createOptionContext({ setup, calendar, now }: Controller): OptionContext {
  return { release: setup.release, calendar, now: () => now };
}

/** The value as the user typed it, such as `gpu` for `gpu:1`, unless a rule or a fix has changed it since. */
export function getOptionText(request: RequestPatch, option: TextOption, controller: Controller): string | undefined {
  const formatValue: (request: RequestPatch) => string | undefined = FORMATTERS[option];
  const formatted = formatValue(request) ?? undefined;
  const typed = request.optionValues?.get(option);
  if (typed === undefined || typed === formatted) return formatted;
  if (formatted === undefined) return isMalformed(request, option) ? typed : undefined;
  const typedFields = catchBadValue(() => getSbatchOption(option).read?.(typed, createOptionContext(controller)));
  return typedFields !== undefined && formatValue(nestFields(typedFields)) === formatted ? typed : formatted;
}

function isMalformed({ parseErrors = {} }: Pick<Request, 'parseErrors'>, option: string): boolean {
  return Object.values(parseErrors).some((error) => error.option === `--${option}`);
}
