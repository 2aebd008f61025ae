// The live differential test: runs each cluster in its own namespaces, and reports on its stops.
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SeededRandom } from '../generator/seeded-random.ts';
import { Cluster } from '../recorder/cluster.ts';
import { runIsolated } from '../recorder/record.ts';
import { selectRelease } from '../recorder/releases.ts';
import { printScenario } from '../scenario.ts';
import { addSecondCluster, resetCluster } from './cluster-state.ts';
import { generateLiveCase, STOPS_PER_CLUSTER } from './generate.ts';
import { countResults, findFaults } from './judge.ts';
import { Stop } from './stop.ts';
import { formatStopReport, type StopReport, summarizeReports } from './summary.ts';
import { UserSession } from './user-session.ts';

/** The test gives up after this many consecutive clusters on which Slurm fails before the first stop. */
const MAX_FAILED_CLUSTER_COUNT = 3;

export interface LiveOptions {
  /** The seed of the first cluster. */
  from: number;
  /** The number of stops. */
  count: number;
  slurm?: string;
  /** Where the evidence of a stop with a fault is kept. */
  directory: string;
}

interface ClusterTask {
  seed: number;
  stopCount: number;
  release: string;
  root: string;
  directory: string;
}

/** Prints a `StopReport` as one line of JSON for each stop. */
export function runCluster({ seed, stopCount, release, root, directory }: ClusterTask): void {
  if (process.pid !== 1) throw new Error('`live-in` mounts over the installed root, so only `live` may call it');
  const liveCase = generateLiveCase(seed, release);
  const cluster = new Cluster(root, liveCase.workloads[0].scenario, liveCase);
  if (liveCase.hasSecondCluster) addSecondCluster(cluster.sandbox);
  const session = new UserSession(cluster.sandbox);
  for (const [index, workload] of liveCase.workloads.slice(0, stopCount).entries()) {
    const stopNumber = index + 1;
    const outputDirectory = join(directory, `seed-${seed}-stop-${stopNumber}`);
    mkdirSync(outputDirectory, { recursive: true });
    if (index > 0) resetCluster(cluster, workload.scenario);
    // The choices at a stop depend on slurmsim's output, so they must not consume the workloads' random numbers.
    const record = new Stop(
      cluster,
      session,
      workload,
      new SeededRandom(seed + stopNumber / 10),
      outputDirectory,
    ).run();
    const faults = findFaults(record);
    const counts = countResults(record);
    const isUnexpectedlyInconclusive = record.unknowns.length === 0 && counts.conclusive < counts.total;
    if (faults.length === 0 && !isUnexpectedlyInconclusive) rmSync(outputDirectory, { recursive: true });
    else {
      const comment = `Seed ${seed}, stop ${stopNumber}: ${liveCase.features.join(' ')}`;
      writeFileSync(join(outputDirectory, 'workload.yaml'), printScenario(workload.scenario, comment));
      writeFileSync(join(outputDirectory, 'record.json'), JSON.stringify(record, undefined, 1));
      for (const name of ['slurmctld.log', ...(liveCase.jobSubmit ? ['job_submit.lua'] : [])])
        copyFileSync(join(cluster.sandbox.directory, name), join(outputDirectory, name));
    }
    const { user, unknowns, appliedFix, checkQuery, whyQueries } = record;
    const results = [checkQuery, ...whyQueries].flatMap((query) => query.results ?? []);
    const caveats = results.flatMap((result) => result.caveats ?? []);
    const report: StopReport = {
      seed,
      stopNumber,
      outputDirectory,
      user,
      unknowns,
      faults,
      counts,
      caveats: [...new Set(caveats.map(({ setting, message }) => `${setting}: ${message}`))],
      fixDelaySec: appliedFix?.delaySec,
    };
    console.log(JSON.stringify(report));
  }
}

/** Returns whether the test passed. */
export function runLiveTest({ from, count, slurm, directory }: LiveOptions): boolean {
  mkdirSync(directory, { recursive: true });
  const reports: StopReport[] = [];
  let failedClusterCount = 0;
  for (let seed = from; reports.length < count && failedClusterCount < MAX_FAILED_CLUSTER_COUNT; seed++) {
    const stopCount = Math.min(STOPS_PER_CLUSTER, count - reports.length);
    const release = selectRelease(seed, slurm);
    const getArgs = (root: string): string[] => [
      'live-in',
      JSON.stringify({ seed, stopCount, release, root, directory } satisfies ClusterTask),
    ];
    const { status, stdout, stderr } = runIsolated(slurm ?? release, getArgs, 'pipe');
    const lines = `${stdout}`.split('\n').filter(Boolean);
    for (const report of lines.map((line): StopReport => JSON.parse(line))) {
      reports.push(report);
      console.log(formatStopReport(report, slurm));
    }
    if (status !== 0) {
      const logPath = join(directory, `seed-${seed}.log`);
      writeFileSync(logPath, stderr);
      console.log(`seed ${seed}: skipped from stop ${lines.length + 1}: ${`${stderr}`.split('\n')[0]} (${logPath})`);
    }
    failedClusterCount = lines.length ? 0 : failedClusterCount + 1;
  }
  const { text, hasPassed } = summarizeReports(reports, count);
  console.log(`\n${text}`);
  return hasPassed;
}
