import type { Signal } from "@preact/signals";
import { useId, useRef, useState } from "preact/hooks";
import type { FoundTerm, Term } from "../../wasm/package/ranking.ts";
import { ontologies } from "../data/library.ts";
import { FileButton, TaskStatus, useTask } from "../ui/index.ts";
import { analysis, withRanking } from "./analysis.ts";
import { addOntology } from "./ontology.ts";
import { addTerms, excluded, observed, readingNotes, statedSex } from "./state.ts";

const mostFound = 8;

/** A phenopacket, or a list of ids and names. */
export async function addPhenotype(file: File) {
  const read = await withRanking((ranking) => ranking.readPhenotype(file));
  addTerms(read.observed, observed);
  addTerms(read.excluded, excluded);
  readingNotes.value = [...new Set([...readingNotes.value, ...read.notes])];
  statedSex.value = read.sex;
}

function Search({ onList }: { onList: (file: File) => void }) {
  const id = useId();
  const [typed, setTyped] = useState("");
  const [found, setFound] = useState({ of: "", terms: [] as FoundTerm[] });
  const [at, setAt] = useState(0);
  const latest = useRef(Promise.resolve(found));
  const terms = typed ? found.terms : [];

  function type(text: string) {
    setTyped(text);
    setAt(0);
    const searching = withRanking((ranking) => ranking.search(text, mostFound));
    const mine = searching.then((some) => ({ of: text, terms: some }));
    latest.current = mine;
    void mine.then((answer) => latest.current === mine && setFound(answer));
  }

  function take(term: Term | undefined, list: Signal<Term[]>) {
    if (!term) return;
    addTerms([term], list);
    setTyped("");
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      setAt(Math.max(Math.min(at + step, terms.length - 1), 0));
    }
    if (event.key === "Escape") setTyped("");
    // Enter waits for the answer to all that has been typed.
    if (event.key === "Enter" && typed)
      void latest.current.then((answer) =>
        take(answer.terms[at], event.shiftKey ? excluded : observed),
      );
  }

  function onPaste(event: ClipboardEvent) {
    const text = event.clipboardData?.getData("text").trim() ?? "";
    if (!/\n|HP[:_]\d[^]*HP[:_]\d/i.test(text)) return;
    event.preventDefault();
    onList(new File([text], "The pasted list"));
  }

  return (
    <div class="search">
      <input
        role="combobox"
        aria-label="Find a term"
        aria-expanded={terms.length > 0}
        aria-controls={id}
        aria-activedescendant={terms[at] && `${id}-${at}`}
        autocomplete="off"
        spellcheck={false}
        placeholder="Type a sign, or paste HPO ids"
        value={typed}
        onInput={({ currentTarget }) => type(currentTarget.value)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      <ul id={id} role="listbox" aria-label="Terms" hidden={terms.length === 0}>
        {terms.map((term, place) => (
          <li
            key={term.id}
            id={`${id}-${place}`}
            role="option"
            aria-selected={place === at}
            onClick={({ shiftKey }) => take(term, shiftKey ? excluded : observed)}
          >
            {term.name} <small>{term.wording === term.name ? term.id : term.wording}</small>
          </li>
        ))}
      </ul>
      {typed && found.of === typed && terms.length === 0 && <small>No term has those words.</small>}
    </div>
  );
}

function Terms({ list }: { list: Signal<Term[]> }) {
  const isExcluded = list === excluded;
  const action = isExcluded ? "Mark present" : "Mark absent";
  if (list.value.length === 0) return null;
  return (
    <>
      <small>{isExcluded ? "Looked for, and absent" : "Observed"}</small>
      <ul class="terms" aria-label={isExcluded ? "Excluded" : "Observed"}>
        {list.value.map((term) => (
          <li key={term.id}>
            <span title={term.id}>{term.name}</span>
            <button
              class="quiet"
              aria-label={`${action}: ${term.name}`}
              onClick={() => addTerms([term], isExcluded ? observed : excluded)}
            >
              {action}
            </button>
            <button
              class="quiet"
              aria-label={`Remove ${term.name}`}
              onClick={() => (list.value = list.value.filter((other) => other !== term))}
            >
              ×
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}

export function Phenotype() {
  const task = useTask();
  const read = (file: File) => task.run(`Reading ${file.name}`, () => addPhenotype(file));
  const added = ontologies.active.value;
  return (
    <section aria-label="Phenotype">
      <div class="row spread">
        <h3>Phenotype</h3>
        <FileButton label="Phenopacket or list" onFiles={([file]) => read(file)} />
      </div>
      <Search onList={read} />
      <Terms list={observed} />
      <Terms list={excluded} />
      <TaskStatus task={task} />
      <details>
        <summary>Human Phenotype Ontology {analysis.value?.ontology}</summary>
        <p>
          For a newer release, save hp.obo, phenotype.hpoa and genes_to_phenotype.txt from
          hpo.jax.org, and choose all three.
        </p>
        <div class="row">
          <FileButton
            multiple
            label="Add a release"
            onFiles={(files) =>
              task.run("Reading the release", (progress, signal) =>
                addOntology(files, progress, signal),
              )
            }
          />
          {added && (
            <button onClick={() => task.run("Removing", () => ontologies.remove(added.name))}>
              Use the built-in one
            </button>
          )}
        </div>
      </details>
    </section>
  );
}
