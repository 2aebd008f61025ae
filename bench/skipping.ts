// Checks that `--no-skipping` gives byte-identical output, on workloads far larger than those of the tests.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BenchmarkCase } from './benchmark-case.ts';
import { createSlurmsimCommand, measureCommand } from './measure.ts';
import { type BenchmarkResult, printHeader, printResult } from './report.ts';

export function compareSkipping(
  benchmarkCases: readonly BenchmarkCase[],
  directory: string,
  until: string | undefined,
): void {
  const outputPath = join(directory, 'output');
  const measureWithDigest = (args: readonly string[]): BenchmarkResult & { digest: string } => {
    const command = [...args, '--format', 'json', '--passes', ...(until ? ['--until', until] : [])];
    const measurement = measureCommand(createSlurmsimCommand(command), { runCount: 1, outputPath });
    return { ...measurement, digest: createHash('sha256').update(readFileSync(outputPath)).digest('hex') };
  };
  printHeader();
  for (const benchmarkCase of benchmarkCases) {
    const args = benchmarkCase.prepareArgs(directory);
    if (benchmarkCase.program || args[0] !== 'run' || args.includes('--format') || args.includes('--report')) continue;
    const withSkipping = measureWithDigest(args);
    printResult(benchmarkCase.name, withSkipping);
    const withoutSkipping = measureWithDigest([...args, '--no-skipping']);
    printResult('  with every pass', withoutSkipping, [
      ['identical output', withoutSkipping.digest === withSkipping.digest],
    ]);
  }
}
