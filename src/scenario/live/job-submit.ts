// The site's job_submit.lua, on a host whose slurm.conf has it beside it.
import { FILTER_FILE_NAME } from '../../model/job-submit.ts';
import { BadValue } from '../../util/bad-value.ts';
import type { ImportedCluster } from '../import/imported-cluster.ts';
import { importFilter } from '../import/job-submit.ts';
import { type CommandResults, describeFailure, LUA_CALL_PREFIX } from './client-scripts.ts';

/** Without the file, JobSubmitPlugins stays a caveat. */
export function readLiveFilter(cluster: ImportedCluster, results: CommandResults): void {
  const read = (name: string): string => {
    const result = results.get(LUA_CALL_PREFIX + name);
    const failure = describeFailure(result);
    if (result === undefined || failure !== undefined) throw new BadValue(`cannot read ${name}: ${failure}`);
    return result.stdout;
  };
  importFilter(cluster, [], FILTER_FILE_NAME, { read });
}
