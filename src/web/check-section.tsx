// The editor of a job script, and the result of `check`.
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { ScriptDiagnostic } from '../api/script-diagnostics.ts';
import type { WebPageData } from '../report/html/web-page.ts';
import { Field, PLAIN_TEXT_ATTRIBUTES, QueryForm } from './form.tsx';
import { createEmptyFields } from './query.ts';
import { useQuery } from './use-query.ts';

interface EditorProps {
  readonly script: string;
  readonly diagnostics: readonly ScriptDiagnostic[];
  readonly onChange: (script: string) => void;
}

/** The textarea lies over an invisible copy of its lines, which wraps as it does and holds the numbers and marks. */
function ScriptEditor({ script, diagnostics, onChange }: EditorProps): VNode {
  const textarea = useRef<HTMLTextAreaElement>(null);
  const lines = script.split('\n');
  const severities = new Map(diagnostics.map(({ line, severity }) => [line, severity]));
  const selectLine = (line: number): void => {
    const start = lines.slice(0, line - 1).reduce((offset, text) => offset + text.length + 1, 0);
    textarea.current?.focus({ preventScroll: true });
    textarea.current?.setSelectionRange(start, start + lines[line - 1].length);
    textarea.current?.previousElementSibling?.children[line - 1].scrollIntoView({ block: 'nearest' });
  };
  return (
    <>
      <label class="field" for="script">
        Job script
      </label>
      <div class="editor">
        <div>
          <div class="lines" aria-hidden="true">
            {lines.map((text, index) => (
              <div data-severity={severities.get(index + 1)}>
                <span>{text} </span>
              </div>
            ))}
          </div>
          <textarea
            {...PLAIN_TEXT_ATTRIBUTES}
            id="script"
            ref={textarea}
            value={script}
            aria-invalid={diagnostics.some(({ severity }) => severity === 'error')}
            aria-describedby="diagnostics"
            onInput={({ currentTarget }) => onChange(currentTarget.value)}
            onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
              if (key === 'Enter' && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
            }}
          />
        </div>
      </div>
      <ul id="diagnostics">
        {diagnostics.map(({ line, severity, message }) => (
          <li data-severity={severity}>
            <button type="button" class="link" onClick={() => selectLine(line)}>
              Line {line}
            </button>{' '}
            {severity}: {message}
          </li>
        ))}
      </ul>
    </>
  );
}

export function CheckSection({ data }: { data: WebPageData }): VNode {
  const query = useQuery('check', data, { ...createEmptyFields('check'), script: data.exampleScript }, 'connect');
  const { fields, submitted, setFields } = query;
  const diagnostics = submitted?.fields.script === fields.script ? submitted.result?.diagnostics : undefined;
  const hasPlan = Boolean(submitted?.fields.runtime || submitted?.fields.totalRuntime || submitted?.fields.by);
  const editor = (
    <ScriptEditor script={fields.script} diagnostics={diagnostics ?? []} onChange={(script) => setFields({ script })} />
  );
  return (
    <section id="check">
      <h2>Check a job script</h2>
      <p class="hint">
        Whether Slurm would accept it, and when it would start in each partition. The script is not run, and does not
        leave this page.
      </p>
      <QueryForm query={query} action="Check" editor={editor}>
        <Field query={query} name="sbatch" label="Further sbatch options" placeholder="none" />
        <Field query={query} name="user" label="User" placeholder={data.defaultUser ?? 'one with no other jobs'} />
        <details class="more-fields" open={hasPlan || undefined}>
          <summary>When will all the work end?</summary>
          <div class="fields">
            <Field query={query} name="runtime" label="Real run time of each task" placeholder="such as 3h" />
            <Field query={query} name="totalRuntime" label="Or, of checkpointed work" placeholder="such as 30d" />
            <Field query={query} name="restartCost" label="Time lost at each restart" placeholder="such as 10m" />
            <Field query={query} name="by" label="Deadline" placeholder="such as 5d, or a date" />
          </div>
        </details>
      </QueryForm>
    </section>
  );
}
