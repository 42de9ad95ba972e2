import type { Review } from "../../worker/classifications.ts";
import { className, count, Notice, plural, Select, sentence } from "../ui/index.ts";

type Relabel = (relabelled: Record<string, string>) => void;

const tones: Record<string, string> = { pathogenic: "danger", benign: "good" };

/** The text of a heading or a label, without the bytes by which the core knows it. */
export const textOf = (key: string) => key.split("\n")[0] ?? "";

function Meaning(props: Review["labels"][number] & { onChange: (meaning: string) => void }) {
  const { written, meaning } = props;
  const leftOut = meaning in tones ? "no label" : meaning;
  return (
    <label class={`meaning ${tones[meaning] ?? "neutral"}`}>
      <span class="unseen">Read "{textOf(written)}" as</span>
      <Select
        value={meaning}
        options={[
          ["pathogenic", "Pathogenic"],
          ["benign", "Benign"],
          [leftOut, "Left out"],
        ]}
        onChange={props.onChange}
      />
    </label>
  );
}

/** One change fixes the others as they are shown: what a number means depends on its company. */
const withChange = (labels: Review["labels"], changed: string, to: string) =>
  Object.fromEntries(
    labels.map(({ written, meaning }) => [written, written === changed ? to : meaning]),
  );

const Labels = ({ labels, onRelabel }: Review & { onRelabel: Relabel }) => (
  <div class="scrolls" tabIndex={0} role="group" aria-label="Labels">
    <table class="plain labels">
      <thead>
        <tr>
          <th>As written</th>
          <th class="number">Rows</th>
          <th>Read as</th>
        </tr>
      </thead>
      <tbody>
        {labels.map(({ written, rows, meaning }) => (
          <tr key={written}>
            <td>{textOf(written) || <span class="muted">(empty)</span>}</td>
            <td class="number">{count(rows)}</td>
            <td>
              <Meaning
                {...{ written, rows, meaning }}
                onChange={(to) => onRelabel(withChange(labels, written, to))}
              />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);

const Used = ({ classes }: Review) => (
  <table class="plain used">
    <thead>
      <tr>
        <th>Used</th>
        <th class="number">Pathogenic</th>
        <th class="number">Benign</th>
        <th class="number">Features</th>
      </tr>
    </thead>
    <tbody>
      {classes.map(({ name, pathogenic, benign, features }, index) => (
        <tr key={index}>
          <td>{className(name)}</td>
          <td class="number">{count(pathogenic)}</td>
          <td class="number">{count(benign)}</td>
          <td class="number">{count(features)}</td>
        </tr>
      ))}
    </tbody>
  </table>
);

const LeftOut = ({ leftOut }: Review) => (
  <table class="plain left-out">
    <thead>
      <tr>
        <th>Left out</th>
        <th class="number">Rows</th>
      </tr>
    </thead>
    <tbody>
      {leftOut.map(({ reason, rows, lines }) => (
        <tr key={reason}>
          <td>
            <details>
              <summary>{sentence(reason)}</summary>
              <small>
                {rows === 1 ? "Line" : "Lines"} {lines.join(", ")}
                {rows > lines.length && ` and ${count(rows - lines.length)} more`}
              </small>
            </details>
          </td>
          <td class="number">{count(rows)}</td>
        </tr>
      ))}
    </tbody>
  </table>
);

/** What reading the file came to. A class too small to train on `alone` still helps a study. */
export function Findings(props: { review: Review; alone: boolean; onRelabel: Relabel }) {
  const { review, alone } = props;
  const { classes, firstVariant, leftOut, notes, problem } = review;
  if (review.labels.length === 0) {
    return problem ? null : <Notice tone="warning">This file has no rows.</Notice>;
  }
  const used = classes.reduce((sum, { pathogenic, benign }) => sum + pathogenic + benign, 0);
  const warnings = classes.flatMap(({ name, tooFew, leaks }) =>
    [...(alone && tooFew ? [tooFew] : []), ...leaks].map((line) => `${className(name)}: ${line}.`),
  );
  return (
    <>
      {!problem && (
        <p class="rows-used">
          <strong>
            {count(used)} of {plural(review.rows, "row")} can be used.
          </strong>{" "}
          {firstVariant && (
            <span class="muted">
              The first is read as <code>{firstVariant}</code>.
            </span>
          )}
        </p>
      )}
      <div class="columns">
        <Labels {...review} onRelabel={props.onRelabel} />
        <div class="stack">
          {classes.length > 0 && <Used {...review} />}
          {leftOut.length > 0 && <LeftOut {...review} />}
        </div>
      </div>
      {warnings.length > 0 && <Notice tone="warning">{warnings.join("\n")}</Notice>}
      {notes.length > 0 && <Notice tone="neutral">{notes.join("\n")}</Notice>}
    </>
  );
}
