// The parts that every form of the page has.
import type { ComponentChildren, VNode } from 'preact';
import type { CommandName, Fields } from './query.ts';
import { Result } from './result.tsx';
import type { QueryState } from './use-query.ts';

interface FieldProps<Name extends CommandName> {
  readonly query: QueryState<Name>;
  readonly name: keyof Fields<Name>;
  readonly label: string;
  readonly placeholder?: string;
  readonly isRequired?: boolean;
}

/** Names and options are not prose. */
export const PLAIN_TEXT_ATTRIBUTES = { autocomplete: 'off', autocapitalize: 'off', spellcheck: false } as const;

export function Field<Name extends CommandName>({
  query,
  name,
  label,
  placeholder,
  isRequired,
}: FieldProps<Name>): VNode {
  return (
    <label class="field">
      {label}
      <input
        {...PLAIN_TEXT_ATTRIBUTES}
        value={query.fields[name]}
        placeholder={placeholder}
        required={isRequired}
        onInput={({ currentTarget }) => query.setFields({ [name]: currentTarget.value } as Partial<Fields<Name>>)}
      />
    </label>
  );
}

interface FormProps<Name extends CommandName> {
  readonly query: QueryState<Name>;
  readonly action: string;
  readonly editor?: ComponentChildren;
  readonly children: ComponentChildren;
}

/** A form, followed by its result. `editor` is above the row of fields. */
export function QueryForm<Name extends CommandName>({ query, action, editor, children }: FormProps<Name>): VNode {
  const submitForm = (event: Event): void => {
    event.preventDefault();
    query.submitQuery();
  };
  return (
    <div ref={query.anchor}>
      <form onSubmit={submitForm}>
        {editor}
        <div class="fields">
          {children}
          <button type="submit">{action}</button>
        </div>
      </form>
      <Result query={query} />
    </div>
  );
}
