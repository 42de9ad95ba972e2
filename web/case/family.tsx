import { useEffect, useState } from "preact/hooks";
import type { Person } from "../../wasm/package/ranking.ts";
import { openInput } from "../score/pool.ts";
import { asked, files, run, score, warmPool } from "../score/session.ts";
import { FileButton, PickAndAdd, Select, sentence, TaskStatus, useTask } from "../ui/index.ts";
import { analysis, showsProband, withRanking } from "./analysis.ts";
import { chosenFamily, family, probandFirst, readingNotes, shortlist } from "./state.ts";
import { unnamedSample, type Relative } from "./state.ts";

type Sample = Pick<Relative, "file" | "sample">;

/** With more samples than this, the rest are picked from one list. */
const mostListed = 8;
/** The arrow keys give each role that they pass, so the one that changes the patient is last. */
const roles = ["mother", "father", "sibling", "relative", "proband"] as const;
const same = (a: Sample, b: Sample) => a.file === b.file && a.sample === b.sample;

/** A file that cannot be read has none here, and says why when it is scored. */
async function samplesIn(some: File[]): Promise<Sample[]> {
  const found: Sample[] = [];
  for (const file of some) {
    using input = openInput(await warmPool(), file);
    const names = await input.opening.then((opened) => opened.samples()).catch(() => null);
    for (const sample of names?.length === 0 ? [unnamedSample] : (names ?? []))
      found.push({ file, sample });
  }
  return found;
}

/** The people of a PED file who are among the samples of the patient's files. */
export async function readFamily(ped: File): Promise<Relative[]> {
  const samples = await samplesIn(files.value);
  const names = [...new Set(samples.map(({ sample }) => sample))];
  const read = await withRanking((ranking) => ranking.readPed(ped, names));
  readingNotes.value = [...new Set([...readingNotes.value, ...read.notes])];
  return read.family.flatMap((person) =>
    samples
      .filter(({ sample }) => sample === person.sample)
      .map(({ file }) => ({ ...person, file })),
  );
}

/** The table then shows the proband. */
export function setFamily(people: Relative[]): void {
  const [was] = family.value;
  const ordered = probandFirst(people);
  const [proband] = ordered;
  if (!proband) return;
  if (was && was.sample !== proband.sample && shortlist.value.length > 0) {
    if (
      !confirm(`The shortlist is of ${was.sample}. Empty it, and go on with ${proband.sample}?`)
    ) {
      chosenFamily.value = [...family.value];
      return;
    }
    shortlist.value = [];
  }
  chosenFamily.value = ordered;
  const sample = proband.sample === unnamedSample ? "" : proband.sample;
  if (
    run.value
      ? !showsProband(run.value)
      : asked.value?.file !== proband.file || asked.value.sample !== sample
  )
    score(proband.file, sample);
}

/** One person's two files share a role. */
const isRival = (other: Relative, one: Sample, role: string) =>
  other.role === role && other.sample !== one.sample && !["sibling", "relative"].includes(role);

function giveRole(one: Sample, role: Person["role"] | "") {
  const others = family.value.filter((other) => !same(other, one) && !isRival(other, one, role));
  setFamily(role ? [...others, { ...one, role }] : others);
}

function Member({ one, inFile }: { one: Sample; inFile: boolean }) {
  const person = family.value.find((other) => same(other, one));
  const change = (part: Partial<Person>) =>
    (chosenFamily.value = family.value.map((other) =>
      other.sample === one.sample ? { ...other, ...part } : other,
    ));
  const shown = analysis.value?.family.find(({ sample }) => sample === one.sample);
  const isOnlyProband = person?.role === "proband" && family.value[1]?.role !== "proband";
  const isParent = person?.role === "mother" || person?.role === "father";
  const offered = roles.filter(
    (role) => role === "proband" || !family.value.some((other) => isRival(other, one, role)),
  );
  return (
    <fieldset class="member">
      <legend>
        {one.sample} {inFile && <small>in {one.file.name}</small>}
      </legend>
      <Select
        label={`Role of ${one.sample}`}
        value={person?.role ?? ""}
        options={
          isOnlyProband
            ? [["proband", "Proband"]]
            : [["", "Not in the family"], ...offered.map((role) => [role, sentence(role)] as const)]
        }
        onChange={(role) => giveRole(one, role)}
      />
      {person && !isParent && (
        <Select
          label={`Sex of ${one.sample}`}
          value={person.sex ?? "unknown"}
          options={[
            ["unknown", shown && shown.sex !== "unknown" ? `Seems ${shown.sex}` : "Sex not stated"],
            ["female", "Female"],
            ["male", "Male"],
          ]}
          onChange={(sex) => change({ sex })}
        />
      )}
      {person && person.role !== "proband" && (
        <Select
          label={`Health of ${one.sample}`}
          value={person.status ?? shown?.status ?? "unaffected"}
          options={[
            ["unaffected", "Unaffected"],
            ["affected", "Affected"],
            ["unknown", "Not known"],
          ]}
          onChange={(status) => change({ status })}
        />
      )}
    </fieldset>
  );
}

export function Family() {
  const task = useTask();
  const [samples, setSamples] = useState<Sample[]>([]);
  useEffect(() => void samplesIn(files.value).then(setSamples), [files.value]);
  const isMember = (one: Sample) => family.value.some((other) => same(other, one));
  const isLong = samples.length > mostListed;
  const name = ({ file, sample }: Sample) =>
    files.value.length > 1 ? `${sample} in ${file.name}` : sample;
  const add = (chosen: File[]) =>
    task.run("Reading the family", async () => {
      files.value = [...files.value, ...chosen.filter((file) => !isPed(file))];
      for (const ped of chosen.filter(isPed)) setFamily(await readFamily(ped));
    });
  return (
    <section aria-label="Family">
      <div class="row spread">
        <h3>Family</h3>
        <FileButton multiple label="PED or relatives' VCFs" onFiles={add} />
      </div>
      {(isLong ? samples.filter(isMember) : samples).map((one) => (
        <Member key={name(one)} one={one} inFile={files.value.length > 1} />
      ))}
      {isLong && (
        <PickAndAdd
          label="Add a relative"
          options={samples.flatMap((one, at) =>
            isMember(one) ? [] : [[`${at}`, name(one)] as const],
          )}
          onAdd={(at) => giveRole(samples[Number(at)] as Sample, "relative")}
        />
      )}
      <TaskStatus task={task} />
    </section>
  );
}

export const isPed = (file: File) => /\.(ped|fam)(\.txt)?$/i.test(file.name);
