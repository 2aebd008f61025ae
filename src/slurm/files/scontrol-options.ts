// The types and value conversions for inferring sbatch options from the fields of a job record.
import type { ReleaseBehaviours } from '../../model/release.ts';
import { splitList } from '../lists.ts';
import type { JobField } from './scontrol-job.ts';

/** Returns the value of `setting` in the job's partition, or else in the cluster. */
export type DefaultSettingLookup = (setting: string) => string | undefined;

export type FieldGetter = (key: JobField) => string | undefined;
export type OptionEntries = [option: string, value: string | boolean | undefined][];

export interface InferenceContext {
  readonly getDefault: DefaultSettingLookup;
  /** Absent if the release is not known. */
  readonly behaviours?: ReleaseBehaviours;
  /** Selects the less likely request, if two requests produce the same record. */
  readonly isAlternative?: boolean;
}

export function dropValues(text: string | undefined, ...droppedValues: (string | undefined)[]): string | undefined {
  return droppedValues.includes(text) ? undefined : text;
}

/** Normalizes each item, such as `gres/gpu:a100=2` or an older form of it, to `gpu:a100:2`. */
export function splitGresItems(text: string | undefined): string[] {
  return splitList(text ?? '').map((item) => item.replace(/^gres[/:]/, '').replace('=', ':'));
}

/** Returns the GPU items of `text` in the `[type:]count` syntax of the `--gpus` options. */
export function toGpuOptionValue(text: string | undefined): string | undefined {
  const items = splitGresItems(text).filter((item) => /^gpu(?::|$)/.test(item));
  return items.map((item) => (/:\d+$/.test(item) ? item : `${item}:1`).slice('gpu:'.length)).join(',') || undefined;
}
