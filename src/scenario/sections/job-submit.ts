// The `job_submit` key: the path of the site's Lua filter, or the text of its files by name.
import { formatUnknown, loadFilter } from '../../lua/filter-instance.ts';
import {
  FILTER_FILE_NAME,
  FILTER_SETTING,
  formatFilterLine,
  type JobSubmitFilter,
  LUA_VERSIONS,
  type LuaVersion,
} from '../../model/job-submit.ts';
import type { Scenario } from '../../model/scenario.ts';
import { getBaseName, resolveRelativePath } from '../../slurm/files/paths.ts';
import { splitList } from '../../slurm/lists.ts';
import { checkSize } from '../../slurm/size-limits.ts';
import { BadValue, catchBadValue, quoteInput } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import { type FileAccess, readFile } from '../document.ts';
import { Source } from '../source.ts';
import {
  createText,
  expectJoinedText,
  expectText,
  getValue,
  isBlank,
  listNonNullEntries,
  type Mapping,
  readField,
} from '../tree.ts';

/** `export` writes each file under its name, so a name must not be a path. */
const LUA_FILE_NAME = /^\w[\w.-]*\.lua$/;

/** A module's name may be computed from any string in the code, so each string is a candidate. */
function listLoadableNames(text: string): string[] {
  if (!/\b(?:require|dofile|loadfile)\b/.test(text)) return [];
  const names = new Set(text.match(/(?<=["'/]|\[\[)[\w.-]{1,100}(?=["']|\]\])/g));
  return [...names].map((name) => name.replace(/(?:\.lua)?$/, '.lua')).filter((name) => LUA_FILE_NAME.test(name));
}

/** Reads the filter at `path`, and the Lua files in its directory that it names. Throws `BadValue`. */
export function readFilterFiles(path: string, access: FileAccess): JobSubmitFilter {
  const readText = (file: string): string => new Source(file, readFile(file, access, 'scriptLength')).text;
  const fileName = getBaseName(path);
  const files = new Map([[fileName, readText(path)]]);
  let totalLength = 0;
  let candidateCount = 0;
  // Iteration also visits the files that it adds.
  for (const text of files.values()) {
    totalLength += text.length;
    checkSize('filterLength', totalLength);
    for (const name of listLoadableNames(text)) {
      checkSize('filterNames', ++candidateCount);
      const sibling = files.has(name) ? undefined : catchBadValue(() => readText(resolveRelativePath(path, name)));
      if (sibling !== undefined) files.set(name, sibling);
    }
  }
  return { fileName, files };
}

function readInlineFiles(mapping: Mapping): JobSubmitFilter {
  const files = new Map(listNonNullEntries(mapping).map(({ key, value }) => [key, expectText(value)]));
  const invalidName = files.keys().find((name) => !LUA_FILE_NAME.test(name));
  if (invalidName !== undefined)
    throw new BadValue(`expected a file name that ends in .lua, got ${quoteInput(invalidName)}`);
  if (!files.has(FILTER_FILE_NAME)) throw new BadValue(`expected the key ${FILTER_FILE_NAME}, with the filter's code`);
  checkSize(
    'filterLength',
    files.values().reduce((sum, text) => sum + text.length, 0),
  );
  return { fileName: FILTER_FILE_NAME, files };
}

function parseLuaVersion(text: string): LuaVersion {
  const version = LUA_VERSIONS.find((candidate) => candidate === text);
  if (version !== undefined) return version;
  throw new BadValue(`expected 5.1 or 5.4, got ${quoteInput(text)}`, 'write 5.1 for Lua 5.2, and 5.4 for Lua 5.3');
}

export function readJobSubmit(
  root: Mapping,
  access: FileAccess,
  diagnostics: DiagnosticCollector,
): JobSubmitFilter | undefined {
  const value = getValue(root, FILTER_SETTING);
  const luaVersion = readField(root, 'lua', diagnostics, parseLuaVersion);
  if (value === undefined || isBlank(value)) return undefined;
  diagnostics.recordSource(FILTER_SETTING, value);
  const readValue = (): JobSubmitFilter => {
    if (value.kind === 'map') return readInlineFiles(value);
    if (expectText(value).includes('\n'))
      throw new BadValue('expected a path, got several lines', `write the code under the key ${FILTER_FILE_NAME}`);
    return readFilterFiles(value.source.resolvePath(expectText(value)), access);
  };
  const filter = diagnostics.tryRead(value, readValue, FILTER_SETTING);
  return filter && { ...filter, luaVersion };
}

/** `config` without `lua` in JobSubmitPlugins, so that only the other plugins are a caveat. */
export function removeLuaPlugin(config: Mapping): Mapping {
  const entry = config.entries.get('JobSubmitPlugins');
  const plugins = entry && catchBadValue(() => splitList(expectJoinedText(entry.value)));
  if (entry === undefined || plugins === undefined) return config;
  const value = createText(entry.value, plugins.filter((plugin) => !isLuaPlugin(plugin)).join());
  return { ...config, entries: new Map(config.entries).set('JobSubmitPlugins', { ...entry, value }) };
}

export function isLuaPlugin(plugin: string): boolean {
  return /^(?:job_submit\/)?lua$/i.test(plugin);
}

/** A comparison of a user's ID with a number other than 0, or its use as a key. */
const USER_ID_TEST = /(?:uid|user_id)\s*(?:[=~]=\s*[1-9]|\])/;

/** Loads the filter as slurmctld does when it starts. What it cannot reproduce there is unknown for every job. */
export function checkJobSubmit(root: Mapping, scenario: Scenario, diagnostics: DiagnosticCollector): void {
  const { jobSubmit: filter, snapshot } = scenario;
  const value = getValue(root, FILTER_SETTING);
  if (filter === undefined || value === undefined) return;
  const addCaveat = (message: string): void =>
    diagnostics.addCaveat({ setting: FILTER_SETTING, message, affects: 'submission' });
  const loaded = loadFilter(filter, scenario);
  if ('message' in loaded) {
    const { message, location } = loaded;
    const help = 'slurmctld does not start with this filter';
    if (location === undefined || value.kind !== 'text') {
      diagnostics.addError(
        value,
        `${FILTER_SETTING}: ${location ? `${formatFilterLine(location)}: ` : ''}${message}`,
        help,
      );
      return;
    }
    const path = resolveRelativePath(value.source.resolvePath(value.text), location.file);
    const source = new Source(path, filter.files.get(location.file) ?? '');
    diagnostics.addError(source.getLineLocation(location.line), message, help);
    return;
  }
  for (const unknown of loaded.lastingUnknowns) addCaveat(formatUnknown(unknown, filter));
  for (const [file, text] of snapshot === undefined ? [] : filter.files) {
    const line = 1 + text.split('\n').findIndex((code) => USER_ID_TEST.test(code.replace(/--.*/, '')));
    if (line > 0) addCaveat(`${formatFilterLine({ file, line })} tests a user ID, which a snapshot does not have`);
  }
}
