// The effects of `scontrol update NodeName=… State=…` on a node's power state.
import type { NodeIndex } from '../../model/cluster.ts';
import type { PowerCommand } from '../../model/node-lifecycle.ts';
import type { State } from '../state/state.ts';
import { finishPowerDown } from '../timers/power-save.ts';

/** The command only marks `node`. The next scan of timers/power-save.ts changes its state. */
export function executePowerCommand(state: State, node: NodeIndex, command: PowerCommand): void {
  const power = state.modifyPower();
  const powerState = power.states[node];
  if (command === 'POWER_UP') {
    if (powerState === 'POWERED_DOWN') power.resumeQueue.add(node);
    return;
  }
  if (powerState === 'POWERING_DOWN') return;
  const isDown = state.downNodes.has(node);
  const isForced = command === 'POWER_DOWN_FORCE';
  if (command === 'POWER_DOWN_ASAP' && !isDown) state.setNodeState(node, 'DRAIN');
  if (powerState === 'POWERING_UP' && (isForced || isDown)) power.setState(node, 'POWERED_DOWN', state.now);
  power.flaggedNodes.add(node);
  if (isForced) power.forcedNodes.add(node);
  if (isForced || state.nodeUsage.idleNodes.has(node)) state.setNodeWithheld(node, true);
}

/** RESUME and UNDRAIN restart the idle time of `node`. Only RESUME ends its SuspendTimeout. */
export function resetIdleNode(state: State, node: NodeIndex, isResume: boolean): void {
  const { power, now } = state;
  if (power === undefined) return;
  power.forcedNodes.delete(node);
  if (power.states[node] === undefined) power.changeTimes[node] = now;
  else if (power.states[node] === 'POWERING_DOWN' && isResume) finishPowerDown(state, node);
}
