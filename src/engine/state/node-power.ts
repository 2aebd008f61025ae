// The power state of every node. timers/power-save.ts has the rules that change it.
import type { NodeIndex } from '../../model/cluster.ts';
import type { PowerState } from '../../model/node-lifecycle.ts';
import { type Instant, NEVER } from '../../model/units.ts';
import { NodeSet } from '../common/node-set.ts';

export class NodePower {
  /** Includes the nodes that are still powering down. Node selection takes these last. */
  readonly poweredDownNodes: NodeSet;
  /** The nodes that take no job until they have powered down. */
  readonly withheldNodes: NodeSet;
  /** Slurm's flag POWER_DOWN: these are powered down as soon as they are idle. */
  readonly flaggedNodes: NodeSet;
  /** After POWER_DOWN_FORCE, backfill treats these as down until they have booted or run an epilog. */
  readonly forcedNodes: NodeSet;
  /** By node; undefined for one that is up. */
  states: (PowerState | undefined)[];
  /** By node: when its state last changed, or for one that is up, when it was last busy. */
  changeTimes: Instant[];
  /** The powered-down nodes that a job or a command needs, in order of request. */
  resumeQueue = new Set<NodeIndex>();
  /** For ResumeRate and SuspendRate: the time up to which their token buckets are spent. */
  spentUntil = { ResumeRate: -NEVER, SuspendRate: -NEVER };
  /** No node changes its state before this time, unless a job or a command lowers it. */
  nextTime: Instant = 0;

  /** All nodes are up, and were last busy at `now`. */
  constructor(nodeCount: number, now: Instant) {
    this.poweredDownNodes = new NodeSet(nodeCount);
    this.withheldNodes = new NodeSet(nodeCount);
    this.flaggedNodes = new NodeSet(nodeCount);
    this.forcedNodes = new NodeSet(nodeCount);
    this.states = new Array(nodeCount).fill(undefined);
    this.changeTimes = new Array(nodeCount).fill(now);
  }

  setState(node: NodeIndex, next: PowerState | undefined, time: Instant): void {
    this.states[node] = next;
    this.changeTimes[node] = time;
    if (next === undefined) this.forcedNodes.delete(node);
    if (next === 'POWERED_DOWN' || next === 'POWERING_DOWN') this.poweredDownNodes.add(node);
    else this.poweredDownNodes.delete(node);
  }

  scheduleScan(time: Instant): void {
    this.nextTime = Math.min(this.nextTime, time);
  }

  copy(): NodePower {
    const copy = new NodePower(this.states.length, 0);
    copy.poweredDownNodes.assign(this.poweredDownNodes);
    copy.withheldNodes.assign(this.withheldNodes);
    copy.flaggedNodes.assign(this.flaggedNodes);
    copy.forcedNodes.assign(this.forcedNodes);
    copy.states = this.states.slice();
    copy.changeTimes = this.changeTimes.slice();
    copy.resumeQueue = new Set(this.resumeQueue);
    copy.spentUntil = { ...this.spentUntil };
    copy.nextTime = this.nextTime;
    return copy;
  }
}
