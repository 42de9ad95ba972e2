import { unzipSync } from "fflate";
import readWorkbook from "read-excel-file/universal";

/** Unpacked. Reading takes seven times as much memory, and a tab that runs out of it dies. */
const largestWorkbook = 200e6;

async function readSheets(file: File) {
  let size = file.size;
  const count = ({ originalSize }: { originalSize: number }) => ((size += originalSize), false);
  if (size <= largestWorkbook)
    unzipSync(new Uint8Array(await file.arrayBuffer()), { filter: count });
  return size <= largestWorkbook ? readWorkbook(file) : null;
}

function cellText(cell: unknown): string {
  const text = cell instanceof Date ? cell.toISOString().slice(0, 10) : `${(cell ?? "") as string}`;
  const oneLine = text.replace(/[\t\r\n]+/g, " ");
  return /[",;|]/.test(oneLine) ? `"${oneLine.replaceAll('"', '""')}"` : oneLine;
}

export const spreadsheet = {
  /**
   * What the core can read of `file`: each sheet of an xlsx workbook that holds anything, as
   * tab-separated text whose lines are the sheet's rows; any other file as it is.
   */
  async asText(file: File): Promise<File[]> {
    if ((await file.slice(0, 4).text()) !== "PK\x03\x04") return [file];
    const sheets = await readSheets(file).catch((cause: unknown) => {
      const advice = "Save it as xlsx or text, or unpack it if it is a zip archive.";
      throw new Error(`${file.name} is not a readable xlsx workbook. ${advice}`, { cause });
    });
    if (!sheets) {
      const advice = "Save the sheet as text, or unpack the archive.";
      throw new Error(
        `${file.name} is a workbook or a zip archive that unpacks to over 200 MB. ${advice}`,
      );
    }
    const filled = sheets.filter(({ data }) => data.length > 0);
    if (filled.length === 0) throw new Error(`${file.name} has no filled sheet.`);
    return filled.map(({ sheet, data }) => {
      const lines = data.map((row) => `${row.map(cellText).join("\t")}\n`);
      return new File(lines, filled.length > 1 ? `${file.name} (${sheet})` : file.name);
    });
  },
};
