// Notes on the differences between a request as written and as Slurm interprets it.

import type { RequestAdjustment } from '../../explain/effective-request.ts';
import type { JobExplanation } from '../../explain/job-explanation.ts';
import { formatFilterLine } from '../../model/job-submit.ts';
import type { FilterReport, IgnoredDirective, OptionSource, OverriddenOption, Request } from '../../model/request.ts';
import { UNLIMITED } from '../../model/units.ts';
import type { Calendar } from '../../slurm/calendar.ts';
import { formatDependency, parseDependency } from '../../slurm/sbatch/dependency.ts';
import { formatRequest } from '../../slurm/sbatch/format.ts';
import { catchBadValue } from '../../util/bad-value.ts';
import { formatCount, formatInteger, formatList } from '../format.ts';
import { formatMemorySize, formatQuantity, formatTimeLimitMin } from './formatters.ts';
import { formatDerivation } from './value-messages.ts';

/** Returns the options that `after` adds or changes relative to `before`, and those that it removes. */
function diffOptions(before: Request, after: Request, calendar: Calendar): { set: string[]; dropped: string[] } {
  const [oldOptions, newOptions] = [formatRequest(before, calendar), formatRequest(after, calendar)];
  return {
    set: [...newOptions].flatMap(([option, arg]) => (oldOptions.get(option) === arg ? [] : [arg])),
    dropped: [...oldOptions].flatMap(([option, arg]) => (newOptions.has(option) ? [] : [arg])),
  };
}

const EXTRA_CPU_CAUSES = {
  memory: 'its memory is more than so few CPUs may have',
  gpus: 'each GPU comes with CPUs',
  binding: "with --gres-flags=enforce-binding it takes all the cores that its tasks can use on its GPUs' sockets",
  core: 'CPUs are given out in whole cores',
  socket: 'CPUs are given out in whole sockets',
};

function formatWholeNodes({
  source,
  requestedCpus,
  amounts,
}: Extract<RequestAdjustment, { kind: 'whole-nodes' }>): string {
  const cause = {
    option: 'With --exclusive',
    OverSubscribe: 'In this partition (OverSubscribe=EXCLUSIVE)',
    SelectType: 'Under SelectType=select/linear',
  }[source];
  if (amounts === undefined) return `${cause} the job takes whole nodes.`;
  const { cpuCount, gpuCount } = amounts;
  const amountsText = `${formatCount(cpuCount, 'CPU')}${gpuCount > 0 ? ` and ${formatCount(gpuCount, 'GPU')}` : ''}`;
  const sharingNote =
    source === 'SelectType' && requestedCpus < cpuCount
      ? ` It asks for ${formatCount(requestedCpus, 'CPU')}; under SelectType=select/cons_tres jobs would share nodes.`
      : '';
  return `${cause} the job takes whole nodes, and is charged for all their ${amountsText}.${sharingNote}`;
}

function formatAdjustment(adjustment: RequestAdjustment, calendar: Calendar): string {
  switch (adjustment.kind) {
    case 'all-memory':
      return `${adjustment.isExplicit ? '--mem=0 means' : 'Without --mem, the job takes'} all of a node's memory (${formatMemorySize(adjustment.memoryMiB)}), so it can share a node with no other job.`;
    case 'default-memory':
      return `Without --mem, the job gets the default, which comes to ${formatMemorySize(adjustment.memoryMiB)}.`;
    case 'more-cpus':
      return `The job counts as ${formatCount(adjustment.cpus, 'CPU')}, not ${adjustment.requestedCpus}: ${EXTRA_CPU_CAUSES[adjustment.by]}${formatDerivation(adjustment.derivation, { formatter: { scenario: calendar } })}.`;
    case 'whole-nodes':
      return formatWholeNodes(adjustment);
    case 'gpus-per-node': {
      const { nodes, gpus, coresPerGpu } = adjustment;
      const affinity =
        coresPerGpu === undefined
          ? ''
          : ` A GPU comes with ${formatCount(coresPerGpu, 'core')} here (Cores in gres.conf), and Slurm adds nodes to keep the tasks on such cores. --nodes limits that.`;
      return `Its GPU count is per node, and the job is spread over ${nodes} nodes, so it takes ${formatCount(gpus, 'GPU')}.${affinity}`;
    }
    case 'shared-cores':
      return `Up to ${adjustment.jobCount} jobs of this partition can run on each of its cores at once (OverSubscribe). Memory and GPUs are not shared.`;
    case 'mig-slice':
      return `Without a GPU type, the job can get a MIG slice (${adjustment.type}), which is only part of a GPU.`;
    case 'billing': {
      const terms = adjustment.terms.map(
        ([tres, amount, weight]) => `${Number((amount * weight).toFixed(1))} for ${formatQuantity(tres, amount)}`,
      );
      return `The job costs ${formatCount(adjustment.total, 'billing unit')}: ${adjustment.isMaxTres ? `the largest of ${formatList(terms)}` : terms.join(' + ')}.`;
    }
    case 'default-time':
      return `Without --time, Slurm plans for the job to run for ${adjustment.minutes === UNLIMITED ? 'ever' : formatTimeLimitMin(adjustment.minutes)}.`;
    case 'unlimited-time':
      return '--time=0 is the same as --time=UNLIMITED: it does not mean "no preference".';
    case 'rewritten': {
      const { set } = diffOptions(adjustment.original, adjustment.request, calendar);
      return set.length === 0 ? '' : `The site's rules gave the job ${set.join(' ')}.`;
    }
  }
}

function listIgnoredDirectiveNotes(ignored: readonly IgnoredDirective[]): string[] {
  const causes = {
    'after-command': 'it reads no #SBATCH line after the first command',
    misspelt: 'a directive starts with exactly #SBATCH, in the first column',
  };
  return Object.entries(causes).flatMap(([cause, rule]) => {
    const lines = ignored.filter((directive) => directive.cause === cause);
    const linesText =
      lines.length === 1
        ? `line ${formatInteger(lines[0].line)} (${lines[0].text.trim().slice(0, 60)})`
        : `lines ${formatList(
            lines.map(({ line }) => `${line}`),
            'and',
            8,
          )}`;
    return lines.length === 0 ? [] : [`sbatch ignores ${linesText}: ${rule}.`];
  });
}

const OPTION_SOURCES: Record<OptionSource, string> = {
  script: 'in the script',
  bsub: 'from a #BSUB line',
  pbs: 'from a #PBS line',
  environment: 'from the environment',
  'command-line': 'on the command line',
};

/** Returns one `--dependency` value that requires all of `values`, or undefined if there is none. */
function mergeDependencies(values: readonly string[]): string | undefined {
  const dependencies = values.map((value) => catchBadValue(() => parseDependency(value)));
  if (!dependencies.every((dependency) => dependency?.needs === 'all')) return undefined;
  const terms = dependencies.flatMap((dependency) => dependency?.terms ?? []);
  const byKind = Map.groupBy(
    new Set(formatDependency({ needs: 'all', terms }).split(',')),
    (term) => term.split(':')[0],
  );
  return [...byKind].map(([kind, group]) => kind + group.map((term) => term.slice(kind.length)).join('')).join(',');
}

/** `overridden` are the discarded values of one option. */
function formatOverridden(option: string, overridden: readonly OverriddenOption[]): string {
  const { effective } = overridden[overridden.length - 1];
  const isRepeated = overridden.every(({ discarded }) => discarded.source === effective.source);
  const formatValue = ({ value, source }: OverriddenOption['effective']): string =>
    `--${option}=${value}${isRepeated ? '' : ` ${OPTION_SOURCES[source]}`}`;
  const discarded = formatList(overridden.map((entry) => formatValue(entry.discarded)));
  const values = [...overridden.map((entry) => entry.discarded.value), effective.value];
  const merged = option === 'dependency' ? mergeDependencies(values) : undefined;
  const rule = isRepeated ? `--${option} is given more than once, and only the last counts: ` : '';
  return `${rule}${formatValue(effective)} replaces ${discarded}.${merged === undefined ? '' : ` To wait for all, write --dependency=${merged}.`}`;
}

/**
 * Overriding a directive on the command line is intentional and gets no note, except that users expect dependencies to
 * accumulate.
 */
function listOriginNotes({ environment = [], overridden = [] }: Request): string[] {
  const unexpected = overridden.filter(
    ({ option, discarded, effective }) =>
      option === 'dependency' || effective.source !== 'command-line' || discarded.source === 'command-line',
  );
  return [
    ...environment.map(({ variable, value, option }) => `${variable}=${value} in your environment sets --${option}.`),
    ...[...Map.groupBy(unexpected, ({ option }) => option)].map(([option, entries]) =>
      formatOverridden(option, entries),
    ),
  ];
}

/** Default memory and billing are reported only if a blocker concerns that resource. */
function listFilterNotes({ changes, messages, error }: FilterReport): string[] {
  return [
    ...changes.map((change) => `${formatFilterLine(change)} sets the job's ${change.field} to ${change.value}.`),
    ...(messages.length === 0 ? [] : [`The site's submit filter says: "${messages.join(' ')}"`]),
    ...(error === undefined ? [] : [`The site's submit filter fails (${error}), and Slurm accepts the job anyway.`]),
  ];
}

export function listRequestNotes(
  { adjustments, blockers, spec, filterReport }: JobExplanation,
  calendar: Calendar,
): string[] {
  const hasBlockerOn = (resource: string): boolean => blockers.some((blocker) => blocker.resource === resource);
  const isRelevant = ({ kind }: RequestAdjustment): boolean =>
    kind === 'default-memory' ? hasBlockerOn('mem') : kind !== 'billing' || hasBlockerOn('billing');
  const texts = adjustments.filter(isRelevant).map((adjustment) => formatAdjustment(adjustment, calendar));
  return [
    ...listOriginNotes(spec.request),
    ...listIgnoredDirectiveNotes(spec.request.ignoredDirectives ?? []),
    ...(filterReport === undefined ? [] : listFilterNotes(filterReport)),
    ...texts.filter(Boolean),
  ];
}
