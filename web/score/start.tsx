import { useState } from "preact/hooks";
import {
  chooseTranscripts,
  forgetTranscripts,
  models,
  packs,
  transcripts,
} from "../data/library.ts";
import { PackStatus } from "../data/get.tsx";
import { Card, DropZone, Field, FileButton, Notice, TaskStatus, useTask } from "../ui/index.ts";
import { example } from "./example.ts";
import { files, score, warmPool } from "./session.ts";

function begin(chosen: File[]) {
  files.value = chosen;
  if (chosen[0]) score(chosen[0]);
}

/** Packs and models among the files are put to use, and workbooks become their sheets. */
async function sortOut(dropped: File[]): Promise<File[]> {
  const { reader } = await warmPool();
  const inputs: File[] = [];
  for (const file of dropped) {
    if (file.name.endsWith(".vfpack")) await packs.lend(file);
    else if (file.name.endsWith(".vfmodel")) await models.lend(file);
    else if (!/\.(tbi|csi|idx)$/.test(file.name) || dropped.length === 1) {
      inputs.push(...(await reader.spreadsheet.asText(file)));
    }
  }
  return inputs;
}

function Paste() {
  const [pasted, setPasted] = useState("");
  return (
    <Card title="Or paste variants">
      <Field label="One a line, a table, or text from a report">
        <textarea
          class="mono"
          rows={6}
          autocomplete="off"
          spellcheck={false}
          value={pasted}
          placeholder={"TP53 R175H\nNM_000492.4:c.1521_1523del\nchr17:43106487 A>C"}
          onInput={({ currentTarget }) => setPasted(currentTarget.value)}
        />
      </Field>
      <div class="row">
        <button
          disabled={!pasted.trim()}
          onClick={() => begin([new File([pasted], "Pasted variants")])}
        >
          Score these
        </button>
      </div>
    </Card>
  );
}

function Transcripts() {
  const task = useTask();
  const chosen = transcripts.value;
  const choose = ([file]: [File, ...File[]]) =>
    task.run(`Reading ${file.name}`, (_, signal) => chooseTranscripts(file, signal));
  return (
    <>
      <div class="row muted">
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

export function Start() {
  const task = useTask();
  const open = (dropped: File[]) =>
    task.run("Opening", async (_, signal) => {
      const inputs = await sortOut(dropped);
      signal.throwIfAborted();
      begin(inputs);
    });
  return (
    <div class="stack start">
      <div class="columns">
        <Card
          title="Score a file"
          actions={
            <button class="quiet" onClick={() => begin([example])}>
              Try an example
            </button>
          }
        >
          <DropZone multiple label="Choose files" onFiles={open}>
            <strong>Drop a VCF, a table, a workbook or a BED file here</strong>
            <span class="muted">It is read on this machine, and is never sent or stored.</span>
          </DropZone>
        </Card>
        <Paste />
      </div>
      <TaskStatus task={task} />
      <PackStatus />
      <Transcripts />
      <p class="muted">For research use. A call is a prediction, not a clinical classification.</p>
    </div>
  );
}
