// The library's one list of exports. docs/library.md shows them in use.

export { exportScenario, importScenario, load, parse, type ScenarioOptions } from './api/load.ts';
export { compare, type RunOptions, type RunResult, resultOf, run } from './api/run.ts';
export { type CheckOptions, check, idle, lint, show, type WhyOptions, why } from './api/why.ts';
export { type Additions, Simulation, type SimulationOptions } from './engine/simulation.ts';
export type { Caveat } from './model/caveat.ts';
export type { Event } from './model/command.ts';
export type { JobRecord, JobState, Outcome } from './model/outcome.ts';
export type { JobSpec, Scenario } from './model/scenario.ts';
export type { Instant } from './model/units.ts';
export type { JobRow } from './report/job-rows.ts';
export type { Fault } from './report/lint/lint-data.ts';
export type { AnswerData, BlockerData } from './report/why/answer-data.ts';
export type { CheckData } from './report/why/check-data.ts';
export type { FixData } from './report/why/fix-data.ts';
export type { IdleData } from './report/why/idle-data.ts';
export { type Diagnostic, ScenarioError } from './scenario/diagnostic.ts';
export type { Exported } from './scenario/export/export.ts';
export type { Imported, ImportOptions } from './scenario/import/import.ts';
export { parseTime } from './slurm/own-time.ts';
export type { Comparison, Policy } from './study/compare.ts';
export type { StudyOptions } from './study/design.ts';
export type { GroupSummary, RunSummary } from './study/run-summary.ts';
export { BadValue } from './util/bad-value.ts';
