// `--segment` under topology/block: a job's nodes are selected in equal groups, each of which is within one block.
import type { SegmentFault } from '../../../model/rejection.ts';
import type { BaseSelectionRequest } from './base-request.ts';

/** The number of segments of a job on `nodeCount` nodes, 0 if it has none, or why Slurm cannot divide it. */
export function countSegments(request: BaseSelectionRequest, nodeCount: number): number | SegmentFault {
  const { blockLayout, details, hardware, requiredNodes, gres } = request;
  const { segmentsMayExceedBaseBlock, ignoresOversizedSegment, segmentsShareGresTotal } = hardware.behaviours;
  const { segmentSize } = details.resources;
  if (blockLayout === undefined || !segmentSize || (segmentSize > nodeCount && ignoresOversizedSegment)) return 0;
  if (segmentSize > blockLayout.baseSize && !segmentsMayExceedBaseBlock) return 'block-size';
  if (nodeCount % segmentSize !== 0) return 'node-count';
  const segmentCount = nodeCount / segmentSize;
  if (segmentsShareGresTotal && gres.some(({ total }) => total % segmentCount !== 0)) return 'gres-total';
  if (segmentCount === 1 || requiredNodes === undefined) return segmentCount;
  return segmentsMayExceedBaseBlock && requiredNodes.count() >= nodeCount ? segmentCount : 'node-list';
}
