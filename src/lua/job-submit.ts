// Slurm's job_submit/lua plugin: passes a submission or an update through the site's filter.
import type { JobChanges } from '../model/command.ts';
import { FILTER_SETTING } from '../model/job-submit.ts';
import type { Rejection } from '../model/rejection.ts';
import { RELEASES } from '../model/release.ts';
import type { FilterChange, Request, Resources, SentSize } from '../model/request.ts';
import type { RequestPatch } from '../model/rule.ts';
import { UNLIMITED } from '../model/units.ts';
import type { RequestFields } from '../slurm/sbatch/option.ts';
import { nestFields } from '../slurm/sbatch/request-builder.ts';
import { copyWith } from '../util/copy-with.ts';
import { createReturnError, INFINITE, NO_VAL, NO_VAL16 } from './constants.ts';
import type { Controller, JobView } from './controller.ts';
import type { Descriptor } from './descriptor-fields.ts';
import { FIELD_WRITERS, readFilteredSize } from './descriptor-writes.ts';
import type { FilterCall, FilterUnknown } from './filter-call.ts';
import type { CallResult, FilterInstance } from './filter-instance.ts';
import type { LuaValue } from './interpreter.ts';

export interface FilterOutcome<Accepted> {
  readonly result: Accepted | Rejection;
  readonly unknowns: readonly FilterUnknown[];
  /** Whether the same request gets the same outcome for as long as the setup and the filter's variables stay. */
  readonly isRepeatable?: boolean;
}

function runFilter(
  instance: FilterInstance,
  descriptor: Omit<Descriptor, 'getField'>,
  modifiedJob?: JobView,
): CallResult {
  const call = instance.createCall(descriptor.controller);
  const { request, size, clearedFields, priority, isUpdate, controller } = descriptor;
  call.descriptor = {
    request,
    size,
    clearedFields,
    priority,
    isUpdate,
    controller,
    getField: (name) => call.getField(name),
  };
  call.modifiedJob = modifiedJob;
  return instance.run(isUpdate ? 'modify' : 'submit', call);
}

const splitMessages = (messages: readonly string[]): string[] =>
  messages.flatMap((message) => message.split('\n')).filter((line) => line !== '');

function findRejection({ call, result = 0, error }: CallResult): Rejection | undefined {
  if (call.hasExternalUnknown) return undefined;
  const returnCode = result | 0;
  if (error !== undefined) {
    if (!RELEASES[call.controller.setup.release].filterErrorRejectsJob) return undefined;
    const message = 'Lua function execution failed due to runtime error';
    return {
      message,
      details: splitMessages([error]),
      cause: { kind: 'filter-error', setting: FILTER_SETTING, error },
    };
  }
  if (returnCode === 0) return undefined;
  const details = splitMessages(call.messages);
  const lines = call.findReturnLines(returnCode);
  return {
    ...createReturnError(returnCode),
    details,
    cause: { kind: 'filter', setting: FILTER_SETTING, messages: details, ...lines },
  };
}

function formatLiteral(value: LuaValue): string {
  return typeof value === 'number' ? String(value) : JSON.stringify(value ?? '');
}

/** The assignments that change a field, by the field's canonical name. */
function listChanges(call: FilterCall): [name: string, change: FilterChange][] {
  const changes: [string, FilterChange][] = [];
  for (const [name, { field, value, location }] of call.assignments) {
    if (call.getField(name) !== value || call.getOriginalField(name) === value) continue;
    changes.push([name, { file: location.file, line: location.line, field, value: formatLiteral(value) }]);
  }
  return changes;
}

function mergeFields<Target extends object>(target: Target, fields: object): Target {
  const entries = Object.entries({ ...target, ...fields }).filter(([, value]) => value !== null);
  return Object.fromEntries(entries) as Target;
}

/** Returns the request of `call` with `changes`. A change that is not modelled is left out, and becomes an unknown. */
function applyChanges(call: FilterCall, changes: readonly [string, FilterChange][]): RequestPatch {
  const descriptor = call.descriptor as Descriptor;
  const reportChange = ({ field, value, file, line }: FilterChange): void =>
    call.addUnknown(`gives job_desc.${field} a value that is not modelled`, false, value, { file, line });
  const fields: RequestFields = {};
  for (const [name, change] of changes) {
    const convert = FIELD_WRITERS.get(name)?.convert as (value: unknown, descriptor: Descriptor) => RequestFields;
    const converted: RequestFields | undefined = convert(call.getField(name), descriptor);
    if (converted === undefined) reportChange(change);
    Object.assign(fields, converted);
  }
  const filteredSize = readFilteredSize(
    descriptor,
    changes.map(([name]) => name),
    fields.nodeList,
  );
  if (filteredSize !== undefined) {
    const { minNodes = 1, maxNodes = UNLIMITED, tasks = UNLIMITED } = filteredSize;
    const countChange = changes.find(([name]) => /_nodes$|_tasks$/.test(name));
    if (minNodes > Math.min(maxNodes, tasks) && countChange !== undefined) {
      reportChange(countChange[1]);
      return descriptor.request;
    }
    Object.assign(fields, {
      filteredSize,
      minCpusPerNode: (call.getField('pn_min_cpus') as number) % NO_VAL16 || undefined,
    });
  }
  const { resources: resourceFields, ...requestFields } = nestFields(fields, null);
  const { request: original } = descriptor;
  const hasResourceChange = Object.keys(resourceFields).length > 0;
  const resources = hasResourceChange ? mergeFields(original.resources, resourceFields) : original.resources;
  return mergeFields(original, { ...requestFields, resources });
}

/** Equal results share one object, since the engine caches by the identity of a request and of its resources. */
const resultCache = new WeakMap<Request, Map<string, Request>>();
const resourceCache = new WeakMap<Resources, Map<string, Resources>>();

function createFilteredRequest({ call, error }: CallResult, original: Request): Request {
  if (call.assignments.size + call.messages.length === 0 && error === undefined) return original;
  const changes = listChanges(call);
  const effects = {
    changes: changes.map(([, change]) => change),
    // After an unknown, a message may describe a substitute value.
    messages: call.unknowns.length === 0 ? splitMessages(call.messages) : [],
    ...(error !== undefined && !call.hasExternalUnknown && { error }),
  };
  const results = resultCache.getOrInsertComputed(original, () => new Map());
  const key = JSON.stringify(effects);
  const cached = results.get(key);
  if (cached !== undefined) return cached;
  const changed = applyChanges(call, changes) as Request;
  const resources =
    changed.resources === original.resources
      ? original.resources
      : resourceCache
          .getOrInsertComputed(original.resources, () => new Map())
          .getOrInsert(JSON.stringify(changed.resources), changed.resources);
  const after = copyWith(changed, { resources });
  const request = copyWith(after, { filterReport: { ...effects, before: original, after } });
  // A cached request would hide the unknown from the next job.
  if (call.unknowns.length === 0) results.set(key, request);
  return request;
}

export function filterSubmission(
  instance: FilterInstance,
  controller: Controller,
  request: Request,
  size: SentSize,
): FilterOutcome<Request> {
  const priority = request.hold ? 0 : undefined;
  const outcome = runFilter(instance, { request, size, priority, isUpdate: false, controller });
  const { unknowns, hasReadState } = outcome.call;
  const result = findRejection(outcome) ?? createFilteredRequest(outcome, request);
  return { result, unknowns, isRepeatable: instance.hasInitialVariables && !hasReadState };
}

/** `update.priority` is 0 for a hold, and UNLIMITED for a release. */
export function filterUpdate(
  instance: FilterInstance,
  controller: Controller,
  job: JobView,
  update: JobChanges,
): FilterOutcome<JobChanges> {
  const resources: Resources = mergeFields({}, update.resources ?? {});
  const { addTimeMin, arrayThrottle, optionValues } = update;
  const relativeLimit = addTimeMin === undefined ? {} : { timeLimitMin: (job.timeLimitMin ?? 0) + addTimeMin };
  const request = mergeFields<RequestPatch>({ resources, optionValues }, { ...update.request, ...relativeLimit });
  const priority = update.priority === undefined ? undefined : Math.min(update.priority, INFINITE);
  const clearedFields = new Set(Object.keys(selectUnsetFields({ ...update.request, ...update.resources })));
  const outcome = runFilter(
    instance,
    { request, size: resources, clearedFields, priority, isUpdate: true, controller },
    job,
  );
  const { call } = outcome;
  const changes = listChanges(call);
  const rejection = findRejection(outcome);
  if (rejection !== undefined || changes.length === 0) return { result: rejection ?? update, unknowns: call.unknowns };
  const { resources: changedResources, optionValues: _, ...changedRequest } = applyChanges(call, changes);
  const newPriority = call.getField('priority') as number;
  const result: JobChanges = {
    request: { ...selectUnsetFields(update.request), ...changedRequest },
    resources:
      update.resources === undefined && changedResources === resources
        ? undefined
        : { ...selectUnsetFields(update.resources), ...changedResources },
    priority: newPriority === priority ? update.priority : newPriority === NO_VAL ? undefined : newPriority,
    arrayThrottle,
  };
  return { result, unknowns: call.unknowns };
}

function selectUnsetFields(changes: object = {}): object {
  return Object.fromEntries(Object.entries(changes).filter(([, value]) => value === null));
}
