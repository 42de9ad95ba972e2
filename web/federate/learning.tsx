// The part of a new study's form that says what it learns.
import { useState } from "preact/hooks";
import type { Draft } from "../../worker/study.ts";
import { models } from "../data/library.ts";
import { className, Field, Select } from "../ui/index.ts";

/** In the order of the core's numbers for them. */
const classes = ["coding", "non-coding", "indel", "deletion"];

type Learning = Pick<Draft, "classes" | "groups" | "learning" | "settings">;

/** Fields that are empty, or not shown, are left to the core's defaults. */
export function learningOf(field: (name: string) => string): Learning {
  const number = (name: string) => (field(name) ? Number(field(name)) : undefined);
  return {
    classes: classes.flatMap((name, place) => (field(name) ? [place] : [])),
    groups: field("groups"),
    settings: field("settings"),
    learning: {
      start: field("start") || "scratch",
      learner: field("learner") || field("onward"),
      preset: field("paper") && "paper",
      held_out: number("heldOut"),
      client_rate: number("clientRate"),
      rows: number("rows"),
      refit: field("noRefit") ? false : undefined,
      scores_only: field("scoresOnly") !== "",
    },
  };
}

/** The model in the library that the form's "start" names, if it names one. */
export const startOf = (field: (name: string) => string) =>
  models.entries.value.find(({ info }) => info.hash === field("start"))?.file ?? null;

const Tick = ({ name, label, checked }: { name: string; label: string; checked?: boolean }) => (
  <label>
    <input type="checkbox" name={name} defaultChecked={checked} />
    {label}
  </label>
);

const NewModel = ({ withPack }: { withPack: boolean }) => (
  <>
    <input type="hidden" name="trains" value="yes" />
    {withPack && (
      <fieldset class="row ticks">
        <legend>Variants to train on</legend>
        {classes.map((name, place) => (
          <Tick key={name} name={name} label={className(name)} checked={place < 2} />
        ))}
      </fieldset>
    )}
    <Field label="Labelled rows at all sites together, roughly">
      <input type="number" name="rows" min={1} step={1} placeholder="3,000 for each site" />
    </Field>
    <details>
      <summary>Other learners and settings</summary>
      <div class="stack">
        <div class="row grows">
          <Field label="Learner">
            <select name="learner">
              <option value="">The usual one</option>
              <option value="logistic">Logistic regression</option>
              <option value="trees">Boosted trees</option>
              <option value="mlp">Neural network (MLP)</option>
              <option value="neural-forest">Neural forest</option>
            </select>
          </Field>
          <Field label="Its settings, if not the usual">
            <input name="settings" placeholder="trees=100, depth=3" autocomplete="off" />
          </Field>
          {withPack && (
            <Field label="Feature groups, if not the usual">
              <input name="groups" autocomplete="off" />
            </Field>
          )}
        </div>
        <div class="row grows">
          <Field label="Share of the rows held out">
            <input type="number" name="heldOut" min={0} max={0.5} step="any" />
          </Field>
          <Field label="Share of the sites in each round">
            <input type="number" name="clientRate" min={0.01} max={1} step="any" />
          </Field>
        </div>
        <div class="row ticks">
          <Tick name="scoresOnly" label="Scores without calls are enough" />
          <Tick name="noRefit" label="Never train on the held-out rows" />
          <Tick name="paper" label="The federated paper's settings" />
        </div>
      </div>
    </details>
  </>
);

export function LearningFields({
  withPack,
  canCorrect,
}: {
  withPack: boolean;
  canCorrect: boolean;
}) {
  const [start, setStart] = useState("bundled");
  const [onward, setOnward] = useState(false);
  if (!canCorrect) return <NewModel withPack={withPack} />;
  const options: [string, string][] = [
    ["bundled", "A correction of the bundled model (recommended)"],
    ...models.entries.value.map(({ name, info }): [string, string] => [
      info.hash,
      `A correction of ${name}, which every member will need`,
    ]),
    ["scratch", "A new model, from scratch"],
  ];
  return (
    <>
      <Field label="What the study learns">
        <Select value={start} options={options} onChange={setStart} />
      </Field>
      <input type="hidden" name="start" value={start} />
      {start !== "scratch" && (
        <label class="tick">
          <input
            type="checkbox"
            name="onward"
            value="trees"
            checked={onward}
            onChange={() => setOnward(!onward)}
          />
          Grow more trees on that model, in place of a correction
        </label>
      )}
      {(start === "scratch" || onward) && <NewModel withPack />}
    </>
  );
}
