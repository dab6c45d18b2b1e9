/** Makes Excel read the file as UTF-8. */
export const CSV_START = '\uFEFF';

const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;
/** Ids that a spreadsheet would take for numbers, and then round, shorten or expand. */
const ALTERED_NUMBER = /^(\d{16,}|0\d+|\d+e\d+)$/i;

/** One line that a spreadsheet shows as it is: what it would run or alter gets an apostrophe first. */
export function csvLine(cells: (string | number | null)[]): string {
  const quoted = cells.map((cell) => {
    if (typeof cell !== 'string') return cell ?? '';
    return `"${(FORMULA.test(cell) || ALTERED_NUMBER.test(cell) ? `'${cell}` : cell).replaceAll('"', '""')}"`;
  });
  return `${quoted.join(',')}\r\n`;
}
