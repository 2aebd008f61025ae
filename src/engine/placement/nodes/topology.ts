import type { Topology } from '../../../model/cluster.ts';
import { BlockLayout } from './block-layout.ts';
import { SwitchTree } from './switch-tree.ts';

/** A topology in the form that placement reads it. A flat one has neither a tree nor a layout. */
export interface CompiledTopology {
  readonly switchTree: SwitchTree | undefined;
  readonly blockLayout: BlockLayout | undefined;
  /** The number of its switches or blocks. */
  readonly groupCount: number;
}

export function compileTopology(
  { switches, blockTopology }: Topology,
  nodeCount: number,
  isLinear: boolean,
): CompiledTopology {
  return {
    switchTree: switches.length > 0 ? new SwitchTree(switches, nodeCount) : undefined,
    blockLayout: blockTopology && !isLinear ? new BlockLayout(blockTopology, nodeCount) : undefined,
    groupCount: (blockTopology?.blocks ?? switches).length,
  };
}
