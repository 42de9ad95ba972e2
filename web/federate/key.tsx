import { useState } from "preact/hooks";
import { inWorker } from "../workers.ts";
import type { PublicKey } from "../../worker/study.ts";
import { Card, download, Facts, Field, FileButton, Notice } from "../ui/index.ts";
import { TaskStatus, useTask } from "../ui/index.ts";
import { fileName, Form, Passphrase } from "./parts.tsx";
import { addKey, changeKey, removeKey } from "./site.ts";
import type { KeptKey } from "./store.ts";

interface Backup {
  file: File;
  publicKey: PublicKey;
  locked: boolean;
}

/** Makes this site's key, or restores it from a backup. */
export function NewKey() {
  const task = useTask();
  const [backup, setBackup] = useState<Backup>();

  const open = ([file]: [File, ...File[]]) =>
    task.run(`Reading ${file.name}`, async (_, signal) => {
      setBackup({ file, ...(await inWorker(({ keys }) => keys.describeBackup(file), signal)) });
    });

  const submit = (field: (name: string) => string) =>
    task.run("Locking the key", async (_, signal) => {
      const passphrase = field("passphrase");
      if (!backup?.locked && passphrase !== field("again")) {
        throw new Error("The two passphrases differ.");
      }
      const key = await inWorker(
        ({ keys }) =>
          backup ? keys.restore(backup.file, passphrase) : keys.create(field("name"), passphrase),
        signal,
      );
      await addKey({ ...key, backedUp: backup !== undefined });
    });

  const other = backup ? (
    <button onClick={() => setBackup(undefined)}>Make a new key instead</button>
  ) : (
    <FileButton label="Restore from a backup" onFiles={open} />
  );
  return (
    <Card title="This site's key" actions={other}>
      {backup ? (
        <>
          <Facts
            of={{ Site: backup.publicKey.name, Key: <code>{backup.publicKey.fingerprint}</code> }}
          />
          <p class="muted">
            Use a key in one place only. Its ledger here knows nothing of what it has spent
            elsewhere until you restore that too.
          </p>
        </>
      ) : (
        <p class="muted">
          A key is how other members know your institution. It is kept in this browser under a
          passphrase of at least 8 characters, which nobody can recover for you.
        </p>
      )}
      <Form class="row" onSubmit={submit}>
        {!backup && (
          <Field label="Your institution, as others will see it">
            <input name="name" required size={32} autocomplete="organization" />
          </Field>
        )}
        <Passphrase label={backup?.locked ? "Its passphrase" : "New passphrase"} />
        {!backup?.locked && <Passphrase label="The same again" name="again" />}
        <button class="primary" disabled={!!task.running}>
          {backup ? "Restore the key" : "Create the key"}
        </button>
      </Form>
      <TaskStatus task={task} />
    </Card>
  );
}

export function KeyCard({ of: key }: { of: KeptKey }) {
  const task = useTask();
  const { name, line, fingerprint } = key.publicKey;
  const backUp = () => {
    download(fileName(name, ".key"), key.file);
    task.run("Saving", () => changeKey(key, { backedUp: true }));
  };
  const remove = () => {
    const cost = key.backedUp ? "Only its backup" : "It has no backup, so nothing";
    if (confirm(`Remove the key of ${name}? ${cost} can bring it and its studies back.`)) {
      task.run("Removing the key", () => removeKey(key));
    }
  };
  return (
    <Card title="This site's key" actions={<button onClick={remove}>Remove the key</button>}>
      <Facts of={{ Site: name, Key: <code>{fingerprint}</code> }} />
      <Field label="Public key: send it to a study's creator">
        <textarea
          class="mono"
          readOnly
          rows={3}
          value={line}
          onFocus={({ currentTarget }) => currentTarget.select()}
        />
      </Field>
      {!key.backedUp && (
        <Notice tone="warning">
          Save a backup now: clearing this browser's data would lose the key. The backup is locked
          by your passphrase, and is for you alone.
        </Notice>
      )}
      <div class="row">
        <button onClick={() => download(fileName(name, ".pub"), `${line}\n`)}>
          Save the public key
        </button>
        <button class={key.backedUp ? undefined : "primary"} onClick={backUp}>
          Save a backup
        </button>
      </div>
      {task.error && <TaskStatus task={task} />}
    </Card>
  );
}
