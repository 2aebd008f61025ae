// Measures what each optimization of the engine's fast path gains, by simulating each scenario without it.
import { loadFromSource } from '../src/api/load.ts';
import { FILE_SOURCE } from '../src/cli/scenario.ts';
import { OPTIMIZATIONS, type Optimization } from '../src/engine/fast-path/optimizations.ts';
import { Simulation } from '../src/engine/simulation.ts';
import type { Scenario } from '../src/model/scenario.ts';
import { DAY } from '../src/model/units.ts';
import type { BenchmarkCase } from './benchmark-case.ts';

/** A run is stopped once it has taken this many times as long as with every optimization. */
const MAX_RATIO = 3;

function getCpuSec(): number {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1e6;
}

interface Workload {
  readonly scenario: Scenario;
  readonly reasons: boolean;
  readonly until: number | undefined;
}

/** Infinity if the run exceeds `timeoutSec`. */
function measureRun(
  { scenario, reasons, until }: Workload,
  disabledOptimizations: readonly Optimization[],
  timeoutSec = Infinity,
): number {
  const startSec = getCpuSec();
  const simulation = new Simulation(scenario, { reasons, disabledOptimizations });
  while (simulation.advance(20, until)) if (getCpuSec() - startSec > timeoutSec) return Infinity;
  return getCpuSec() - startSec;
}

/** Prints, for each `run` row, the warm engine's CPU time without each optimization divided by that with all of them. */
export function compareOptimizations(
  benchmarkCases: readonly BenchmarkCase[],
  directory: string,
  dayCount: number | undefined,
): void {
  for (const benchmarkCase of benchmarkCases) {
    const [command, path, ...options] = benchmarkCase.prepareArgs(directory);
    if (benchmarkCase.program || command !== 'run' || options.some((option) => option !== '--reasons')) continue;
    const workload = {
      scenario: loadFromSource(path, {}, FILE_SOURCE),
      reasons: options.length > 0,
      until: dayCount && dayCount * DAY,
    };
    const timeoutSec = MAX_RATIO * measureRun(workload, []);
    // The baseline is repeated among the other runs, since the speed of a shared machine drifts.
    let baselineSec = 0;
    const cells = OPTIMIZATIONS.map((name, index) => {
      if (index % 3 === 0) baselineSec = measureRun(workload, []);
      const ratio = measureRun(workload, [name], Math.min(timeoutSec, MAX_RATIO * baselineSec)) / baselineSec;
      return `${name} ${ratio === Infinity ? `>${MAX_RATIO}` : ratio.toFixed(2)}`;
    });
    console.log(`${benchmarkCase.name} (${baselineSec.toFixed(2)} s): ${cells.join(', ')}`);
  }
}
