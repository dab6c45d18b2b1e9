'use client';

import { useSyncExternalStore } from 'react';

export interface ToastAction {
  label: string;
  run: () => void;
}

interface Toast {
  id: number;
  message: string;
  tone: 'ok' | 'info' | 'critical';
  actions: ToastAction[];
}

const SHOWN = 3;
const READING_MS = 5000;
/** Long enough to see what an action did, and to reach the button by keyboard. */
const UNDO_MS = 60_000;
const NONE: Toast[] = [];
const listeners = new Set<() => void>();
let toasts = NONE;
let lastId = 0;

function update(next: Toast[]): void {
  toasts = next;
  for (const notify of listeners) notify();
}

export function dismiss(id: number): void {
  update(toasts.filter((shown) => shown.id !== id));
}

/** Gives its id. Failures stay until they are dismissed. */
export function toast(
  message: string,
  { tone = 'ok', actions = [] }: Partial<Pick<Toast, 'tone' | 'actions'>> = {},
): number {
  const id = ++lastId;
  update(
    [...toasts.filter((shown) => shown.message !== message), { id, message, tone, actions }].slice(-SHOWN),
  );
  if (tone !== 'critical') setTimeout(() => dismiss(id), actions.length > 0 ? UNDO_MS : READING_MS);
  return id;
}

export function toastFailure(error: Error): number {
  return toast(error.message, { tone: 'critical' });
}

function subscribe(notify: () => void): () => void {
  listeners.add(notify);
  return () => listeners.delete(notify);
}

export function useToasts(): Toast[] {
  return useSyncExternalStore(
    subscribe,
    () => toasts,
    () => NONE,
  );
}
