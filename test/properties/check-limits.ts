// Checks that no QOS or association limit is exceeded. Implemented from Slurm's manual, independently of the engine.
import { isCommandTarget, listActiveRuns, listExecutedCommands, listRuns, sumBy } from './check-runs.ts';

const isAnyJob = () => true;
const isSameUser = (a, b) => a.spec.user === b.spec.user;
const isSameAccount = (a, b) => a.account === b.account;

const getAmount = (run, tres) => run.amounts.get(tres) ?? 0;
const sumAllocated = (runs, tres) =>
  tres === 'node'
    ? new Set(runs.flatMap(({ shares }) => shares.map(({ node }) => node))).size
    : sumBy(runs, (run) => getAmount(run, tres));
const sumRemainingMinutes = (runs, tres, now) =>
  Math.floor(sumBy(runs, (run) => getAmount(run, tres) * Math.max(0, run.timeLimitMin - (now - run.start) / 60)));

/** Limits on the total of running jobs, as `[isInScope, computeTotal]`. */
const AGGREGATE_LIMITS = {
  GrpJobs: [isAnyJob, (runs) => runs.length],
  MaxJobs: [isAnyJob, (runs) => runs.length],
  MaxJobsPerAccount: [isSameAccount, (runs) => runs.length],
  MaxJobsPerUser: [isSameUser, (runs) => runs.length],
  GrpTRES: [isAnyJob, sumAllocated],
  MaxTRESPerAccount: [isSameAccount, sumAllocated],
  MaxTRESPerUser: [isSameUser, sumAllocated],
  GrpTRESRunMins: [isAnyJob, sumRemainingMinutes],
  MaxTRESRunMinsPerAccount: [isSameAccount, sumRemainingMinutes],
  MaxTRESRunMinsPerUser: [isSameUser, sumRemainingMinutes],
};
/** Per-job limits: whether a run violates `limit`. */
const PER_JOB_LIMITS = {
  MaxWall: (run, limit) => run.timeLimitMin > limit,
  MaxTRESPerJob: (run, limit, tres) => getAmount(run, tres) > limit,
  MaxTRESPerNode: (run, limit, tres) => Math.floor(getAmount(run, tres) / run.shares.length) > limit,
  MaxTRESMinsPerJob: (run, limit, tres) => getAmount(run, tres) * run.timeLimitMin > limit,
  MinTRESPerJob: (run, limit, tres) => getAmount(run, tres) < limit,
};
/** Limits on accumulated usage: the usage of a run per second. */
const USAGE_LIMITS = { GrpWall: () => 1, GrpTRESMins: getAmount };
/** Limits on the count of pending and running jobs: whether two jobs are in the same scope. */
const SUBMIT_LIMITS = {
  GrpSubmitJobs: isAnyJob,
  MaxSubmitJobs: isAnyJob,
  MaxSubmitJobsPerAccount: isSameAccount,
  MaxSubmitJobsPerUser: isSameUser,
};
/** Maps a QOS limit to the association limit that it overrides, where their names differ. */
const OVERRIDDEN_ASSOCIATION_LIMITS = {
  MaxJobsPerUser: 'MaxJobs',
  MaxJobsPerAccount: 'MaxJobs',
  MaxSubmitJobsPerUser: 'MaxSubmitJobs',
  MaxSubmitJobsPerAccount: 'MaxSubmitJobs',
};

const getSubmitPartition = ({ partitions }, { spec }) =>
  spec.request.partitions?.[0] ?? partitions.find(({ Default }) => Default).name;

class Policy {
  constructor(scenario, commands) {
    this.scenario = scenario;
    this.commands = commands;
  }

  /** The QOSs and associations that a job is charged to, in their order of precedence. */
  listHolders(job, partition) {
    const { qos, partitions, users, accounts } = this.scenario;
    const findByName = (items, targetName) => items.find(({ name }) => name === targetName);
    const qosPair = [findByName(qos, findByName(partitions, partition).QOS), findByName(qos, job.qos)];
    if (qosPair[1].Flags.includes('OverPartQOS')) qosPair.reverse();
    // The association is that of the partition named at submission, wherever the job then runs.
    const associations = findByName(users, job.spec.user).associations.filter(({ Account }) => Account === job.account);
    const levels = [
      associations.find(({ Partition }) => Partition && Partition === getSubmitPartition(this.scenario, job)) ??
        associations.find(({ Partition }) => !Partition),
    ];
    for (let account = findByName(accounts, job.account); account; account = findByName(accounts, account.Parent))
      levels.push(account);
    return { qos: [...new Set(qosPair.filter(Boolean))], levels };
  }

  /** The limits of `holder` at `now`, as `[name, tres, value]`. */
  listLimits(holder, now) {
    const changes = this.commands.filter(({ at, kind, names, users }) => {
      if (at > now) return false;
      if (kind === 'modify-qos') return holder.Flags && names.includes(holder.name);
      if (kind === 'modify-account') return this.scenario.accounts.includes(holder) && names.includes(holder.name);
      return (
        kind === 'modify-association' &&
        this.scenario.users.some((user) => users.includes(user.name) && user.associations.includes(holder))
      );
    });
    const limits = new Map();
    for (const [name, value] of [holder, ...changes.map((command) => command.changes)].flatMap(Object.entries)) {
      if (!/^(Grp|Max|MinTRES)/.test(name) || value === undefined) continue;
      for (const [tres, limit] of value instanceof Map ? value : [['', value]]) {
        // A change to null clears the limit.
        if (limit === null) limits.delete(`${name} ${tres}`);
        else limits.set(`${name} ${tres}`, [name, tres, limit]);
      }
    }
    return limits.values();
  }

  /**
   * The first holder that sets a limit overrides later ones, but Grp limits apply at every level of the association
   * tree.
   */
  listEffectiveLimits(job, partition, now) {
    const { qos, levels } = this.listHolders(job, partition);
    const factor = Math.max(1, ...qos.map(({ LimitFactor = 1 }) => LimitFactor));
    const overridden = new Set();
    const effectiveLimits = [];
    for (const holder of [...qos, ...levels]) {
      for (const [name, tres, limit] of this.listLimits(holder, now)) {
        if (overridden.has(`${name} ${tres}`)) continue;
        const isQos = qos.includes(holder);
        const isGroup = name.startsWith('Grp');
        if (isQos || !isGroup) overridden.add(`${name} ${tres}`).add(`${OVERRIDDEN_ASSOCIATION_LIMITS[name]} ${tres}`);
        const scaled = !isQos && /TRES/.test(name) ? limit * factor : limit;
        effectiveLimits.push({ name, tres, limit: scaled, holder: isQos || isGroup ? holder : levels[0] });
      }
    }
    return effectiveLimits;
  }

  isChargedTo(holder, job, partition) {
    return Object.values(this.listHolders(job, partition)).flat().includes(holder);
  }
}

/** A limit on a GPU type applies only to jobs that request that type. */
function requestsTres({ spec }, tres) {
  return !tres.includes(':') || spec.request.resources.gres?.some(({ name, type }) => tres === `gres/${name}:${type}`);
}

/** Whether Slurm checked the job's time limit against the limits on minutes. */
function wasTimeLimitChecked({ job, backfilled }, { qos, config }, commands) {
  const { timeLimitMin, timeMinMin } = job.spec.request;
  // Backfill assumes a time limit of 1 minute for a preemptable job in a NoReserve QOS.
  const hasNoReserve = qos.some(({ name, Flags }) => name === job.qos && Flags.includes('NoReserve'));
  if (backfilled && hasNoReserve && config.PreemptMode !== 'OFF') return false;
  return timeLimitMin !== undefined && timeMinMin === undefined && !isCommandTarget(job, commands, 'update-job');
}

export function* findLimitViolations(scenario, outcome) {
  const { config } = scenario;
  const commands = listExecutedCommands(scenario, outcome);
  if (!config.AccountingStorageEnforce.some((flag) => flag === 'limits' || flag === 'safe')) return;
  // The outcome does not record a job's QOS, account or partition before an update.
  if (
    commands.some(({ changes }) => changes?.request?.qos || changes?.request?.account || changes?.request?.partitions)
  )
    return;
  const policy = new Policy(scenario, commands);
  // select/linear omits GRES from a job's allocated TRES.
  const isReported = (tres) => config.SelectType !== 'select/linear' || !tres.startsWith('gres/');
  const runs = listRuns(outcome).map((run) => ({
    ...run,
    timeLimitMin: wasTimeLimitChecked(run, scenario, commands) ? run.timeLimitMin : 0,
    limits: policy
      .listEffectiveLimits(run.job, run.partition, run.start)
      .filter(({ tres }) => isReported(tres) && requestsTres(run.job, tres)),
  }));
  const isUsageDecayedOrReset =
    config.PriorityDecayHalfLife > 0 ||
    config.PriorityUsageResetPeriod !== 'NONE' ||
    config.PriorityType === 'priority/basic';
  for (const run of runs) {
    for (const effectiveLimit of run.limits) {
      const charged = runs.filter((other) => policy.isChargedTo(effectiveLimit.holder, other.job, other.partition));
      const isViolated =
        PER_JOB_LIMITS[effectiveLimit.name]?.(run, effectiveLimit.limit, effectiveLimit.tres) ||
        (effectiveLimit.name in AGGREGATE_LIMITS && exceedsAggregateLimit(effectiveLimit, run, charged)) ||
        (effectiveLimit.name in USAGE_LIMITS &&
          !isUsageDecayedOrReset &&
          USAGE_LIMITS[effectiveLimit.name](run, effectiveLimit.tres) > 0 &&
          isUsageExhausted(effectiveLimit, run.start - (run.start % config.PriorityCalcPeriod), charged));
      if (isViolated)
        yield `job ${run.id} starts at ${run.start} in violation of ${effectiveLimit.name} ${effectiveLimit.tres}=${effectiveLimit.limit}`;
    }
  }
  if (!commands.some(({ kind }) => kind === 'requeue')) yield* findSubmitLimitViolations(policy, outcome);
}

/**
 * Among jobs that start in the same second, the last one subject to the limit was checked against all others subject to
 * it.
 */
function exceedsAggregateLimit({ name, tres, limit, holder }, run, charged) {
  const [isInScope, computeTotal] = AGGREGATE_LIMITS[name];
  const active = listActiveRuns(charged, run.start).filter((other) => isInScope(other.job, run.job));
  const isSubjectToLimit = (other) =>
    other.limits.some(
      (otherLimit) => otherLimit.name === name && otherLimit.tres === tres && otherLimit.holder === holder,
    );
  const counted = active.filter((other) => other.start < run.start || isSubjectToLimit(other));
  const increasesTotal =
    computeTotal(active, tres, run.start) >
    computeTotal(
      active.filter((other) => other !== run),
      tres,
      run.start,
    );
  return increasesTotal && computeTotal(counted, tres, run.start) > limit;
}

function isUsageExhausted({ name, tres, limit }, lastUpdate, charged) {
  const spentSec = sumBy(
    charged,
    (run) => USAGE_LIMITS[name](run, tres) * Math.max(0, Math.min(run.end, lastUpdate) - run.start),
  );
  return spentSec / 60 >= limit;
}

function* findSubmitLimitViolations(policy, outcome) {
  const getPartition = (job) => getSubmitPartition(policy.scenario, job);
  const accepted = outcome.jobs.filter(({ refusal, spec }) => !refusal && !(spec.request.partitions?.length > 1));
  for (const job of accepted) {
    const queued = accepted.filter(({ spec, end }) => spec.id <= job.spec.id && !(end <= job.spec.at));
    for (const { name, limit, holder } of policy.listEffectiveLimits(job, getPartition(job), job.spec.at)) {
      const counted = queued.filter(
        (other) => SUBMIT_LIMITS[name]?.(other, job) && policy.isChargedTo(holder, other, getPartition(other)),
      );
      if (name in SUBMIT_LIMITS && counted.length > limit)
        yield `job ${job.spec.id} is accepted in violation of ${name}=${limit}`;
    }
  }
}
