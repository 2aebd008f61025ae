import { LineError } from '../../slurm/files/lines.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import type { Source } from '../source.ts';

/** Runs `action`, and reports an error from it in `source`, at the error's own line or else at `defaultLine`. */
export function collectLineErrors(
  diagnostics: DiagnosticCollector,
  source: Source,
  defaultLine: number,
  action: () => void,
): void {
  try {
    action();
  } catch (error) {
    diagnostics.addThrownError(source.getLineLocation(error instanceof LineError ? error.line : defaultLine), error);
  }
}
