import {
  CompiledConfig,
  createHypotheticalJob,
  LIMITS,
  listFilterCaveats,
  requestsAllMemory,
  Simulation,
} from '../../engine/query.ts';
import type { Caveat } from '../../model/caveat.ts';
import { listGresTresNames } from '../../model/gres-names.ts';
import type { Request, Resources } from '../../model/request.ts';
import type { JobSpec, Scenario } from '../../model/scenario.ts';
import { type Instant, MINUTE, YEAR_MIN } from '../../model/units.ts';
import { DEFAULT_USER_NAME, ensureUser } from '../hypothetical-job.ts';
import type { FindingExample } from './finding.ts';

/** A test job. By default, probes are submitted one minute apart and run to their time limits. */
export interface Probe {
  readonly user: string;
  readonly request: Request;
  readonly at?: Instant;
}

export function updateProbe(probe: Probe, resources: Resources, request: Partial<Request> = {}): Probe {
  const merged = {
    ...probe.request,
    ...request,
    resources: omitUndefined({ ...probe.request.resources, ...resources }),
  };
  return { ...probe, request: omitUndefined(merged) };
}

/** Site rules treat any key that is present as a specified option. */
export function omitUndefined<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;
}

function createJobSpecs(probes: readonly Probe[]): JobSpec[] {
  return probes.map(({ user, request, at }, index) => ({
    id: index + 1,
    at: at ?? index * MINUTE,
    user,
    runtimeSec: Math.min(request.timeLimitMin ?? 60, YEAR_MIN) * MINUTE,
    exitCode: 0,
    request,
  }));
}

function createStrictConfig({ setup, tres, associations }: CompiledConfig): Partial<Scenario['config']> {
  const records: Partial<Record<string, unknown>>[] = [
    ...setup.qos,
    ...associations.all.map(({ settings }) => settings),
  ].map((record) => ({ ...record }));
  const limits = records.flatMap((record) => LIMITS.map(({ setting }) => record[setting]));
  const limitedTres = limits.flatMap((limit) => (limit instanceof Map ? [...limit.keys()] : []));
  const nodeTres = setup.nodes.flatMap(({ Gres }) => Gres.flatMap(listGresTresNames));
  return {
    AccountingStorageType: 'accounting_storage/slurmdbd',
    AccountingStorageEnforce: ['limits', 'qos'],
    AccountingStorageTRES: [...new Set([...tres.names, ...nodeTres, ...limitedTres])],
  };
}

export class Testbed {
  readonly scenario: Scenario;
  readonly cluster: CompiledConfig;
  /** A live cluster reports only the caller's groups. */
  readonly isLive: boolean;
  readonly hasGroupData: boolean;
  /** The source text of the scenario's events. They are not simulated. */
  readonly eventTexts: readonly string[];
  /** The caveats that the site's filter has raised for probes, by message. */
  readonly filterCaveats = new Map<string, Caveat>();
  readonly #emptySimulation: Simulation;
  #strictCluster: CompiledConfig | undefined;

  /** Without `userNames`, the testbed has every user. */
  constructor(scenario: Scenario, userNames?: ReadonlySet<string>) {
    const { users } = ensureUser(scenario, DEFAULT_USER_NAME);
    const includedUsers = userNames ? users.filter(({ name, uid }) => uid === 0 || userNames.has(name)) : users;
    this.scenario = { ...scenario, users: includedUsers, jobs: [], events: [], snapshot: undefined };
    this.isLive = scenario.snapshot !== undefined;
    this.hasGroupData = !this.isLive && scenario.users.some(({ Groups }) => Groups.length > 0);
    this.eventTexts = scenario.events.map(({ text }) => text);
    this.#emptySimulation = new Simulation(this.scenario);
    this.cluster = this.#emptySimulation.state.cluster;
  }

  /** The cluster with every limit enforced, and every TRES that a limit refers to tracked. */
  get strictCluster(): CompiledConfig {
    this.#strictCluster ??= new CompiledConfig({
      ...this.scenario,
      config: { ...this.scenario.config, ...createStrictConfig(this.cluster) },
    });
    return this.#strictCluster;
  }

  /** Whether `probe` is allocated all memory of its nodes. False if memory is not a consumable resource. */
  requestsAllMemory(probe: Probe): boolean {
    const selection = createHypotheticalJob(this.#emptySimulation.state, createJobSpecs([probe])[0])
      ?.partitionRequests[0].selection;
    return selection?.rules.tracksMemory === true && requestsAllMemory(selection);
  }

  /** A copy with the given `config` values, to test whether they are the cause. */
  withConfig(config: Partial<Scenario['config']>): Testbed {
    return new Testbed({ ...this.scenario, config: { ...this.scenario.config, ...config } });
  }

  /** Returns the simulation 59 seconds after the last submission, when both schedulers have examined that job. */
  submit(probes: readonly Probe[]): Simulation {
    const jobs = createJobSpecs(probes);
    const simulation = this.#emptySimulation
      .fork()
      .add({ jobs })
      .runUntil(jobs[jobs.length - 1].at + MINUTE - 1);
    this.#addFilterCaveats(listFilterCaveats(simulation.state));
    return simulation;
  }

  #addFilterCaveats(caveats: readonly Caveat[]): void {
    for (const { setting, message } of caveats) this.filterCaveats.set(message, { setting, message });
  }

  /** Whether the last of `probes` starts within a minute. */
  startsImmediately(...probes: readonly Probe[]): boolean {
    return (this.submit(probes).state.submissions.get(probes.length)?.runningCount ?? 0) > 0;
  }

  simulate(probes: readonly Probe[]): FindingExample {
    const jobs = createJobSpecs(probes);
    const outcome = this.#emptySimulation.fork().add({ jobs }).run().outcome();
    this.#addFilterCaveats(outcome.caveats);
    return { jobs, records: outcome.jobs };
  }
}
