// Gene panels. They name no patient, so the browser keeps them for the next case.
import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import type { Panel } from "../../wasm/package/ranking.ts";
import { kiosk, onClear, storage } from "../kiosk.ts";
import { Field, FileButton, plural, Select, TaskStatus, useTask } from "../ui/index.ts";
import { inWorker } from "../workers.ts";
import { withRanking } from "./analysis.ts";
import { panel, readingNotes } from "./state.ts";

interface Kept {
  version: 1;
  panels: Panel[];
}

const settings = storage("localStorage");
const kept = () => (JSON.parse(settings?.getItem("panels") ?? "null") as Kept | null)?.panels ?? [];
const panels = signal(kept());
onClear(() => (panels.value = kept()));

/** Starts from what is stored, which another tab may have changed. */
function changePanels(name: string, added: Panel[]) {
  const before = kiosk || !settings ? panels.value : kept();
  const after = [...before.filter((other) => other.name !== name), ...added];
  after.sort((a, b) => a.name.localeCompare(b.name));
  if (!kiosk) settings?.setItem("panels", JSON.stringify({ version: 1, panels: after }));
  panels.value = after;
}

export function Panels() {
  const task = useTask();
  const [typed, setTyped] = useState({ name: "", genes: "" });
  const chosen = panel.value;
  const add = (file: File, name?: string) =>
    task.run(`Reading ${file.name}`, async (_, signal) => {
      const [sheet = file] = await inWorker((client) => client.spreadsheet.asText(file), signal);
      const read = await withRanking((ranking) => ranking.readPanel(sheet));
      readingNotes.value = [...new Set([...readingNotes.value, ...read.notes])];
      panel.value = { name: name ?? read.name, genes: read.genes };
      changePanels(panel.value.name, [panel.value]);
      setTyped({ name: "", genes: "" });
    });
  // A saved case brings its own panel, which may differ from the kept one of that name.
  const listed = [
    ...panels.value.filter(({ name }) => name !== chosen?.name),
    ...(chosen ? [chosen] : []),
  ];
  return (
    <section aria-label="Gene panel">
      <div class="row spread">
        <h3>Gene panel</h3>
        <FileButton label="List or PanelApp file" onFiles={([file]) => add(file)} />
      </div>
      <Select
        label="Genes to search"
        value={chosen?.name ?? ""}
        options={[
          ["", "All genes"],
          ...listed
            .toSorted((a, b) => a.name.localeCompare(b.name))
            .map(({ name, genes }) => [name, `${name} (${plural(genes.length, "gene")})`] as const),
        ]}
        onChange={(name) => (panel.value = listed.find((one) => one.name === name) ?? null)}
      />
      <details>
        <summary>Type a panel{chosen && ", or remove this one"}</summary>
        <Field label="Panel's name">
          <input
            autocomplete="off"
            value={typed.name}
            onInput={({ currentTarget }) => setTyped({ ...typed, name: currentTarget.value })}
          />
        </Field>
        <Field label="Its genes">
          <textarea
            rows={3}
            autocomplete="off"
            spellcheck={false}
            value={typed.genes}
            onInput={({ currentTarget }) => setTyped({ ...typed, genes: currentTarget.value })}
          />
        </Field>
        <div class="row">
          <button
            disabled={!typed.name.trim() || !typed.genes.trim()}
            onClick={() => add(new File([typed.genes], "the typed genes"), typed.name.trim())}
          >
            Keep the panel
          </button>
          {chosen && (
            <button onClick={() => (changePanels(chosen.name, []), (panel.value = null))}>
              Remove the chosen one
            </button>
          )}
        </div>
      </details>
      <TaskStatus task={task} />
    </section>
  );
}
