import type { CaveatEffect } from '../../model/caveat.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import type { Source } from '../source.ts';

/** Records a difference between a trace file and the jobs read from it. Without `affects`, it can change any result. */
export type AddCaveat = (message: string, affects?: CaveatEffect) => void;

export function createCaveatWriter({ file }: Source, diagnostics: DiagnosticCollector): AddCaveat {
  return (message, affects) => diagnostics.addCaveat({ setting: 'trace', message: `${file}: ${message}`, affects });
}
