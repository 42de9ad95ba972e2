import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { inWorker } from "../workers.ts";
import type { ModelInfo } from "../../worker/library.ts";
import { idleMinutes, kiosk } from "../kiosk.ts";
import {
  Badge,
  bytes,
  Card,
  className,
  count,
  day,
  download,
  Facts,
  Field,
  FileButton,
  Notice,
} from "../ui/index.ts";
import { TaskStatus, useTask, type Task } from "../ui/index.ts";
import "./data.css";
import { Builder, BuildPack, Offers } from "./get.tsx";
import { models, packs } from "./library.ts";
import { builds, fetchOffer, newOffers, updateOf, type Pack } from "./offers.ts";
import { isKept, type Entry, type Shelf } from "./shelf.ts";

function Choice(props: {
  group: string;
  name: string;
  chosen: boolean;
  onChoose: () => void;
  actions?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <li class={props.chosen ? "choice chosen" : "choice"}>
      <div class="row spread">
        <label class="row">
          <input type="radio" name={props.group} checked={props.chosen} onChange={props.onChoose} />
          <strong>{props.name}</strong>
        </label>
        <div class="row">{props.actions}</div>
      </div>
      <div class="about">{props.children}</div>
    </li>
  );
}

function Actions<Info>(props: { shelf: Shelf<Info>; entry: Entry<Info>; task: Task }) {
  const { shelf, entry, task } = props;
  const [intact, setIntact] = useState(false);
  const busy = task.running !== undefined;
  const verify = () =>
    task.run(`Verifying ${entry.name}`, async (progress, signal) => {
      setIntact(false);
      await shelf.verify(entry.file, progress, signal);
      setIntact(true);
    });
  const keep = () => task.run(`Copying ${entry.name}`, (...how) => shelf.keep(entry, ...how));
  const save = async () =>
    download(entry.name, entry.file instanceof File ? entry.file : await entry.file.getFile());
  const remove = () => {
    if (!isKept(entry) || confirm(`Remove ${entry.name} from this browser?`)) {
      task.run(`Removing ${entry.name}`, () => shelf.remove(entry.name));
    }
  };
  return (
    <>
      {intact && <Badge tone="good">Intact</Badge>}
      <Badge>{isKept(entry) ? "Kept in this browser" : "For this visit"}</Badge>
      {shelf.canKeep && !isKept(entry) && (
        <button disabled={busy} onClick={keep}>
          Keep
        </button>
      )}
      {!kiosk && <button onClick={() => void save()}>Save a copy</button>}
      <button disabled={busy} onClick={verify}>
        Verify
      </button>
      {!(kiosk && isKept(entry)) && (
        <button disabled={busy} onClick={remove}>
          Remove
        </button>
      )}
    </>
  );
}

function Choices<Info>(props: {
  shelf: Shelf<Info>;
  task: Task;
  /** What is used when no entry is. */
  none: { name: string; about: ComponentChildren; onlyIfChosen?: boolean };
  About: (props: { entry: Entry<Info> }) => ComponentChildren;
}) {
  const { shelf, task, none, About } = props;
  const choice = (entry: Entry<Info> | null) => ({
    group: none.name,
    name: entry?.name ?? none.name,
    chosen: shelf.active.value === entry && (!!entry || !none.onlyIfChosen || shelf.declined.value),
    onChoose: () => shelf.choose(entry),
  });
  return (
    <>
      <TaskStatus task={task} />
      <ul class="stack choices">
        <Choice {...choice(null)}>{none.about}</Choice>
        {shelf.entries.value.map((entry) => (
          <Choice
            key={entry.name}
            {...choice(entry)}
            actions={<Actions {...props} entry={entry} />}
          >
            <About entry={entry} />
          </Choice>
        ))}
      </ul>
      {shelf.damaged.value.map(({ name, error }) => (
        <Notice key={name} tone="warning" title={`${name} no longer opens`}>
          {error}{" "}
          <button onClick={() => task.run(`Removing ${name}`, () => shelf.remove(name))}>
            Remove
          </button>
        </Notice>
      ))}
    </>
  );
}

function AboutPack({ entry }: { entry: Pack }) {
  const { info } = entry;
  const task = useTask();
  const [refreshing, setRefreshing] = useState(false);
  const update = updateOf(entry);
  const renew = update ? (
    <button
      disabled={!!task.running}
      onClick={() => task.run("Starting", (...how) => fetchOffer(update, ...how))}
    >
      Update to {update.clinvarDate}
    </button>
  ) : (
    builds.includes(info.build) && (
      <button aria-expanded={refreshing} onClick={() => setRefreshing(!refreshing)}>
        {info.clinvarDate ? "Refresh ClinVar" : "Add ClinVar"}
      </button>
    )
  );
  return (
    <div class="stack">
      <Facts
        of={{
          Genome: `${info.build || "Unknown build"}, ${count(info.transcripts)} transcripts, ${bytes(info.size)}`,
          Partial: info.partial && "Many genes have no sequence here, and cannot be scored",
          ClinVar: (
            <span class="row">
              {info.clinvarDate || "None"} {!kiosk && renew}
            </span>
          ),
          Tracks: [...info.tracks, ...info.intervalSets].join(", "),
          "Gene values": info.geneColumns.join(", "),
          Frequencies: info.frequencies && "Included",
          Fingerprint: <code>{info.fingerprint}</code>,
          "For studies": info.referenceFingerprint !== info.fingerprint && (
            <code>{info.referenceFingerprint}</code>
          ),
        }}
      />
      <TaskStatus task={task} />
      {refreshing && <Builder build={info.build} older={entry} />}
    </div>
  );
}

function AboutModel({ entry: { info, added } }: { entry: { info: ModelInfo; added?: number } }) {
  const classes = new Set(info.members.map((name) => className(name.replace(/\/.*/, ""))));
  return (
    <Facts
      of={{
        Made: info.description,
        Added: added && day(added),
        Scores: [...classes].join(", "),
        Hash: <code>{info.hash}</code>,
      }}
    />
  );
}

function Download({ task }: { task: Task }) {
  const [address, setAddress] = useState("");
  return (
    <form
      class="row download"
      onSubmit={(event) => {
        event.preventDefault();
        task.run("Downloading the pack", async (...how) => {
          const url = new URL(address);
          const name = url.pathname.split("/").pop() || "download";
          packs.choose(await packs.download(url, name, ...how));
        });
      }}
    >
      <Field label="Or download a whole pack from an address">
        <input
          type="url"
          required
          placeholder="https://"
          value={address}
          onInput={({ currentTarget }) => setAddress(currentTarget.value)}
        />
      </Field>
      <button disabled={task.running !== undefined}>Download</button>
    </form>
  );
}

function Packs() {
  const task = useTask();
  const add = ([file]: [File, ...File[]]) =>
    task.run(`Adding ${file.name}`, (...how) => packs.add(file, ...how));
  const about = "Scores only protein changes, and VCFs that VEP, SnpEff or bcftools has annotated.";
  return (
    <Card
      title="Reference pack"
      actions={
        <FileButton
          primary
          label="Add a pack"
          disabled={task.running !== undefined}
          onFiles={add}
        />
      }
    >
      <p class="muted">
        A pack is one file of public data for a genome build: sequence, genes, ClinVar and common
        variants. Each file is scored with the pack of its own build. The one chosen here serves
        when a file does not show its build.
      </p>
      <Choices
        shelf={packs}
        task={task}
        About={AboutPack}
        none={{ name: "No pack", about, onlyIfChosen: true }}
      />
      {!kiosk && <Offers of={newOffers()} />}
      {!packs.canKeep && !kiosk && (
        <Notice tone="neutral">
          Opened this way, the page cannot keep files. Save a copy of a pack that you build, and add
          it at each visit.
        </Notice>
      )}
      {packs.canKeep && <Download task={task} />}
    </Card>
  );
}

function Models() {
  const task = useTask();
  const [bundled, setBundled] = useState<ModelInfo>();
  useEffect(
    () => void inWorker((client) => client.library.describeBundledModel()).then(setBundled),
    [],
  );
  const add = ([file]: [File, ...File[]]) =>
    task.run(`Adding ${file.name}`, (...how) => models.add(file, ...how));
  return (
    <Card
      title="Model"
      actions={
        <FileButton label="Add a model" disabled={task.running !== undefined} onFiles={add} />
      }
    >
      <Choices
        shelf={models}
        task={task}
        About={AboutModel}
        none={{ name: "Bundled model", about: bundled && <AboutModel entry={{ info: bundled }} /> }}
      />
    </Card>
  );
}

function Kiosk() {
  return (
    <Card title="Offline and kiosk">
      <p>
        After one visit this page works with the network off, and your browser can install it as an
        app. Variants stay in memory: they are never stored or sent.
      </p>
      <p>
        {kiosk ? "This is a kiosk: it" : "A kiosk"} can open no connection at all, hides federation,
        and stores nothing. After {idleMinutes} idle minutes it clears the patient, and goes back to
        its own pack, model and transcripts. To leave it, open a new tab.
      </p>
      {!kiosk && (
        <div class="row">
          <button onClick={() => location.replace("?kiosk")}>Reload as a kiosk</button>
        </div>
      )}
    </Card>
  );
}

export const DataScreen = () => (
  <>
    <Packs />
    {!kiosk && (
      <Card title="Build a pack">
        <BuildPack />
      </Card>
    )}
    <Models />
    <Kiosk />
  </>
);
