import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Field, TaskStatus, type Task } from "../ui/index.ts";

/** The browser checks its fields first. `onSubmit` reads one by its name. */
export function Form(props: {
  class?: string;
  onSubmit: (field: (name: string) => string) => void;
  children: ComponentChildren;
}) {
  return (
    <form
      class={props.class ?? "stack"}
      onSubmit={(event) => {
        event.preventDefault();
        const fields = new FormData(event.currentTarget);
        props.onSubmit((name) => (fields.get(name) as string | null) ?? "");
      }}
    >
      {props.children}
    </form>
  );
}

export const Passphrase = ({ label = "Your key's passphrase", name = "passphrase" }) => (
  <Field label={label}>
    <input type="password" name={name} required autocomplete="off" />
  </Field>
);

/** The end of a form whose `task` needs the site's key. */
export const UseKey = ({ task, action }: { task: Task; action: string }) => (
  <>
    <div class="row">
      <Passphrase />
      <button class="primary" disabled={!!task.running}>
        {action}
      </button>
    </div>
    <TaskStatus task={task} />
  </>
);

export function NumberField(props: {
  label: string;
  name: string;
  initial: number;
  range: [least: number, most: number];
  whole?: boolean;
  disabled?: boolean;
}) {
  const { label, name, initial, range, whole, disabled } = props;
  const limits = { min: range[0], max: range[1], step: whole ? 1 : "any" };
  return (
    <Field label={label}>
      <input type="number" required defaultValue={initial} {...{ name, disabled, ...limits }} />
    </Field>
  );
}

/** The head of a view that replaces the screen's lists. It takes the focus from them. */
export function Heading(props: {
  /** When this changes, what had the focus has gone, so the heading takes it again. */
  stage?: unknown;
  title: string;
  badge?: ComponentChildren;
  onBack: () => void;
  children?: ComponentChildren;
}) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), [props.stage]);
  return (
    <div class="row spread view-heading">
      <div class="row">
        <button class="quiet" onClick={props.onBack}>
          <span aria-hidden="true">← </span>All studies
        </button>
        <h2 ref={heading} tabIndex={-1}>
          {props.title}
        </h2>
        {props.badge}
      </div>
      <div class="row">{props.children}</div>
    </div>
  );
}

/** A user's name for something, as a file's name that needs no quoting in a shell. */
export const fileName = (name: string, ending: string) =>
  (name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "varfed") + ending;

export const epsilon = (value: number) => String(Number(value.toPrecision(3)));
