import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { dark } from "./theme.ts";

interface Series {
  label: string;
  /** One for each x; null leaves a gap. */
  values: (number | null)[];
  /** "guide" is a grey dashed line, and "mark" a bar in the colour of alarm. */
  style?: "line" | "points" | "bars" | "guide" | "mark";
}

interface Axis {
  label: string;
  range?: [number, number];
}

interface PlotProps {
  /** What the plot shows, in a sentence, for those who cannot see it. */
  description: string;
  /** In ascending order. */
  x: number[];
  series: Series[];
  xAxis: Axis;
  yAxis: Axis;
  height?: number;
}

function options({ series, xAxis, yAxis, height = 220 }: PlotProps, width: number): uPlot.Options {
  const colour = (name: string) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
  const font = `12px ${getComputedStyle(document.body).fontFamily}`;
  const lines = { stroke: colour("line"), width: 1 };
  const axis = { stroke: colour("muted"), font, labelFont: font, grid: lines, ticks: lines };
  const drawn = series.map(({ label, style = "line" }, index): uPlot.Series => {
    const names: Record<string, string> = { guide: "muted", mark: "danger" };
    const stroke = colour(names[style] ?? `series-${(index % 4) + 1}`);
    const plain = { label, stroke, width: 2, points: { show: style === "points" } };
    if (style === "guide") return { ...plain, width: 1, dash: [4, 4] };
    if (style !== "bars" && style !== "mark") return plain;
    return { ...plain, width: 0, fill: stroke, paths: uPlot.paths.bars?.({ size: [0.8] }) };
  });
  return {
    width,
    height,
    padding: [8, 12, 0, 0],
    scales: { x: { time: false, range: xAxis.range }, y: { range: yAxis.range } },
    axes: [
      { ...axis, label: xAxis.label, size: 28, labelSize: 18 },
      { ...axis, label: yAxis.label, size: 42, space: 22, labelSize: 18 },
    ],
    series: [{ label: xAxis.label }, ...drawn],
    legend: {
      show: series.filter(({ style }) => style !== "guide").length > 1,
      live: false,
      markers: { width: 0, fill: (_, index) => drawn[index - 1]?.stroke as string },
    },
    cursor: { show: false },
  };
}

export function Plot(props: PlotProps) {
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = holder.current as HTMLDivElement;
    const data: uPlot.AlignedData = [props.x, ...props.series.map(({ values }) => values)];
    const plot = new uPlot(options(props, element.clientWidth), data, element);
    const observer = new ResizeObserver(() =>
      plot.setSize({ width: element.clientWidth, height: plot.height }),
    );
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [JSON.stringify(props), dark.value]);
  return <div ref={holder} class="plot" role="img" aria-label={props.description} />;
}
