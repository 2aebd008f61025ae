/** By license name. */
export type LicenseCounts = ReadonlyMap<string, number>;

export function addLicenses(counts: Map<string, number>, licenses: LicenseCounts | undefined, sign: 1 | -1): void {
  if (licenses === undefined) return;
  for (const [name, count] of licenses) counts.set(name, (counts.get(name) ?? 0) + sign * count);
}
