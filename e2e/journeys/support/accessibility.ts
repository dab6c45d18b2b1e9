import AxeBuilder from '@axe-core/playwright';
import { expect } from '@playwright/test';

const PHONE = { width: 390, height: 800 };

/** Checks what is on screen in both themes, and that it fits a phone. */
export async function checkAccess(page, what) {
  await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
  const problems = [];
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    const axe = new AxeBuilder({ page }).setLegacyMode();
    // Only colours differ between the themes.
    const { violations } = await (
      colorScheme === 'dark' ? axe.withRules(['color-contrast', 'link-in-text-block']) : axe
    ).analyze();
    problems.push(...violations.map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes[0].html}`));
  }
  const desktop = page.viewportSize();
  await page.setViewportSize(PHONE);
  await expect.soft
    .poll(() => page.evaluate(() => document.documentElement.scrollWidth), what)
    .toBe(PHONE.width);
  await page.setViewportSize(desktop);
  expect.soft(problems, what).toEqual([]);
}
