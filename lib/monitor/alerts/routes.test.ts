import { expect, test } from 'vitest';
import { isRouted } from './routes';

const group = { target: { kind: 'group', name: 'billing' }, topics: [{ name: 'payments', owner: 'Money' }] };
const channel = { target: { kind: 'channel', name: 'mail', topic: 'orders' }, topics: [{ name: 'orders' }] };
const node = { target: { kind: 'node', name: '1' } };

test.each([
  [{}, [group, channel, node]],
  [{ clusters: ['staging'] }, []],
  [{ match: ['pay*'] }, [group]],
  [{ match: ['bill*', 'orders/mail'] }, [group, channel]],
  [{ owners: ['money'], clusters: ['prod'] }, [group]],
  [{ owners: ['money'], match: ['orders'] }, []],
])('the route %j takes only what passes all of its limits', (route, taken) => {
  expect([group, channel, node].filter((finding) => isRouted(route, 'prod', finding))).toEqual(taken);
});
