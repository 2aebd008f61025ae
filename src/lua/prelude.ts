// The Lua code that runs before the filter, in Lua 5.1 or 5.4. Its argument is the table of host functions.

/** Replaces each library function that reaches outside the interpreter, or that would make results irreproducible. */
const SANDBOX = `
local host = ...
local error, ipairs, next, rawget, select, setmetatable, tostring, type =
  error, ipairs, next, rawget, select, setmetatable, tostring, type
local getinfo, getupvalue, getRawMetatable = debug.getinfo, debug.getupvalue, debug.getmetatable
local globals, compile = _G, loadstring or load
local format, gmatch, gsub = string.format, string.gmatch, string.gsub

-- A filter that uses these comes from a newer Lua, even if its syntax is that of 5.1.
table.unpack = table.unpack or unpack
table.pack = table.pack or function(...) return { n = select("#", ...), ... } end
math.tointeger = math.tointeger or function(value) return type(value) == "number" and value % 1 == 0 and value or nil end

local function ignore() end
local function succeed() return true end
local emptyFile = {
  read = function(_, mode) return tostring(mode):find("^%*?a") and "" or nil end,
  lines = function() return ignore end,
  write = function(file) return file end,
  close = succeed, flush = succeed, seek = succeed, setvbuf = succeed,
}

-- "result" stands in for what the function would return.
local function stub(report, action, result)
  return function(...)
    report(action, (...))
    return result
  end
end

local runProgram = stub(host.reportExternal, "calls a program", emptyFile)
local readFile = stub(host.reportExternal, "reads a file")
local writeFile = stub(host.reportUnknown, "writes a file", emptyFile)
print = ignore
io = {
  popen = runProgram,
  open = function(path, mode)
    if tostring(mode):find("^[wa]") then return writeFile(path) end
    return readFile(path), tostring(path) .. ": No such file or directory", 2
  end,
  lines = stub(host.reportExternal, "reads a file", ignore),
  input = readFile, read = readFile, output = writeFile, tmpfile = writeFile,
  close = succeed, flush = succeed, write = succeed,
  stdin = emptyFile, stdout = emptyFile, stderr = emptyFile,
}

local function getDate(pattern, time)
  pattern = pattern or "%c"
  local text = host.formatDate(pattern == "*t" and "%Y %m %d %H %M %S %w %j" or gsub(pattern, "^!%*t$", "!%%Y %%m %%d %%H %%M %%S %%w %%j"), time)
  if not pattern:find("^!?%*t$") then return text end
  local date, nextField = { isdst = false }, gmatch(text, "%d+")
  for name in gmatch("year month day hour min sec wday yday", "%a+") do date[name] = tonumber(nextField()) end
  date.wday = date.wday + 1
  return date
end

os = {
  date = getDate,
  time = function(date)
    if date == nil then return math.floor(host.getTime()) end
    return math.floor(host.convertDate(date.year, date.month, date.day, date.hour or 12, date.min or 0, date.sec or 0))
  end,
  difftime = function(later, earlier) return later - (earlier or 0) end,
  execute = stub(host.reportExternal, "calls a program", 0),
  exit = stub(host.reportExternal, "calls os.exit"),
  getenv = stub(host.reportUnknown, "reads slurmctld's environment"),
  clock = stub(host.reportUnknown, "reads the CPU time", 0),
  remove = writeFile, rename = writeFile,
  tmpname = stub(host.reportUnknown, "writes a file", "/tmp/lua"),
  setlocale = function() return "C" end,
}

local random = math.random
function math.random(...)
  host.reportUnknown("uses a random number")
  return random(...)
end

local function loadFile(path, name)
  name = name or host.findFile(path)
  if name == nil then
    host.reportExternal("loads a file that is not beside it", path)
    return nil, "cannot open " .. tostring(path)
  end
  return compile(host.readFile(name), "@" .. name)
end

local function runFile(path, ...)
  local chunk, message = loadFile(path)
  if chunk == nil then error(message, 0) end
  return chunk(...)
end

local loaded = package.loaded
loaded.io, loaded.os = io, os
package = { loaded = loaded, preload = {}, path = "", cpath = "", config = package.config, seeall = package.seeall }
loaded.package = package
debug = { getinfo = debug.getinfo, traceback = debug.traceback }
loaded.debug = debug
function loadfile(path) return loadFile(path) end
function dofile(path) return runFile(path) end
function require(name)
  if loaded[name] then return loaded[name] end
  local result
  if package.preload[name] then result = package.preload[name](name) else result = runFile(name .. ".lua", name) end
  loaded[name] = result or loaded[name] or true
  return loaded[name]
end
`;

/** Defines `findChangedVariable`, which compares everything that the filter can reach with its state after loading. */
const STATE_TRACKING = `
local savedTables, savedUpvalues, visited, testedNames, libraryFunctions = {}, {}, {}, {}, {}
-- The name of a coroutine or an iterator, whose state cannot be compared.
local opaqueName

local function saveState(value, name)
  local kind = type(value)
  if visited[value] or not (kind == "table" or kind == "function" or kind == "thread") then return end
  visited[value] = true
  if kind == "table" then
    local saved = { name = name, fields = {}, fieldCount = 0, metatable = getRawMetatable(value) }
    savedTables[value] = saved
    for key, field in next, value do
      saved.fields[key], saved.fieldCount = field, saved.fieldCount + 1
      saveState(key, name)
      saveState(field, name or tostring(key))
    end
    saveState(saved.metatable, name)
  elseif kind == "function" and getinfo(value, "S").what ~= "C" then
    if getinfo(value, "S").source == getinfo(1, "S").source then return end
    for index = 1, getinfo(value, "u").nups do
      local upvalueName, upvalue = getupvalue(value, index)
      savedUpvalues[#savedUpvalues + 1] = { value, index, upvalue }
      saveState(upvalue, upvalueName)
    end
  elseif not libraryFunctions[value] then
    opaqueName = name
  end
end

-- A new global variable that has always been assigned before it was read may only lack "local". It counts if
-- "isExact".
local function findChangedVariable(isExact)
  for _, saved in next, savedUpvalues do
    local name, upvalue = getupvalue(saved[1], saved[2])
    if upvalue ~= saved[3] then return name end
  end
  for value, saved in next, savedTables do
    local fields, fieldCount = saved.fields, 0
    for key, field in next, value do
      if fields[key] == field then
        fieldCount = fieldCount + 1
      elseif isExact or value ~= globals or fields[key] ~= nil or testedNames[key] then
        return saved.name or tostring(key)
      end
    end
    if fieldCount < saved.fieldCount or getRawMetatable(value) ~= saved.metatable then return saved.name or "_G" end
  end
  return opaqueName
end

setmetatable(globals, { __index = function(_, name) testedNames[name] = true end })
`;

/** The interface of Slurm's plugin. Returns the error handler, and a function that takes an entry point's name. */
const PLUGIN = `
local function createRecord(kind, key)
  return setmetatable({}, { __index = function(_, name) return host.getRecordField(kind, key, name) end })
end

local function createRecords(kind, keys)
  local records = {}
  for key in gmatch(keys, "%S+") do records[key] = createRecord(kind, key) end
  return records
end

local function createLogFunction(log)
  return function(...) log(format(...)) end
end

local listings = {}
slurm = setmetatable({
  log = ignore, error = ignore, user_msg = host.addUserMessage,
  log_user = createLogFunction(host.addUserMessage),
  time_str2mins = host.parseMinutes, get_qos_priority = host.getQosPriority,
}, {
  __index = function(_, name)
    if name ~= "jobs" and name ~= "reservations" then return host.getConstant(name) end
    listings[name] = listings[name] or createRecords(name, host.listKeys(name))
    return listings[name]
  end,
})
for level in gmatch("error info verbose debug debug2 debug3 debug4", "%w+") do
  slurm["log_" .. level] = createLogFunction(ignore)
end
for name, value in gmatch(host.listConstants(), "(%S+)=(%S+)") do slurm[name] = tonumber(value) + 0.0 end

local environmentMetatable = { __index = function(_, name) return host.getVariable(name) end }
local tableFields = {
  environment = function() return setmetatable({}, environmentMetatable) end,
  argv = function() return { [0] = host.getField("argv") } end,
}
local descriptorMetatable = {
  __index = function(descriptor, name)
    if tableFields[name] == nil then return host.getField(name) end
    rawset(descriptor, name, tableFields[name]())
    return rawget(descriptor, name)
  end,
  __newindex = host.setField,
}

local partitionRecords, partitionNameLists = {}, {}
local function createPartitionList(names)
  if partitionNameLists[names] == nil then
    partitionNameLists[names] = {}
    for name in gmatch(names, "%S+") do
      table.insert(partitionNameLists[names], name)
      partitionRecords[name] = partitionRecords[name] or createRecord("partitions", name)
    end
  end
  local partitions = {}
  for _, name in ipairs(partitionNameLists[names]) do partitions[name] = partitionRecords[name] end
  return partitions
end

local entryPoints = {}

function entryPoints.compile(name)
  local chunk, message = loadFile(nil, name)
  return chunk or error(message, 0)
end

function entryPoints.load(name)
  for _, library in next, loaded do
    for _, value in next, library do libraryFunctions[value] = true end
  end
  for _, value in next, slurm do libraryFunctions[value] = true end
  local result = entryPoints.compile(name)()
  if (tonumber(result) or 0) ~= 0 then error("the filter returns " .. result .. " when it is loaded", 0) end
  for _, required in ipairs({ "slurm_job_submit", "slurm_job_modify" }) do
    if type(rawget(globals, required)) ~= "function" then error("the function " .. required .. " is not defined", 0) end
  end
  saveState(globals)
end

function entryPoints.hasChanged()
  return findChangedVariable(true) and 1 or 0
end

function entryPoints.findState()
  host.addUserMessage(findChangedVariable(false) or "")
end

function entryPoints.submit(partitionNames, uid)
  return slurm_job_submit(setmetatable({}, descriptorMetatable), createPartitionList(partitionNames), uid)
end

function entryPoints.modify(partitionNames, uid)
  local record = createRecord("modified", "")
  return slurm_job_modify(setmetatable({}, descriptorMetatable), record, createPartitionList(partitionNames), uid)
end

return host.handleError, function(name, ...)
  listings.jobs, listings.reservations = nil, nil
  return entryPoints[name](...)
end
`;

export const PRELUDE = SANDBOX + STATE_TRACKING + PLUGIN;
