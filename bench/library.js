// Calls one function of the library, as a program would: `node bench/library.js FUNCTION SCENARIO [TIME [JOB]]`.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import * as slurmsim from '../dist/index.js';

const [name, path, at, job] = process.argv.slice(2);
const readText = (file) => String(file.endsWith('.gz') ? gunzipSync(readFileSync(file)) : readFileSync(file));
const scenario = slurmsim.load(path, { read: readText });
const loadModifiedScenario = () => slurmsim.load(path, { read: readText, set: ['config.PriorityWeightAge=0'] });

const CALLS = {
  run: () => slurmsim.run(scenario),
  why: () => slurmsim.why(scenario, { at, jobs: [job] }),
  check: () => slurmsim.check(scenario, { at, user: 'u7', sbatch: '--gres=gpu:2 -c 8 -t 4:00:00' }),
  idle: () => slurmsim.idle(scenario, at),
  lint: () => slurmsim.lint(scenario),
  show: () => slurmsim.show(scenario, slurmsim.parseTime(at, scenario), ['squeue']),
  compare: () =>
    slurmsim.compare([
      { name: 'before', scenario },
      { name: 'after', scenario: loadModifiedScenario() },
    ]),
};
console.log(JSON.stringify(CALLS[name]()));
