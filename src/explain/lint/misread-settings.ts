// Values that Slurm interprets differently from how they are written. The loader detects them, so they need no example.
import type { Caveat } from '../../model/caveat.ts';
import type { Finding } from './finding.ts';
import type { Testbed } from './testbed.ts';

export function isMisreadSetting({ affects, jobs, setting }: Caveat): boolean {
  return affects === 'none' && !jobs && /^(?:config|nodes|switches|partitions|qos|accounts|users)\./.test(setting);
}

export function findMisreadSettings({ scenario }: Testbed): Finding[] {
  const byMessage = Map.groupBy(scenario.caveats.filter(isMisreadSetting), ({ message }) => message);
  return Array.from(byMessage, ([message, caveats]) => ({
    code: 'misread-setting',
    settings: caveats.map(({ setting }) => setting),
    message,
    example: { jobs: [], records: [] },
  }));
}
