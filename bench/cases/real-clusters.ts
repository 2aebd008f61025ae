// Parsing the output of a real cluster: a long sacct history, and a large live cluster with mock clients.
import { cpSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { BenchmarkCase } from '../benchmark-case.ts';

const SACCT_ROW_COUNT = 200_000;
const NODE_COUNT = 1000;
const JOB_COUNT = 10_000;
const USER_COUNT = 500;
const GPUS_PER_NODE = 4;
/** The time of the recording that the cluster is based on. */
const NOW_SEC = Date.UTC(2025, 2, 3, 9, 12) / 1000;

const formatLines = (count: number, formatLine: (index: number) => string): string =>
  `${Array.from({ length: count }, (_, index) => formatLine(index)).join('\n')}\n`;
const formatDate = (unixSec: number): string => new Date(unixSec * 1000).toISOString().slice(0, 19);
const getUserIndex = (index: number): number => (index * 7919) % USER_COUNT;

function formatSacctOutput(rowCount: number, spanSec: number, zone = ''): string {
  const formatRow = (index: number): string => {
    const [user, gpus] = [getUserIndex(index), 1 + (index % GPUS_PER_NODE)];
    const submit = NOW_SEC - spanSec + Math.floor((index * (spanSec - 20_000)) / rowCount);
    const times = [submit, submit, submit + (index % 600), submit + 660 + ((index * 104_729) % 14_000)];
    const tres = `cpu=${gpus * (1 + (index % 7))},gres/gpu=${gpus},mem=${1 + (index % 31)}G,node=1`;
    const ownerFields = `u${user}|a${user % 50}|gpu|normal`;
    return `${index + 1}|${index + 1}|${ownerFields}|${times.map((time) => formatDate(time) + zone).join('|')}|COMPLETED|0:0|0${4 + (index % 5)}:00:00|${tres}|${tres}`;
  };
  return `JobID|JobIDRaw|User|Account|Partition|QOS|Submit|Eligible|Start|End|State|ExitCode|Timelimit|ReqTRES|AllocTRES\n${formatLines(rowCount, formatRow)}`;
}

/** The first jobs run, one per GPU; the others are pending. */
function formatJob(index: number): { scontrolRecord: string; squeueLine: string } {
  const [id, user, isRunning] = [1_000_000 + index, getUserIndex(index), index < NODE_COUNT * GPUS_PER_NODE];
  const [state, reason] = isRunning ? ['RUNNING', 'None'] : ['PENDING', 'Priority'];
  const [node, gpu] = [`n${Math.floor(index / GPUS_PER_NODE)}`, index % GPUS_PER_NODE];
  const gpus = isRunning ? 1 : 1 + gpu;
  const submit = `${formatDate(NOW_SEC - JOB_COUNT + index)}+0000`;
  const scontrolRecord = `JobId=${id} JobName=run-${index}
   UserId=u${user}(${3000 + user}) GroupId=u${user}(${3000 + user}) MCS_label=N/A
   Priority=${20_000 - index} Nice=0 Account=a${user % 50} QOS=normal
   JobState=${state} Reason=${reason} Dependency=(null)
   Requeue=1 Restarts=0 BatchFlag=1 Reboot=0 ExitCode=0:0
   DerivedExitCode=0:0
   RunTime=00:00:00 TimeLimit=0${4 + (index % 5)}:00:00 TimeMin=N/A
   SubmitTime=${submit} EligibleTime=${submit}
   AccrueTime=${submit}
   StartTime=${isRunning ? submit : 'Unknown'} EndTime=Unknown Deadline=N/A
   SuspendTime=None SecsPreSuspend=0 LastSchedEval=${submit} Scheduler=Main
   Partition=gpu AllocNode:Sid=login:1
   ReqNodeList=(null) ExcNodeList=(null)
   NodeList=${isRunning ? node : ''}
   NumNodes=1 NumCPUs=8 NumTasks=1 CPUs/Task=8 ReqB:S:C:T=0:0:*:*
   ReqTRES=cpu=8,mem=${1 + (index % 31)}G,node=1,billing=8,gres/gpu=${gpus}
   Socks/Node=* NtasksPerN:B:S:C=0:0:*:* CoreSpec=*
${isRunning ? `     Nodes=${node} CPU_IDs=${gpu * 8}-${gpu * 8 + 7} Mem=1024 GRES=gpu:a100:1(IDX:${gpu})\n` : ''}\
   MinCPUsNode=8 MinMemoryNode=${1 + (index % 31)}G MinTmpDiskNode=0
   Features=(null) DelayBoot=00:00:00
   OverSubscribe=OK Contiguous=0 Licenses=(null) Network=(null)
   Command=/home/u${user}/run.sh
   WorkDir=/home/u${user}
   StdErr=/home/u${user}/slurm-${id}.out
   StdIn=/dev/null
   StdOut=/home/u${user}/slurm-${id}.out
   TresPerNode=gres/gpu:${gpus}
   TresPerTask=cpu=8
`;
  return { scontrolRecord, squeueLine: [id, `u${user}`, state, reason, `run-${index}`, ''].join('|MARK|') };
}

function writeCluster(directory: string): void {
  const formatNode = (index: number): string =>
    `NodeName=n${index} CoresPerSocket=16\n   CPUAlloc=32 CPUTot=32\n   Gres=gpu:a100:4(S:0-1)\n   RealMemory=256000 Sockets=2\n   State=ALLOCATED ThreadsPerCore=1\n`;
  const formatUsage = (user: number): string =>
    `ClusterName=sim Account=a${user % 50} UserName=u${user}(${3000 + user}) Partition= Priority=0\n    UsageRaw/Norm/Efctv=${user * 1000}.00/0/0`;
  const files = {
    'scontrol-show-node': formatLines(NODE_COUNT, formatNode),
    'scontrol-show-partition': `PartitionName=gpu Default=YES QoS=gpus MaxTime=1-00:00:00 Nodes=n[0-${NODE_COUNT - 1}]\n`,
    'scontrol-show-reservation': '',
    'scontrol-show-job': formatLines(JOB_COUNT, (index) => formatJob(index).scontrolRecord),
    squeue: formatLines(JOB_COUNT, (index) => formatJob(index).squeueLine),
    'scontrol-show-assoc_mgr': formatLines(USER_COUNT, formatUsage),
    'sacctmgr-show-qos': 'Name|MaxTRESPU\nnormal|\ngpus|gres/gpu=32\n',
    'sacctmgr-show-assoc': `Account|User|ParentName\n${formatLines(50, (index) => `a${index}||root`)}${formatLines(USER_COUNT, (user) => `a${user % 50}|u${user}|`)}`,
    sshare: 'u0\n',
    sacct: formatSacctOutput(50_000, 7 * 86_400, '+0000'),
  };
  cpSync('test/live/24.11', join(directory, 'live'), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, 'live', `${name}.txt`), text);
}

/** The measured time includes that of the mock clients. */
export function createLiveCase(name: string, ...args: string[]): BenchmarkCase {
  return {
    name,
    prepareArgs(directory) {
      writeCluster(directory);
      return args;
    },
    getEnv: (directory) => ({
      RECORDING: join(directory, 'live'),
      PATH: `${resolve('test/live/clients')}:${process.env.PATH}`,
    }),
    jobCount: JOB_COUNT,
    maxSec: 3,
  };
}

export const REAL_CLUSTER_CASES: readonly BenchmarkCase[] = [
  {
    name: 'import-sacct',
    prepareArgs(directory) {
      writeFileSync(join(directory, 'sacct.txt'), formatSacctOutput(SACCT_ROW_COUNT, 90 * 86_400));
      return ['import', join(directory, 'sacct.txt')];
    },
    jobCount: SACCT_ROW_COUNT,
    maxSec: SACCT_ROW_COUNT / 100_000,
  },
  createLiveCase('snapshot-10k', 'snapshot'),
];
