import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { inWorker } from "../workers.ts";
import type { Draft, Key } from "../../worker/study.ts";
import { ClassificationsPicker, type Reviewed } from "../classifications/picker.tsx";
import { packs } from "../data/library.ts";
import { Card, Field, Notice, useTask } from "../ui/index.ts";
import { LearningFields, learningOf, startOf } from "./learning.tsx";
import { Form, Heading, NumberField, UseKey } from "./parts.tsx";
import { Roster, type Member } from "./roster.tsx";
import { addStudy, standingIn } from "./site.ts";

const millisecondsADay = 86_400_000;

function draftOf(field: (name: string) => string, members: Member[]): Draft {
  return {
    name: field("name").trim(),
    members,
    aggregator: field("aggregator").trim(),
    ...learningOf(field),
    epsilon: field("exact") ? null : Number(field("epsilon")),
    columns: field("columns"),
    columnGroups: field("columnGroups"),
    categories: field("categories"),
    delta: Number(field("delta")),
    colluders: Number(field("colluders")),
    deadline: Date.now() + Math.round(Number(field("days")) * millisecondsADay),
  };
}

function Features(props: {
  chosen: string[];
  onChange: (chosen: string[]) => void;
  children: ComponentChildren;
}) {
  const { chosen, onChange } = props;
  const toggle = (name: string) =>
    onChange(chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name]);
  return (
    <Card title="Features">
      {packs.entries.value.length > 0 && (
        <fieldset class="row ticks">
          <legend>The pack that every site needs: one for each genome build in use</legend>
          {packs.entries.value.map(({ name, info }) => (
            <label key={name}>
              <input
                type="checkbox"
                checked={chosen.includes(name)}
                onChange={() => toggle(name)}
              />
              {name} ({info.build || "unknown build"})
            </label>
          ))}
        </fieldset>
      )}
      {props.children}
      {chosen.length === 0 && (
        <p class="muted">
          Without a pack, which you can add under <a href="#data">Data</a>, every site needs a table
          with the same feature columns, or a VCF with the same annotations. Give an example below:
          its columns' names go into the study, and none of its rows.
        </p>
      )}
    </Card>
  );
}

const OwnColumns = ({ withPack }: { withPack: boolean }) => (
  <details open={withPack}>
    <summary>The example's columns</summary>
    <div class="row grows">
      <Field label={withPack ? "Columns to add as features" : "Use only these columns"}>
        <input name="columns" placeholder="REVEL, phyloP" autocomplete="off" />
      </Field>
      <Field label="Columns to treat as one group">
        <input name="columnGroups" placeholder="splicing=donor+acceptor" autocomplete="off" />
      </Field>
      <Field label="Texts that are features, and will be public">
        <input name="categories" placeholder="assay=loss|normal" autocomplete="off" />
      </Field>
    </div>
  </details>
);

function Privacy() {
  const [exact, setExact] = useState(false);
  return (
    <>
      <div class="row">
        <NumberField
          label="Privacy budget, ε"
          name="epsilon"
          initial={3}
          range={[0.01, 1000]}
          disabled={exact}
        />
        <NumberField
          label="Its δ"
          name="delta"
          initial={1e-6}
          range={[1e-30, 1e-3]}
          disabled={exact}
        />
        <NumberField
          label="Members who may collude"
          name="colluders"
          initial={1}
          range={[1, 98]}
          whole
        />
        <NumberField label="Days to finish in" name="days" initial={30} range={[0.01, 3650]} />
      </div>
      <label class="tick">
        <input type="checkbox" name="exact" checked={exact} onChange={() => setExact(!exact)} />
        Add no noise
      </label>
      {exact && (
        <Notice tone="warning">
          Members will see exact sums, which can expose a patient. Each site is told so, and must
          agree to it separately.
        </Notice>
      )}
    </>
  );
}

export function CreateStudy(props: {
  signer: Key;
  onBack: () => void;
  onCreated: (fingerprint: string) => void;
}) {
  const { signer } = props;
  const task = useTask();
  const [members, setMembers] = useState<Member[]>([{ ...signer.publicKey, hasData: true }]);
  const [chosen, setChosen] = useState(packs.active.value ? [packs.active.value.name] : []);
  const [example, setExample] = useState<Reviewed | null>(null);
  const [ownColumns, setOwnColumns] = useState(false);
  const inUse = packs.entries.value.filter(({ name }) => chosen.includes(name));
  const withPack = inUse.length > 0;
  const needsExample = !withPack || ownColumns;

  const sign = (field: (name: string) => string) =>
    task.run("Signing the study", async (_, signal) => {
      const draft = draftOf(field, members);
      if (withPack && field("trains") && draft.classes.length === 0) {
        throw new Error("Choose variants to train on.");
      }
      if (needsExample && !example)
        throw new Error(`Choose ${withPack ? "" : "a pack, or "}an example of the data.`);
      const key = { key: signer.file, passphrase: field("passphrase") };
      const features = {
        start: startOf(field),
        packs: inUse.map(({ file }) => file),
        example: needsExample ? (example?.given ?? null) : null,
      };
      const file = await inWorker(({ studies }) => studies.create(draft, key, features), signal);
      // A study that this site's own limits forbid is dropped before anyone has seen it.
      await standingIn(signer, file, new Uint8Array(), signal);
      props.onCreated(await addStudy(signer, new File([file], "the new study")));
    });

  return (
    <>
      <Heading title="A new study" onBack={props.onBack} />
      <Roster members={members} onChange={setMembers} />
      <Features chosen={chosen} onChange={setChosen}>
        {withPack && (
          <label class="tick">
            <input
              type="checkbox"
              checked={ownColumns}
              onChange={() => setOwnColumns(!ownColumns)}
            />
            Add features from the columns of the sites' own tables, for a model from scratch
          </label>
        )}
      </Features>
      {needsExample && <ClassificationsPicker among={inUse} onChange={setExample} />}
      <Card title="Terms">
        <Form onSubmit={sign}>
          <div class="row grows">
            <Field label="The study's name">
              <input name="name" required autocomplete="off" />
            </Field>
            <Field label="The aggregator's address, ideally no member's">
              <input name="aggregator" required placeholder="wss://agg.example:8470" />
            </Field>
          </div>
          <LearningFields withPack={withPack} canCorrect={!needsExample} />
          {needsExample && <OwnColumns withPack={withPack} />}
          <Privacy />
          <UseKey task={task} action="Sign the study" />
        </Form>
      </Card>
    </>
  );
}
