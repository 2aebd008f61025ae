// The options that say how a job is laid out on sockets: `--distribution` and `--extra-node-info`.
import type { Resources } from '../../model/request.ts';
import { createValueError } from './sbatch-error.ts';

const DISTRIBUTION =
  /^(?:(?:no)?pack|(?:(?:block|cyclic|\*)(?::(block|f?cyclic|\*)(?::(?:block|f?cyclic|\*))?)?|arbitrary|hostfile)(?:,(?:no)?pack)?)$/i;

/** The methods for nodes and cores, and `pack`, only order the tasks of a step. */
export function readDistribution(text: string): Pick<Resources, 'socketDistribution' | 'planeSize'> {
  if (/^plane/i.test(text)) {
    const planeSize = Number(/^[^=]*=\+?(\d{1,9})$/.exec(text)?.[1]);
    if (planeSize > 0) return { planeSize };
    const lines = ['Invalid plane size or size not specified', 'Invalid --distribution specification'];
    throw createValueError('distribution', text, 'has no size of at least 1, as in plane=2', ...lines);
  }
  const [match, socketMethod] = DISTRIBUTION.exec(text) ?? [];
  if (match === undefined)
    throw createValueError('distribution', text, 'is not a distribution such as block, cyclic:block or plane=2');
  return socketMethod ? { socketDistribution: /^block$/i.test(socketMethod) ? 'block' : 'cyclic' } : {};
}

/** `sockets[:cores[:threads]]`. `*` or nothing means any count, and sbatch ignores the maximum of a range. */
export function readExtraNodeInfo(text: string, option: string): Resources {
  const [socketsPerNode, coresPerSocket, threadsPerCore] = text.split(':', 3).map((field, index) => {
    if (field === '' || field.startsWith('*')) return undefined;
    if (/^\d{1,9}(?:-\d{1,9})?$/.test(field)) return Number.parseInt(field, 10) || undefined;
    const line = `Invalid numeric value "${field}" for ${['first', 'second', 'third'][index]} arg of -B.`;
    throw createValueError(option, text, 'is not in the form sockets[:cores[:threads]]', line);
  });
  return { socketsPerNode, coresPerSocket, threadsPerCore, hasExtraNodeInfo: true };
}
