// Reads the `events` section: commands and setting changes, at one time or on a cron schedule.

import { CronPattern } from 'croner';
import type { Command, Event } from '../../model/command.ts';
import type { Instant } from '../../model/units.ts';
import { readCommand } from '../../slurm/commands/command-line.ts';
import type { CommandContext } from '../../slurm/commands/context.ts';
import { parseTimeSinceStart } from '../../slurm/scenario-time.ts';
import { LimitCounter } from '../../slurm/size-limits.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { checkKeys, expectList, expectMapping, getValue, type Mapping, readField } from '../tree.ts';
import type { NameRegistry } from './name-registry.ts';
import type { SettingChangeReader } from './setting-change-reader.ts';
import { createSettingContext, type ParseContext } from './settings.ts';

export const EVENT_KEYS = ['at', 'cron', 'command', 'set', 'user'];

type Timing = { readonly at: Instant } | { readonly cron: string };

export function readEvents(
  root: Mapping,
  names: NameRegistry,
  changeReader: SettingChangeReader,
  parseContext: ParseContext,
): Event[] {
  const { diagnostics } = parseContext;
  const entries = expectList(getValue(root, 'events'), diagnostics, 'events').map((item, index) => {
    const record = expectMapping(item, diagnostics, `events.${index + 1}`);
    return { index, record, timing: readTiming(record, parseContext), events: [] as Event[] };
  });
  const listedJobCounter = new LimitCounter('listedJobs');
  // In chronological order, because an event may reference an entity that an earlier event creates.
  const getSortTime = (timing?: Timing): number =>
    timing !== undefined && 'at' in timing ? timing.at : Number.MAX_VALUE;
  for (const { index, record, timing, events } of entries.toSorted(
    (a, b) => getSortTime(a.timing) - getSortTime(b.timing),
  )) {
    if (timing === undefined) continue;
    const user = readField(record, 'user', diagnostics, (name) => names.registerUser(name));
    const eventContext = { ...parseContext, clock: { ...parseContext.clock, now: () => getEventTime(timing) } };
    const context: CommandContext = {
      ...createSettingContext(`events.${index + 1}`, eventContext),
      clusterName: changeReader.clusterName,
      caller: user ?? 'root',
      requireName: (kind, name) => names.requireName(kind, name),
      declareName: (kind, name) => names.declareName(kind, name),
      countNames: (kind) => names.countNames(kind),
      declareUser: (name) => names.registerUser(name),
    };
    const addEvents = (text: string, commands: readonly Command[]): void => {
      for (const command of commands) if ('filter' in command) listedJobCounter.add(command.filter.jobs?.length ?? 0);
      for (const command of commands)
        events.push({ ...timing, command, text, ...(user !== undefined && user !== 'root' && { user }) });
    };
    readField(record, 'command', diagnostics, (text) => addEvents(text, readCommand(text, context)));
    const setValue = getValue(record, 'set');
    if (setValue !== undefined) changeReader.readChanges(setValue, context, eventContext, addEvents);
    diagnostics.recordSource(`events.${index + 1}`, record);
  }
  return entries.flatMap(({ events }) => events);
}

function getEventTime(timing: Timing): Instant {
  if ('at' in timing) return timing.at;
  throw new BadValue('an event with `cron` cannot specify a time of day', 'write now, or now+… such as now+2hours');
}

function readTiming(record: Mapping, { diagnostics, clock }: ParseContext): Timing | undefined {
  if (!checkKeys(record, 'an event', EVENT_KEYS, diagnostics)) return undefined;
  for (const [first, second] of [
    ['at', 'cron'],
    ['command', 'set'],
  ]) {
    if (record.entries.has(first) !== record.entries.has(second)) continue;
    diagnostics.addError(
      record,
      `events: expected exactly one of \`${first}\` and \`${second}\`, got ${record.entries.has(first) ? 'both' : 'neither'}`,
      'for example, {at: 1h, command: "scancel 5"}',
    );
    return undefined;
  }
  return (
    readField(record, 'at', diagnostics, (text) => ({ at: parseTimeSinceStart(text, clock.calendar) })) ??
    readField(record, 'cron', diagnostics, (text) => ({ cron: parseCron(text) }))
  );
}

/** Requires five fields, as in a crontab, so that no event repeats more than once per minute. */
function parseCron(text: string): string {
  const help = 'write minute, hour, day, month and weekday, such as "0 17 * * fri"';
  if (!/^(?:@[a-z]+|\S+(?:\s+\S+){4})$/i.test(text))
    throw new BadValue(`expected a five-field cron schedule, got ${quoteInput(text)}`, help);
  try {
    new CronPattern(text);
    return text;
  } catch (error) {
    throw new BadValue(
      `invalid cron schedule ${quoteInput(text)}: ${(error as Error).message.replace('CronPattern: ', '')}`,
      help,
    );
  }
}
