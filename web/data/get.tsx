// The ways to get a pack: from beside the page, or by building it from the public sources.
import { useEffect, useState } from "preact/hooks";
import type { Source } from "../../worker/building.ts";
import { kiosk } from "../kiosk.ts";
import { Badge, bytes, DropZone, Field, Notice, Select, sentence } from "../ui/index.ts";
import { TaskStatus, useTask } from "../ui/index.ts";
import * as building from "./building.ts";
import "./data.css";
import { models, packs } from "./library.ts";
import { builds, describeOffer, fetchEveryOffer, fetchOffer, newOffers } from "./offers.ts";
import { offers, updateOf, type Offer, type Pack } from "./offers.ts";

function SourceRow({ source }: { source: Source }) {
  const here = building.isHere(source);
  const refusal = building.refusals.value.get(source.file);
  return (
    <li>
      <a href={building.addressOf(source)} target="_blank" rel="noreferrer">
        {source.file}
      </a>{" "}
      <span class="muted">about {bytes(source.size)}</span>{" "}
      {here ? <Badge tone="good">Here</Badge> : refusal && <span>{sentence(refusal)}</span>}
    </li>
  );
}

function SavedSources({ job, busy }: { job: building.Job; busy: boolean }) {
  return (
    <>
      <ul class="sources">
        {job.sources.map((source) => (
          <SourceRow key={source.file} source={source} />
        ))}
      </ul>
      <DropZone
        multiple
        label="Choose saved files"
        disabled={busy}
        onFiles={(files) => building.takeSaved(job, files)}
      >
        <strong>Save each file that is not here yet, and drop it here</strong>
        <span class="muted">If a link does not save its file, right-click it and save it.</span>
      </DropZone>
    </>
  );
}

/** Builds the exome pack of `build`, or refreshes the ClinVar of `older`. */
export function Builder({ build, older }: { build: string; older?: Pack }) {
  const [job, setJob] = useState<building.Job>();
  useEffect(() => void building.jobFor(build, older).then(setJob), [build, older]);
  if (job?.build !== build) return null;
  const task = building.task();
  const busy = task.running !== undefined;
  const last = building.started.value;
  const isLast = last?.build === build && last.older === older;
  const refused = job.sources.some(
    (source) => building.refusals.value.has(source.file) && !building.isHere(source),
  );
  const begun = job.sources.some(({ file }) => building.held.value.get(file)?.bytes);
  const size = bytes(building.bytesToCome(job));
  const aim = older ? "refresh ClinVar" : `build the ${build} pack`;
  return (
    <div class="stack builder">
      {packs.canKeep && !busy && (
        <div class="row">
          <button class="primary" onClick={() => building.start(job)}>
            Download {begun ? `the other ${size}` : size} and {aim}
          </button>
          {begun && (
            <button onClick={() => building.discardDownloads(job)}>Discard what has come</button>
          )}
        </div>
      )}
      {(isLast || busy) && <TaskStatus task={task} />}
      {refused && !busy && (
        <Notice tone="warning">
          Some files could not be downloaded. Try again, or save them yourself from this list.
        </Notice>
      )}
      <details open={refused || !packs.canKeep}>
        <summary>The files, to save by hand or take from a mirror</summary>
        <div class="stack">
          <SavedSources job={job} busy={busy} />
          <Field label="A mirror that has these files by name">
            <input
              type="url"
              placeholder="https://"
              value={building.mirror.value}
              onInput={({ currentTarget }) => (building.mirror.value = currentTarget.value)}
            />
          </Field>
        </div>
      </details>
    </div>
  );
}

/** Without a `build`, the user picks one. */
export function BuildPack({ build }: { build?: string }) {
  const [picked, setPicked] = useState(building.started.value?.build ?? "GRCh38");
  return (
    <>
      <p>
        This browser can build an exome pack from public files, once.{" "}
        {packs.canKeep && "The download goes on where it stopped, even after the page is closed. "}
        Nothing about a patient is sent.
      </p>
      {!build && (
        <div class="row">
          <Field label="Genome build">
            <Select value={picked} options={builds.map((one) => [one, one])} onChange={setPicked} />
          </Field>
        </div>
      )}
      <Builder build={build || picked} />
    </>
  );
}

export function Offers({ of }: { of: Offer[] }) {
  const task = useTask();
  const get = (offer: Offer) => task.run("Starting", (...how) => fetchOffer(offer, ...how));
  if (of.length === 0) return null;
  return (
    <>
      <div class="row">
        {of.map((offer) => (
          <button key={offer.file} disabled={!!task.running} onClick={() => get(offer)}>
            Get {describeOffer(offer)}
          </button>
        ))}
      </div>
      <TaskStatus task={task} />
    </>
  );
}

/** The shortest way to a pack, for a screen that needs one. `build` is empty if any will do. */
export function GetPack({ build = "" }: { build?: string }) {
  if (kiosk || packs.declined.value) {
    return (
      <p>
        Choose or add a {build} pack under <a href="#data">Data</a>.
      </p>
    );
  }
  const offered = newOffers().filter((offer) => !build || offer.build === build);
  if (offered.length > 0) return <Offers of={offered} />;
  return (
    <div class="stack">
      {(!build || builds.includes(build)) && <BuildPack build={build} />}
      <p>
        If a colleague has a {build} pack, you can <a href="#data">add a copy of theirs</a>.
      </p>
    </div>
  );
}

/** What a user should know of the reference data before giving the page a file. */
export function PackStatus() {
  const updates = kiosk ? [] : packs.entries.value.flatMap((pack) => updateOf(pack) ?? []);
  const damaged = [...packs.damaged.value, ...models.damaged.value];
  const isFetchable = !kiosk && !packs.declined.value && offers.value.length > 0;
  return (
    <>
      {damaged.map(({ name }) => (
        <Notice key={name} tone="warning" title={`${name} no longer opens`}>
          It is not used for scoring. <a href="#data">Data</a> says why.
        </Notice>
      ))}
      {updates.length > 0 && (
        <Notice title="A newer ClinVar is ready">
          <Offers of={updates} />
        </Notice>
      )}
      {!packs.active.value && isFetchable && (
        <p class="muted">
          With your first file, the page fetches the reference pack of its build, whole, from this
          address.
        </p>
      )}
      {packs.entries.value.length === 0 && !isFetchable && (
        <Notice title="You have no reference pack yet">
          Without one, varfed scores protein changes, and VCFs that VEP, SnpEff or bcftools has
          annotated, as the example is. For anything else, <a href="#data">add or build a pack</a>.
        </Notice>
      )}
    </>
  );
}

/** Fetches the packs that lie beside the page, before a kiosk gives up the network. */
export function KioskPacks({ onDone }: { onDone: () => void }) {
  const task = useTask();
  const stock = () =>
    task.run("Looking for reference packs", async (...how) => {
      await fetchEveryOffer(...how).catch((error: unknown) => {
        // A kiosk that has something to score with starts unattended.
        if (packs.entries.value.length === 0) throw error;
      });
      onDone();
    });
  useEffect(stock, []);
  return (
    <main class="stack">
      <TaskStatus task={task} />
      {!task.running && (
        <div class="row">
          <button onClick={stock}>Try again</button>
          <button onClick={onDone}>Start without a pack</button>
        </div>
      )}
    </main>
  );
}

/** Those of a study's packs that are here. Any other that lies beside the page is fetched. */
export function useStudyPacks(wanted: { fingerprint: string }[]) {
  const task = useTask();
  const isWanted = (print: string) => wanted.some(({ fingerprint }) => fingerprint === print);
  const here = packs.entries.value.filter(({ info }) => isWanted(info.referenceFingerprint));
  const lacking = offers.value.find(
    ({ referenceFingerprint: print }) =>
      isWanted(print) && here.every(({ info }) => info.referenceFingerprint !== print),
  );
  useEffect(() => {
    if (lacking) task.run("Starting", (...how) => fetchOffer(lacking, ...how));
  }, [lacking]);
  return { here, task };
}
