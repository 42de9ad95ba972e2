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
    colluders: Number(field("colluders")),
    deadline: Date.now() + Math.round(Number(field("days")) * millisecondsADay),
  };
}

function Features(props: { chosen: string[]; onChange: (chosen: string[]) => void }) {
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
  const files = packs.entries.value.filter(({ name }) => chosen.includes(name)).map((p) => p.file);
  const withPack = files.length > 0;

  const sign = (field: (name: string) => string) =>
    task.run("Signing the study", async (_, signal) => {
      const draft = draftOf(field, members);
      if (field("start") === "scratch" && draft.classes.length === 0) {
        throw new Error("Choose variants to train on.");
      }
      if (!withPack && !example) throw new Error("Choose a pack, or an example of the data.");
      const key = { key: signer.file, passphrase: field("passphrase") };
      const features = {
        start: startOf(field),
        packs: files,
        example: withPack ? null : (example?.given ?? null),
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
      <Features chosen={chosen} onChange={setChosen} />
      {!withPack && <ClassificationsPicker among={[]} onChange={setExample} />}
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
          <LearningFields withPack={withPack} />
          <Privacy />
          <UseKey task={task} action="Sign the study" />
        </Form>
      </Card>
    </>
  );
}
