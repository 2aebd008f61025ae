// Recognises slurmsim's own output files, which are the only ones that it replaces without --force.

/** Tested on the start of a file. Each is anchored, so notes that quote a result do not match. */
type Signatures = readonly RegExp[];

/** A labelled row, as `why` and `check` print them, or a phrase of a result that has no rows. */
const EXPLANATION_BODY = String.raw`(?=[\s\S]*(?:\n(?=[^\n]{11}  \S)[A-Z][a-z]|did not wait: it|not\swaiting\sfor\sanything))`;

/** A JSON object, indented as slurmsim does it, in which each of `patterns` starts a line. */
function createJsonSignature(...patterns: readonly string[]): RegExp {
  return new RegExp(`^\\{\\n {2}"${patterns.map((pattern) => `(?=[\\s\\S]*\\n {2,6}${pattern})`).join('')}`);
}

/** Every format of each command's `-o`. Copies from `examples` and `export` are made to be edited, and have none. */
const RESULT_SIGNATURES: Readonly<Record<string, Signatures>> = {
  run: [
    /^[\d,]+ jobs? on [\d,]+ nodes? with [\d,]+ [CG]PUs?, as Slurm \d/,
    /^\{"slurm":"[\d.]+","until":/,
    /^id,user,account,qos,name,state,submit,start,end,wait,/,
  ],
  why: [
    new RegExp(String.raw`^${EXPLANATION_BODY}Job \d`),
    /^(?:At [^\n]+ (?:is|are) pending(?:\.| in the)|No job had to wait(?:\.| in the)|[\d,]+ jobs? did not start at once\b)/,
    /^Jobs? \d[\s\S]*\nAdd a job's id, such as /,
    createJsonSignature('"id": "\\d', '"verdict"', '"blockers"'),
    /^\{\n {2}"jobs": \[\]\n\}\n$/,
    /^id,at,state,reason,verdict,start,/,
    new RegExp(String.raw`^${EXPLANATION_BODY}[A-Za-z ]+ means that\s`),
    /^Job \S+ (?:is not pending: it was|is pending\b[\s\S]*\nAsk the user for the output of\n)/,
    createJsonSignature('"reason"', '"verdict"', '"advice"'),
    createJsonSignature('"conclusive"', '"jobs"', '"reasons"'),
    /^(?:reason,verdict,summary,setting|id,state,reason,verdict,summary),/,
  ],
  check: [
    new RegExp(`^${EXPLANATION_BODY}This job `),
    /^[A-Z][^\n]*(?:\n[^\n]+){0,8}\n\n(?:[^\n]+\n){0,4}(?:Job 1 gets {3}|A task gets {2}|It gets {6})\d/,
    createJsonSignature('"id": "new"', '"verdict"'),
    /^partition,verdict,start,cause\b/,
  ],
  idle: [
    /^(?:At [^\n]+ [\d,]+ GPUs? (?:is|are) (?:free|in use)\b|This cluster has no GPUs\.\n$)/,
    createJsonSignature('"total"', '"used"', '"free"', '"causes"'),
    /^node,free,gpus,cause,jobs\b/,
  ],
  limits: [
    /^PARTITION {2}.*\bLIMIT\b(?:.* {2}SETTING)?\n/,
    /^\| Partition \| Nodes \|(?: (?:Only for|Time limit|Per job|Per user|Per account|All users) \|)*\n(?:\|.*\n)+(?:\n(?:- .*\n)+)?$/,
    /^(?:No limit changes|No partition is accessible|[\d,]+ changes? of limits, in [\d,]+ partitions?)\.\n/,
    /^\{\n {2}"(?:limits|changes)": \[/,
    /^partition,scope,measure,resource,/,
  ],
  history: [
    /^(?:[\d,]+ jobs?|No job)(?: of \S+)? waited [\s\S]{0,40}\bfrom\s\d{4}-/,
    createJsonSignature('"totalWaitSec"', '"unexplainedWaitSec"'),
    /^by,name,kind,setting,wait_sec,/,
  ],
  test: [
    /^(?:[\d,]+ of )?[\d,]+ assertions? (?:passed|failed)\.\n\n(?:pass|FAIL) {2}/,
    /^\{\n {2}"assertions": \[\n[\s\S]*\n {6}"passed": /,
    /^name,passed,claim,summary,/,
  ],
  lint: [
    /^(?:No (?:new )?fault found(?:\.\n| in what is modelled)|[^\n]+: [a-z]+(?:-[a-z]+)+\n[\s\S]*\nTo fix it {4}\S)/,
    /^\{\n {2}"faults": \[/,
    /^code,setting,file,line,summary,/,
  ],
  compare: [
    /^(?=(?:.+\n){0,4}.*\b(?:(?:falls|rises|goes)\sfrom|changes\snothing|leaves\sthe|jobs\sthat|no\sverdict|recorded\shistory)\b)[\s\S]*\n\n(?:One run of each|One seed|Means over \d+ )/,
    /^\{\n {2}"design": \{[\s\S]*?\n {2}"policies": \[/,
    /^policy,by,name,metric,baseline,value,/,
  ],
  sweep: [
    /^(?:(?:Best|A tie|No verdict) for|The replay|The model explains|No setting meets) [\s\S]* JOBS LOST\b/,
    /^\{\n {2}"design": \{[\s\S]*?\n {2}"axes": \[/,
    /^(?:[^\n]*,)?seed,jobs,mean_wait_sec,/,
  ],
  'sweep --sbatch': [/^#!\/bin\/sh\n#SBATCH --job-name=slurmsim-sweep\n/],
  web: [/^<!doctype html>[\s\S]*"brand">slurmsim <span>web<\/span>/],
  import: [/^# Imported from .*\.\n/],
  snapshot: [/^# A snapshot of \S+(?:, with .*)?\.\n/],
  examples: [/^NAME +WHAT IT SHOWS\n/, /^\{\n {2}"examples": \[/, /^name,summary\n/],
  schema: [/^\{\n {2}"\$schema": "[^"]+",\n {2}"title": "A slurmsim scenario",/],
};

/** `kind` is a command's name, or a key of RESULT_SIGNATURES for a command that writes two kinds. */
export function isResultOf(kind: string, fileStart: string): boolean {
  return RESULT_SIGNATURES[kind]?.some((signature) => signature.test(fileStart)) ?? false;
}

/** Whether `fileStart` begins a page that `--report` of `command` wrote. */
export function isReportOf(command: string, fileStart: string): boolean {
  return fileStart.startsWith('<!doctype html>') && fileStart.includes(`"brand">slurmsim <span>${command}</span>`);
}
