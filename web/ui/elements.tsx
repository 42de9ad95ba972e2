import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";

export type Tone = "neutral" | "info" | "good" | "warning" | "danger";
type Parent<Props> = Props & { children?: ComponentChildren };

export function Card(props: Parent<{ title: string; actions?: ComponentChildren }>) {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <div class="row spread">
        <h2 id={id}>{props.title}</h2>
        {props.actions && <div class="row">{props.actions}</div>}
      </div>
      {props.children}
    </section>
  );
}

/** Screen readers announce one of tone "danger" at once. */
export function Notice({
  tone = "info",
  title,
  children,
}: Parent<{ tone?: Tone; title?: string }>) {
  return (
    <div class={`notice ${tone}`} role={tone === "danger" ? "alert" : undefined}>
      {title && <strong>{title}</strong>}
      <div>{children}</div>
    </div>
  );
}

export function Badge({ tone = "neutral", children }: Parent<{ tone?: Tone }>) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** A label around one input, select or textarea. */
export function Field({ label, hint, children }: Parent<{ label: string; hint?: string }>) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

export function Tick(props: { label: string; checked: boolean; onChange: (on: boolean) => void }) {
  return (
    <label class="row tick">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={({ currentTarget }) => props.onChange(currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}

export const Lines = ({ of }: { of: string[] }) => (
  <ul class="lines" hidden={of.length === 0}>
    {of.map((line) => (
      <li key={line}>{line}</li>
    ))}
  </ul>
);

/** Names and values in two columns. Those without a value are left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(of)
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** `share` runs from 0 to 1. Without one the bar only shows that work is going on. */
export function Progress({ label, share, children }: Parent<{ label: string; share?: number }>) {
  return (
    <div class="row progress">
      <span>{label}</span>
      <progress key={share === undefined} aria-label={label} value={share} />
      {children}
    </div>
  );
}

/** Each option is a value and its text. */
export function Select<Value extends string>(props: {
  /** For one that has no label around it. */
  label?: string;
  value: Value;
  options: readonly (readonly [Value, string])[];
  onChange: (value: Value) => void;
}) {
  return (
    <select
      aria-label={props.label}
      value={props.value}
      onChange={({ currentTarget }) => props.onChange(currentTarget.value as Value)}
    >
      {props.options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

/**
 * A list and a button that acts on its choice. On Windows an arrow key changes a closed list, so a
 * list that acted by itself would take the first entry that the keyboard passed.
 */
export function PickAndAdd(props: {
  label: string;
  options: readonly (readonly [string, string])[];
  onAdd: (value: string) => void;
}) {
  const [picked, setPicked] = useState("");
  const add = () => {
    props.onAdd(picked);
    setPicked("");
  };
  return (
    <div class="row pick-and-add">
      <Select
        label={props.label}
        value={picked}
        options={[["", props.label], ...props.options]}
        onChange={setPicked}
      />
      <button disabled={!picked} onClick={add}>
        Add
      </button>
    </div>
  );
}

/** A table's cell with a bar from its middle, for a `share` from -1 to 1. */
export const SignedBar = ({ share }: { share: number }) => (
  <td class="signed-bar">
    <span class={share < 0 ? "lowers" : "raises"} style={{ width: `${50 * Math.abs(share)}%` }} />
  </td>
);
