import { useEffect, useRef, useState } from "preact/hooks";
import type { Classifications, Review } from "../../worker/classifications.ts";
import { inWorker } from "../workers.ts";
import { GetPack } from "../data/get.tsx";
import { packs } from "../data/library.ts";
import { isKept } from "../data/shelf.ts";
import { choosePack, type Pack, type PackChoice } from "../data/offers.ts";
import { Card, DropZone, Field, groupName, Notice, Select } from "../ui/index.ts";
import { TaskStatus, useTask } from "../ui/index.ts";
import "./classifications.css";
import { Findings, textOf } from "./findings.tsx";

/** Rows that can be used, as the user has them on the screen. */
export interface Reviewed {
  given: Classifications;
  review: Review;
}

interface PickerProps {
  /** Null while there is no file, while it is being read, and when no row of it can be used. */
  onChange: (reviewed: Reviewed | null) => void;
  /** The text of a study's file. The features are then the study's, and not for choosing. */
  study?: string;
  /** The packs that the file may be read with, in place of any. */
  among?: Pack[];
  /** Shows the choices, and takes no change to them. */
  disabled?: boolean;
}

type Choices = Omit<Classifications, "pack"> & { withPack: boolean };

const usualChoices = (file: File): Choices => ({
  file,
  label: "",
  patient: "",
  ignore: [],
  withPack: true,
});

function Columns(props: {
  sheets: File[];
  choices: Choices;
  review?: Review;
  offersPack: boolean;
  onChange: (choices: Choices) => void;
}) {
  const { sheets, choices, review, onChange } = props;
  const column = (key: "label" | "patient", none: string) => {
    const found = choices[key] || review?.[key] || "";
    const names = [...new Set([found, ...(review?.columns ?? [])])].filter(Boolean);
    const unset = key === "patient" && choices.patient ? true : !found;
    return (
      <Select
        value={found}
        options={[
          ...(unset ? [["", none] as const] : []),
          ...names.map((n) => [n, textOf(n)] as const),
        ]}
        onChange={(name) =>
          onChange({
            ...choices,
            [key]: name,
            ignore: [],
            ...(key === "label" && { relabelled: {} }),
          })
        }
      />
    );
  };
  const noun = review?.isVcf ? "INFO key" : "column";
  return (
    <div class="row">
      {sheets.length > 1 && (
        <Field label="Sheet">
          <Select
            value={String(sheets.indexOf(choices.file))}
            options={sheets.map(({ name }, index) => [String(index), name])}
            onChange={(index) => onChange(usualChoices(sheets[Number(index)] as File))}
          />
        </Field>
      )}
      {props.offersPack && (
        <Field label="Features come from">
          <Select
            value={choices.withPack ? "pack" : "file"}
            options={[
              ["pack", "The pack, by each variant's position"],
              ["file", "The file's own columns or annotations"],
            ]}
            onChange={(from) => onChange({ ...choices, withPack: from === "pack", ignore: [] })}
          />
        </Field>
      )}
      {review && (
        <>
          <Field label={`Classification ${noun}`}>{column("label", "Choose one")}</Field>
          <Field label={`Patient ${noun}`}>{column("patient", "None")}</Field>
        </>
      )}
    </div>
  );
}

function Groups(props: { review: Review; ignore: string[]; onChange: (ignore: string[]) => void }) {
  const { review, ignore } = props;
  // A table's column that cannot be read has made no group, and must still be there to untick.
  const unread = review.problem && review.labels.length > 0 && !review.firstVariant;
  const found = unread
    ? review.columns.filter((name) => name !== review.label)
    : review.classes.flatMap(({ groups }) => groups);
  const shown = (name: string) => textOf(groupName(name, review.columns));
  const names = [...new Set([...found, ...ignore])].sort((a, b) =>
    shown(a).localeCompare(shown(b)),
  );
  if (names.length === 0) return null;
  const toggle = (name: string) =>
    props.onChange(ignore.includes(name) ? ignore.filter((n) => n !== name) : [...ignore, name]);
  return (
    <fieldset class="groups">
      <legend>Feature groups to learn from</legend>
      {names.map((name) => (
        <label key={name}>
          <input type="checkbox" checked={!ignore.includes(name)} onChange={() => toggle(name)} />
          {shown(name)}
        </label>
      ))}
    </fieldset>
  );
}

/** Loads a lab's classifications, lets the user confirm how they are read, and shows the result. */
export function ClassificationsPicker(props: PickerProps) {
  const { onChange, study, disabled, among } = props;
  const task = useTask();
  const [sheets, setSheets] = useState<File[]>([]);
  const [choices, setChoices] = useState<Choices>();
  const [review, setReview] = useState<Review>();
  const [choice, setChoice] = useState<PackChoice>();
  // Work that is under way keeps its pack, whatever happens on the Data screen meanwhile.
  const held = useRef("");
  const usable = among ?? [packs.active.value, ...packs.entries.value];
  if (!disabled) held.current = usable.map((one) => one && `${one.name} ${isKept(one)}`).join();

  function choose(next?: Choices) {
    onChange(null);
    if (next?.file !== choices?.file || next?.withPack !== choices?.withPack) setReview(undefined);
    setChoices(next);
    if (!next) task.cancel();
  }

  const open = ([file]: [File, ...File[]]) =>
    task.run(`Opening ${file.name}`, async (_, signal) => {
      const found = await inWorker((client) => client.spreadsheet.asText(file), signal);
      setSheets(found);
      choose(usualChoices(found[0] as File));
    });

  useEffect(() => {
    if (!choices) return;
    const { withPack, ...rest } = choices;
    onChange(null);
    task.run(`Reading ${rest.file.name}`, async (progress, signal) => {
      const chosen = await choosePack(rest.file, progress, signal, among);
      setChoice(chosen);
      const given = { ...rest, pack: withPack ? (chosen.pack?.file ?? null) : null };
      const reading = inWorker((client) => client.classifications.review(given, study), signal);
      const read = await reading.catch((error: unknown) => {
        if (!signal.aborted) setReview(undefined);
        throw error;
      });
      setReview(read);
      const hasRows = read.classes.some(({ pathogenic, benign }) => pathogenic + benign > 0);
      if (hasRows) onChange({ given, review: read });
    });
  }, [choices, held.current, study]);

  if (!choices) {
    return (
      <Card title="Your classifications">
        <DropZone label="Choose classifications" disabled={disabled} onFiles={open}>
          <strong>Drop a table, a workbook or a VCF of classified variants here</strong>
          <span class="muted">
            It needs each variant's position and alleles, and a classification such as "Likely
            pathogenic", "LB" or class 1 to 5. The file is read on this machine, and is never sent
            or stored.
          </span>
        </DropZone>
        <TaskStatus task={task} />
      </Card>
    );
  }
  const needsPack =
    choice && !among && (choice.pack ? choice.lacking !== null && !!task.error : review?.needsPack);
  const another = (
    <button disabled={disabled} onClick={() => choose()}>
      Use another file
    </button>
  );
  return (
    <Card title={`Your classifications: ${choices.file.name}`} actions={another}>
      <fieldset class="stack classifications" disabled={disabled} aria-busy={!!task.running}>
        <Columns
          {...{ sheets, choices, review }}
          offersPack={!!choice?.pack && study === undefined}
          onChange={choose}
        />
        {needsPack && (
          <Notice tone="warning">
            <p>
              These variants need reference data, from which their features are made. A model
              trained on a table's own columns cannot score a patient's variants.
            </p>
            <GetPack build={choice.lacking ?? ""} />
          </Notice>
        )}
        {review?.problem && <Notice tone="danger">{review.problem}</Notice>}
        {review && (
          <Findings
            review={review}
            alone={study === undefined}
            onRelabel={(relabelled) => choose({ ...choices, relabelled })}
          />
        )}
        {review && study === undefined && (
          <Groups
            review={review}
            ignore={choices.ignore}
            onChange={(ignore) => choose({ ...choices, ignore })}
          />
        )}
      </fieldset>
      <TaskStatus task={{ ...task, cancel: () => choose() }} />
    </Card>
  );
}
