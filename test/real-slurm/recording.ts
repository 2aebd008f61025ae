/** The outcome of one job or array task. Times are seconds from the scenario's start. */
export interface JobRecord {
  id: string;
  state: string;
  submit: number;
  errors?: string[];
  reasons?: [second: number, reason: string][];
  start?: number;
  end?: number;
  partition?: string;
  nodes?: string;
  tres?: string;
  gpus?: Record<string, number[]>;
  backfilled?: boolean;
  restarts?: number;
}

export interface Output {
  at: number;
  command: string;
  output: string;
}

export interface Recording {
  slurm: string;
  until: number;
  jobs: JobRecord[];
  /** Events that Slurm rejected, if any. */
  refused?: Output[];
  views: Output[];
}

/** JSON with a line for each job, so that a diff of two recordings can be read. */
export function formatRecording(recording: Recording): string {
  const formatValue = (value: unknown): string =>
    Array.isArray(value)
      ? `[\n${value.map((row) => `  ${JSON.stringify(row)}`).join(',\n')}\n]`
      : JSON.stringify(value);
  const fields = Object.entries(recording).map(([key, value]) => `"${key}":${formatValue(value)}`);
  return `{${fields.join(',')}}\n`;
}
