import { useState } from "preact/hooks";
import { OpenCase } from "../case/file.tsx";
import { PackStatus } from "../data/get.tsx";
import { Card, DropZone, Field } from "../ui/index.ts";
import { example, exampleCase, exampleLetter } from "./example.ts";
import { Lab } from "./lab.tsx";
import { lockedCase } from "./open.ts";

type Take = (files: File[]) => void;

function Paste({ begin }: { begin: Take }) {
  const [pasted, setPasted] = useState("");
  return (
    <Card
      title="Or paste variants"
      actions={
        <button class="quiet" onClick={() => setPasted(exampleLetter)}>
          Try a letter
        </button>
      }
    >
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

export function Start({ open, begin }: { open: Take; begin: Take }) {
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
        <Paste begin={begin} />
      </div>
      <PackStatus />
      <Lab />
      <p class="muted">For research use. A call is a prediction, not a clinical classification.</p>
    </div>
  );
}
