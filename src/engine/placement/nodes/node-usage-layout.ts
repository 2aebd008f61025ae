// The columns of NodeUsage's table.
import { getJobsPerCore } from '../../../model/cluster.ts';
import { UNLIMITED } from '../../../model/units.ts';
import type { Hardware } from './hardware.ts';
import { getSelectionRules } from './selection-rules.ts';

// Each node has a row of integers: these columns, then the free cores of each socket, then for some partitions the
// cores that they hold on each socket.
export const FREE_CORES = 0;
export const FREE_MEMORY = 1;
export const JOB_COUNT = 2;
export const USER_EXCLUSIVE_JOB_COUNT = 3;
/**
 * The sums of the user IDs and of their squares show whether all of a node's jobs have one user. Unlike a list, they
 * are cheap to undo.
 */
export const USER_SUM = 4;
export const USER_SQUARE_SUM = 5;
export const BUSY_GPUS_LOW = 6;
export const BUSY_GPUS_HIGH = 7;
export const FREE_GPUS = 8;
export const FIRST_SOCKET = 9;

/** Whether a node's available resources depend on the cores that `partition` holds there. */
function tracksPartitionCores(partition: number, hardware: Hardware): boolean {
  const settings = hardware.setup.partitions[partition];
  return (
    settings.MaxCPUsPerNode < UNLIMITED ||
    getJobsPerCore(settings) > 1 ||
    getSelectionRules(partition, hardware).allocationUnit === 'socket'
  );
}

export interface RowLayout {
  readonly rowLength: number;
  /** By partition, the first column of its core counts; 0 if they are not tracked. */
  readonly partitionColumns: readonly number[];
  /** The column that counts jobs with `acceptsSharing`; 0 if no partition has an OverSubscribe count above 1. */
  readonly sharingJobColumn: number;
}

export function computeRowLayout(hardware: Hardware): RowLayout {
  let rowLength = FIRST_SOCKET + hardware.maxSocketCount;
  const partitionColumns = hardware.setup.partitions.map((_, partition) => {
    if (!tracksPartitionCores(partition, hardware)) return 0;
    rowLength += hardware.maxSocketCount;
    return rowLength - hardware.maxSocketCount;
  });
  const hasSharingPartition = hardware.setup.partitions.some((partition) => getJobsPerCore(partition) > 1);
  const sharingJobColumn = hasSharingPartition ? rowLength++ : 0;
  return { rowLength, partitionColumns, sharingJobColumn };
}
