import { expect, test } from 'vitest';
import { loadText } from '../support/load.ts';

function getHelp(yaml) {
  try {
    loadText(`extends: lille\n${yaml}`);
  } catch ({ diagnostics }) {
    return diagnostics[0].help;
  }
}

test.for([
  ['nodes: {n1: {gpus: 4}}', 'write Gres: "gpu:4"'],
  ['nodes: {n1: {GPU: "a100:2"}}', 'write Gres: "gpu:a100:2"'],
  ['nodes: {n1: {memory: 64G}}', 'write RealMemory, in MB'],
  ['nodes: {n1: {Partition: long}}', 'partitions: {long: {Nodes'],
  ['nodes: {n1: {CPU: 4}}', "did you mean 'CPUs'?"],
  ['qos: {normal: {MaxGPUsPerUser: 4}}', 'write MaxTRESPerUser: gres/gpu=4'],
  ['qos: {normal: {GrpCPUMins: 600}}', 'write GrpTRESMins: cpu=600'],
  ['qos: {normal: {max_nodes: 2}}', 'write MaxTRESPerJob: node=2'],
  ['qos: {normal: {MaxTime: 60}}', 'write MaxWall: 60'],
  [
    'partitions: {gpu: {MaxTRESPerUser: gres/gpu=4}}',
    'QOS: NAME here, and add qos: {NAME: {MaxTRESPerUser: gres/gpu=4}}',
  ],
  ['partitions: {gpu: {MaxGPUsPerUser: 4}}', 'add qos: {NAME: {MaxTRESPerUser: gres/gpu=4}}'],
  ['partitions: {gpu: {MaxWall: 60}}', 'write MaxTime: 60'],
  ['partitions: {gpu: {max_nodes: 2}}', 'write MaxNodes: 2'],
  ['users: {ann: {MaxGPUsPerUser: 4}}', 'write GrpTRES: gres/gpu=4 in an entry of users'],
  ['accounts: {lab: {MaxTRESPerAccount: cpu=4}}', 'write GrpTRES: cpu=4 in an entry of accounts'],
  ['config: {MaxJobsPerUser: 4}', 'qos: {normal: {MaxJobsPerUser: 4}}'],
  ['SchedulerType: sched/builtin', 'write config: {SchedulerType: sched/builtin}'],
  ['partition: {gpu: {}}', "did you mean 'partitions'?"],
  ['account: {lab: {}}', "did you mean 'accounts'?"],
  ['nodes: [{name: n1, CPUs: 4}]', 'under its name, without a leading "- ": gpu[1-2]: {CPUs'],
  ['partitions: [gpu]', 'gpu: {Nodes'],
  ['jobs: [{user: ann, runtime: 1h, sbatch: "sbatch -p gpu train.sh"}]', 'write script: train.sh'],
  ['jobs: [{user: ann, runtime: 1h, sbatch: "--nice 5"}]', 'takes its value after ='],
  ['jobs: [{user: ann, runtime: 1h, gpus: 2}]', 'write sbatch: "--gpus=2"'],
  ['jobs: [{user: ann, duration: 1h}]', 'write runtime: 1h'],
])('the help for %s has %s', ([yaml, expected]) => {
  expect(getHelp(yaml)).toContain(expected);
});
