import { useState } from "preact/hooks";
import type { Sent } from "../../worker/site.ts";
import type { Terms } from "../../worker/study.ts";
import { bytes, Card, count, download } from "../ui/index.ts";
import { fileName } from "./parts.tsx";

const mostDrawn = 200;
const total = (items: Sent[]) => items.reduce((sum, item) => sum + item.bytes, 0);

/** The columns of `varfed join --sent`. */
const asTable = (items: Sent[]) => [
  "time\tround\tattempt\tbytes\twhat\n",
  ...items.map(
    ({ time, round, attempt, bytes, what }) =>
      `${new Date(time).toISOString()}\t${round}\t${attempt}\t${bytes}\t${what}\n`,
  ),
];

const ByKind = ({ items }: { items: Sent[] }) => (
  <table class="plain sent-kinds">
    <thead>
      <tr>
        <th>What</th>
        <th class="number">Times</th>
        <th class="number">Size</th>
      </tr>
    </thead>
    <tbody>
      {[...Map.groupBy(items, ({ what }) => what)].map(([what, alike]) => (
        <tr key={what}>
          <td>{what}</td>
          <td class="number">{count(alike.length)}</td>
          <td class="number">{bytes(total(alike))}</td>
        </tr>
      ))}
    </tbody>
  </table>
);

const Latest = ({ items }: { items: Sent[] }) => (
  <div class="scrolling" tabIndex={0} role="group" aria-label="The latest messages">
    <table class="plain sent-list">
      <thead>
        <tr>
          <th>Time</th>
          <th class="number">Round</th>
          <th>What</th>
          <th class="number">Size</th>
        </tr>
      </thead>
      <tbody>
        {items
          .slice(-mostDrawn)
          .map((item, at) => (
            <tr key={at}>
              <td class="unbroken">{new Date(item.time).toLocaleString("sv")}</td>
              <td class="number">{count(item.round)}</td>
              <td>{item.what}</td>
              <td class="number unbroken">{bytes(item.bytes)}</td>
            </tr>
          ))
          .reverse()}
      </tbody>
    </table>
  </div>
);

export function SentCard({ terms, items }: { terms: Terms; items: Sent[] }) {
  const [open, setOpen] = useState(false);
  const save = () => download(fileName(terms.name, ".sent.tsv"), asTable(items).join(""));
  const actions = items.length > 0 && <button onClick={save}>Save the whole list</button>;
  return (
    <Card title="Everything that this site has sent" actions={actions}>
      {items.length === 0 ? (
        <p class="muted">Nothing.</p>
      ) : (
        <>
          <p class="muted">
            {bytes(total(items))}, all to <code>{terms.aggregator}</code>, besides an empty
            heartbeat every few seconds.
          </p>
          <ByKind items={items} />
          <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
            <summary>
              {items.length > mostDrawn ? `The latest ${mostDrawn}` : "All of them"}, one by one
            </summary>
            {open && <Latest items={items} />}
          </details>
        </>
      )}
    </Card>
  );
}
