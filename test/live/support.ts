// The clients on PATH replay recorded output of real Slurm clients.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { openCluster } from '../../src/cli/query-input.ts';
import { createTestWorkspace } from '../support/command.ts';

export const RECORDINGS_DIRECTORY = import.meta.dirname;

/** Creates a mock cluster. `edits` maps a file of `recording` to its new text or to a function; `NAME.err` makes that call fail. */
export function createCluster(recording = '24.11', edits = {}) {
  const workspace = createTestWorkspace();
  cpSync(join(RECORDINGS_DIRECTORY, recording), workspace.directory, { recursive: true });
  for (const [name, edit] of Object.entries(edits))
    workspace.write(name, typeof edit === 'string' ? edit : edit(workspace.read(name)));
  const env = {
    RECORDING: workspace.directory,
    CALLS: join(workspace.directory, 'calls'),
    PATH: `${join(RECORDINGS_DIRECTORY, 'clients')}:${process.env.PATH}`,
  };
  const sh = (command) =>
    workspace.sh(
      `export RECORDING=$PWD CALLS=$PWD/calls PATH=${join(RECORDINGS_DIRECTORY, 'clients')}:$PATH; ${command}`,
    );
  const open = (options = {}) => {
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    onTestFinished(() => vi.unstubAllEnvs());
    return openCluster(options);
  };
  return { ...workspace, sh, open };
}

/** Returns the scenario that a command reads from the mock cluster of `recording`. */
export async function readCluster(recording, edits) {
  return (await createCluster(recording, edits).open()).scenario;
}

/** Returns edits that make the same replacements, given as `[from, to]`, in every file of the 24.11 recording. */
export function replaceEverywhere(...replacements) {
  const applyReplacements = (text) => replacements.reduce((edited, [from, to]) => edited.replaceAll(from, to), text);
  return Object.fromEntries(readdirSync(join(RECORDINGS_DIRECTORY, '24.11')).map((name) => [name, applyReplacements]));
}

/** Returns an edit that replaces `from` with `to` in the record of job `id`, in the output of `scontrol show job`. */
export function editJob(id, from, to) {
  const editRecord = (record) => (record.startsWith(`JobId=${id} `) ? record.replace(from, to) : record);
  return {
    'scontrol-show-job.txt': (text) =>
      text
        .split(/^(?=JobId=)/m)
        .map(editRecord)
        .join(''),
  };
}

export const listCaveatSettings = ({ caveats }) => caveats.map(({ setting }) => setting);
