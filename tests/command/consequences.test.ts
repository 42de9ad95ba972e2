// Consequences and HGVS against Ensembl VEP 109, on ClinVar's variants in BRCA1.
import { deepEqual, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { data, realData, realPack, rows, varfed } from "../support/command.ts";

const annotated = data("vcf/vep109_refseq.clinvar2023_BRCA1.vcf.gz");

/** VEP's entry on NM_007294 for each record, by its field names. */
function vepEntries() {
  const text = gunzipSync(readFileSync(annotated)).toString();
  const names = /ID=CSQ.*Format: ([^"]*)/.exec(text)?.[1]?.split("|") ?? [];
  return text
    .split("\n")
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => {
      const entries = (line.split("CSQ=")[1] ?? "").split(",");
      const cells = entries.find((entry) => entry.includes("|NM_007294."))?.split("|");
      return cells && Object.fromEntries(names.map((name, at) => [name, cells[at] ?? ""]));
    });
}

const sorted = (terms = "") => terms.split("&").sort().join("&");
const bare = (name = "") => decodeURIComponent(name.split(":")[1] ?? ".");

await test("terms and HGVS are VEP's on BRCA1", realData, (context) => {
  const ours = rows(varfed(["score", annotated, "--pack", realPack()]));
  const theirs = vepEntries();
  deepEqual(ours.length, theirs.length);
  const pairs = ours.flatMap((row, at) => {
    const vep = theirs[at];
    if (!vep) return [];
    return {
      snv: row.ref?.length === 1 && row.alt?.length === 1,
      place: `${row.pos ?? ""} ${row.ref?.slice(0, 12) ?? ""}>${row.alt?.slice(0, 12) ?? ""}`,
      terms: [sorted(row.consequence), sorted(vep.Consequence)],
      hgvs: [`${row.hgvs_c ?? ""} ${row.hgvs_p ?? ""}`, `${bare(vep.HGVSc)} ${bare(vep.HGVSp)}`],
    };
  });
  const targets = [
    { snv: true, field: "terms", share: 0.995 },
    { snv: false, field: "terms", share: 0.98 },
    { snv: true, field: "hgvs", share: 0.99 },
    { snv: false, field: "hgvs", share: 0.97 },
  ] as const;
  const missed = targets.filter(({ snv, field, share }) => {
    const compared = pairs.filter((pair) => pair.snv === snv);
    const differing = compared.filter((pair) => pair[field][0] !== pair[field][1]);
    ok(compared.length > 2500);
    context.diagnostic(
      `${snv ? "SNVs" : "others"}, ${field}: ${differing.length} of ${compared.length} differ`,
    );
    if (process.env.VARFED_SHOW_DIFFERENCES) {
      for (const pair of differing) context.diagnostic(`${pair.place}: ${pair[field].join(" | ")}`);
    }
    return differing.length > (1 - share) * compared.length;
  });
  deepEqual(missed, []);
});
