// The TRES names of a GRES: `gres/gpu`, and also `gres/gpu:a100` if it has a type.
import type { GresCount, Node } from './cluster.ts';

type Gres = Omit<GresCount, 'count'>;

/** Returns distinct names, in the letter case of `gres`. */
export function listCasedTresNames(gres: readonly Gres[]): string[] {
  return [...new Set(gres.flatMap(({ name, type }) => [`gres/${name}`, ...(type ? [`gres/${name}:${type}`] : [])]))];
}

/** Returns the names in lower case, as limits use them. */
export function listGresTresNames(gres: Gres): string[] {
  return listCasedTresNames([gres]).map((name) => name.toLowerCase());
}

/** A MIG profile, as in `1g.10gb` or `nvidia_h100_3g.40gb`. It begins with its count of compute slices. */
const MIG_PROFILE = /(?<![a-z\d])(\d+)g[._]\d+gb/i;

/** The fraction of a whole GPU that a GPU of `type` is. An A30 has 4 compute slices, and other models have 7. */
export function getGpuFraction(type = ''): number {
  const sliceCount = MIG_PROFILE.exec(type)?.[1];
  return sliceCount === undefined ? 1 : Math.min(1, Number(sliceCount) / (/a30(?!\d)/i.test(type) ? 4 : 7));
}

/** Whether a GPU type is a MIG slice: its name contains a profile. */
export function isMigType(type: string): boolean {
  return MIG_PROFILE.test(type);
}

/** Whether `node` has a device that the TRES `resource` counts. */
export function hasGres(node: Node, resource: string): boolean {
  return node.Gres.some((gres) => listGresTresNames(gres).includes(resource));
}
