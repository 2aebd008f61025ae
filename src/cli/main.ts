import { reportFailure } from './failure.ts';
import { createProgram } from './program.ts';
import { WORKER_FLAG } from './study/worker-flag.ts';

if (process.argv[2] === WORKER_FLAG) {
  void import('./study/worker.ts').then(({ serveRequests }) => serveRequests());
} else {
  process.on('uncaughtException', (error) => void reportFailure(error).then(() => process.exit()));
  createProgram(process.argv.slice(2))
    .then((program) => program.parseAsync())
    .catch(reportFailure);
}
