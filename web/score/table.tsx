import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
} from "@tanstack/virtual-core";
import { useEffect, useLayoutEffect, useMemo, useReducer, useRef, useState } from "preact/hooks";
import type { Query, Row, View } from "../../worker/results.ts";
import { count } from "../ui/index.ts";
import { tableColumns, type Drawn } from "./columns.tsx";
import { change } from "./filters.tsx";
import { latestOnly } from "./latest.ts";
import { selected, type Run } from "./session.ts";
import "./table.css";

const rowHeight = 28;
/** Browsers cannot scroll an element as tall as millions of rows. */
const pageRows = 100_000;

function useVirtualRows(rows: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const [, redraw] = useReducer((turn: number) => turn + 1, 0);
  const options = {
    count: rows,
    overscan: 8,
    scrollMargin: rowHeight,
    scrollPaddingStart: rowHeight,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    onChange: () => redraw(undefined),
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLDivElement, Element>(options));
  virtualizer.setOptions({ ...virtualizer.options, count: rows });
  useLayoutEffect(() => virtualizer._didMount(), []);
  useLayoutEffect(() => virtualizer._willUpdate());
  return { scroller, virtualizer };
}

/** Fetches the view's rows around places `first` to `last`, and gives those that have come. */
function useRows({ results }: Run, view: View, first: number, last: number) {
  const [fetched, setFetched] = useState({ view, first: 0, rows: view.top });
  const held = fetched.view === view ? fetched : { first: 0, rows: view.top };
  const wanted = useRef({ view, first, last });
  wanted.current = { view, first, last };
  const fetchRows = useMemo(
    () =>
      latestOnly(async () => {
        const asked = wanted.current;
        const from = Math.max(asked.first - 60, 0);
        const rows = await results.rows(from, asked.last - from + 60);
        setFetched({ view: asked.view, first: from, rows });
      }),
    [results],
  );
  const lacking = first < held.first || last >= held.first + held.rows.length;
  useEffect(() => void (lacking && fetchRows()), [lacking, view, first, last]);
  return (place: number): Row | undefined => held.rows[place - held.first];
}

function Heading({ columns, query }: { columns: Drawn[]; query: Query }) {
  return (
    <div role="row" class="heading" aria-rowindex={1}>
      {columns.map(({ name: order, id, title, description, sortable, falls }) => {
        const sorted = order === query.order;
        const direction = falls === query.reversed ? "ascending" : "descending";
        const sort = () => change({ order, reversed: sorted && !query.reversed });
        return (
          <div
            key={order}
            role="columnheader"
            class={id}
            aria-sort={sorted ? direction : undefined}
          >
            {sortable ? (
              <button title={description} onClick={sort}>
                {title}
              </button>
            ) : (
              title
            )}
          </div>
        );
      })}
    </div>
  );
}

function Pager({
  rows,
  first,
  onMove,
}: {
  rows: number;
  first: number;
  onMove: (place: number) => void;
}) {
  return (
    <div class="row pager">
      <button disabled={first === 0} onClick={() => onMove(first - pageRows)}>
        Previous
      </button>
      <span>
        Rows {count(first + 1)} to {count(Math.min(first + pageRows, rows))}
      </span>
      <button disabled={first + pageRows >= rows} onClick={() => onMove(first + pageRows)}>
        Next
      </button>
    </div>
  );
}

function placeAfter(key: string, place: number): number | undefined {
  const steps = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: 15,
    PageUp: -15,
    Home: -Infinity,
    End: Infinity,
  };
  return key in steps ? place + steps[key as keyof typeof steps] : undefined;
}

export function Table({ run, view }: { run: Run; view: View & { query: Query } }) {
  const columns = tableColumns(run.columns, view.filled);
  const [cursor, setCursor] = useState({ query: view.query, place: 0, follow: false });
  const place = cursor.query === view.query ? cursor.place : 0;
  const first = place - (place % pageRows);
  const { scroller, virtualizer } = useVirtualRows(Math.min(view.rows - first, pageRows));
  const places = virtualizer.getVirtualItems().map(({ index }) => first + index);
  const rowAt = useRows(run, view, places[0] ?? 0, places.at(-1) ?? -1);
  const moveTo = (to: number, follow = selected.value !== null) =>
    setCursor({ query: view.query, place: Math.max(Math.min(to, view.rows - 1), 0), follow });

  useLayoutEffect(() => virtualizer.scrollToIndex(place - first), [place, view.query]);
  // An open panel follows the cursor, as soon as the row under it has been fetched.
  const row = rowAt(place);
  useEffect(() => {
    if (!row || !cursor.follow || cursor.query !== view.query) return;
    selected.value = row;
    setCursor({ ...cursor, follow: false });
  }, [cursor, row]);

  function onKeyDown(event: KeyboardEvent) {
    const to = placeAfter(event.key, place);
    if (event.target !== scroller.current || (to === undefined && event.key !== "Enter")) return;
    event.preventDefault();
    moveTo(to ?? place, to === undefined || undefined);
  }

  return (
    <div class="table" style={{ "--further": columns.filter(({ id }) => id === "further").length }}>
      <div
        ref={scroller}
        role="grid"
        tabIndex={0}
        aria-label="Results. Arrow keys move, and Enter opens a variant."
        aria-rowcount={view.rows + 1}
        aria-activedescendant={places.includes(place) && row ? `row-${place}` : undefined}
        onKeyDown={onKeyDown}
      >
        <Heading columns={columns} query={view.query} />
        <div role="rowgroup" style={{ height: `${virtualizer.getTotalSize()}px` }}>
          {places.map((at) => {
            const shown = rowAt(at);
            return (
              shown && (
                <div
                  key={at}
                  id={`row-${at}`}
                  role="row"
                  aria-rowindex={at + 2}
                  aria-selected={shown.number === selected.value?.number}
                  class={at === place ? "cursor" : undefined}
                  style={{ top: `${(at - first) * rowHeight}px` }}
                  onClick={() => moveTo(at, true)}
                >
                  {columns.map(({ name, id, cell }) => (
                    <div key={name} role="gridcell" class={id}>
                      {cell(shown)}
                    </div>
                  ))}
                </div>
              )
            );
          })}
        </div>
      </div>
      {view.rows === 0 && <p class="empty">No variant passes these filters.</p>}
      {view.rows > pageRows && <Pager rows={view.rows} first={first} onMove={moveTo} />}
    </div>
  );
}
