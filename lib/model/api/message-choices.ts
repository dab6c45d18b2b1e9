/** Choices about messages that pages offer too. They are apart from the schemas so that a browser loads no validator. */

export const importFormats = ['export', 'jsonLines', 'jsonValues', 'jsonArray', 'csv', 'lines'] as const;

/** As the dialog and the errors call them. */
export const IMPORT_FORMAT_NAMES: Record<(typeof importFormats)[number], string> = {
  export: 'Messages with key and value',
  jsonLines: 'JSON Lines',
  jsonValues: 'JSON objects, one after another',
  jsonArray: 'A JSON array',
  csv: 'CSV or TSV',
  lines: 'Plain lines',
};

export const partitioners = ['murmur2', 'crc32', 'fnv1a'] as const;

export const PARTITIONER_NAMES: Record<(typeof partitioners)[number], string> = {
  murmur2: 'murmur2 (Java, KafkaJS)',
  crc32: 'CRC32 (librdkafka, kcat)',
  fnv1a: 'FNV-1a (Sarama)',
};
