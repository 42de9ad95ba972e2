// Saving a case under a passphrase, and opening it again.
import { batch } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Panel, Person, Term } from "../../wasm/package/ranking.ts";
import { fileStem } from "../score/export.ts";
import { files, type Run } from "../score/session.ts";
import { bytes, Card, download, Field, TaskStatus, useTask } from "../ui/index.ts";
import { versionsOf, withRanking, type Analysis } from "./analysis.ts";
import { setFamily } from "./family.tsx";
import { conclusion, excluded, family, keepDoubtful, observed, panel, reference } from "./state.ts";
import { savedSnapshot, shortlist, tab, type Finding } from "./state.ts";

/** The content of version 1 of a case file. Later releases must go on reading it. */
interface SavedCase {
  reference: string;
  conclusion: string;
  files: { name: string; size: number }[];
  /** `file` is a place in `files`. */
  family: (Person & { file: number })[];
  observed: Term[];
  excluded: Term[];
  panel: Panel | null;
  keepDoubtful: boolean;
  shortlist: Finding[];
  snapshot: object;
}

/** Larger files, such as a genome's, stay outside the case. */
const mostBytesInside = 64e6;
const totalSize = (some: File[]) => some.reduce((sum, { size }) => sum + size, 0);

function save(run: Run, found: Analysis, passphrase: string) {
  return withRanking(async (ranking) => {
    const keys = shortlist.value.map(({ allele }) => allele.key);
    const content: SavedCase = {
      reference: reference.value,
      conclusion: conclusion.value,
      files: found.files.map(({ name, size }) => ({ name, size })),
      family: family.value.map((one) => ({ ...one, file: found.files.indexOf(one.file) })),
      observed: observed.value,
      excluded: excluded.value,
      panel: panel.value,
      keepDoubtful: keepDoubtful.value,
      shortlist: shortlist.value,
      snapshot: await ranking.snapshot(keys, versionsOf(run)),
    };
    const inside = totalSize(found.files) <= mostBytesInside ? found.files : [];
    const sealed = await ranking.sealCase(content, inside, passphrase);
    download(`${fileStem(found.files[0] ?? run.job.file)}.vfcase`, sealed);
  });
}

async function open(file: File, beside: File[], passphrase: string, signal: AbortSignal) {
  const opened = await withRanking((ranking) => ranking.openCase(file, passphrase));
  signal.throwIfAborted();
  const saved = opened.content as SavedCase;
  const inputs = saved.files.map(({ name, size }, at) => {
    const inside = opened.files[at];
    const found = inside
      ? new File([inside], name)
      : beside.find((other) => other.name === name && other.size === size);
    if (found) return found;
    throw new Error(
      `Choose the case together with ${name} (${bytes(size)}), which it is too small to hold.`,
    );
  });
  batch(() => {
    files.value = inputs;
    setFamily(saved.family.map((one) => ({ ...one, file: inputs[one.file] as File })));
    reference.value = saved.reference;
    conclusion.value = saved.conclusion;
    observed.value = saved.observed;
    excluded.value = saved.excluded;
    panel.value = saved.panel;
    keepDoubtful.value = saved.keepDoubtful;
    shortlist.value = saved.shortlist;
    savedSnapshot.value = saved.snapshot;
    tab.value = saved.shortlist.length > 0 ? "shortlist" : "candidates";
  });
}

function Passphrase(props: {
  title: string;
  words: string;
  action: string;
  twice?: boolean;
  use: (passphrase: string, signal: AbortSignal) => Promise<void>;
  onClose: () => void;
}) {
  const task = useTask();
  const [typed, setTyped] = useState(["", ""]);
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => form.current?.querySelector("input")?.focus(), []);
  const submit = (event: Event) => {
    event.preventDefault();
    task.run(props.title, async (_, signal) => {
      const [passphrase = "", again] = typed;
      if (props.twice && passphrase !== again) throw new Error("The two passphrases differ.");
      await props.use(passphrase, signal);
      props.onClose();
    });
  };
  return (
    <Card title={props.title}>
      <p>{props.words}</p>
      <form ref={form} class="row" onSubmit={submit}>
        {["Passphrase", "Passphrase again"].slice(0, props.twice ? 2 : 1).map((label, at) => (
          <Field key={label} label={label}>
            <input
              type="password"
              autocomplete="off"
              value={typed[at]}
              onInput={({ currentTarget }) => setTyped(typed.with(at, currentTarget.value))}
            />
          </Field>
        ))}
        <button class="primary" disabled={task.running !== undefined}>
          {props.action}
        </button>
        <button type="button" onClick={props.onClose}>
          Close
        </button>
      </form>
      <TaskStatus task={task} />
    </Card>
  );
}

export function SaveCase({
  run,
  found,
  onClose,
}: {
  run: Run;
  found: Analysis;
  onClose: () => void;
}) {
  const holds =
    totalSize(found.files) <= mostBytesInside
      ? "It holds the variant files, the phenotype, the family and the shortlist."
      : "The variant files are too large to go inside it, so keep them with it.";
  return (
    <Passphrase
      twice
      title="Saving the case"
      words={`The case becomes one encrypted file. ${holds} Without the passphrase nobody can open it.`}
      action="Save"
      use={(passphrase) => save(run, found, passphrase)}
      onClose={onClose}
    />
  );
}

/** `beside` are the files that were chosen with it. */
export const OpenCase = (props: { file: File; beside: File[]; onClose: () => void }) => (
  <Passphrase
    title={`Opening ${props.file.name}`}
    words="It is analysed again with today's pack and model, and you are told what has changed."
    action="Open"
    use={(passphrase, signal) => open(props.file, props.beside, passphrase, signal)}
    onClose={props.onClose}
  />
);
