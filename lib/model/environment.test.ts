import { expect, test } from 'vitest';
import { isProduction } from './environment';

test('production is known by its usual names, and its rehearsals are not', () => {
  const production = ['production', 'Prod', 'prod-eu', 'eu_prod2', 'PRD', 'US live'];
  const others = [null, 'staging', 'preprod', 'pre-prod', 'non-production', 'products', 'delivery'];
  expect([...production, ...others].filter(isProduction)).toEqual(production);
});
