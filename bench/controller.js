// Submits jobs from a listener, or runs the same jobs from a trace: `node bench/controller.js submit|trace FILE.csv`.
// `submit` writes the jobs to FILE.csv if `write` follows.
import { readFileSync, writeFileSync } from 'node:fs';
import { load, resultOf, run, Simulation } from '../dist/index.js';

const JOB_COUNT = 100_000;
const IN_FLIGHT_COUNT = 50;
const [mode, path, shouldWrite] = process.argv.slice(2);

function createJob(index) {
  const sbatch = `-p dgx-full --gres=gpu:${1 + (index % 2)} -t ${60 + (index % 4) * 30}`;
  return { user: `user${index % 5}`, runtime: `${600 + ((index * 7919) % 3000)}s`, sbatch };
}

function runController() {
  const simulation = new Simulation(load('cfca'));
  let submittedCount = 0;
  const submitNext = () => submittedCount < JOB_COUNT && simulation.submit(createJob(submittedCount++));
  simulation.onJobEnd(submitNext);
  while (submittedCount < IN_FLIGHT_COUNT) submitNext();
  return resultOf(simulation.run());
}

const result =
  mode === 'submit' ? runController() : run(load('cfca', { trace: path, read: (file) => readFileSync(file, 'utf8') }));
if (shouldWrite) {
  const rows = result.jobs.map(({ submit }, index) => [`${submit}s`, ...Object.values(createJob(index))].join());
  writeFileSync(path, ['at,user,runtime,sbatch', ...rows].join('\n'));
}
console.log(result.jobs.length, result.until);
