// Invariants of any run. These checks read the scenario and the outcome, and share no code with the engine.
// Each yields one message per violation.

/** Every run of every job, with its `amounts` by TRES name. An unfinished run has `end` Infinity. */
export function listRuns({ jobs, tresNames }) {
  return jobs.flatMap((job) =>
    [...job.requeuedRuns, ...(job.run ? [job.run] : [])].map((run) => ({
      ...run,
      job,
      id: job.task === undefined ? job.spec.id : `${job.spec.id}_${job.task}`,
      end: run.end ?? Infinity,
      amounts: new Map(tresNames.map((name, index) => [name, run.tres[index]])),
    })),
  );
}

/** The commands that were not rejected, in time order. */
export function listExecutedCommands(scenario, outcome) {
  return scenario.events
    .filter((event) => event.at <= outcome.until && !outcome.refusedEvents.some((rejected) => rejected.event === event))
    .toSorted((a, b) => a.at - b.at)
    .map(({ at, command }) => ({ at, ...command }));
}

/** Whether a command of one of `kinds` selects `job` by ID. */
export function isCommandTarget(job, commands, ...kinds) {
  return commands.some(({ kind, filter }) => kinds.includes(kind) && filter.jobs?.some(({ id }) => id === job.spec.id));
}

export const sumBy = (items, getAmount) => items.reduce((total, item) => total + getAmount(item), 0);
export const listActiveRuns = (runs, time) => runs.filter(({ start, end }) => start <= time && time < end);

export function* findOverallocations({ nodes, config }, outcome) {
  const runs = listRuns(outcome);
  const flags = config.SelectTypeParameters;
  const tracksMemory =
    flags.some((flag) => flag.endsWith('Memory')) || (!flags.length && config.SelectType !== 'select/linear');
  // A job that is allocated a whole socket or node is also charged for its specialized cores.
  const excludesSpecializedCores = config.SelectType !== 'select/linear' && !flags.includes('CR_Socket_Memory');
  // Under CR_Socket, a job is charged for a whole socket even if another job holds some of its cores.
  const chargesSockets = flags.some((flag) => flag.startsWith('CR_Socket'));
  for (const { start } of runs) {
    const active = listActiveRuns(runs, start);
    for (const [index, node] of nodes.entries()) {
      const shares = active.flatMap(({ shares, job }) =>
        shares.filter((share) => share.node === index).map((share) => ({ ...share, job })),
      );
      const location = `on ${node.name} at ${start}`;
      const gpus = shares.flatMap((share) => share.gpus);
      const gpuCount = sumBy(node.Gres, ({ name, count }) => (name === 'gpu' ? count : 0));
      if (new Set(gpus).size < gpus.length || gpus.some((gpu) => gpu >= gpuCount))
        yield `duplicate or nonexistent GPUs ${gpus} ${location}`;
      if (
        sumBy(shares, ({ cpus, cores }) => (chargesSockets ? cores * node.ThreadsPerCore : cpus)) >
        node.CPUs - (excludesSpecializedCores ? node.CoreSpecCount * node.ThreadsPerCore : 0)
      )
        yield `too many CPUs ${location}`;
      if (tracksMemory && sumBy(shares, ({ memoryMiB }) => memoryMiB) > node.RealMemory - node.MemSpecLimit)
        yield `too much memory ${location}`;
      if (shares.length > 1 && shares.some(({ job }) => job.spec.request.resources.exclusive === 'node'))
        yield `an exclusive job shares its node ${location}`;
    }
    for (const [name, count] of config.Licenses) {
      if (sumBy(active, ({ job }) => job.spec.request.licenses?.get(name) ?? 0) > count)
        yield `too many ${name} at ${start}`;
    }
  }
}

/** Yields each start that violates a singleton, a dependency, a begin time or an array throttle. */
export function* findEarlyStarts(scenario, outcome) {
  const runs = listRuns(outcome);
  const commands = listExecutedCommands(scenario, outcome);
  // A requeue can restart a finished job after its dependents have been released.
  const others = outcome.jobs.filter((job) => !job.refusal && !isCommandTarget(job, commands, 'requeue'));
  for (const { id, start, job } of runs) {
    const { at, user, request } = job.spec;
    if (start < at + (request.begin?.afterSec ?? 0)) yield `job ${id} starts before its submit or begin time`;
    const tasks = listActiveRuns(runs, start).filter((run) => run.job.spec === job.spec);
    if (tasks.length > (request.array?.throttle ?? Infinity)) yield `array ${id} exceeds its throttle at ${start}`;
    const updates = commands.filter(
      (command) => command.at <= start && 'dependency' in (command.changes?.request ?? {}),
    );
    const hasOriginalDependency = !isCommandTarget(job, updates, 'update-job');
    for (const term of hasOriginalDependency && request.dependency?.needs === 'all' ? request.dependency.terms : []) {
      const dependencies = others.filter(({ spec, task }) => {
        if (term.kind !== 'singleton')
          return spec.id === term.job.id && ['afterany', 'afterok', 'afternotok'].includes(term.kind);
        // A task that is split off takes a later id, and so no longer counts as an earlier job.
        return spec.id < job.spec.id && task === undefined && spec.user === user && spec.request.name === request.name;
      });
      if (dependencies.some(({ end }) => !(end <= start))) yield `job ${id} does not wait for its ${term.kind}`;
      if (term.kind === 'afterok' && dependencies.some(({ state }) => state !== 'COMPLETED'))
        yield `job ${id} starts although its afterok dependency failed`;
    }
  }
}

/** The period of Slurm's time limit check. */
const TIMEOUT_CHECK_PERIOD_SEC = 30;

export function* findRuntimeViolations(scenario, outcome) {
  const commands = listExecutedCommands(scenario, outcome);
  for (const { id, start, end, timeLimitMin, partition, job } of listRuns(outcome)) {
    const elapsedSec = Math.min(end, outcome.until) - start;
    if (elapsedSec > job.spec.runtimeSec) yield `job ${id} runs longer than its run time`;
    if (job.state === 'COMPLETED' && start === job.run.start && end === job.end && elapsedSec < job.spec.runtimeSec)
      yield `job ${id} completes early`;
    if (isCommandTarget(job, commands, 'update-job')) continue;
    if (timeLimitMin > job.spec.request.timeLimitMin) yield `job ${id} has a higher time limit than it requested`;
    const { OverTimeLimit = scenario.config.OverTimeLimit } = scenario.partitions.find(
      ({ name }) => name === partition,
    );
    if (elapsedSec >= (timeLimitMin + OverTimeLimit) * 60 + TIMEOUT_CHECK_PERIOD_SEC)
      yield `job ${id} exceeds its time limit`;
  }
}

/** Yields each run on nodes that it may not use, or with fewer GPUs than requested. */
export function* findPlacementViolations(scenario, outcome) {
  const commands = listExecutedCommands(scenario, outcome);
  for (const { id, start, end, shares, partition, job } of listRuns(outcome)) {
    const { Nodes, MinNodes, MaxNodes } = scenario.partitions.find(({ name }) => name === partition);
    const { gres, gpusPerNode = gres, gpus } = job.spec.request.resources;
    // select/linear allocates whole nodes, and does not track their GPUs.
    const trackedGres = scenario.config.SelectType === 'select/linear' ? undefined : 'gpu';
    const countRequested = (counts = []) => sumBy(counts, ({ name, count }) => (name === trackedGres ? count : 0));
    const updates = commands.filter((command) => command.at <= start && command.kind === 'update-partition');
    const update = updates.findLast(({ name, changes }) => name === partition && changes.MaxNodes !== undefined);
    const isExempt = scenario.qos.some(({ name, Flags }) => name === job.qos && Flags.includes('PartitionMaxNodes'));
    if (
      (!isExempt && shares.length > (update?.changes.MaxNodes ?? MaxNodes)) ||
      shares.some(({ node }) => !Nodes.includes(node))
    )
      yield `job ${id} does not fit ${partition}`;
    // A node that is allocated only to reach the partition's MinNodes runs no task, and gets neither CPUs nor GPUs.
    const taskShares = shares.filter(({ cpus }) => cpus > 0 || shares.length > MinNodes);
    if (taskShares.some((share) => share.gpus.length < countRequested(gpusPerNode)))
      yield `job ${id} lacks GPUs on a node`;
    if (sumBy(shares, (share) => share.gpus.length) < countRequested(gpus)) yield `job ${id} lacks GPUs`;
    for (const { node } of shares) {
      const changes = commands.filter((command) => command.state && command.nodes?.includes(node));
      const state = changes.findLast(({ at }) => at <= start)?.state;
      if (state === 'DOWN' || state === 'DRAIN') yield `job ${id} starts on a node that is ${state}`;
      if (changes.some(({ at, state }) => state === 'DOWN' && start < at && at < end))
        yield `job ${id} keeps running on a DOWN node`;
    }
  }
}
