/** A workbook of one sheet, written as it streams. Each cell has a type, so no id is rounded and no text is run. */
import { Zip, ZipDeflate } from 'fflate';

/** Below the heading. */
export const MAX_XLSX_ROWS = 1_048_575;
const MAX_CELL_LENGTH = 32_767;
const CUT = ' … (cut: a cell holds no more)';
/** From the start of a spreadsheet's calendar to 1970. */
const EPOCH_DAYS = 25_569;
const STYLE = { text: 1, time: 2, integer: 3 };

const OFFICE = 'http://schemas.openxmlformats.org';
const RELATIONSHIP = `${OFFICE}/officeDocument/2006/relationships`;
const MAIN = `xmlns="${OFFICE}/spreadsheetml/2006/main"`;
const relationships = (targets: Record<string, string>): string =>
  `<Relationships xmlns="${OFFICE}/package/2006/relationships">${Object.entries(targets)
    .map(([type, target]) => `<Relationship Id="${type}" Type="${RELATIONSHIP}/${type}" Target="${target}"/>`)
    .join('')}</Relationships>`;
const contentType = (part: string, type: string): string =>
  `<Override PartName="/xl/${part}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;

const PARTS = {
  '[Content_Types].xml': `<Types xmlns="${OFFICE}/package/2006/content-types">
    <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
    ${contentType('workbook', 'sheet.main')}${contentType('sheet', 'worksheet')}${contentType('styles', 'styles')}</Types>`,
  '_rels/.rels': relationships({ officeDocument: 'xl/workbook.xml' }),
  'xl/_rels/workbook.xml.rels': relationships({ worksheet: 'sheet.xml', styles: 'styles.xml' }),
  'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${RELATIONSHIP}">
    <sheets><sheet name="Messages" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
  // The formats are in the order of `STYLE`. Format 49 keeps a cell text even when it is edited.
  'xl/styles.xml': `<styleSheet ${MAIN}>
    <numFmts><numFmt numFmtId="164" formatCode="yyyy-mm-dd hh:mm:ss.000"/></numFmts>
    <fonts><font/></fonts><fills><fill/></fills><borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>
    <cellXfs><xf/>${[49, 164, 1].map((id) => `<xf numFmtId="${id}" applyNumberFormat="1"/>`).join('')}</cellXfs></styleSheet>`,
};

type Cell = string | number | Date | null;

export function xlsxRow(cells: Cell[]): string {
  return `<row>${cells.map(xlsxCell).join('')}</row>`;
}

/** `columns` gives each heading with its width, and `rows` are made by `xlsxRow`. */
export async function* xlsxFile(
  columns: Record<string, number>,
  rows: AsyncIterable<Uint8Array>,
): AsyncIterable<Uint8Array> {
  const written: Uint8Array[] = [];
  const zip = new Zip((_, bytes) => written.push(bytes));
  const open = (name: string): ZipDeflate => {
    const part = new ZipDeflate(name, { level: 1 });
    zip.add(part);
    return part;
  };
  for (const [name, xml] of Object.entries(PARTS)) open(name).push(Buffer.from(xml), true);
  const sheet = open('xl/sheet.xml');
  const widths = Object.values(columns).map(
    (width, at) => `<col min="${at + 1}" max="${at + 1}" width="${width}" customWidth="1"/>`,
  );
  sheet.push(
    Buffer.from(
      `<worksheet ${MAIN}><cols>${widths.join('')}</cols><sheetData>${xlsxRow(Object.keys(columns))}`,
    ),
  );
  for await (const some of rows) {
    sheet.push(some);
    if (written.length > 0) yield Buffer.concat(written.splice(0));
  }
  sheet.push(Buffer.from('</sheetData></worksheet>'), true);
  zip.end();
  yield Buffer.concat(written);
}

function xlsxCell(cell: Cell): string {
  if (cell === null) return '<c/>';
  if (typeof cell === 'number') return `<c s="${STYLE.integer}"><v>${cell}</v></c>`;
  if (cell instanceof Date)
    return `<c s="${STYLE.time}"><v>${cell.getTime() / 86_400_000 + EPOCH_DAYS}</v></c>`;
  const text = cell.length > MAX_CELL_LENGTH ? cell.slice(0, MAX_CELL_LENGTH - CUT.length) + CUT : cell;
  return `<c s="${STYLE.text}" t="inlineStr"><is><t xml:space="preserve">${escapeXml(text)}</t></is></c>`;
}

/** XML cannot hold most control characters, so spreadsheets spell them `_x001B_`. */
function escapeXml(text: string): string {
  const code = (character: string): string => character.charCodeAt(0).toString(16).toUpperCase();
  return text
    .replace(
      /_(?=x[\da-f]{4}_)|[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/gi,
      (found) => `_x${code(found).padStart(4, '0')}_`,
    )
    .replace(/[<>&\r]/g, (found) => `&#x${code(found)};`);
}
