// A protein's two pictures: what its relatives have near one residue, and every missense change.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Detail, MissenseScores } from "../../worker/results.ts";
import { count, Field, TaskStatus, useTask } from "../ui/index.ts";
import "./protein.css";
import type { Run } from "./session.ts";
import { CallBadge, scoreText } from "./words.tsx";

/** Like ones together: small, aliphatic, aromatic, polar, acidic, basic. */
const residues = Array.from("GPACVLIMFWYSTNQDEHKR");

const percent = (share: number) =>
  share === 0 ? "none" : share < 0.005 ? "under 1%" : `${Math.round(100 * share)}%`;

export function ProfileFigure({ columns, position, alt }: NonNullable<Detail["profile"]>) {
  const [left, top, width, height] = [16, 16, 22, 11];
  const here = columns.find((column) => column.position === position);
  if (!here) return null;
  const x = (at: number) => left + (at - (columns[0]?.position ?? 0)) * width;
  const y = (residue: string) => top + residues.indexOf(residue) * height;
  const bottom = top + residues.length * height;
  const isMissense = residues.includes(alt) && alt !== here.residue;
  const summary =
    `Of related proteins, ${percent(here.shares[here.residue] ?? 0)} have ${here.residue} here` +
    (isMissense ? `, and ${percent(here.shares[alt] ?? 0)} have ${alt}.` : ".");
  return (
    <>
      <svg
        class="profile-figure"
        viewBox={`0 0 360 ${bottom + 14}`}
        role="img"
        aria-label={summary}
      >
        {residues.map((residue) => (
          <text key={residue} x={left / 2} y={y(residue) + height - 2}>
            {residue}
          </text>
        ))}
        {columns.map((column) => (
          <g key={column.position} class={column === here ? "here" : undefined}>
            <text x={x(column.position) + width / 2} y={top - 5}>
              {column.residue}
            </text>
            {residues.map((residue) => (
              <rect
                key={residue}
                class="share"
                x={x(column.position) + 0.5}
                y={y(residue) + 0.5}
                width={width - 1}
                height={height - 1}
                // A residue that one relative in a hundred has must still show.
                fill-opacity={0.05 + 0.95 * Math.cbrt(column.shares[residue] ?? 0)}
              />
            ))}
          </g>
        ))}
        <rect class="frame" x={x(position)} y={top} width={width} height={bottom - top} />
        {isMissense && (
          <rect class="alt" x={x(position)} y={y(alt)} width={width} height={height} />
        )}
        <text x={x(position) + width / 2} y={bottom + 12}>
          {count(position)}
        </text>
      </svg>
      <small>
        {summary} The human sequence runs along the top, and a stronger colour is a commoner
        residue.
      </small>
    </>
  );
}

const stripLength = 250;
const calls = ["tolerated", "uncertain", "damaging"] as const;

function Strip(props: {
  first: number;
  scores: MissenseScores[];
  chosen: number;
  onChoose: (position: number) => void;
}) {
  const { first, scores, chosen } = props;
  const [left, width, height] = [14, 4, 7];
  const bottom = residues.length * height;
  const x = (position: number) => left + (position - first) * width;
  const cellsOf = (call: string) =>
    scores.flatMap((column, at) =>
      residues.map((residue, row) =>
        column[residue]?.[1] === call
          ? `M${x(first + at)} ${row * height}h${width}v${height}h-${width}z`
          : "",
      ),
    );
  const last = first + scores.length - 1;
  const whole = left + stripLength * width;
  function choose(event: MouseEvent & { currentTarget: Element }) {
    const box = event.currentTarget.getBoundingClientRect();
    const at = Math.floor((((event.clientX - box.left) / box.width) * whole - left) / width);
    props.onChoose(Math.min(Math.max(first + at, first), last));
  }
  return (
    <svg
      viewBox={`0 0 ${whole} ${bottom + 14}`}
      role="img"
      aria-label={`Calls for residues ${count(first)} to ${count(last)}`}
      onClick={choose}
    >
      {residues.map((residue, row) => (
        <text key={residue} class="letter" x={left / 2} y={(row + 1) * height - 1}>
          {residue}
        </text>
      ))}
      {calls.map((call) => (
        <path key={call} class={call} d={cellsOf(call).join("")} />
      ))}
      {scores.map(
        (_, at) =>
          at % 25 === 0 && (
            <text key={at} x={x(first + at)} y={bottom + 11}>
              {count(first + at)}
            </text>
          ),
      )}
      {chosen >= first && chosen <= last && (
        <rect class="frame" x={x(chosen) - 1} y={0.5} width={width + 2} height={bottom} />
      )}
    </svg>
  );
}

type Protein = NonNullable<Detail["protein"]>;

function MissenseMap(props: { run: Run; protein: Protein; onClose: () => void }) {
  const { gene, transcript, sequence, position } = props.protein;
  const dialog = useRef<HTMLDialogElement>(null);
  const task = useTask();
  const [strips, setStrips] = useState<MissenseScores[][]>([]);
  const [chosen, setChosen] = useState(position || 1);
  useEffect(() => {
    dialog.current?.showModal();
    task.run("Scoring every change", async (progress, signal) => {
      for (let first = 0; first < sequence.length && !signal.aborted; first += stripLength) {
        const strip = await props.run.results.missenseScores(props.protein, first, stripLength);
        setStrips((earlier) => [...earlier, strip]);
        progress((first + stripLength) / sequence.length);
      }
    });
  }, []);
  const column = strips[Math.floor((chosen - 1) / stripLength)]?.[(chosen - 1) % stripLength] ?? {};
  const title = `Every missense change in ${gene}`;
  return (
    <dialog
      ref={dialog}
      class="missense-map"
      aria-label={title}
      onClose={props.onClose}
      // Escape is to close this alone, and not the panel behind it.
      onKeyDown={(event) => event.stopPropagation()}
    >
      <div class="title">
        <h2>{title}</h2>
        <button onClick={() => dialog.current?.close()}>Close the map</button>
      </div>
      <p class="muted">
        {transcript && `${transcript}, `}
        {count(sequence.length)} residues. Each row is a new residue. Click a position, or type it,
        to read its scores.
      </p>
      <p>
        {calls.map((call) => (
          <span key={call} class={`key ${call}`}>
            {call}
          </span>
        ))}
        <span class="muted">Blank: the protein's own residue, or no score</span>
      </p>
      <TaskStatus task={task} />
      <div class="body">
        <div class="strips" tabIndex={0} role="group" aria-label="The map">
          {strips.map((scores, at) => (
            <Strip
              key={at}
              first={at * stripLength + 1}
              {...{ scores, chosen }}
              onChoose={setChosen}
            />
          ))}
        </div>
        <div>
          <Field label="Residue">
            <input
              type="number"
              min={1}
              max={sequence.length}
              value={chosen || ""}
              onInput={(event) => setChosen(event.currentTarget.valueAsNumber || 0)}
            />
          </Field>
          <table>
            <tbody>
              {residues.map((residue) => {
                const [score, call] = column[residue] ?? [];
                return (
                  call && (
                    <tr key={residue}>
                      <th scope="row">{`${sequence[chosen - 1] ?? ""}${chosen}${residue}`}</th>
                      <td>{scoreText(score ?? null)}</td>
                      <td>
                        <CallBadge call={call} />
                      </td>
                    </tr>
                  )
                );
              })}
            </tbody>
          </table>
        </div>
      </div>
    </dialog>
  );
}

export function MissenseMapButton({ run, protein }: { run: Run; protein: Protein }) {
  const [open, setOpen] = useState(false);
  return (
    <div>
      <button onClick={() => setOpen(true)}>Map of {protein.gene}'s missense changes</button>
      {open && <MissenseMap {...{ run, protein }} onClose={() => setOpen(false)} />}
    </div>
  );
}
