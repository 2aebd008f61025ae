// Display names for setting paths, such as `qos.normal.MaxTRESPerUser`.

/** A record name may contain dots, so the last segment is taken as a Slurm key only if it starts with a capital. */
function parseSettingPath(path: string): { record?: string; key?: string } {
  const [section, ...rest] = path.split('.');
  if (rest.length === 0) return { key: section };
  if (section === 'config') return { key: rest.at(-1) };
  const key = section !== 'rules' && rest.length > 1 && /^[A-Z]/.test(rest.at(-1) as string) ? rest.pop() : undefined;
  return { record: `${section === 'qos' ? section : section.slice(0, -1)} ${rest.join('.')}`, key };
}

/** `MaxTRESPerUser of qos normal`. */
export function formatSettingName(path: string): string {
  const { record, key } = parseSettingPath(path);
  return [key, record].filter(Boolean).join(' of ');
}

/** `qos normal`. For a slurm.conf setting, which has no record, returns the setting's name. */
export function formatRecordName(path: string): string {
  return parseSettingPath(path).record ?? formatSettingName(path);
}
