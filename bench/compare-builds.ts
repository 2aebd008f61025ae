// Times this build against another. Their runs alternate, because the speed of a shared machine varies over minutes.
import { join } from 'node:path';
import type { BenchmarkCase } from './benchmark-case.ts';
import { computeMedians, type Measurement } from './measure.ts';
import { printHeader, printResult } from './report.ts';
import { checkRatio, getClockSec, measureCase, runAndReportFailure } from './timing.ts';

export function compareBuilds(
  benchmarkCases: readonly BenchmarkCase[],
  directory: string,
  checkout: string,
  runCount: number,
): void {
  const options = { runCount: 1, outputPath: join(directory, 'output') };
  printHeader();
  for (const benchmarkCase of benchmarkCases) {
    runAndReportFailure(benchmarkCase.name, () => {
      const args = benchmarkCase.prepareArgs(directory);
      const baselineMeasurements: Measurement[] = [];
      const currentMeasurements: Measurement[] = [];
      for (let index = 0; index < (benchmarkCase.isHeavy ? 1 : runCount); index++) {
        baselineMeasurements.push(measureCase(benchmarkCase, args, directory, options, checkout));
        currentMeasurements.push(measureCase(benchmarkCase, args, directory, options));
      }
      const [currentSec, baselineSec] = [currentMeasurements, baselineMeasurements].map((measurements) =>
        getClockSec(benchmarkCase, computeMedians(measurements)),
      );
      printResult(benchmarkCase.name, computeMedians(currentMeasurements), [
        checkRatio(currentSec / baselineSec, 1, `the baseline's ${baselineSec.toFixed(3)} s`),
      ]);
    });
  }
}
