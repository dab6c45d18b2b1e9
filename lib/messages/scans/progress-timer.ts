/** Gives a test that is true at most once in each interval. */
export function progressTimer(everyMs = 200): () => boolean {
  let lastMs = performance.now();
  return () => {
    if (performance.now() - lastMs < everyMs) return false;
    lastMs = performance.now();
    return true;
  };
}
