// The shell scripts of all the read-only client calls that slurmsim runs on a live cluster, and the parser of their
// output.
import { SACCT_FORMAT } from '../../slurm/files/sacct.ts';
import { joinShellArgs } from '../../slurm/getopt.ts';

const CALL_TIMEOUT_SEC = 60;
const HISTORY_DAYS = 7;

export interface CommandResult {
  readonly status: number;
  readonly stdout: string;
  /** Trimmed. */
  readonly stderr: string;
}

/** Results by call name. A call that the script did not reach has no entry. */
export type CommandResults = ReadonlyMap<string, CommandResult>;

const COMMON_LIMITS = `GrpJobs,GrpJobsAccrue,GrpSubmit,GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpWall,MaxTRES,MaxTRESMins,\
MaxTRESPerNode,MaxWall,MinPrioThreshold,Priority`;

const QOS_COLUMNS = `Name,${COMMON_LIMITS},Flags,GraceTime,Preempt,PreemptExemptTime,PreemptMode,UsageFactor,\
UsageThres,MinTRES,MaxJobsPU,MaxJobsPA,MaxJobsAccruePU,MaxJobsAccruePA,MaxSubmitPU,MaxSubmitPA,MaxTRESPU,MaxTRESPA`;

/** sacctmgr rejects an unknown column, so these are tried in order. Slurm 20.11 has no LimitFactor. */
const QOS_FORMATS = [
  `${QOS_COLUMNS},LimitFactor,MaxTRESRunMinsPU,MaxTRESRunMinsPA`,
  `${QOS_COLUMNS},LimitFactor`,
  QOS_COLUMNS,
];

const ASSOCIATION_COLUMNS = `Cluster,Account,User,Partition,ParentName,Share,${COMMON_LIMITS},MaxJobs,MaxJobsAccrue,\
MaxSubmit,QOS,DefaultQOS`;

/**
 * `delimiter` is random, so that no text in a user's job can be parsed as the end of a call's output. The braces make
 * the shell read the whole script before any client can read from the same input. `$cluster` expands to the `-M` option
 * for SLURM_CLUSTERS, which sshare and sacct do not read themselves.
 */
export function wrapCalls(delimiter: string, calls: string): string {
  return `{
unset TZ $(env | sed -nE 's/^(S(ACCT|CONTROL|DIAG|QUEUE|SHARE)[A-Z0-9_]*)=.*/\\1/p')
export LC_ALL=C SLURM_BITSTR_LEN=0 SLURM_TIME_FORMAT=%Y-%m-%dT%H:%M:%S%z
set -f; cluster=\${SLURM_CLUSTERS:+-M$SLURM_CLUSTERS}
command -v timeout >/dev/null && timeout_prefix='timeout ${CALL_TIMEOUT_SEC}' || timeout_prefix=
run_call() {
  name=$1; shift
  printf '\\n${delimiter} begin\\n'; printf '\\n${delimiter} begin\\n' >&2
  $timeout_prefix "$@"; status=$?
  printf '\\n${delimiter} %s %s\\n' $name $status; printf '\\n${delimiter} %s %s\\n' $name $status >&2
  return $status
}
${calls}
} </dev/null
`;
}

/** An awk program that prints the first readable file among its arguments, with each Include expanded. */
const PRINT_CONF_AWK = `function print_file(file, depth,  line, fields, status) {
  while ((status = (getline line < file)) > 0) {
    split(line, fields)
    if (tolower(fields[1]) != "include") print line
    else if (depth < 32) print_file(fields[2] ~ "^/" ? fields[2] : directory fields[2], depth + 1)
  }
  close(file)
  if (status < 0) { print "cannot read " file > "/dev/stderr"; exit 1 }
}
BEGIN {
  for (i = 1; i < ARGC - 1; i++) if (ARGV[i] != "" && (getline line < ARGV[i]) > 0) break
  close(ARGV[i]); directory = ARGV[i]; sub("[^/]*$", "", directory); print_file(ARGV[i], 0)
}`;

/** Candidate paths of slurm.conf: `$SLURM_CONF`, the cache of a configless cluster, and the controller's path. */
const CONF_PATHS = `"$SLURM_CONF" /run/slurm/conf/slurm.conf "$(printf %s "$config" | sed -n 's/^SLURM_CONF *= //p')"`;

/** With a file's name, the name of the call that prints a Lua file. */
export const LUA_CALL_PREFIX = 'lua/';

/** Prints the Lua files in the first directory that has a job_submit.lua. With `-M` they would be another cluster's. */
const PRINT_LUA_FILES = `[ -z "$cluster" ] && printf %s "$config" | grep -q '^JobSubmitPlugins .*lua' &&
for conf in ${CONF_PATHS}; do
  [ -n "$conf" ] && [ -r "\${conf%/*}/job_submit.lua" ] || continue
  set +f; set -- "\${conf%/*}"/*.lua; set -f
  for file do [ -f "$file" ] && run_call "${LUA_CALL_PREFIX}\${file##*/}" cat "$file"; done
  break
done`;

/** Makes `script` use the cluster `name`. If `name` is undefined, the environment selects the cluster. */
export function selectCluster(name: string | undefined, script: string): string {
  return name === undefined ? script : `export SLURM_CLUSTERS=${joinShellArgs([name])}\n${script}`;
}

/**
 * squeue comes after scontrol, so that it lists every job that scontrol showed. Without `--array` it merges requeued,
 * held and updated tasks into the row of their array. slurm.conf is read only for what scontrol hides or misprints.
 */
export function createSnapshotScript(delimiter: string): string {
  const qosCalls = QOS_FORMATS.map((format) => `run_call qos sacctmgr --parsable2 show qos format=${format}`);
  return wrapCalls(
    delimiter,
    `run_call cluster printf %s "$SLURM_CLUSTERS"
case $SLURM_CLUSTERS in *,* | all) exit ;; esac
config=$(run_call config scontrol $cluster show config); status=$?
printf '%s\\n' "$config"; [ $status = 0 ] || exit
run_call nodes scontrol $cluster --all --future --details show node
partitions=$(run_call partitions scontrol $cluster --all show partition); status=$?
printf '%s\\n' "$partitions"
case $status:$config in 1:* | *NO_NORMAL_ALL*) run_call conf awk '${PRINT_CONF_AWK}' ${CONF_PATHS} ;; esac
${PRINT_LUA_FILES}
run_call reservations scontrol $cluster show reservation
run_call topology scontrol $cluster show topology
for name in $(printf %s "$partitions" | sed -n 's/.*Topology=\\([A-Za-z0-9_][A-Za-z0-9_.-]*\\).*/\\1/p' | grep -vx default | sort -u); do
  run_call "topology:$name" scontrol $cluster show topology "$name"
done
run_call licenses scontrol $cluster show licenses
run_call jobs scontrol $cluster --all --details show job
run_call queue squeue $cluster --all --array --noheader --states=all \\
  '--format=${['%A', '%u', '%T', '%r', '%j', ''].join(`|${delimiter}|`)}'
run_call usage scontrol $cluster show assoc_mgr
${qosCalls.join('\n[ $status = 1 ] && ')}
run_call associations sacctmgr --parsable2 show assoc format=${ASSOCIATION_COLUMNS}
run_call statistics sdiag $cluster
run_call caller sshare $cluster --noheader --parsable2 --Users --format=User ||
  run_call caller squeue $cluster --me --noheader --format=%u
run_call login id -un
run_call groups id -Gn
allowed=$(printf %s "$partitions" | sed -n 's/.*AllowGroups=\\([^ ]*\\).*/\\1/p' | tr , '\\n' | grep -vx ALL | sort -u)
[ -z "$allowed" ] || run_call members getent -- group $allowed
run_call zone readlink /etc/localtime`,
  );
}

/**
 * A script with one call, named `client`. `args[0]` is the program, and `stdin` is its whole input. The result named
 * `environment` has the SBATCH_* variables that it runs with.
 */
export function createClientScript(delimiter: string, args: readonly string[], stdin = ''): string {
  const command = `${joinShellArgs(args.slice(0, 1))} $cluster ${joinShellArgs(args.slice(1))}`;
  return wrapCalls(
    delimiter,
    `env | run_call environment grep ^SBATCH_\nprintf %s ${joinShellArgs([stdin])} | run_call client ${command}`,
  );
}

/** The sacct command for the recent jobs of `partitions`, or of all if there are none. */
export function createHistoryArgs(partitions: readonly string[]): string[] {
  return [
    ...['sacct', '--allusers', '--allocations', '--parsable2', `--starttime=now-${HISTORY_DAYS}days`, '--endtime=now'],
    ...(partitions.length > 0 ? [`--partition=${partitions.join(',')}`] : []),
    `--format=${SACCT_FORMAT}`,
  ];
}

/** Ignores text outside the delimiters, such as a login banner. */
export function parseCommandResults(delimiter: string, stdout: string, stderr: string): CommandResults {
  const parseSections = (text: string): [name: string, status: number, text: string][] =>
    text.split(`\n${delimiter} begin\n`).flatMap((section) => {
      const end = section.lastIndexOf(`\n${delimiter} `);
      const [, name, status] = section.slice(end + 1).split(/\s/, 3);
      return end < 0 ? [] : [[name, Number(status), section.slice(0, end)]];
    });
  const stderrByName = new Map(parseSections(stderr).map(([name, , text]) => [name, text.trim()]));
  return new Map(
    parseSections(stdout).map(([name, status, output]) => [
      name,
      { status, stdout: output, stderr: stderrByName.get(name) ?? '' },
    ]),
  );
}

export const TIMEOUT_STATUS = 124;
export const NOT_FOUND_STATUS = 127;

/** Undefined if the call succeeded. `scontrol show topology` exits with 0 after an RPC error, so stderr counts too. */
export function describeFailure(result: CommandResult | undefined): string | undefined {
  if (result === undefined) return 'the connection closed before the call finished';
  const { status, stdout, stderr } = result;
  if (status === TIMEOUT_STATUS) return `timed out after ${CALL_TIMEOUT_SEC} seconds`;
  if (status === NOT_FOUND_STATUS) return 'the command is not on PATH';
  if (status === 0 && !/^slurm_load_\w+ error/m.test(stderr)) return undefined;
  return (stderr || stdout).trim().split('\n').at(-1) || `status ${status}`;
}
