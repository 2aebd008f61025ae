// The blockers of a component of a heterogeneous job: its own, those of the other components, and those of their sum.
import { type Job, lacksSeparateNodes, listTotalViolations, type QueryContext, RESOURCES } from '../../engine/query.ts';
import { getSubmittedId } from '../../model/het-job.ts';
import type { JobSpec } from '../../model/scenario.ts';
import { type Blocker, isLasting } from '../blocker.ts';
import { BLOCKER_DESCRIPTORS, hasTrait } from '../blocker-descriptors.ts';
import type { JobBlockers } from '../job-blockers.ts';
import { listHolderRefs, listHolders } from '../jobs.ts';
import { getLimitSettingPath } from '../limit-owner.ts';

/** `blocker` of the component `spec`, as a blocker of the whole job. */
export function createComponentBlocker(spec: JobSpec, blocker: Blocker): Blocker {
  const { lasting, rejection, setting, resource, limit, used, requested, heldBy } = blocker;
  return { cause: 'component', spec, blocker, lasting, rejection, setting, resource, limit, used, requested, heldBy };
}

function findJointBlockers(context: QueryContext, components: readonly Job[]): Blocker[] {
  const { state } = context;
  const componentCount = components.length;
  const limitBlockers = listTotalViolations(context, components).map(
    ({ check, used, requested, chargedJobs }): Blocker => ({
      cause: 'component-limit',
      lasting: requested > check.max,
      reason: check.reason,
      setting: getLimitSettingPath(check),
      resource: state.cluster.tres.names[check.tres],
      limit: check.max,
      used,
      requested,
      heldBy: listHolderRefs(listHolders(chargedJobs, ({ run }) => run.allocation.tres[check.tres] ?? 1)),
    }),
  );
  // On a busy cluster an earlier component may get other nodes, so only the simulation shows whether this lasts.
  const blocksWhenIdle = lacksSeparateNodes(context, components, context.emptyNodeUsage);
  if (!blocksWhenIdle && !lacksSeparateNodes(context, components, state.nodeUsage)) return limitBlockers;
  return [
    ...limitBlockers,
    { cause: 'component-nodes', lasting: false, blocksWhenIdle, reason: RESOURCES, componentCount },
  ];
}

/** `getOwnBlockers` gives the blockers that one of `components` would have as a job of its own. */
export function combineComponentBlockers(
  context: QueryContext,
  job: Job,
  components: readonly Job[],
  getOwnBlockers: (component: Job) => JobBlockers,
): JobBlockers {
  const hetJobId = getSubmittedId(job.submission.spec.id);
  const isOtherJobsFault = (blocker: Blocker): boolean =>
    !hasTrait(blocker, 'no-blocker') &&
    !('precedingJob' in blocker && getSubmittedId(blocker.precedingJob.job.id) === hetJobId);
  const own = getOwnBlockers(job);
  const ownBlockers = own.blockers.filter(isOtherJobsFault);
  const otherBlockers = components.flatMap((component) => {
    const { verdict, blockers } = getOwnBlockers(component);
    const blocker = blockers.find(isOtherJobsFault);
    // Options such as --dependency carry over to all components.
    const isShared = ownBlockers.some(({ cause, partition }) => cause === blocker?.cause && partition === undefined);
    if (component === job || blocker === undefined || isShared) return [];
    return createComponentBlocker(component.submission.spec, { ...blocker, lasting: verdict !== 'waits' });
  });
  const jointBlockers = context.memoize(components[0], 'joint blockers', () => findJointBlockers(context, components));
  const getRank = (blocker: Blocker): number => {
    if (ownBlockers.includes(blocker) ? own.verdict !== 'waits' : blocker.lasting || blocker.blocksWhenIdle) return 0;
    const { cause } = blocker.cause === 'component' ? blocker.blocker : blocker;
    return BLOCKER_DESCRIPTORS[cause].kind === 'priority' ? 2 : 1;
  };
  const blockers = [...ownBlockers, ...otherBlockers, ...jointBlockers].sort((a, b) => getRank(a) - getRank(b));
  const isHeld = components.some((component) => getOwnBlockers(component).verdict === 'held');
  const isStuck = own.verdict === 'never' || [...otherBlockers, ...jointBlockers].some(isLasting);
  return {
    verdict: isHeld ? 'held' : isStuck ? 'never' : 'waits',
    blockers: blockers.length > 0 ? blockers : own.blockers,
  };
}
