// Writes an xlsx (ECMA-376) row by row. The libraries for this build an object for every cell
// first, which takes several times as long for an exome.
import { strToU8, Zip, ZipDeflate } from "fflate";

export type Cell = string | number | null;

export interface Sheet {
  name: string;
  header: string[];
  /** The rows below the header, some at a time. The first part sets the columns' widths. */
  parts: Iterable<Cell[][]>;
}

const longestCell = 32_767;
const schemas = "http://schemas.openxmlformats.org";
const main = `xmlns="${schemas}/spreadsheetml/2006/main"`;
const relationships = `${schemas}/officeDocument/2006/relationships`;

const plain = `numFmtId="0" fillId="0" borderId="0"`;
/** The second format is the header's. */
const styles =
  `<styleSheet ${main}><fonts><font><sz val="11"/><name val="Calibri"/></font>` +
  `<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
  `<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
  `<borders><border/></borders><cellStyleXfs><xf ${plain} fontId="0"/></cellStyleXfs><cellXfs>` +
  `<xf ${plain} fontId="0" xfId="0"/><xf ${plain} fontId="1" xfId="0" applyFont="1"/></cellXfs>` +
  `<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`;

/** A text such as _x0041_ would be read as a character's code, which is how XML's forbidden ones go. */
const escaped = (text: string) =>
  text.replace(/[&<>\p{Cc}\ufffe\uffff]|_(?=x[\da-f]{4}_)/giu, (character) => {
    const code = character.charCodeAt(0);
    return "&<>".includes(character) ? `&#${code};` : `_x${code.toString(16).padStart(4, "0")}_`;
  });

const letters = (column: number): string =>
  (column >= 26 ? letters(Math.floor(column / 26) - 1) : "") +
  String.fromCharCode(65 + (column % 26));

/** Text stays text, whatever it starts with. */
function* sheetXml({ header, parts }: Sheet): Generator<string> {
  const columns = header.map((_, column) => letters(column));
  let number = 0;
  function rowXml(cells: Cell[], style = "") {
    let xml = `<row r="${++number}">`;
    cells.forEach((cell, column) => {
      if (cell === null) return;
      xml += `<c r="${columns[column]}${number}"${style}`;
      xml +=
        typeof cell === "number"
          ? `><v>${cell}</v></c>`
          : ` t="inlineStr"><is><t>${escaped(cell.slice(0, longestCell))}</t></is></c>`;
    });
    return `${xml}</row>`;
  }
  function start(rows: Cell[][]) {
    const widths = header.map((name, at) => {
      const longest = Math.max(name.length, ...rows.map((row) => String(row[at] ?? "").length));
      return `<col min="${at + 1}" max="${at + 1}" width="${Math.min(longest + 2, 70)}" customWidth="1"/>`;
    });
    return (
      `<worksheet ${main}><sheetViews><sheetView workbookViewId="0">` +
      `<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>` +
      `<cols>${widths.join("")}</cols><sheetData>${rowXml(header, ' s="1"')}`
    );
  }
  for (const rows of parts) {
    if (number === 0) yield start(rows.slice(0, 200));
    yield rows.map((row) => rowXml(row)).join("");
  }
  yield `${number === 0 ? start([]) : ""}</sheetData></worksheet>`;
}

export function writeWorkbook(sheets: Sheet[]): Blob {
  const written: Uint8Array<ArrayBuffer>[] = [];
  const zip = new Zip((error, bytes) => {
    if (error) throw error;
    written.push(bytes);
  });
  function add(path: string, texts: Iterable<string>) {
    const file = new ZipDeflate(path, { level: 1 });
    zip.add(file);
    file.push(strToU8('<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'));
    for (const text of texts) file.push(strToU8(text));
    file.push(new Uint8Array(), true);
  }
  const links = (targets: [kind: string, path: string][]) => [
    `<Relationships xmlns="${schemas}/package/2006/relationships">`,
    ...targets.map(
      ([kind, path], at) =>
        `<Relationship Id="rId${at + 1}" Type="${relationships}/${kind}" Target="${path}"/>`,
    ),
    "</Relationships>",
  ];
  const inside: [kind: string, path: string][] = [
    ...sheets.map((_, at): [string, string] => ["worksheet", `worksheets/sheet${at + 1}.xml`]),
    ["styles", "styles.xml"],
  ];
  add("[Content_Types].xml", [
    `<Types xmlns="${schemas}/package/2006/content-types">`,
    `<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>`,
    ...[["sheet.main", "workbook.xml"], ...inside].map(
      ([kind, path]) =>
        `<Override PartName="/xl/${path}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml"/>`,
    ),
    "</Types>",
  ]);
  add("_rels/.rels", links([["officeDocument", "xl/workbook.xml"]]));
  add("xl/_rels/workbook.xml.rels", links(inside));
  add("xl/workbook.xml", [
    `<workbook ${main} xmlns:r="${relationships}"><bookViews><workbookView/></bookViews><sheets>`,
    ...sheets.map(
      ({ name }, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="rId${at + 1}"/>`,
    ),
    "</sheets></workbook>",
  ]);
  add("xl/styles.xml", [styles]);
  sheets.forEach((sheet, at) => add(`xl/worksheets/sheet${at + 1}.xml`, sheetXml(sheet)));
  zip.end();
  return new Blob(written);
}
