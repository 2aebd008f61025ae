// Block resampling of a trace. For each week and user, one of that user's weeks is sampled, keeping the times within
// the week. This preserves bursts and daily patterns, which sampling single jobs would destroy.

import type { Request } from '../../model/request.ts';
import type { JobSpec } from '../../model/scenario.ts';
import { DAY } from '../../model/units.ts';
import type { ResampledGroup } from '../../model/workload.ts';
import { memoize } from '../../util/memoize.ts';
import { createRandomStream } from '../../util/random.ts';
import type { ArrivalPeriod } from './arrivals.ts';
import type { GeneratedJob } from './synthetic.ts';

const WEEK = 7 * DAY;
/** A shorter trace has too few weeks to sample from, and uses blocks of one day. */
const MIN_WEEK_COUNT = 4;

function computeTraceDurationSec({ jobs }: ResampledGroup): number {
  return Math.max(DAY, jobs[jobs.length - 1].at - jobs[0].at + 1);
}

export function computeResampledJobsPerDay(group: ResampledGroup): number {
  return (group.scale * group.jobs.length * DAY) / computeTraceDurationSec(group);
}

/** Begin times, deadlines and dependencies on job IDs are not valid in another block. */
function removeTimeAndJobReferences(request: Request): Request {
  const { begin, deadline, dependency, ...rest } = request;
  if (!begin && !deadline && !dependency) return request;
  return dependency?.terms.every(({ kind }) => kind === 'singleton') ? { ...rest, dependency } : rest;
}

function groupBlocksByUser(jobs: readonly JobSpec[], blockSec: number): Map<string, JobSpec[][]> {
  const users = new Map<string, JobSpec[][]>();
  const getPortableRequest = memoize(removeTimeAndJobReferences);
  for (const job of jobs) {
    const blocks = users.getOrInsertComputed(job.user, () => []);
    const blockIndex = Math.floor((job.at - jobs[0].at) / blockSec);
    blocks[blockIndex] ??= [];
    blocks[blockIndex].push({ ...job, request: getPortableRequest(job.request) });
  }
  return users;
}

export function createResampledGenerator(
  group: ResampledGroup,
): (seed: number, period: ArrivalPeriod) => GeneratedJob[] {
  const blockSec = computeTraceDurationSec(group) >= MIN_WEEK_COUNT * WEEK ? WEEK : DAY;
  const blockCount = Math.ceil(computeTraceDurationSec(group) / blockSec);
  // The trace's last block is partly empty, so the sampling rate is raised to compensate.
  const samplesPerBlock = (group.scale * blockCount * blockSec) / computeTraceDurationSec(group);
  const users = groupBlocksByUser(group.jobs, blockSec);
  return (seed, { until }) => {
    const jobs: GeneratedJob[] = [];
    for (const [user, blocks] of users) {
      // Each layer has its own random stream, so that a higher `scale` only adds jobs to those of a lower one.
      for (let layer = 0; layer < samplesPerBlock; layer++) {
        const random = createRandomStream(seed, group.name, user, String(layer));
        for (let blockStart = 0; blockStart < until; blockStart += blockSec) {
          const [sampledBlock, randomValue] = [blocks[Math.floor(random() * blockCount)], random()];
          if (sampledBlock === undefined || randomValue >= samplesPerBlock - layer) continue;
          for (const { at: recordedSubmit, runtimeSec, exitCode, request } of sampledBlock) {
            const at = blockStart + (((recordedSubmit % blockSec) + blockSec) % blockSec);
            if (at < until) jobs.push({ at, user, runtimeSec, exitCode, request, group: group.name });
          }
        }
      }
    }
    return jobs;
  };
}
