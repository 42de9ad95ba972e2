import type { Review } from "../../worker/classifications.ts";
import { Badge, className, count, Notice, plural, sentence } from "../ui/index.ts";

function Meaning({ of }: { of: string }) {
  if (of === "pathogenic") return <Badge tone="danger">Pathogenic</Badge>;
  if (of === "benign") return <Badge tone="good">Benign</Badge>;
  return <span class="muted">Left out: {of}</span>;
}

const Labels = ({ labels }: Review) => (
  <div class="scrolls" tabIndex={0} role="group" aria-label="How the labels are read">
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
            <td>{written || <span class="muted">(empty)</span>}</td>
            <td class="number">{count(rows)}</td>
            <td>
              <Meaning of={meaning} />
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
export function Findings({ review, alone }: { review: Review; alone: boolean }) {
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
        <Labels {...review} />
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
