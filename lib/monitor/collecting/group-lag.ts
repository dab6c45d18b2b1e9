export function offsetText(offset: number | null | undefined): string | null {
  return offset?.toString() ?? null;
}
