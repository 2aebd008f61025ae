// Needs root on Debian, so it runs only when asked for: REAL_SLURM=1 npx vitest run test/real-slurm
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';

function runTool(...words) {
  const { status, stdout, stderr } = spawnSync('npm', ['run', '-s', 'real-slurm', '--', ...words], {
    encoding: 'utf8',
  });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

// The first test may have to install Slurm.
describe.runIf(process.env.REAL_SLURM)('real Slurm', { timeout: 900_000 }, () => {
  test('does again what a conformance case recorded', () => {
    const { jobs } = JSON.parse(runTool('record', 'test/conformance/preempt-qos.yaml'));
    expect(jobs).toEqual(JSON.parse(readFileSync('test/conformance/preempt-qos.json', 'utf8')).jobs);
  });

  test('can be stopped and questioned by an ordinary user', () => {
    const question = 'AS_USER=bob squeue -h -t PENDING -o "%i %r"';
    expect(runTool('record', 'test/conformance/cfca-example-1.yaml', '--until', '20m', '--exec', question)).toBe(
      '3 QOSMaxGRESPerUser\n',
    );
  });

  test("gives an ordinary user the snapshot that its clients' recorded output gives", () => {
    const snapshot = 'node dist/slurmsim.cjs snapshot';
    const replayed = `RECORDING=test/live/24.11 PATH=test/live/clients:$PATH ${snapshot}`;
    const both = runTool(
      'record',
      'test/live/cluster.yaml',
      '--until',
      '12m',
      '--exec',
      `AS_USER=alice ${snapshot}; ${replayed}`,
    );
    const [live, recorded] = both.split(/^(?=# A snapshot)/m);
    expect(live).toContain('Reason: QOSMaxGRESPerUser');
    expect(live).toBe(recorded);
  });

  test('runs a sweep whose killed task is made good, to the same bytes as a local one', () => {
    expect(runTool('sweep')).toContain('the same bytes');
  });

  test('agrees with slurmsim on random scenarios', () => {
    const directory = mkdtempSync(join(tmpdir(), 'slurmsim-hunt-'));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    expect(runTool('hunt', '--slurm', '24.11', '--from', '2', '--count', '2', '--folder', directory)).toContain(
      '2/2 scenarios agree',
    );
  });

  test('does what why and check predict on a stopped cluster', () => {
    const directory = mkdtempSync(join(tmpdir(), 'slurmsim-live-'));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    expect(runTool('live', '--from', '2', '--count', '2', '--directory', directory)).toContain(
      '2/2 stops without a fault',
    );
  });
});
