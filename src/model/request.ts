// A job's sbatch options. An omitted option is absent: the engine applies Slurm's defaults.
import type { GresCount } from './cluster.ts';
import type { FilterLine } from './job-submit.ts';
import type { TimeSpec } from './units.ts';

/** `--constraint`. `same` is `[a|b]`: all nodes must match the same alternative. */
export type Constraint =
  | { readonly kind: 'feature'; readonly name: string }
  | { readonly kind: 'and' | 'or' | 'same'; readonly terms: readonly Constraint[] };

/** The counts in a request as slurmctld receives it. sbatch derives some of them from other options. */
export interface SentSize {
  readonly minNodes: number | undefined;
  readonly maxNodes: number | undefined;
  readonly tasks: number | undefined;
  readonly tasksPerNode: number | undefined;
  readonly cpusPerTask: number | undefined;
  readonly cpus: number;
}

/** The options that affect node selection. Memory is in MiB. */
export interface Resources {
  /** `-N a` sets both `minNodes` and `maxNodes` to a. */
  readonly minNodes?: number;
  readonly maxNodes?: number;
  readonly useMinNodes?: boolean;
  readonly tasks?: number;
  readonly tasksPerNode?: number;
  readonly tasksPerSocket?: number;
  readonly tasksPerCore?: number;
  readonly tasksPerGpu?: number;
  readonly cpusPerTask?: number;
  readonly cpusPerGpu?: number;
  /** `--mincpus`. */
  readonly minCpusPerNode?: number;
  /** These three are minimums for a node. `-B` sets them together, and `hasExtraNodeInfo`. */
  readonly socketsPerNode?: number;
  readonly coresPerSocket?: number;
  readonly threadsPerCore?: number;
  readonly hasExtraNodeInfo?: boolean;
  /** The parts of `--distribution` that affect an allocation: its second method, and the size in `plane=`. */
  readonly socketDistribution?: 'block' | 'cyclic';
  readonly planeSize?: number;
  /** `--tmp`. */
  readonly tmpDiskPerNode?: number;
  readonly hint?: 'nomultithread' | 'multithread' | 'compute_bound' | 'memory_bound';
  readonly memoryPerNode?: number;
  readonly memoryPerCpu?: number;
  readonly memoryPerGpu?: number;
  readonly gres?: readonly GresCount[];
  readonly gpus?: readonly GresCount[];
  readonly gpusPerNode?: readonly GresCount[];
  readonly gpusPerTask?: readonly GresCount[];
  readonly gresFlags?: 'enforce-binding' | 'disable-binding';
  readonly exclusive?: 'node' | 'user';
  readonly oversubscribe?: boolean;
  readonly contiguous?: boolean;
  readonly spreadJob?: boolean;
  /** `--switches`: the maximum number of leaf switches, and the maximum time to wait for such an allocation. */
  readonly switches?: { readonly count: number; readonly waitSec?: number };
  /** `--segment`: under topology/block, the job's nodes are selected in groups of this many. */
  readonly segmentSize?: number;
  readonly spreadSegments?: boolean;
  readonly consolidateSegments?: boolean;
  readonly constraint?: Constraint;
  readonly prefer?: Constraint;
  /** `-w` and `-x`, without duplicates. They are names, not indices, because a name may be unknown. */
  readonly nodeList?: readonly string[];
  readonly excludedNodes?: readonly string[];
  /** Set if a job_submit.lua has changed a count or a GRES, so that the counts no longer follow from the options. */
  readonly filteredSize?: SentSize;
}

/** `5`, or `5_2` for a task of an array. */
export interface JobRef {
  readonly id: number;
  readonly task?: number;
}

export type DependencyTerm =
  | { readonly kind: 'singleton' }
  | {
      readonly kind: 'after' | 'afterany' | 'afterok' | 'afternotok' | 'aftercorr';
      readonly job: JobRef;
      /** The `+m` of `after`. */
      readonly delayMin?: number;
    };

export interface Dependency {
  readonly needs: 'all' | 'any';
  readonly terms: readonly DependencyTerm[];
}

export interface JobArray {
  /** In ascending order, without duplicates. */
  readonly tasks: readonly number[];
  readonly throttle?: number;
  /** The ranges as written, if a range end or a step exceeds the last task. MaxArraySize limits those too. */
  readonly ranges?: { readonly text: string; readonly maxIndex: number; readonly maxStep: number };
}

/** Options that slurmctld validates rather than sbatch, so errors from its earlier checks take precedence. */
export type MalformedOption = 'array' | 'constraint' | 'dependency' | 'licenses' | 'nodeList';

/** A script line that resembles a directive, and that sbatch silently ignores. */
export interface IgnoredDirective {
  readonly line: number;
  readonly text: string;
  readonly cause: 'after-command' | 'misspelt';
}

/** The cause of a rejection that follows from the text of the options alone. */
export interface ParseError {
  /** With its dashes: `--mem`. */
  readonly option?: string;
  /** The option's argument, unparsed. */
  readonly value?: string;
  /** slurmsim's message, not sbatch's. It names the option, the value and the expected form. */
  readonly message: string;
}

/** In ascending order of precedence. A script has `#BSUB` or `#PBS` lines, never both. */
export type OptionSource = 'script' | 'bsub' | 'pbs' | 'environment' | 'command-line';

export interface OptionValue {
  readonly value: string;
  readonly source: OptionSource;
}

/** A value that sbatch discards in favor of a different one. */
export interface OverriddenOption {
  /** The long name, without dashes. */
  readonly option: string;
  readonly discarded: OptionValue;
  readonly effective: OptionValue;
}

/** An environment variable that took effect. */
export interface EnvironmentOption {
  readonly variable: string;
  readonly value: string;
  /** The long name, without dashes. */
  readonly option: string;
}

/** An assignment to a field of `job_desc` that changed its value. */
export interface FilterChange extends FilterLine {
  readonly field: string;
  /** As a Lua literal. */
  readonly value: string;
}

/** What a job_submit.lua did to a request that it accepted. */
export interface FilterReport {
  readonly changes: readonly FilterChange[];
  /** The lines that it sent to the user. */
  readonly messages: readonly string[];
  /** The Lua error that ended the call, in a release that accepts the job anyway. */
  readonly error?: string;
  readonly before: Request;
  readonly after: Request;
}

/** How a request was written. Only a job_submit.lua can depend on it. */
export interface RequestOrigin {
  /** The script's path, as the user wrote it. */
  readonly script?: string;
  /** The command line, including the options that have no field. */
  readonly args?: readonly string[];
  readonly environment?: readonly EnvironmentOption[];
  /** Kept only for a job_submit.lua: the script, and the text of each option in effect by its long name. */
  readonly scriptText?: string;
  readonly optionValues?: ReadonlyMap<string, string>;
  /** Set on the request that a job_submit.lua returns, if it did anything but accept it. */
  readonly filterReport?: FilterReport;
  readonly overridden?: readonly OverriddenOption[];
  readonly ignoredDirectives?: readonly IgnoredDirective[];
  /** One for each entry of `malformed`; the key `sbatch` corresponds to `sbatchErrors`. */
  readonly parseErrors?: Partial<Record<MalformedOption | 'sbatch', ParseError>>;
}

export interface Request extends RequestOrigin {
  readonly resources: Resources;
  /** `-J`, or else the script's name. */
  readonly name: string;
  readonly partitions?: readonly string[];
  readonly account?: string;
  /** A name, or a comma-separated choice of names. */
  readonly qos?: string;
  /** Whether `--qos` has given a choice. */
  readonly qosChoice?: boolean;
  readonly reservation?: string;
  /** Minutes, rounded up. UNLIMITED is an explicit request, as `-t 0` is. */
  readonly timeLimitMin?: number;
  readonly timeMinMin?: number;
  readonly begin?: TimeSpec;
  readonly deadline?: TimeSpec;
  readonly hold?: boolean;
  readonly nice?: number;
  readonly dependency?: Dependency;
  readonly killOnInvalidDependency?: boolean;
  readonly array?: JobArray;
  readonly licenses?: ReadonlyMap<string, number>;
  /** `--licenses=a|b`: any one entry of `licenses` is enough. */
  readonly licenseChoice?: boolean;
  /** Absent for a batch job. */
  readonly client?: 'salloc' | 'srun';
  readonly requeue?: boolean;
  readonly noKill?: boolean;
  /** Set for a heterogeneous job, whose first component is this request. */
  readonly laterComponents?: readonly Request[];
  readonly malformed?: readonly MalformedOption[];
  /** sbatch's error lines, if it exits before contacting the controller. */
  readonly sbatchErrors?: readonly string[];
}
