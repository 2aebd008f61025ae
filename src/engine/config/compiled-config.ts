// A Setup, compiled for the scheduler. It is immutable: a command derives a new CompiledConfig, which shares everything
// that the command does not affect. Forks share it too.

import type { LimitName, Qos, QosLimits } from '../../model/accounting.ts';
import {
  type Config,
  hasDatabase,
  isPreemptionEnabled,
  type PriorityFlag,
  type SchedulerParameters,
} from '../../model/config.ts';
import { RELEASES, type ReleaseBehaviours } from '../../model/release.ts';
import type { Request } from '../../model/request.ts';
import type { Setup } from '../../model/scenario.ts';
import { TresTable } from '../common/tres-table.ts';
import { NodeSelector } from '../placement/node-selector.ts';
import { Hardware } from '../placement/nodes/hardware.ts';
import { AssociationTree } from './associations.ts';
import { BUDGET_SETTINGS } from './limit-table.ts';
import type { FilterResult } from './name-resolution.ts';
import type { RequestCache } from './partition-request.ts';
import { createPowerPolicy, isPowerSavingEnabled, type PowerPolicy } from './power-policy.ts';
import { computeWeights, type PriorityWeights } from './priority-weights.ts';
import { createUserCaches, type UserCaches } from './user-cache.ts';

/** AccountingStorageEnforce, with what each flag implies. */
export interface Enforcement {
  readonly associations: boolean;
  readonly limits: boolean;
  readonly qos: boolean;
  readonly safe: boolean;
}

function getEnforcement(config: Config): Enforcement {
  const flags = hasDatabase(config) ? config.AccountingStorageEnforce : [];
  const hasFlag = (flag: (typeof flags)[number]): boolean => flags.includes(flag) || flags.includes('all');
  return {
    associations: flags.length > 0,
    limits: hasFlag('limits') || hasFlag('safe'),
    qos: hasFlag('qos'),
    safe: hasFlag('safe'),
  };
}

/** Commands only append to `items`, so `previous` is still valid if it has as many entries. */
function indexByName(
  items: readonly { name: string }[],
  previous: ReadonlyMap<string, number> | undefined,
): ReadonlyMap<string, number> {
  return previous?.size === items.length ? previous : new Map(items.map(({ name }, index) => [name, index]));
}

export class CompiledConfig {
  readonly setup: Setup;
  readonly config: Config;
  readonly params: SchedulerParameters;
  readonly behaviours: ReleaseBehaviours;
  readonly enforces: Enforcement;
  readonly hasAccounting: boolean;
  readonly tres: TresTable;
  readonly hardware: Hardware;
  readonly selector: NodeSelector;
  readonly associations: AssociationTree;
  readonly weights: PriorityWeights;
  readonly partitionIndex: ReadonlyMap<string, number>;
  readonly userIndex: ReadonlyMap<string, number>;
  readonly qos: ReadonlyMap<string, Qos>;
  /** -1 if there is none. */
  readonly defaultPartition: number;
  readonly hasPreemption: boolean;
  readonly hasPowerSaving: boolean;
  /** Whether some limit counts minutes, so that its usage changes at every priority calculation. */
  readonly hasBudgets: boolean;
  /** Whether MaxTRESMinsPerJob is set anywhere. */
  readonly hasJobMinutesLimit: boolean;

  // Caches. They depend only on `setup`.
  readonly userCaches: UserCaches;
  readonly requestCache: RequestCache;
  readonly filterCache = new Map<Request, Map<number, FilterResult>>();
  readonly #counterIds: Map<string, number>;
  #powerPolicy: PowerPolicy | undefined;

  /** Only an approximation passes `params`, and changes only those of backfill. */
  constructor(setup: Setup, previous?: CompiledConfig, params = setup.config.SchedulerParameters) {
    const { config } = setup;
    this.setup = setup;
    this.config = config;
    this.params = params;
    this.behaviours = RELEASES[setup.release];
    this.enforces = getEnforcement(config);
    this.hasAccounting = hasDatabase(config);
    this.#counterIds = previous === undefined ? new Map() : previous.#counterIds;
    this.tres = previous?.tres ?? new TresTable(setup);
    const hasSameConfig = previous?.config === config;
    const hasSameHardware =
      hasSameConfig && previous.setup.nodes === setup.nodes && previous.setup.partitions === setup.partitions;
    this.hardware = hasSameHardware ? previous.hardware : new Hardware(setup, this.tres);
    this.selector = hasSameHardware ? previous.selector : new NodeSelector(this.hardware);
    this.requestCache = hasSameHardware ? previous.requestCache : new Map();
    this.partitionIndex = indexByName(setup.partitions, previous?.partitionIndex);
    this.userIndex = indexByName(setup.users, previous?.userIndex);
    this.associations = new AssociationTree(
      setup,
      this.userIndex,
      (key) => this.getCounterId(key),
      previous?.associations,
    );
    this.qos = new Map(setup.qos.map((qos) => [qos.name, qos]));
    this.defaultPartition = setup.partitions.findLastIndex((partition) => partition.Default);
    this.hasPreemption = isPreemptionEnabled(config);
    this.hasPowerSaving = hasSameHardware ? previous.hasPowerSaving : isPowerSavingEnabled(setup);
    const isEnforced = (setting: LimitName): boolean =>
      this.enforces.limits &&
      (this.associations.hasSetting(setting) || setup.qos.some((qos) => qos[setting as keyof QosLimits] !== undefined));
    this.hasBudgets = BUDGET_SETTINGS.some(isEnforced);
    this.hasJobMinutesLimit = isEnforced('MaxTRESMinsPerJob');
    this.weights = computeWeights(this, hasSameConfig ? previous.weights : undefined);
    this.userCaches = createUserCaches(this, previous);
  }

  get powerPolicy(): PowerPolicy {
    this.#powerPolicy ??= createPowerPolicy(this.hardware);
    return this.#powerPolicy;
  }

  hasPriorityFlag(flag: PriorityFlag): boolean {
    return this.config.PriorityFlags.includes(flag);
  }

  /** The id of the UsageCounters for `key`. It is the same in every derived configuration, so usage carries over. */
  getCounterId(key: string): number {
    return this.#counterIds.getOrInsert(key, this.#counterIds.size);
  }
}
