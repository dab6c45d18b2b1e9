/** A pause is given this long before what piles up behind it counts as trouble. */
const GRACE_MS = 30_000;

/** Notices messages that keep arriving behind a pause. */
export class PauseWatch {
  /** Null while it is not paused. */
  sinceMs: number | null = null;
  /** The backlog grew after the grace period. It stays so until the pause ends or the backlog is gone. */
  pilingUp = false;
  backlogAtStart = 0;
  private lastBacklog = 0;

  record(atMs: number, paused: boolean, backlog: number | null): void {
    if (!paused || backlog === 0) this.pilingUp = false;
    if (!paused) return void (this.sinceMs = null);
    if (backlog === null) return;
    if (this.sinceMs === null) [this.sinceMs, this.backlogAtStart] = [atMs, backlog];
    else if (backlog > this.lastBacklog && atMs - this.sinceMs >= GRACE_MS) this.pilingUp = true;
    this.lastBacklog = backlog;
  }
}
