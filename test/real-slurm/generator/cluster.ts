import { epochOf, type Settings } from '../scenario.ts';
import type { SeededRandom } from './seeded-random.ts';

/** Nodes of one model. */
export interface NodeGroup {
  hostlist: string;
  names: string[];
  cpus: number;
  memoryMiB: number;
  gpus: number;
  gpuTypes: string[];
  features: string[];
  hasMic: boolean;
}

export interface Partition {
  name: string;
  groups: NodeGroup[];
  nodeNames: string[];
  settings: Settings;
}

export interface User {
  name: string;
  accounts: string[];
  qos: string[];
}

/** The cluster under construction. Each generator step reads what the previous steps added. */
export interface GeneratedCluster {
  random: SeededRandom;
  start: string;
  /** Everything happens on a multiple of this many seconds, because each step costs recording time. */
  step: number;
  /** The scenario runs for this many minutes. */
  minutes: number;
  groups: NodeGroup[];
  partitions: Partition[];
  users: User[];
  accounts: string[];
  qos: string[];
  /** The reservations that a job may request, each from the second `from`. */
  reservations: { name: string; from: number; users: string[] }[];
}

export const listNodeNames = (cluster: GeneratedCluster): string[] => cluster.groups.flatMap((group) => group.names);

/** A second on the step, between two fractions of the scenario's duration. */
export function generateTime(
  { random, minutes, step }: GeneratedCluster,
  minFraction: number,
  maxFraction: number,
): number {
  const stepCount = (minutes * 60) / step;
  return random.nextInt(Math.ceil(stepCount * minFraction), Math.ceil(stepCount * maxFraction)) * step;
}

/** Whole minutes, at least one, between two fractions of the scenario's duration. */
export function generateMinutes(
  { random, minutes }: GeneratedCluster,
  minFraction: number,
  maxFraction: number,
): number {
  return Math.max(1, random.nextInt(Math.round(minutes * minFraction), Math.round(minutes * maxFraction)));
}

export const formatDate = (cluster: GeneratedCluster, time: number): string =>
  new Date((epochOf(cluster) + time) * 1000).toISOString().slice(0, 19);
