import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestWorkspace, ROOT } from '../support/command.ts';

const SWEEP = 'sweep cfca/example-1 --vary qos.ga-1gpu.MaxTRESPerUser=gres/gpu=2,3';
const FILES = {
  'job.sh': '#!/bin/sh\n',
  'lua.yaml': 'extends: cfca\njob_submit: filter.lua',
  'filter.lua': `function slurm_job_submit() slurm.log_user("closed today") return slurm.ERROR end
function slurm_job_modify() return slurm.SUCCESS end`,
};

test.runIf(process.platform === 'linux')(
  'the executable gives the same output as the npm package, without Node',
  () => {
    const { sh, read, directory } = createTestWorkspace(FILES);
    const args = ['scripts/executable.js', '--output', join(directory, 'out'), '--no-archive'];
    const path = execFileSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8', stdio: 'pipe' }).trim();
    const runExecutable = (command) => sh(`PATH= ${path} ${command}`);
    for (const command of ['--version', 'check lua.yaml job.sh', `${SWEEP} --threads 2`, 'web cfca']) {
      const { status, stdout, stderr } = sh(`slurmsim ${command}`);
      expect(stdout).not.toBe('');
      expect(runExecutable(command), command).toMatchObject({ status, stdout, stderr });
    }

    runExecutable(`${SWEEP} --sbatch 1 -o array.sh`);
    expect(read('array.sh')).toContain(`exec ${path} \\\n`);
    expect(sh('SLURM_ARRAY_TASK_ID=1 PATH= /bin/sh array.sh').status).toBe(0);
    expect(sh('cat slurmsim-runs/*/shard-1-* | wc -l').stdout).toBe('2\n');

    const libatomicPaths = sh(`ldd ${path}`).stdout.match(/\S+\/libatomic\S*/g) ?? [];
    expect(libatomicPaths.filter((library) => !library.startsWith(dirname(path)))).toEqual([]);
    const licences = sh(`cat ${dirname(path)}/THIRD-PARTY-LICENSES`).stdout;
    for (const name of ['Node.js', 'commander', 'preact', 'Lua']) expect(licences).toContain(`=\n${name}`);
  },
);
