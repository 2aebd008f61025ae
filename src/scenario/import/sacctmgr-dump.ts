// Reads the file format of `sacctmgr dump` and `sacctmgr load`.

import { type Assignment, takeValue } from '../../slurm/commands/context.ts';
import { splitLines } from '../../slurm/files/lines.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import type { Source } from '../source.ts';
import { applyAssignments, createAccountTarget, createQosTarget, createUserTarget } from './accounting.ts';
import { type ImportedCluster, isSelectedCluster } from './imported-cluster.ts';
import { collectLineErrors } from './line-errors.ts';

const ENTITY_LINE = /^(cluster|parent|account|user|qos)\s*-\s*(?:'([^']*)'|"([^"]*)"|([^:]*))\s*(?::(.*))?$/i;

/** A colon ends a value, except in quotes, in a time and in the name of a typed GRES. */
const OPTION = /\s*(\w+)\s*([+-]?=)\s*(?:'([^']*)'|"([^"]*)"|((?:gres\/[^,=:]{1,99}:|:(?=\d)|[^:])*))\s*(?::|$)/iy;

export function isDumpLine(line: string): boolean {
  return ENTITY_LINE.test(line.trim());
}

export function readSacctmgrDump(cluster: ImportedCluster, source: Source, diagnostics: DiagnosticCollector): void {
  let parent = 'root';
  let isClusterSelected = true;
  for (const [index, line] of splitLines(source.text).entries()) {
    if (/^\s*(?:#|$)/.test(line)) continue;
    collectLineErrors(diagnostics, source, index + 1, () => {
      const [, entity, singleQuoted, doubleQuoted, unquoted, optionText = ''] = ENTITY_LINE.exec(line.trim()) ?? [];
      if (entity === undefined)
        throw new BadValue(`expected a Cluster, QOS, Parent, Account or User line, got ${quoteInput(line.trim())}`);
      const [kind, name, options] = [
        entity.toLowerCase(),
        singleQuoted ?? doubleQuoted ?? unquoted.trim(),
        parseOptions(optionText),
      ];
      if (kind === 'cluster') isClusterSelected = isSelectedCluster(cluster, name);
      if (kind === 'qos') applyAssignments(createQosTarget(cluster, name), options);
      else if (kind === 'parent') parent = name;
      else if (isClusterSelected && kind === 'user') readUser(cluster, name, parent, options);
      else if (isClusterSelected && kind === 'cluster') applyAssignments(createAccountTarget(cluster, 'root'), options);
      else if (isClusterSelected)
        applyAssignments(createAccountTarget(cluster, name), [
          { key: 'Parent', operator: '=', value: parent },
          ...options,
        ]);
    });
  }
}

function parseOptions(text: string): Assignment[] {
  const options: Assignment[] = [];
  for (let offset = 0; offset < text.length; offset = OPTION.lastIndex) {
    OPTION.lastIndex = offset;
    const [, key, operator, singleQuoted, doubleQuoted, unquoted] = OPTION.exec(text) ?? [];
    if (key === undefined) throw new BadValue(`expected Key=Value, got ${quoteInput(text.slice(offset))}`);
    options.push({
      key,
      operator: operator as Assignment['operator'],
      value: singleQuoted ?? doubleQuoted ?? unquoted.trim(),
    });
  }
  return options;
}

function readUser(cluster: ImportedCluster, name: string, account: string, options: Assignment[]): void {
  const defaultAccount = takeValue(options, 'defaultaccount');
  if (defaultAccount) cluster.defaultAccounts.set(name, defaultAccount.toLowerCase());
  applyAssignments(createUserTarget(cluster, name, account, takeValue(options, 'partition') || undefined), options);
}
