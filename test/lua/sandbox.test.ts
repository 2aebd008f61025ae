import { expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { collectDiagnostics } from '../scenario/files.ts';
import { createFilter, formatCaveats, loadWithFilter } from './support.ts';

const STEP_LIMIT = 'exceeds the limit of 100 million instructions';

/** The error lines of a job whose filter prints `expression`. */
function evaluateExpression(expression, options) {
  const filter = createFilter(`slurm.log_user("%s", tostring(${expression})) do return slurm.ERROR end`);
  return run(loadWithFilter(filter, [''], options)).jobs[0].errors[0];
}

test.for([
  ['a loop under pcall', 'while true do pcall(function() while true do end end) end', STEP_LIMIT],
  ['short coroutines', 'local function f() for i = 1, 9 do pcall(coroutine.wrap(f)) end end f()', STEP_LIMIT],
  ['a backtracking pattern', 'pcall(string.find, ("a"):rep(10000), ".-.-.-.-b")', STEP_LIMIT],
  ['a finalizer', 'getmetatable(newproxy(true)).__gc = function() while true do end end collectgarbage()', STEP_LIMIT],
  ['endless messages', 'while true do pcall(slurm.user_msg, ("a"):rep(1000)) end', STEP_LIMIT],
  [
    'allocation under pcall',
    'local s = "a" while true do pcall(function() s = s .. s end) end',
    'exceeds the limit of 64 MiB of memory',
  ],
])('a limit stops %s, and the result is a caveat for that job and the next', ([, code, expected]) => {
  const result = run(loadWithFilter(createFilter(`if job.name == "x" then ${code} end`), ['', '-J x', '']));
  expect(formatCaveats(result)).toEqual([`job_submit.lua:2 ${expected} [2,3]`]);
  expect(result.jobs.map(({ state }) => state)).toEqual(['COMPLETED', 'COMPLETED', 'COMPLETED']);
});

test.for([
  ['io.popen("id"):read("*a")', "calls a program ('id')"],
  ['os.execute("true")', "calls a program ('true')"],
  ['io.open("secret.lua")', "reads a file ('secret.lua')"],
  ['require("posix")', "loads a file that is not beside it ('posix.lua')"],
  ['dofile("../secret.lua")', "loads a file that is not beside it ('../secret.lua')"],
  ['package.loaded.io.popen("id")', "calls a program ('id')"],
])('%s is a caveat, and a rejection after it is not applied', ([code, expected]) => {
  const files = { 'secret.lua': 'return 1', 'site/../secret.lua': 'return 1' };
  const result = run(loadWithFilter(createFilter(`${code} do return slurm.ERROR end`), [''], { files }));
  expect(formatCaveats(result)).toEqual([`job_submit.lua:2 ${expected} [1]`]);
  expect(result.jobs[0].state).toBe('COMPLETED');
});

test.for(['debug.sethook', 'debug.getregistry', 'package.loadlib', 'package.loaded.debug.getupvalue'])(
  '%s is absent',
  (name) => {
    expect(evaluateExpression(name)).toBe('nil');
  },
);

test.for([
  'require("limits").gpus',
  'dofile("/etc/slurm/limits.lua").gpus',
  'loadfile("/etc/slurm/" .. "limits" .. ".lua")().gpus',
])('%s loads a file beside the filter, which loads another', (expression) => {
  const files = { 'site/limits.lua': '#!/usr/bin/lua\nreturn {gpus = require "count"}', 'site/count.lua': 'return 4' };
  expect(evaluateExpression(expression, { files })).toBe('4');
});

test.for([
  ['job.time_limit / 2 .. " " .. _VERSION', '2147483647 Lua 5.1'],
  ['(job.bitflags & slurm.SPREAD_JOB) .. " " .. job.min_cpus .. " " .. _VERSION', '0 1.0 Lua 5.4'],
])('the syntax of %s selects the interpreter', ([expression, expected]) => {
  expect(evaluateExpression(expression)).toBe(expected);
});

test.for([
  ['', 'COMPLETED', 1],
  ['lua: "5.1"', 'COMPLETED', 0],
  ['lua: "5.4"', 'REJECTED', 0],
])('formatting nil with %%s under %j leaves the job %s, with %d caveats', ([yaml, state, caveatCount]) => {
  const filter = createFilter('slurm.log_info("%s", job.qos) do return slurm.ERROR end');
  const { jobs, caveats } = run(loadWithFilter(filter, [''], { yaml }));
  expect([jobs[0].state, caveats.length]).toEqual([state, caveatCount]);
});

test('the clock is the simulated one, in the time zone of the scenario', () => {
  const expression = 'os.date("%F %R %A") .. os.date("!*t").hour .. " " .. os.time() - os.time(os.date("*t"))';
  expect(evaluateExpression(expression, { yaml: 'timezone: Asia/Tokyo' })).toBe('2024-04-01 00:00 Monday15 0');
});

test.for([
  ['a syntax error', 'local a\nlocal = 1', "site/job_submit.lua:2: '<name>' expected near '='"],
  ['an error while loading', '\n\nerror("no")', 'site/job_submit.lua:3: no'],
  [
    'a missing function',
    'function slurm_job_submit() end',
    'main.yaml:2: job_submit: the function slurm_job_modify is not defined',
  ],
])('%s is an error in the scenario', ([, filter, expected]) => {
  expect(collectDiagnostics(() => loadWithFilter(filter))).toEqual([
    `${expected} (slurmctld does not start with this filter)`,
  ]);
});

test('what is unknown while loading is a caveat of the scenario', () => {
  const scenario = loadWithFilter(createFilter('', { header: 'local file = io.open("/etc/quota")' }), ['']);
  expect(formatCaveats(run(scenario))).toEqual(["job_submit.lua:1 reads a file ('/etc/quota')"]);
});
