// What a site's CI job relies on: Slurm's own files as input, and the exit status.
import { expect, test } from 'vitest';
import { createTestWorkspace } from '../support/command.ts';

const SLURM_CONF = `ClusterName=ours
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=limits,qos
AccountingStorageTRES=gres/gpu
GresTypes=gpu
SelectTypeParameters=CR_Core
NodeName=n[1-2] CPUs=8 Gres=gpu:4
PartitionName=gpu Nodes=n[1-2] Default=YES MaxTime=4:00:00 QOS=cap
`;

const FILES = {
  'old/slurm.conf': SLURM_CONF,
  'new/slurm.conf': `${SLURM_CONF}PartitionName=debug Nodes=n1 MaxTime=30 SuspendTime=INFINITE\n`,
  'sacctmgr.sh':
    'sacctmgr -i add qos cap MaxTRESPerUser=gres/gpu=4\nsacctmgr -i add account lab\nsacctmgr -i add user ann Account=lab\n',
  'guide.yaml': 'assertions: {gpu-limit: {scope: user, max: gres/gpu=4}}\nlint: {accept: implausible-unit}\n',
};

test("test reads Slurm's files, with assertions from a YAML file", () => {
  const { sh } = createTestWorkspace(FILES);
  expect(sh('slurmsim test old sacctmgr.sh guide.yaml --budget 100')).toMatchObject({ status: 0 });
  const failure = sh('slurmsim test new/slurm.conf sacctmgr.sh --assertions guide.yaml --budget 100');
  expect(failure).toMatchObject({ status: 1, stdout: expect.stringContaining('--partition=debug') });
  expect(sh('slurmsim test old sacctmgr.sh')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no assertions'),
  });
});

test('a scenario on standard input is recognised by its content', () => {
  const json = '{"config": {}, "nodes": {"n1": {}}, "partitions": {"p": {"Nodes": "n1", "MaxTime": 60}}}';
  expect(createTestWorkspace().sh(`echo '${json}' | slurmsim limits -`).stdout).toContain('1 hour');
});

test('limits takes two sets of files, even from a pipe', () => {
  const { stdout } = createTestWorkspace(FILES).sh(
    'slurmsim limits sacctmgr.sh <(cat old/slurm.conf) new sacctmgr.sh --format json',
  );
  expect(JSON.parse(stdout).changes).toMatchObject([
    { partition: 'debug', kind: 'access', isGranted: true },
    { partition: 'debug', after: { limit: 30 } },
  ]);
});

test("lint names the line of Slurm's file, and passes once each finding is accepted or ignored", () => {
  const { sh } = createTestWorkspace(FILES);
  const { status, stdout } = sh('slurmsim lint old sacctmgr.sh guide.yaml --format json');
  expect(status).toBe(1);
  expect(JSON.parse(stdout).faults).toMatchObject([
    { code: 'implausible-unit', accepted: true },
    { code: 'never-starts', file: 'old/slurm.conf', line: 8 },
    { code: 'never-starts', file: 'sacctmgr.sh', line: 1 },
  ]);
  expect(sh('slurmsim lint old sacctmgr.sh guide.yaml --ignore never-starts').status).toBe(0);
  expect(sh('slurmsim lint old --ignore never-start').stderr).toContain("did you mean 'never-starts'?");
});

test.for([
  { limit: 2, status: 1 },
  { limit: 6, status: 0 },
])('compare --fail-on worse exits with $status for a limit of $limit GPUs', ({ limit, status }) => {
  const args = `cfca/shared-cap --set qos.ga-4gpu.MaxTRESPerUser=gres/gpu=${limit} --fail-on worse`;
  expect(createTestWorkspace().sh(`slurmsim compare ${args}`).status).toBe(status);
});

test('init writes a scenario that runs, lints clean and passes its assertions, and keeps an existing file', () => {
  const { sh } = createTestWorkspace();
  expect(sh('slurmsim init a.yaml && slurmsim lint a.yaml')).toMatchObject({ status: 0, stdout: 'No fault found.\n' });
  expect(sh('slurmsim why a.yaml 3').stdout).toContain('QOSMaxGRESPerUser');
  expect(sh('slurmsim test a.yaml').status).toBe(0);
  expect(sh('slurmsim init a.yaml').status).toBe(2);
  expect(sh('slurmsim init -o b.yaml && cmp a.yaml b.yaml').status).toBe(0);
  expect(sh('slurmsim init c.yaml -o d.yaml').stderr).toContain('expected one file');
});
