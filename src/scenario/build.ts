// Builds a `Scenario` from a parsed document.

import { separateAbsentNodes } from '../model/cluster.ts';
import { RELEASES, type Release } from '../model/release.ts';
import type { Scenario } from '../model/scenario.ts';
import { type Calendar, createUnixCalendar, parseDate, parseTimezone } from '../slurm/calendar.ts';
import { NodeNames } from '../slurm/node-names.ts';
import { getClusterContext } from '../slurm/sbatch/request-builder.ts';
import { parseInteger } from '../slurm/settings/values.ts';
import { BadValue, quoteInput } from '../util/bad-value.ts';
import { readCaveats } from './caveats.ts';
import { DiagnosticCollector } from './diagnostic-collector.ts';
import type { FileAccess, ScenarioDocument } from './document.ts';
import { JobList } from './job-list.ts';
import { findSettingHelp } from './key-help.ts';
import { applyOverrides, type Overrides } from './override.ts';
import { SCENARIO_SECTIONS } from './section-table.ts';
import { readAccounts, readQos } from './sections/accounting.ts';
import { readAssertions } from './sections/assertions.ts';
import { readConfig } from './sections/config.ts';
import { appendCreatedNodes } from './sections/dynamic-nodes.ts';
import { readEvents } from './sections/events.ts';
import { checkJobSubmit, readJobSubmit, removeLuaPlugin } from './sections/job-submit.ts';
import { readJobs } from './sections/jobs.ts';
import { readAcceptedFindings } from './sections/lint.ts';
import { NameRegistry } from './sections/name-registry.ts';
import { rankNodes } from './sections/node-order.ts';
import { checkNodeReferenceCount } from './sections/node-references.ts';
import { readNodes } from './sections/nodes.ts';
import { checkOverriddenNames } from './sections/overridden-names.ts';
import { readPartitions } from './sections/partitions.ts';
import { readRules } from './sections/rules.ts';
import { SettingChangeReader } from './sections/setting-change-reader.ts';
import type { ParseContext } from './sections/settings.ts';
import { checkPartitionTopologies, readNamedTopologies, readTopology } from './sections/topology.ts';
import { checkUnknownNames } from './sections/unknown-names.ts';
import { readUsers } from './sections/users.ts';
import { checkSnapshotFormat, declareReservations, readSnapshot } from './snapshot/read.ts';
import { readTraces } from './traces/trace.ts';
import { checkKeys, getSection, type Mapping, readField } from './tree.ts';
import { readWorkload } from './workload/read-workload.ts';

export interface LoadOptions extends FileAccess, Overrides {
  /** A path that replaces the scenario's `trace`. It is passed to `read` unchanged. */
  readonly trace?: string;
  readonly seed?: number;
}

export interface LoadResult {
  readonly scenario: Scenario;
  /** Informational messages for the user. */
  readonly notes: string[];
}

const DEFAULT_START = '2024-01-01T00:00';
const DEFAULT_RELEASE: Release = '24.11';
const DEFAULT_SEED = 1;

/** Does not modify `document`, so it can be built repeatedly. Throws `ScenarioError`. */
export function buildScenario(document: ScenarioDocument, options: LoadOptions): LoadResult {
  const diagnostics = new DiagnosticCollector(document.diagnostics);
  const root = applyOverrides(document.root, options, diagnostics);
  checkSnapshotFormat(root, diagnostics);
  readCaveats(root, diagnostics);
  checkKeys(root, 'a scenario', Object.keys(SCENARIO_SECTIONS), diagnostics, findSettingHelp);
  const calendar = readCalendar(root, diagnostics);
  const release = readField(root, 'slurm', diagnostics, parseRelease) ?? DEFAULT_RELEASE;
  checkNodeReferenceCount(root, diagnostics);
  const jobSubmit = readJobSubmit(root, options, diagnostics);
  const initialContext: ParseContext = {
    diagnostics,
    nodes: new NodeNames([]),
    clock: { calendar, release, now: () => 0 },
  };
  const listedNodes = readNodes(getSection(root, 'nodes', diagnostics), initialContext, root.entries.has('snapshot'));
  const nodesByName = appendCreatedNodes(listedNodes, root, initialContext);
  const unrankedContext = { ...initialContext, nodes: new NodeNames(nodesByName) };
  const names = new NameRegistry(root, diagnostics);
  const configSection = getSection(root, 'config', diagnostics);
  const configRecord = jobSubmit === undefined ? configSection : removeLuaPlugin(configSection);
  const config = readConfig(configRecord, unrankedContext);
  const { nodes, ...topology } = rankNodes(
    nodesByName,
    readTopology(root, configRecord, unrankedContext),
    config,
    release,
  );
  const parseContext = {
    diagnostics,
    nodes: nodes === nodesByName ? unrankedContext.nodes : new NodeNames(nodes),
    clock: { ...initialContext.clock, ...getClusterContext({ release, config, jobSubmit }) },
  };
  const setup = {
    release,
    config,
    nodes,
    ...topology,
    ...readNamedTopologies(root, parseContext),
    partitions: readPartitions(getSection(root, 'partitions', diagnostics), names, parseContext).map((partition) =>
      separateAbsentNodes(partition, nodes),
    ),
    qos: readQos(root, names, parseContext),
    accounts: readAccounts(root, names, parseContext),
    rules: readRules(root, names, parseContext),
    ...(jobSubmit && { jobSubmit }),
  };
  const seed = options.seed ?? readField(root, 'seed', diagnostics, parseInteger) ?? DEFAULT_SEED;

  const jobs = new JobList(parseContext, options, names, root.entries.has('snapshot'));
  readJobs(root, jobs, diagnostics);
  readTraces(root, options, setup, jobs, diagnostics);
  declareReservations(root, names, diagnostics);
  const workload = readWorkload(root, { ...parseContext, setup, seed, jobs, names, files: options });
  const events = readEvents(root, names, new SettingChangeReader(configRecord, nodes), parseContext);
  const jobSpecs = jobs.getSortedJobs();
  const snapshot = readSnapshot(root, { jobs: jobSpecs, events }, names, parseContext);
  const referencedUsers = names.userNames;
  names.removeDeclaredNames();
  const assertions = readAssertions(root, parseContext);
  const acceptedFindings = readAcceptedFindings(root, diagnostics);
  const userSetup = readUsers(root, names, parseContext);

  const scenario: Scenario = {
    ...setup,
    ...userSetup,
    ...calendar,
    seed,
    jobs: jobSpecs,
    ...(jobs.logRows.length > 0 && { logRows: jobs.logRows }),
    workload,
    events,
    ...(events.some(({ command }) => command.kind === 'resume') && { hasResumeEvents: true }),
    ...(snapshot && { snapshot }),
    ...(acceptedFindings && { acceptedFindings }),
    ...(assertions.length > 0 && { assertions }),
    caveats: diagnostics.caveats,
    sources: diagnostics.sources,
  };
  checkPartitionTopologies(scenario, parseContext);
  checkOverriddenNames(root, scenario, names, referencedUsers, diagnostics);
  if (diagnostics.errorCount === 0) checkRequiredSections(root, scenario, diagnostics);
  if (diagnostics.errorCount === 0) checkUnknownNames(root, scenario, diagnostics);
  if (diagnostics.errorCount === 0) checkJobSubmit(root, scenario, diagnostics);
  diagnostics.throwIfErrors();
  diagnostics.resolveConditionalCaveats(scenario);
  return { scenario: { ...scenario, caveats: diagnostics.caveats }, notes: diagnostics.notes };
}

function readCalendar(root: Mapping, diagnostics: DiagnosticCollector): Calendar {
  const timezone = readField(root, 'timezone', diagnostics, parseTimezone) ?? 'UTC';
  const parseUnixTime = (text: string): number => parseDate(text, createUnixCalendar(timezone));
  return { epochSec: readField(root, 'start', diagnostics, parseUnixTime) ?? parseUnixTime(DEFAULT_START), timezone };
}

/** Ignores the patch level: `24.11.5` is the release 24.11. */
function parseRelease(text: string): Release {
  const release = text.replace(/^(\d+\.\d+)\.\d+$/, '$1');
  if (Object.hasOwn(RELEASES, release)) return release as Release;
  throw new BadValue(
    `expected a supported Slurm release, got ${quoteInput(text)}`,
    `choose from ${Object.keys(RELEASES).join(', ')}`,
  );
}

function checkRequiredSections(root: Mapping, { nodes, partitions }: Scenario, diagnostics: DiagnosticCollector): void {
  const missingSection = nodes.length === 0 ? 'nodes' : partitions.length === 0 ? 'partitions' : undefined;
  if (missingSection !== undefined)
    diagnostics.addError(
      root,
      `${missingSection}: expected at least one entry, got none`,
      `add \`${missingSection}\`, or start from a cluster with \`extends: cfca\``,
    );
}
