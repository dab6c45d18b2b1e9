/** Names as people type them, with commas. Undefined for none, which in a rule means all. */
export function typedList(text: string, separator = /[\s,;]+/): string[] | undefined {
  const items = text.split(separator).flatMap((item) => item.trim() || []);
  return items.length > 0 ? items : undefined;
}
