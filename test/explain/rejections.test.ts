import { expect, test } from 'vitest';
import { parse, why } from '../../src/index.ts';

const NODE = { Sockets: 2, CoresPerSocket: 8, RealMemory: 64000, Gres: 'gpu:a100:4', Features: 'ib' };

/** Job 1 fails after a minute. Job 2, which is the one explained, is submitted at 20m. */
function explainSubmission(sbatch, { node, partition, config, ...sections } = {}) {
  const scenario = {
    config: { DefMemPerCPU: 1000, EnforcePartLimits: 'ALL', Licenses: 'matlab:2', ...config },
    nodes: { 'g[1-2]': { ...NODE, ...node }, c1: { CPUs: 8, RealMemory: 8000, Features: 'old' } },
    partitions: { gpu: { Nodes: 'g[1-2]', Default: 'YES', ...partition }, cpu: { Nodes: 'c1' } },
    jobs: [
      { user: 'ann', runtime: '1m', exit_code: 1, sbatch: '-p cpu -t 5' },
      { at: '20m', user: 'ann', runtime: '1m', sbatch },
    ],
    ...sections,
  };
  return why(parse(JSON.stringify(scenario)), { jobs: [2] })[0];
}

const ACCOUNTS = {
  qos: { gpuq: {} },
  accounts: { lab: {}, other: {} },
  users: { ann: { Account: 'lab', QOS: 'normal' } },
};
const createReservation = (options) => ({
  events: [{ at: 0, command: `scontrol create reservation ReservationName=r StartTime=now Nodes=g1 ${options}` }],
});

// biome-ignore format: one row per case
test.for([
  { sbatch: '-c 8 --mem-per-cpu=10G', changes: {}, expectedText: '80 GB of memory on one node (--mem-per-cpu=10G × 8 CPUs)',
    expectedBlocker: { setting: 'nodes.g1.RealMemory', resource: 'mem', limit: 64000, requested: 81920 } },
  { sbatch: '-n 20 --mem-per-cpu=7G', changes: {}, expectedText: '140 GB of memory in all (--mem-per-cpu=7G × 20 CPUs)', expectedBlocker: { resource: 'mem', limit: 128000, requested: 143360 } },
  { sbatch: '--mem=64010', changes: {}, expectedText: '64,010 MB of memory on one node, and no node of gpu has more than 64,000 MB', expectedBlocker: { limit: 64000, requested: 64010 } },
  { sbatch: '--mem=63000', changes: { node: { MemSpecLimit: 2000 } }, expectedText: 'MemSpecLimit=2000', expectedBlocker: { setting: 'nodes.g1.MemSpecLimit', limit: 62000, requested: 63000 } },
  { sbatch: '--mem-per-cpu=40G', changes: { node: { ThreadsPerCore: 2 } }, expectedText: '× 2 CPUs, as it is allocated whole cores', expectedBlocker: { limit: 64000, requested: 81920 } },
  { sbatch: '--exclusive --mem-per-cpu=5G', changes: {}, expectedText: '× 16 CPUs, as it is allocated whole nodes', expectedBlocker: { limit: 64000, requested: 81920 } },
  { sbatch: '--gres=gpu:4 --mem=10G', changes: { partition: { DefMemPerGPU: 20000 } }, expectedText: 'DefMemPerGPU=20000 × 4 GPUs',
    expectedBlocker: { setting: 'partitions.gpu.DefMemPerGPU', resource: 'mem', limit: 64000, requested: 80000 } },
  { sbatch: '--gres=gpu:4', changes: { partition: { DefCpuPerGPU: 6 } }, expectedText: 'DefCpuPerGPU=6 × 4 GPUs',
    expectedBlocker: { setting: 'partitions.gpu.DefCpuPerGPU', resource: 'cpu', limit: 16, requested: 24 } },
  { sbatch: '--mem=40G', changes: { partition: { MaxMemPerCPU: 2000 } }, expectedText: '--mem=40G ÷ MaxMemPerCPU=2000 makes 21 CPUs',
    expectedBlocker: { setting: 'partitions.gpu.MaxMemPerCPU', resource: 'cpu', limit: 16, requested: 21 } },
  { sbatch: '-N 1 -n 16', changes: { node: { CoreSpecCount: 2 } }, expectedText: 'CoreSpecCount=2 reserves 2 cores',
    expectedBlocker: { setting: 'nodes.g1.CoreSpecCount', resource: 'cpu', limit: 14, requested: 16 } },
  { sbatch: '-c 20 --hint=nomultithread', changes: { node: { ThreadsPerCore: 2 } }, expectedText: '16 CPUs at 1 thread per core (--hint=nomultithread)', expectedBlocker: { limit: 16, requested: 20 } },
  { sbatch: '-N 1 -c 12 --gres=gpu:1 --gres-flags=enforce-binding', changes: { node: { GpuCores: ['0-7', '0-7', '8-15', '8-15'] } }, expectedText: 'enforce-binding confines it',
    expectedBlocker: { resource: 'cpu', limit: 8, requested: 12 } },
  { sbatch: '--gres=gpu:5', changes: {}, expectedText: 'no node of gpu has more than 4 GPUs', expectedBlocker: { setting: 'nodes.g1.Gres', resource: 'gres/gpu', limit: 4, requested: 5 } },
  { sbatch: '--gres=gpu:h100:1', changes: {}, expectedText: 'have no h100 GPUs', expectedBlocker: { resource: 'gres/gpu:h100', limit: 0, requested: 1 } },
  { sbatch: '-n 5 --gpus-per-task=2', changes: {}, expectedText: '10 GPUs in all (--gpus-per-task=2 × 5 tasks)', expectedBlocker: { resource: 'gres/gpu', limit: 8, requested: 10 } },
  { sbatch: '--gpus=6', changes: { partition: { MaxNodes: 1 } }, expectedText: 'MaxNodes=1', expectedBlocker: { setting: 'partitions.gpu.MaxNodes', limit: 4, requested: 6 } },
  { sbatch: '-N 2', changes: { switches: { left: { Nodes: 'g1' }, right: { Nodes: 'g2,c1' } } }, expectedText: '2 nodes under one top-level switch', expectedBlocker: { resource: 'node', limit: 1, requested: 2 } },
  { sbatch: '--ntasks-per-node=2 --mincpus=8', changes: {}, expectedText: '--mincpus=8 rules out every placement on the 2 suitable nodes of gpu; it would fit with --mincpus=2', expectedBlocker: { limit: 2, requested: 8 } },
  { sbatch: '-n 8 --gres=gpu:2 --ntasks-per-gpu=1', changes: {}, expectedText: 'it would fit with --ntasks-per-gpu=2', expectedBlocker: { limit: 2, requested: 1 } },
  { sbatch: '-C old', changes: {}, expectedText: '--constraint=old leaves no node of gpu', expectedBlocker: { resource: 'node', limit: 0, requested: 1 } },
  { sbatch: '-N 2 --reservation=r', changes: createReservation('Duration=60 Users=ann'), expectedText: '--reservation=r leaves only 1 node', expectedBlocker: { limit: 1, requested: 2 } },
  { sbatch: '--reservation=r', changes: createReservation('Duration=60 Users=root'), expectedText: 'Users=root, which does not admit user ann', expectedBlocker: { setting: 'reservations.r.Users' } },
  { sbatch: '-t 3:00:00', changes: { partition: { MaxTime: 120 } }, expectedText: 'MaxTime=02:00:00', expectedBlocker: { setting: 'partitions.gpu.MaxTime', limit: 120, requested: 180 } },
  { sbatch: '-c 4 --mem-per-cpu=5G', changes: { partition: { MaxMemPerNode: 16000 } }, expectedText: '--mem-per-cpu=5G × 4 CPUs',
    expectedBlocker: { setting: 'partitions.gpu.MaxMemPerNode', resource: 'mem', limit: 16000, requested: 20480 } },
  { sbatch: '-w c1', changes: {}, expectedText: 'requires c1 with --nodelist', expectedBlocker: { setting: 'partitions.gpu.Nodes' } },
  { sbatch: '-t 10 --time-min=20', changes: {}, expectedText: '--time-min of 20m is longer than its --time of 10m', expectedBlocker: { limit: 10, requested: 20 } },
  { sbatch: '-t 60 --deadline=now+1800', changes: {}, expectedText: '--time of 1h is longer than the 30m', expectedBlocker: { limit: 30, requested: 60 } },
  { sbatch: '-a 0-1001', changes: {}, expectedText: 'MaxArraySize=1001 allows indices up to 1000', expectedBlocker: { setting: 'config.MaxArraySize', limit: 1001, requested: 1001 } },
  { sbatch: '-a 0-5:2000', changes: {}, expectedText: 'a step of 2000, and MaxArraySize=1001 allows steps up to 1000', expectedBlocker: { setting: 'config.MaxArraySize', limit: 1001, requested: 2000 } },
  { sbatch: '-a 1-45', changes: { config: { MaxJobCount: 40 } }, expectedText: 'MaxJobCount=40 allows 39', expectedBlocker: { setting: 'config.MaxJobCount', limit: 40, used: 0, requested: 45 } },
  { sbatch: '-L matlab:3', changes: {}, expectedText: 'Licenses=matlab:2', expectedBlocker: { resource: 'license/matlab', limit: 2, requested: 3 } },
  { sbatch: '-d afterok:1', changes: {}, expectedText: 'job 1, which failed 19m earlier', expectedBlocker: { setting: 'config.MinJobAge', limit: 5 } },
  { sbatch: '-d afterok:7', changes: {}, expectedText: 'job 7, of which Slurm has no record', expectedBlocker: {} },
  { sbatch: '--gpus=3 --gpus-per-node=2', changes: {}, expectedText: '3 GPUs in all (--gpus=3) is not a multiple of 2 GPUs per node (--gpus-per-node=2)', expectedBlocker: {} },
  { sbatch: '--gpus=1', changes: { partition: { MinNodes: 2 }, config: { EnforcePartLimits: 'NO' } }, expectedText: 'MinNodes=2', expectedBlocker: { setting: 'partitions.gpu.MinNodes' } },
  { sbatch: '--gpus=1', changes: { config: { SelectType: 'select/linear' } }, expectedText: '--gpus=1 needs select/cons_tres', expectedBlocker: { setting: 'config.SelectType' } },
  { sbatch: '--prefer=new', changes: {}, expectedText: 'no node feature named new (--prefer)', expectedBlocker: {} },
  { sbatch: '--mem=1.5G', changes: {}, expectedText: '--mem=1.5G', expectedBlocker: {} },
  { sbatch: '', changes: { ...ACCOUNTS, partition: { AllowQos: 'gpuq' } }, expectedText: 'has no --qos and so is in QOS normal', expectedBlocker: { setting: 'partitions.gpu.AllowQos' } },
  { sbatch: '-q gpuq', changes: ACCOUNTS, expectedText: 'has only QOS=normal', expectedBlocker: { setting: 'users.ann.QOS' } },
  { sbatch: '-A other', changes: ACCOUNTS, expectedText: 'no association with account other', expectedBlocker: { setting: 'users.ann.Account' } },
  { sbatch: '-A nosuch', changes: ACCOUNTS, expectedText: 'no account named nosuch', expectedBlocker: {} },
  { sbatch: '-N 2 --gres=gpu:2', changes: { qos: { normal: { MaxTRESPerJob: 'gres/gpu=2', Flags: 'DenyOnLimit' } } }, expectedText: '--gres=gpu:2 per node × 2 nodes',
    expectedBlocker: { setting: 'qos.normal.MaxTRESPerJob', resource: 'gres/gpu', limit: 2, requested: 4 } },
  { sbatch: '-c 6', changes: { rules: { small: { when: { cpus: '>4' }, reject: 'No' } } }, expectedText: 'more than 4 CPUs (this one has 6 CPUs)',
    expectedBlocker: { setting: 'rules.small', resource: 'cpu', limit: 4, requested: 6 } },
])('the rejection of $sbatch with $changes states its cause and values', ({ sbatch, changes, expectedText, expectedBlocker }) => {
  const { verdict, summary, blockers } = explainSubmission(sbatch, changes);
  expect(verdict).toBe('rejected');
  expect(summary).toContain(expectedText);
  expect(blockers[0]).toMatchObject(expectedBlocker);
});
