// Measures the AUC of each benchmark in research/learners.md, one chromosome left out at a time.
// Arguments choose benchmarks by name.
import { benchmarks } from "./benchmarks.ts";
import { markdownTable, subsetsOf, varfed } from "./workshop.ts";

const chosen = process.argv.slice(2);
const kinds = ["coding", "missense", "non-coding", "hard non-coding"];

const rows = Object.entries(benchmarks).flatMap(([name, options]) => {
  if (chosen.length > 0 && !chosen.includes(name)) return [];
  const all = subsetsOf(varfed("evaluate", ...options(), "--loco", "--json"));
  const subsets = kinds.map((kind) => all.find((subset) => subset.name === kind));
  const figures = subsets.map((subset) => {
    const interval = subset?.intervals.auc.map((end) => end.toFixed(3)).join("–");
    return `${subset?.auc?.toFixed(4) ?? "–"} (${interval ?? "–"})`;
  });
  const tools = (subsets[0]?.compared ?? []).map((tool, place) => [
    `… ${tool.name}`,
    ...subsets.map((subset) => subset?.compared[place]?.auc.toFixed(4) ?? "–"),
    "",
  ]);
  return [[name, ...figures, subsets[0]?.cautious?.coverage.toFixed(3) ?? "–"], ...tools];
});
console.log(markdownTable(["Benchmark", ...kinds, "cautious coverage"], rows));
