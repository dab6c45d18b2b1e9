import type { Download } from './operation';

const contentTypes = {
  jsonl: 'application/x-ndjson',
  csv: 'text/csv; charset=utf-8',
  xlsx: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
};

export function download(
  name: string,
  format: keyof typeof contentTypes,
  chunks: Download['chunks'],
): Download {
  return { filename: `${name}.${format}`, contentType: contentTypes[format], chunks };
}
