import type { Detail, Span } from "../../worker/results.ts";
import { groupName, Plot, signed, SignedBar } from "../ui/index.ts";

/** The transcript from 5′ to 3′. Introns are drawn short, or its exons would be hairlines. */
export function GeneFigure({
  gene,
  description,
}: {
  gene: NonNullable<Detail["gene"]>;
  description: string;
}) {
  const { exons, coding, variant, reverse } = gene;
  const [width, margin] = [360, 14];
  const edges = exons.flat();
  const exonic = exons.reduce((sum, [start, end]) => sum + end - start, 0);
  const intron = exonic / Math.max(2 * (exons.length - 1), 4);
  const total = exonic + intron * (exons.length - 1);

  function x(position: number): number {
    let along = 0;
    for (let edge = 1; edge < edges.length; edge++) {
      const [start = 0, end = 0] = edges.slice(edge - 1, edge + 1);
      const share = Math.min(Math.max((position - start) / (end - start), 0), 1);
      along += share * (edge % 2 ? end - start : intron);
    }
    const outside = position < (edges[0] ?? 0) ? -1 : Number(position > (edges.at(-1) ?? 0));
    const forward = margin + (along / total) * (width - 2 * margin) + (outside * margin) / 2;
    return reverse ? width - forward : forward;
  }

  function box([start, end]: Span, height: number, least: number, kind: string) {
    const [from, to] = [x(start), x(end)];
    const drawn = Math.max(Math.abs(to - from), least);
    return (
      <rect
        class={kind}
        x={(from + to - drawn) / 2}
        width={drawn}
        y={17 - height / 2}
        height={height}
      />
    );
  }

  const translated = exons
    .map(([start, end]): Span => [Math.max(start, coding[0]), Math.min(end, coding[1])])
    .filter(([start, end]) => start < end);
  return (
    <svg class="gene-figure" viewBox={`0 0 ${width} 44`} role="img" aria-label={description}>
      <line x1={margin} x2={width - margin} y1={17} y2={17} />
      {exons.map((exon) => box(exon, 7, 0.5, "exon"))}
      {translated.map((exon) => box(exon, 16, 0.5, "exon"))}
      {box(variant, 32, 2, "site")}
      <text x={0} y={42}>
        5′
      </text>
      <text x={width} y={42} text-anchor="end">
        3′
      </text>
    </svg>
  );
}

export function TrackFigure({ name, values }: Detail["tracks"][number]) {
  const middle = (values.length - 1) / 2;
  if (values.every((value) => value === null))
    return <p class="muted">The pack has no {name} here.</p>;
  const here = values[middle]?.toFixed(2) ?? "no value";
  return (
    <Plot
      description={`${name} around the variant: ${here} at its first base`}
      height={130}
      x={values.map((_, at) => at - middle)}
      xAxis={{ label: "Bases from the variant, forward strand" }}
      yAxis={{ label: name }}
      series={[
        {
          label: "Neighbours",
          style: "bars",
          values: values.map((value, at) => (at === middle ? null : value)),
        },
        {
          label: `Variant: ${here}`,
          style: "mark",
          values: values.map((value, at) => (at === middle ? value : null)),
        },
      ]}
    />
  );
}

const mostGroups = 6;

export function Contributions(props: NonNullable<Detail["explanation"]>) {
  const { inLogOdds, baseline, groups, corrections } = props;
  const sorted = groups.toSorted((a, b) => Math.abs(b.value) - Math.abs(a.value));
  const rest = sorted.length > mostGroups ? sorted.splice(mostGroups - 1) : [];
  const restValue = rest.reduce((sum, { value }) => sum + value, 0);
  if (rest.length > 0) sorted.push({ name: `${rest.length} other groups`, value: restValue });
  const bars = sorted.map(({ name, value }) => ({ name: groupName(name), value }));
  if (inLogOdds) bars.push(...corrections);
  const largest = Math.max(...bars.map(({ value }) => Math.abs(value))) || 1;
  return (
    <>
      <table class="contributions">
        <tbody>
          {bars.map(({ name, value }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <SignedBar share={value / largest} />
              <td>{signed(value)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <small>
        What each group of features adds to the {inLogOdds ? "score's log-odds" : "score"}, from a
        baseline of {signed(baseline)}. Bars to the right point to damage.
        {!inLogOdds &&
          corrections.map(({ name, value }) => ` ${name} adds ${signed(value)} to its log-odds.`)}
      </small>
    </>
  );
}
