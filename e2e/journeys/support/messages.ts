import AxeBuilder from '@axe-core/playwright';
import { expect } from '@playwright/test';

/** The start of the hour before the last whole one. */
export const START_MS = (Math.floor(Date.now() / 3_600_000) - 2) * 3_600_000;

/** Sixty orders a minute apart, as Python writes JSON, with half of them on one key. */
export async function stageOrders(sluice, cluster, publish) {
  for (const name of ['orders', 'shipments'])
    await sluice.api.call('topic.create', { cluster, body: { name, partitions: 3 } });
  const cities = ['Malm\\u00f6', 'Lyon', 'Porto'];
  const orders = Array.from({ length: 60 }, (_, id) => ({
    key: id % 2 === 0 ? 'hot' : `customer-${id}`,
    value: `{"id": "order-${id}", "total": ${id}, "address": {"city": "${cities[id % 3]}"}}`,
    timestamp: `${START_MS + id * 60_000}`,
  }));
  await publish('orders', orders);
}

export async function searchFor(page, text) {
  await page.getByRole('searchbox').fill(text);
  await page.keyboard.press('Enter');
}

export async function expectAccessible(page) {
  // A colour that is still fading in would be measured as too faint.
  await page.evaluate(() => Promise.allSettled(document.getAnimations().map(({ finished }) => finished)));
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
  if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/${Date.now()}.png` });
}
