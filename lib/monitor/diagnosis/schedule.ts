const SHORTEST_ABSENCE_MS = 10_000;
/** A visit this much shorter than the absence before it is a scheduled run, not a restart that failed again. */
const BRIEF_VISIT = 0.1;

/** Learns the absences of a job that connects now and then, works off its backlog and leaves. */
export class Schedule {
  /** Zero unless it has been seen to run like that. */
  usualAbsenceMs = 0;
  private awaySinceMs: number | null = null;
  private visit: { startMs: number; absenceMs: number; worked: boolean } | null = null;
  private runsInARow = 0;

  /** A client that commits without joining is present only at the moments when it does. */
  record(atMs: number, connected: boolean, progressed: boolean): void {
    const { visit } = this;
    if (connected || progressed) {
      this.visit ??= { startMs: atMs, absenceMs: atMs - (this.awaySinceMs ?? atMs), worked: false };
      this.visit.worked ||= progressed;
      const stayedMs = atMs - this.visit.startMs;
      if (stayedMs > Math.max(this.visit.absenceMs, this.usualAbsenceMs))
        this.usualAbsenceMs = this.runsInARow = 0;
      this.awaySinceMs = null;
      return;
    }
    this.awaySinceMs ??= atMs;
    this.visit = null;
    if (!visit?.worked || visit.absenceMs < SHORTEST_ABSENCE_MS || atMs - visit.startMs > visit.absenceMs)
      return;
    if (++this.runsInARow >= 2 || atMs - visit.startMs <= BRIEF_VISIT * visit.absenceMs)
      this.usualAbsenceMs = visit.absenceMs;
  }
}
