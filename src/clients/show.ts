// The output of a Slurm client at a given simulated time.
import { listFilterCaveats, Simulation } from '../engine/query.ts';
import type { Caveat } from '../model/caveat.ts';
import { getMaxSchedulerIntervalSec } from '../model/config.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { BadValue, quoteInput } from '../util/bad-value.ts';
import { type Client, ClientArguments } from './client.ts';
import { sacct } from './sacct.ts';
import { scontrol } from './scontrol.ts';
import { sinfo } from './sinfo.ts';
import { sprio } from './sprio.ts';
import { squeue } from './squeue.ts';
import { sshare } from './sshare.ts';

const CLIENTS = new Map<string, Client>(Object.entries({ squeue, sinfo, sacct, sprio, sshare, scontrol }));

/**
 * Start estimates disable the scheduler's optimisations, and each backfill cycle recomputes them. They are therefore
 * enabled only for the last `jobCount` submissions or `roundCount` scheduling rounds, whichever is longer.
 */
const ESTIMATE_WINDOW = { jobCount: 300, roundCount: 5 };

function simulateUntil(scenario: Scenario, at: Instant, { simulationOptions }: Client): Simulation {
  const { jobs, config } = scenario;
  const firstRecentJob = jobs[jobs.findLastIndex((job) => job.at <= at) - ESTIMATE_WINDOW.jobCount];
  const estimatesFrom = Math.min(
    firstRecentJob?.at ?? -1,
    at - ESTIMATE_WINDOW.roundCount * getMaxSchedulerIntervalSec(config),
  );
  if (!simulationOptions.estimates || estimatesFrom < 0)
    return new Simulation(scenario, { ...simulationOptions, journal: true }).runUntil(at);
  const past = new Simulation(scenario, { ...simulationOptions, estimates: false, journal: true }).runUntil(
    estimatesFrom,
  );
  return past.fork(simulationOptions).runUntil(at);
}

/** The third argument is the client's command line, such as `['squeue', '-u', 'alice']`. */
export function runClient(
  scenario: Scenario,
  at: Instant,
  [command = '', ...tokens]: readonly string[],
  onCaveat?: (caveat: Caveat) => void,
): string {
  const client = CLIENTS.get(command);
  if (client === undefined)
    throw new BadValue(`show does not support ${quoteInput(command)}`, `choose from ${[...CLIENTS.keys()].join(', ')}`);
  const args = new ClientArguments(command, client, tokens);
  const simulation = simulateUntil(scenario, at, client);
  for (const caveat of listFilterCaveats(simulation.state)) onCaveat?.(caveat);
  return client
    .formatOutput(simulation, args)
    .map((line) => `${line}\n`)
    .join('');
}
