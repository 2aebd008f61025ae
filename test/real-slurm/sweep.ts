// `slurmsim sweep --sbatch` on real Slurm, on the ordinary clock, with one task of the array killed on the way.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { BASE_CONFIG } from './recorder/configuration.ts';
import { Sandbox } from './recorder/sandbox.ts';

const SHARDS = 3;
const KILLED = 2;
const RUNS = 180;
const SWEEP = `/rig/node /rig/slurmsim.cjs sweep cfca/month --set workload.span=8d
  --vary qos.ga-1gpu.MaxTRESPerUser=gres/gpu=2,3 --seeds ${RUNS / 2}`.split(/\s+/);
const CLUSTER = [
  ...BASE_CONFIG.filter((line) => !line.startsWith('AccountingStorage')),
  'SelectTypeParameters=CR_CPU',
  `NodeName=n1 NodeAddr=127.0.0.1 Port=7001 CPUs=${SHARDS} RealMemory=4096`,
  'PartitionName=all Nodes=n1 Default=YES',
];

export function sweepOnSlurm(root: string): void {
  if (process.pid !== 1) throw new Error('this mounts over the installed root, so only `sweep` may call it');
  const sandbox = new Sandbox(root, new Map([['root', 0]]), 0);
  const attempt = (...args: string[]): ReturnType<Sandbox['tryCommand']> =>
    sandbox.tryCommand(args, 'root', { onClock: false });
  const run = (...args: string[]): ReturnType<Sandbox['tryCommand']> => {
    const done = attempt(...args);
    assert.equal(done.status, 0, `${args.join(' ')}\n${done.stderr}`);
    return done;
  };
  copyFileSync(process.execPath, `${sandbox.directory}/node`);
  copyFileSync('dist/slurmsim.cjs', `${sandbox.directory}/slurmsim.cjs`);
  sandbox.writeFile('passwd', ['root:x:0:0::/rig:/bin/sh']);
  sandbox.writeFile('group', ['root:x:0:']);
  sandbox.writeFile('cgroup.conf', ['CgroupPlugin=disabled']);
  sandbox.writeFile('slurm.conf', CLUSTER);
  sandbox.startDaemon(['slurmctld', '-D', '-i'], { onClock: false });
  sandbox.startDaemon(['slurmd', '-D', '-N', 'n1'], { onClock: false });
  sandbox.waitFor('the node', () => attempt('sinfo', '-h', '-o', '%T').stdout === 'idle\n', 50);

  const local = run(...SWEEP, '--format', 'csv').stdout;
  const saved = `${sandbox.directory}/slurmsim-runs`;
  assert(!existsSync(saved), 'the local sweep left runs behind for the shards to find');

  run(...SWEEP, '--sbatch', `${SHARDS}`, '-o', 'array.sh');
  const job = run('sbatch', '--parsable', 'array.sh').stdout.trim();
  const hasSaved = (): boolean =>
    existsSync(saved) &&
    readdirSync(saved, { recursive: true, encoding: 'utf8' }).some(
      (file) => file.includes(`shard-${KILLED}-`) && readFileSync(`${saved}/${file}`, 'utf8').includes('\n'),
    );
  sandbox.waitFor(`task ${KILLED} to save a run`, hasSaved, 1);
  run('scancel', '--full', '--signal=KILL', `${job}_${KILLED}`);
  sandbox.waitFor('the array to end', () => run('squeue', '-h').stdout === '', 50);
  const states = run('squeue', '-h', '-r', '-t', 'all', '-S', 'i', '-o', '%i %T').stdout;
  console.log(states.trim());
  assert.equal(states.match(/COMPLETED/g)?.length, SHARDS - 1);

  const gathered = run(...SWEEP, '--format', 'csv');
  const found = Number(/(\d+) of \d+ runs found/.exec(gathered.stderr)?.[1]);
  assert(
    found > (RUNS / SHARDS) * (SHARDS - 1) && found < RUNS,
    `the kill did not cut a task short: ${gathered.stderr}`,
  );
  assert.equal(gathered.stdout, local);
  console.log(`${found} of ${RUNS} runs came from Slurm. With the rest, they give the same bytes as the local sweep.`);
}
