// The forms of `why` that explain a Reason or the text of a ticket. They also work without a cluster.
import { NoSlurmError } from '../api/live-cluster.ts';
import { explainReason } from '../api/reason.ts';
import { computeTicket } from '../api/ticket.ts';
import type { Scenario } from '../model/scenario.ts';
import { formatJsonDocument } from '../report/json.ts';
import { findClosestReason, listMatchingReasons, requireReason } from '../report/reasons/reason-lookup.ts';
import { formatReasonCsv, renderReason } from '../report/reasons/reason-text.ts';
import { formatTicketCsv, renderTicket } from '../report/reasons/ticket-text.ts';
import { readText } from './input.ts';
import { STANDARD_STREAM } from './options.ts';
import { writeResult } from './output.ts';
import { openQueryInput, type QueryOptions } from './query-input.ts';
import { getStyle, printNote } from './terminal.ts';
import { UsageError } from './usage-error.ts';

export interface WhyOptions extends QueryOptions {
  readonly user?: string;
  readonly ticket?: string;
}

/** Whether `arg`, which names no scenario, was meant as a Reason. */
export function isReasonLike(arg: string): boolean {
  return listMatchingReasons(arg).length > 0 || (/^[A-Z]\w+$/.test(arg) && findClosestReason(arg) !== undefined);
}

/** Undefined if no scenario is named, and this machine has no Slurm. */
async function openSite(name: string | undefined, options: WhyOptions): Promise<Scenario | undefined> {
  if (options.at !== undefined)
    throw new UsageError('--at applies to job IDs, not to a Reason or a ticket', 'remove it');
  try {
    return (await openQueryInput(name, options)).scenario;
  } catch (error) {
    if (!(error instanceof NoSlurmError) || (options.ssh ?? options.clusters ?? options.set) !== undefined) throw error;
    printNote("there is no Slurm here; name the site's scenario for its values");
    return undefined;
  }
}

export async function executeWhyReason(name: string | undefined, reason: string, options: WhyOptions): Promise<void> {
  if (options.user !== undefined) throw new UsageError('--user applies to jobs, not to a Reason', 'remove it');
  requireReason(reason);
  const data = explainReason(reason, await openSite(name, options));
  const formatters = {
    table: () => `${renderReason(data, getStyle(options))}\n`,
    json: () => formatJsonDocument(data),
    csv: () => formatReasonCsv(data),
  };
  await writeResult(formatters[options.format](), options);
}

export async function executeWhyTicket(name: string | undefined, path: string, options: WhyOptions): Promise<void> {
  if (name === STANDARD_STREAM && path === STANDARD_STREAM)
    throw new UsageError('the scenario and the ticket cannot both be standard input');
  if (path === STANDARD_STREAM && process.stdin.isTTY) printNote('paste the text, then press Enter and Ctrl-D');
  const text = readText(path, 'ticketLength');
  const { data, evidence } = computeTicket(text, await openSite(name, options), { user: options.user });
  const formatters = {
    table: () => `${renderTicket(data, evidence, getStyle(options))}\n`,
    json: () => formatJsonDocument(data),
    csv: () => formatTicketCsv(data),
  };
  await writeResult(formatters[options.format](), options);
}
