// The package as a user installs it. It needs no network: its dependencies are linked from this checkout.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { createTestWorkspace, ROOT } from './support/command.ts';

const { dependencies, files } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

/** Installs only what `files` lists, with only the declared dependencies. */
function installPackage(sources) {
  const project = createTestWorkspace({ 'package.json': '{"type": "module"}', ...sources });
  const links = Object.keys(dependencies).map(
    (name) => `mkdir -p $(dirname ${name}) && ln -s '${ROOT}/node_modules/${name}' ${name}`,
  );
  const copy = `cp -r ${['package.json', ...files].map((file) => `'${ROOT}'/${file}`).join(' ')} slurmsim`;
  expect(project.sh(['mkdir -p node_modules/slurmsim', 'cd node_modules', copy, ...links].join(' && ')).stderr).toBe(
    '',
  );
  return project;
}

const USE = `import { load, run } from 'slurmsim';
console.log(JSON.stringify(run(load('cfca/example-1'), { reasons: true })));`;

test('the library returns what the command prints, in Node and bundled for a browser', () => {
  const { sh, directory } = installPackage({ 'use.js': USE });
  const printed = JSON.parse(
    sh('node node_modules/slurmsim/dist/slurmsim.cjs run cfca/example-1 --format json --reasons').stdout,
  );
  expect(JSON.parse(sh('node use.js').stdout)).toEqual(printed);

  const [bundle] = buildSync({
    entryPoints: [join(directory, 'use.js')],
    bundle: true,
    platform: 'browser',
    write: false,
  }).outputFiles;
  const logged = [];
  runInNewContext(bundle.text, { performance, console: { log: (text) => logged.push(JSON.parse(text)) } });
  expect(logged).toEqual([printed]);
});

test('the type declarations are complete, and reject a wrong type', () => {
  const { sh } = installPackage({
    'use.ts': `${USE}\n// @ts-expect-error\nconst start: string | undefined = run(load('cfca')).jobs[0].start;`,
    'tsconfig.json': JSON.stringify({
      compilerOptions: { strict: true, module: 'nodenext', noEmit: true, types: [] },
      files: ['use.ts'],
    }),
  });
  expect(sh(`'${ROOT}/node_modules/.bin/tsc'`)).toMatchObject({ status: 0, stdout: '' });
});

test('the JSON Schema lists each setting, accepts it in any case, and rejects a misspelling', () => {
  const schema = JSON.parse(readFileSync(join(ROOT, 'dist/scenario.schema.json'), 'utf8'));
  const { properties, patternProperties, additionalProperties } = schema.properties.partitions.additionalProperties;
  expect(properties.State).toMatchObject({
    description: expect.any(String),
    examples: expect.arrayContaining(['DRAIN']),
  });
  const known = new RegExp(Object.keys(patternProperties)[0], 'u');
  expect(['MaxTime', 'maxtime', 'AllocNodes', 'MaxTme'].map((key) => known.test(key))).toEqual([
    true,
    true,
    true,
    false,
  ]);
  expect(additionalProperties).toBe(false);
});
