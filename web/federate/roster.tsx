import { useState } from "preact/hooks";
import { inWorker } from "../workers.ts";
import type { PublicKey } from "../../worker/study.ts";
import { Card, Field, FileButton, TaskStatus, useTask } from "../ui/index.ts";
import { Form } from "./parts.tsx";

export interface Member extends PublicKey {
  hasData: boolean;
}

/** The members of a new study. The first is its creator. */
export function Roster(props: { members: Member[]; onChange: (members: Member[]) => void }) {
  const { members, onChange } = props;
  const task = useTask();
  const [pasted, setPasted] = useState("");

  const add = (files: File[]) =>
    task.run("Reading the keys", async (_, signal) => {
      const read = await inWorker(
        ({ keys }) => Promise.all(files.map((file) => keys.readPublic(file))),
        signal,
      );
      const all = [...members, ...read.map((key) => ({ ...key, hasData: true }))];
      onChange(all.filter((a, at) => at === all.findIndex((b) => a.fingerprint === b.fingerprint)));
      setPasted("");
    });
  const toggle = (member: Member) =>
    onChange(members.map((m) => (m === member ? { ...m, hasData: !m.hasData } : m)));

  return (
    <Card title="Members" actions={<FileButton multiple label="Add public keys" onFiles={add} />}>
      <p class="muted">
        Each institution sends you its public key. At least three must bring data; a member without
        data follows the study and gets the model.
      </p>
      <table class="plain roster">
        <thead>
          <tr>
            <th>Institution</th>
            <th>Key</th>
            <th>Brings data</th>
            <td />
          </tr>
        </thead>
        <tbody>
          {members.map((member, at) => (
            <tr key={member.fingerprint}>
              <td>{member.name}</td>
              <td>
                <code>{member.fingerprint}</code>
              </td>
              <td>
                <input
                  type="checkbox"
                  aria-label={`${member.name} brings data`}
                  checked={member.hasData}
                  onChange={() => toggle(member)}
                />
              </td>
              <td class="number">
                {at === 0 ? (
                  <span class="muted">This site</span>
                ) : (
                  <button class="quiet" onClick={() => onChange(members.toSpliced(at, 1))}>
                    Remove<span class="unseen"> {member.name}</span>
                  </button>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <Form class="row grows" onSubmit={() => add([new File([pasted], "the pasted text")])}>
        <Field label="Or paste a public key">
          <input
            required
            placeholder="varfed-key-1:"
            autocomplete="off"
            value={pasted}
            onInput={({ currentTarget }) => setPasted(currentTarget.value)}
          />
        </Field>
        <button disabled={!!task.running}>Add</button>
      </Form>
      <TaskStatus task={task} />
    </Card>
  );
}
