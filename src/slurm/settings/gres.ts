// The keys of a gres.conf line. A scenario has no such section: `import` converts them to node settings.

import { createSearchedFlagsType } from './keywords.ts';
import { type Setting, SettingTable } from './table.ts';
import { FREE_TEXT_TYPE } from './values.ts';

export type GresLine = {
  readonly [Key in
    | 'AutoDetect'
    | 'Cores'
    | 'Count'
    | 'File'
    | 'Flags'
    | 'Links'
    | 'MultipleFiles'
    | 'Name'
    | 'NodeName'
    | 'Type']?: string;
};

export const GRES_FLAGS = ['explicit', 'one_sharing', 'all_sharing'] as const;

function createTextSetting(description: string, ...aliases: string[]): Setting<string> {
  return { type: FREE_TEXT_TYPE, description: description, aliases };
}

export const GRES_SETTINGS = new SettingTable<
  Omit<GresLine, 'Flags'> & { readonly Flags?: readonly (typeof GRES_FLAGS)[number][] }
>({
  displayName: 'a gres.conf line',
  settings: {
    NodeName: createTextSetting('The nodes that the line is for'),
    Name: createTextSetting('The GRES'),
    Type: createTextSetting('Its type'),
    AutoDetect: createTextSetting('How slurmd finds GPUs'),
    File: createTextSetting('One device file for each GRES', 'Files'),
    MultipleFiles: createTextSetting('The device files of one GRES'),
    Cores: createTextSetting('The cores that it is bound to', 'CPUs'),
    Count: createTextSetting('The shard or MPS units of the device files; otherwise slurm.conf gives the count'),
    Links: createTextSetting('Its links to each GPU of the node', 'Link'),
    Flags: {
      type: createSearchedFlagsType(GRES_FLAGS, {
        inert: {
          'whether slurmd loads a plugin': 'CountOnly',
          "variables in a job's environment": 'amd_gpu_env env_uuid intel_gpu_env no_gpu_env nvidia_gpu_env opencl_env',
        },
      }),
      default: [],
      description:
        'With explicit, a whole-node job gets the GRES only if it requests it. With one_sharing, one GPU at a time is shared',
    },
  },
});
