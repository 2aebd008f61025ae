// A site's job_submit.lua.

/** The name under which slurmctld opens the filter, beside slurm.conf. */
export const FILTER_FILE_NAME = 'job_submit.lua';

/** The scenario's key, and the `setting` of the filter's caveats and rejections. */
export const FILTER_SETTING = 'job_submit';

export const LUA_VERSIONS = ['5.1', '5.4'] as const;
export type LuaVersion = (typeof LUA_VERSIONS)[number];

export interface JobSubmitFilter {
  /** If absent, 5.1 unless the syntax requires 5.4. */
  readonly luaVersion?: LuaVersion;
  /** The key in `files` of the filter itself. */
  readonly fileName: string;
  /** The text of the filter, and of the Lua files beside it that it may load, by file name. */
  readonly files: ReadonlyMap<string, string>;
}

/** The names and texts of the files, with the filter itself under FILTER_FILE_NAME. */
export function listFilterFiles({ fileName, files }: JobSubmitFilter): [name: string, text: string][] {
  const otherFiles = [...files].filter(([name]) => name !== fileName && name !== FILTER_FILE_NAME);
  return [[FILTER_FILE_NAME, files.get(fileName) as string], ...otherFiles];
}

/** The words in the filter's code, any of which may be the name of a user or a QOS. */
export function listFilterWords(filter: JobSubmitFilter | undefined): string[] {
  return [...(filter?.files.values() ?? [])].flatMap((text) => text.match(/[\w.-]+/g) ?? []);
}

export interface FilterLine {
  readonly file: string;
  readonly line: number;
}

/** `job_submit.lua:12`. */
export function formatFilterLine({ file, line }: FilterLine): string {
  return `${file}:${line}`;
}
