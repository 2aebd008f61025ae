// Findings as plain data, as `lint --format json` prints them and the library returns them.
import type { Finding } from '../../explain/lint/finding.ts';
import type { LintCode } from '../../model/lint-code.ts';
import type { JobSpec, Scenario, SourcePosition } from '../../model/scenario.ts';
import { joinShellArgs } from '../../slurm/getopt.ts';
import { formatRequest } from '../../slurm/sbatch/format.ts';
import { formatScenarioDuration } from '../../slurm/scenario-time.ts';
import { describeFinding, type FindingMessage } from './finding-messages.ts';

/** A setting with its source line, or else the line of its record. A default value has no line. */
export interface SettingLocation extends Partial<SourcePosition> {
  readonly setting: string;
}

export interface ExampleJob {
  readonly at: string;
  readonly user: string;
  readonly runtime: string;
  readonly sbatch: string;
}

export interface Fault extends SettingLocation, FindingMessage {
  readonly code: LintCode;
  /** Set if the scenario's `lint.accept` has the code. Such a finding does not fail the command. */
  readonly accepted?: true;
  /** Other settings that have the same finding or contribute to it. */
  readonly related: readonly SettingLocation[];
  /**
   * A scenario that reproduces the finding, once `extends` names the policy. It removes the policy's own jobs and
   * events.
   */
  readonly example: { readonly jobs: readonly ExampleJob[] } & Readonly<Record<string, unknown>>;
}

export function locateSetting(setting: string, { sources }: Scenario): SettingLocation {
  const source = sources.get(setting) ?? sources.get(setting.replace(/\.[^.]*$/, ''));
  return { setting, ...source };
}

function createExampleJob({ at, user, runtimeSec, request }: JobSpec, scenario: Scenario): ExampleJob {
  const options = formatRequest(request, scenario);
  options.delete('job-name');
  return {
    at: formatScenarioDuration(at),
    user,
    runtime: formatScenarioDuration(runtimeSec),
    sbatch: joinShellArgs([...options.values()]),
  };
}

export function createLintData(findings: readonly Finding[], scenario: Scenario): Fault[] {
  return findings.map((finding) => {
    const locations = [...finding.settings, ...('by' in finding ? finding.by.map(({ setting }) => setting) : [])].map(
      (setting) => locateSetting(setting, scenario),
    );
    const primaryLocation = locations.find(({ line }) => line !== undefined) ?? locations[0];
    const jobs = finding.example.jobs.map((job) => createExampleJob(job, scenario));
    return {
      code: finding.code,
      ...(scenario.acceptedFindings?.includes(finding.code) && { accepted: true }),
      ...primaryLocation,
      ...describeFinding(finding, scenario),
      related: locations.filter((location) => location !== primaryLocation),
      example: { trace: null, workload: null, events: null, snapshot: null, jobs },
    };
  });
}
