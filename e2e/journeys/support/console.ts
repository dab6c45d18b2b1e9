/** The console's parts, as a user names them. */
import { expect } from '@playwright/test';

/** Clicks made before the page's scripts run would be lost, so this waits for its live stream. */
export async function visit(page, path) {
  // The page before may open a stream too, which must not be taken for this one's.
  await page.goto('about:blank');
  const streaming = page.waitForEvent('websocket', (socket) => socket.url().includes('/api/v1/live'));
  await page.goto(path);
  await streaming;
}

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const link = (scope, name) => scope.getByRole('link', { name, exact: true });
export const field = (scope, label) => scope.getByLabel(label, { exact: true });
export const heading = (page) => page.getByRole('heading', { level: 1 });
export const dialog = (page) => page.getByRole('dialog');
export const rows = (scope, table) =>
  scope.getByRole('table', { name: table, exact: true }).locator('[data-row]');
export const openTab = (page, name) => page.getByRole('tab', { name }).click();
export const goTo = (page, section) => link(page.getByRole('navigation', { name: 'Main' }), section).click();

export function fact(page, label) {
  return page.locator(`main dt:text-is("${label}") + dd`);
}

export async function choose(page, item, menu = 'More actions') {
  await button(page, menu).click();
  await page.getByRole('menuitem', { name: item }).click();
}

export async function submit(page, act) {
  await button(dialog(page), act).click();
  await expect(dialog(page)).toBeHidden({ timeout: 30_000 });
}

export async function confirm(page, act, name) {
  await dialog(page).getByLabel('to confirm').fill(name);
  await submit(page, act);
}
