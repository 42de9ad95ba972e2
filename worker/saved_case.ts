// A case file may come from anyone who gives its passphrase with it, so its form is checked before
// the page uses any of it. web/case/file.tsx has the type.
import type { Column } from "../wasm/package/columns.ts";

type Columns = Pick<Column, "name" | "numeric">[];
type Check = (value: unknown) => boolean;

const text: Check = (value) => typeof value === "string";
const number: Check = (value) => typeof value === "number";
const boolean: Check = (value) => typeof value === "boolean";
const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const orNull = (check: Check) => (value: unknown) => value === null || check(value);
const optional = (check: Check) => (value: unknown) => value === undefined || check(value);
const list = (check: Check) => (value: unknown) => Array.isArray(value) && value.every(check);
const fields = (checks: Record<string, Check>) => (value: unknown) =>
  isObject(value) && Object.entries(checks).every(([key, check]) => check(value[key]));

const term = fields({ id: text, name: text });
const person = { sample: text, role: text, sex: optional(text), status: optional(text) };
const criterion = { code: text, strength: text };

function finding(columns: Columns): Check {
  const cells = columns.map(
    ({ name, numeric }) => [name, optional(orNull(numeric ? number : text))] as const,
  );
  const genotype = fields({
    sample: text,
    zygosity: text,
    depth: orNull(number),
    quality: orNull(number),
    balance: orNull(number),
    doubt: orNull(text),
  });
  return fields({
    gene: text,
    disease: orNull(term),
    inheritance: orNull(text),
    allele: fields({
      key: text,
      file: number,
      row: number,
      result: fields(Object.fromEntries(cells)),
      genotypes: list(genotype),
      criteria: list(fields({ ...criterion, supported: boolean, reason: text })),
    }),
    accepted: list(fields(criterion)),
    comment: text,
    stale: optional(boolean),
  });
}

export function readSavedCase(json: string, name: string, columns: Columns): object {
  const damaged = (part: string) => new Error(`${name} is damaged: its ${part} cannot be read.`);
  let content: unknown;
  try {
    content = JSON.parse(json);
  } catch {
    throw damaged("content");
  }
  if (!isObject(content)) throw damaged("content");
  const { files } = content;
  const isFile: Check = (at) => Array.isArray(files) && typeof at === "number" && at in files;
  const checks: Record<string, Check> = {
    reference: text,
    conclusion: text,
    files: list(fields({ name: text, size: number })),
    family: (value) => list(fields({ ...person, file: isFile }))(value) && 0 in (value as []),
    observed: list(term),
    excluded: list(term),
    panel: orNull(fields({ name: text, genes: list(text) })),
    keepDoubtful: boolean,
    shortlist: list(finding(columns)),
    snapshot: isObject,
  };
  for (const [part, check] of Object.entries(checks)) {
    if (!check(content[part])) throw damaged(part);
  }
  // An earlier release may have had fewer columns.
  for (const { allele } of content.shortlist as { allele: { result: Record<string, unknown> } }[]) {
    for (const column of columns) allele.result[column.name] ??= null;
  }
  return content;
}
