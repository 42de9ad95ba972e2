import { useState } from "preact/hooks";
import { chooseTranscripts, forgetTranscripts, transcripts } from "../data/library.ts";
import { OpenCase } from "../case/file.tsx";
import { PackStatus } from "../data/get.tsx";
import { Card, DropZone, Field, FileButton, TaskStatus, useTask } from "../ui/index.ts";
import { example, exampleCase } from "./example.ts";
import { begin, lockedCase } from "./open.ts";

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

export function Start({ open }: { open: (dropped: File[]) => void }) {
  if (lockedCase.value)
    return <OpenCase {...lockedCase.value} onClose={() => (lockedCase.value = null)} />;
  return (
    <div class="stack start">
      <div class="columns">
        <Card
          title="Score a file"
          actions={
            <>
              <button class="quiet" onClick={() => begin([example])}>
                Try an example
              </button>
              <button class="quiet" onClick={() => open(exampleCase)}>
                Try a family
              </button>
            </>
          }
        >
          <DropZone multiple label="Choose files" onFiles={open}>
            <strong>Drop a VCF, a table, a workbook or a BED file here</strong>
            <span class="muted">
              To rank the causes, add a phenopacket, a PED file or relatives' VCFs. A saved case
              opens here too.
            </span>
            <span class="muted">All is read on this machine, and is never sent or stored.</span>
          </DropZone>
        </Card>
        <Paste />
      </div>
      <PackStatus />
      <Transcripts />
      <p class="muted">For research use. A call is a prediction, not a clinical classification.</p>
    </div>
  );
}
