import AxeBuilder from '@axe-core/playwright';
import { chromium, expect } from '@playwright/test';
import { onTestFinished } from 'vitest';
import { findChromium } from '../../support/chromium.js';

export const expectPage = expect.configure({ timeout: 30_000 });

/** A page on a running Sluice, closed when the test ends. */
export async function openPage(sluice) {
  const browser = await chromium.launch({ executablePath: findChromium() });
  onTestFinished(() => browser.close());
  const context = await browser.newContext({
    baseURL: sluice.url,
    viewport: { width: 1440, height: 900 },
    reducedMotion: 'reduce',
  });
  return context.newPage();
}

export async function accessibilityProblems(page) {
  await expectPage(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}

/** With SCREENSHOTS set to a directory, saves the page there in both themes and at a phone's width. */
export async function screenshot(page, name) {
  if (!process.env.SCREENSHOTS) return;
  const usual = page.viewportSize();
  for (const [view, colorScheme, size] of [
    ['phone', 'dark', { width: 390, height: 844 }],
    ['dark', 'dark', usual],
    ['light', 'light', usual],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${view}.png`, animations: 'disabled' });
  }
}
