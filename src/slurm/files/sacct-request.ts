// Infers sbatch options from the resources that sacct reports for a job.
import type { GresCount } from '../../model/cluster.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { formatGpus, formatGres, parseGres } from '../gres.ts';
import { formatWholeMemory, parseCount, parseMemory } from '../size.ts';
import { parseTres } from '../tres.ts';
import { dropPlaceholder } from './scontrol-records.ts';

/** The columns from which the options are inferred. */
export const REQUEST_COLUMNS = `partition account qos constraints timelimit timelimitraw alloctres reqtres ncpus
  alloccpus reqcpus nnodes allocnodes reqnodes reqmem allocgres reqgres`.split(/\s+/);

export const SIZE_COLUMN = /^(?:n|alloc|req)(?:cpus|nodes|tres)$/;

/** Whether the scenario defines `value`. If it does not, the option is omitted. */
export type OptionValueFilter = (option: 'account' | 'QOS' | 'constraint', value: string) => boolean;

type CellGetter = (heading: string) => string | undefined;

/** Old releases set the top bit of a memory amount that is per CPU. */
const PER_CPU_BIT = 2 ** 31;

export function inferSacctOptions(cells: ReadonlyMap<string, string>, isAccepted: OptionValueFilter): string[] {
  const getCell: CellGetter = (heading) => dropPlaceholder(cells.get(heading));
  const getAcceptedCell = (option: Parameters<OptionValueFilter>[0], heading: string): string | undefined => {
    const value = getCell(heading);
    return value !== undefined && isAccepted(option, value) ? value : undefined;
  };
  const timeLimit = getCell('timelimit') ?? getCell('timelimitraw');
  const options = [
    ['-p', getCell('partition')],
    ['-A', getAcceptedCell('account', 'account')],
    ['-q', getAcceptedCell('QOS', 'qos')],
    ['-C', getAcceptedCell('constraint', 'constraints')],
    ['-t', /^(?:Partition_Limit|INVALID)$/.test(timeLimit ?? '') ? undefined : timeLimit],
  ];
  return [...options.filter((pair): pair is string[] => pair[1] !== undefined).flat(), ...inferSizeOptions(getCell)];
}

/**
 * Prefers allocated amounts, because those are what delayed other jobs. A GRES has a type only if one was requested.
 */
function inferSizeOptions(getCell: CellGetter): string[] {
  const [allocated, requested] = [parseTres(getCell('alloctres') ?? ''), parseTres(getCell('reqtres') ?? '')];
  const findCount = (...headings: string[]): number | undefined =>
    headings.map((heading) => parseCount(getCell(heading) ?? '0')).find((value) => value > 0);
  const allocatedCpuCount = allocated.get('cpu') ?? findCount('ncpus', 'alloccpus');
  const allocatedNodeCount = allocated.get('node') ?? findCount('nnodes', 'allocnodes');
  const cpuCount = allocatedCpuCount ?? requested.get('cpu') ?? findCount('reqcpus');
  const requestedNodeCount = requested.get('node') ?? findCount('reqnodes');
  const nodeCount = allocatedNodeCount ?? requestedNodeCount;
  // If more nodes were allocated than requested, the CPUs per node may have differed.
  const isUneven =
    nodeCount === undefined || nodeCount > (requestedNodeCount ?? nodeCount) || (cpuCount ?? 0) % nodeCount !== 0;
  const tres = allocated.size > 0 ? allocated : requested;
  const gres = tres.size > 0 ? findGres(tres, requested) : parseGres(getCell('allocgres') ?? getCell('reqgres') ?? '');
  const licenses = [...tres].filter(([name]) => name.startsWith('license/'));
  return [
    ...(nodeCount === undefined ? [] : ['-N', String(nodeCount)]),
    ...(cpuCount === undefined ? ['--exclusive'] : ['-n', String(cpuCount)]),
    // Without `-c 1`, DefCpuPerGPU would add CPUs.
    ...(allocatedCpuCount !== undefined && gres.length > 0 ? ['-c', '1'] : []),
    ...inferMemoryOptions(allocated.get('mem') ?? requested.get('mem'), getCell('reqmem'), {
      nodeCount,
      cpuCount,
      isUneven,
    }),
    ...formatGresOptions(gres, nodeCount),
    ...(licenses.length === 0 ? [] : ['-L', licenses.map(([name, total]) => `${name.slice(8)}:${total}`).join(',')]),
  ];
}

function findGres(tres: ReadonlyMap<string, number>, requested: ReadonlyMap<string, number>): GresCount[] {
  const requestedTypes = extractGres(requested, true).filter(({ type }) => type !== undefined);
  const typedGres = extractGres(tres, true);
  return extractGres(tres, false).flatMap((gres) => {
    const types = requestedTypes.filter(({ name }) => name === gres.name);
    if (types.length === 0 || gres.type !== undefined) return gres;
    return types.length === 1 ? { ...gres, type: types[0].type } : typedGres.filter(({ name }) => name === gres.name);
  });
}

/** `tres` lists a GRES both per type and as a total. `shouldKeepTypes` selects which of the two is returned. */
export function extractGres(tres: ReadonlyMap<string, number>, shouldKeepTypes: boolean): GresCount[] {
  const entries = [...tres].flatMap(([key, count]): GresCount[] => {
    const [, name, type] = /^gres\/([^:]+)(?::(.+))?$/.exec(key) ?? [];
    return name === undefined || count === 0 || /^gpu(?:mem|util)$/.test(name) ? [] : [{ name, type, count }];
  });
  return entries.filter(({ name, type }) => {
    const hasBoth = new Set(entries.filter((other) => other.name === name).map((other) => !other.type)).size === 2;
    return !hasBoth || shouldKeepTypes === (type !== undefined);
  });
}

function formatGresOptions(totals: readonly GresCount[], nodeCount: number | undefined): string[] {
  const isUneven = ({ name, count }: GresCount): boolean => name === 'gpu' && count % (nodeCount ?? Infinity) !== 0;
  const perJob = totals.filter(isUneven);
  const perNode = totals
    .filter((gres) => !isUneven(gres))
    .map((gres) => ({ ...gres, count: Math.ceil(gres.count / (nodeCount ?? 1)) }));
  return [
    ...(perJob.length > 0 ? [`--gpus=${formatGpus(perJob)}`] : []),
    ...(perNode.length > 0 ? [`--gres=${formatGres(perNode)}`] : []),
  ];
}

interface JobSize {
  readonly nodeCount: number | undefined;
  readonly cpuCount: number | undefined;
  /** Whether the nodes may have had different numbers of CPUs. */
  readonly isUneven: boolean;
}

function inferMemoryOptions(totalMiB: number | undefined, reqMem: string | undefined, size: JobSize): string[] {
  const { nodeCount, cpuCount = 1, isUneven } = size;
  const formatMemoryOption = (name: string, mebibytes: number): string[] =>
    mebibytes >= 1 ? [`--${name}=${formatWholeMemory(Math.floor(mebibytes))}`] : [];
  if (totalMiB !== undefined) {
    const isPerCpu = nodeCount === undefined || (isUneven && totalMiB % cpuCount === 0);
    return isPerCpu
      ? formatMemoryOption('mem-per-cpu', totalMiB / cpuCount)
      : formatMemoryOption('mem', totalMiB / nodeCount);
  }
  if (reqMem === undefined) return [];
  const [, amount, unit] = /^([\d.]+[KMGTP]?)([cn?]?)$/.exec(reqMem) ?? [];
  if (amount === undefined) throw new BadValue(`ReqMem: expected an amount of memory, got ${quoteInput(reqMem)}`);
  const mebibytes = parseMemory(amount);
  if (unit === 'c' || mebibytes > PER_CPU_BIT) return formatMemoryOption('mem-per-cpu', mebibytes % PER_CPU_BIT);
  return unit === 'n' ? formatMemoryOption('mem', mebibytes) : inferMemoryOptions(mebibytes, undefined, size);
}
