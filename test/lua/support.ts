import { loadFiles } from '../scenario/files.ts';

/** A filter whose `slurm_job_submit(job, partitions, uid)` has `body`, from line 2 on. */
export function createFilter(body, { header = '', modifyBody = '' } = {}) {
  return `${header} function slurm_job_submit(job, partitions, uid)
${body}
return slurm.SUCCESS end
function slurm_job_modify(job, record, partitions, uid) ${modifyBody} end
`;
}

/** Loads the base cluster with `filter` as site/job_submit.lua, and one job of user ana for each entry of `jobs`. */
export function loadWithFilter(filter, jobs = [], { files = {}, yaml = '' } = {}) {
  const jobLines = jobs.map((sbatch) => `{user: ana, runtime: 10m, sbatch: ${JSON.stringify(sbatch)}}`);
  const main = `extends: base.yaml\njob_submit: site/job_submit.lua\njobs: [${jobLines}]\n${yaml}`;
  return loadFiles({ 'main.yaml': main, 'site/job_submit.lua': filter, ...files }).scenario;
}

export function formatCaveats({ caveats }) {
  return caveats.map(({ message, jobs }) => (jobs ? `${message} [${jobs}]` : message));
}
