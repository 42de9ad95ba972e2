// What a lab gives the page once, for every patient: its transcripts and its classifications.
import { useEffect, useState } from "preact/hooks";
import type { FileRef } from "../../worker/files.ts";
import type { LabReview } from "../../worker/scoring.ts";
import { chooseTranscripts, forgetTranscripts, labSheets, transcripts } from "../data/library.ts";
import { choosePack } from "../data/offers.ts";
import { isKept } from "../data/shelf.ts";
import { Card, FileButton, Lines, plural, TaskStatus, useTask } from "../ui/index.ts";
import type { ReportProgress } from "../ui/task.tsx";
import { inWorker } from "../workers.ts";

function Transcripts() {
  const task = useTask();
  const chosen = transcripts.value;
  const choose = ([file]: [File, ...File[]]) =>
    task.run(`Reading ${file.name}`, (_, signal) => chooseTranscripts(file, signal));
  return (
    <>
      <div class="row spread">
        Genes are reported on{" "}
        {chosen ? `the transcripts of ${chosen.name}.` : "their MANE or canonical transcripts."}
        {chosen ? (
          <button onClick={forgetTranscripts}>Use the usual ones</button>
        ) : (
          <FileButton label="Use the lab's list" onFiles={choose} />
        )}
      </div>
      <TaskStatus task={task} />
    </>
  );
}

/** Reads a sheet against the pack of its build. */
async function reviewOf(ref: FileRef, progress: ReportProgress, signal: AbortSignal) {
  const sheet = ref instanceof File ? ref : await ref.getFile();
  const { pack } = await choosePack(sheet, progress, signal);
  return inWorker(({ scoring }) => scoring.reviewLab(sheet, pack?.file ?? null), signal);
}

/** Of a workbook, the first sheet that holds classifications is used. */
async function adoptSheet(file: File, progress: ReportProgress, signal: AbortSignal) {
  const sheets = await inWorker(({ spreadsheet }) => spreadsheet.asText(file), signal);
  let refusal: unknown;
  for (const sheet of sheets) {
    const review = await reviewOf(sheet, progress, signal).catch((error: unknown) => {
      refusal ??= error;
    });
    if (!review) continue;
    const older = labSheets.entries.value;
    const entry = await labSheets.lend(sheet);
    // A lab that keeps its sheet means to keep the new edition.
    if (older.some(isKept)) await labSheets.keep(entry, progress, signal);
    for (const { name } of older) await labSheets.remove(name);
    return review;
  }
  throw refusal;
}

function Review({ classes, notes, contradicted }: LabReview) {
  return (
    <>
      <p role="status">
        It has {plural(classes, "variant")}. ClinVar now contradicts {contradicted.length || "none"}{" "}
        of them{contradicted.length > 0 ? ":" : ", as far as the pack shows."}
      </p>
      <Lines of={contradicted} />
      {notes.length > 0 && (
        <details>
          <summary>Rows that were left out</summary>
          <Lines of={notes} />
        </details>
      )}
    </>
  );
}

function Classifications() {
  const task = useTask();
  const [review, setReview] = useState<LabReview>();
  const sheet = labSheets.active.value;
  useEffect(() => void (sheet ?? setReview(undefined)), [sheet]);
  const choose = ([file]: [File, ...File[]]) =>
    task.run(`Reading ${file.name}`, async (...watch) =>
      setReview(await adoptSheet(file, ...watch)),
    );
  const chooser = (label: string) => <FileButton label={label} onFiles={choose} />;
  return (
    <>
      {sheet ? (
        <div class="row spread">
          <span>
            Results show your classes from {sheet.name}, which is{" "}
            {isKept(sheet) ? "kept in this browser" : "used for this visit only"}.
          </span>
          <div class="row">
            <button
              onClick={() =>
                task.run("Comparing", async (...watch) =>
                  setReview(await reviewOf(sheet.file, ...watch)),
                )
              }
            >
              Compare with ClinVar
            </button>
            {labSheets.canKeep && !isKept(sheet) && (
              <button
                title="The whole sheet is stored on this computer, unencrypted."
                onClick={() => task.run("Keeping", (...watch) => labSheets.keep(sheet, ...watch))}
              >
                Keep the sheet
              </button>
            )}
            {chooser("Replace the sheet")}
            <button onClick={() => task.run("Removing", () => labSheets.remove(sheet.name))}>
              Remove the sheet
            </button>
          </div>
        </div>
      ) : (
        <div class="row spread">
          Results can show how your lab has classified each variant before.
          {chooser("Use the lab's classifications")}
        </div>
      )}
      <TaskStatus task={task} />
      {sheet && review && <Review {...review} />}
    </>
  );
}

export const Lab = () => (
  <Card title="Your lab">
    <Transcripts />
    <Classifications />
  </Card>
);
