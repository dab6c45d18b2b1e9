import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { toFinding } from '../diagnosis/findings';
import { Incidents } from './incidents';
import { covers } from './silences';

beforeEach(() => vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => vi.useRealTimers());

const channel = { kind: 'channel', topic: 'solo', name: 'c' };
const cluster = { kind: 'cluster', name: '' };
const finding = (rule, severity, target, cause) =>
  toFinding({ rule, severity, target, cause, message: 'It is broken.', advice: 'Look.' }, 0);
const noConsumers = finding('no_consumers', 'warning', channel);
const stuck = finding('consumer_stuck', 'critical', channel);
const nodeDown = finding('node_down', 'warning', { kind: 'node', name: '3' });
const underReplicated = finding('under_replicated', 'warning', cluster, 'node 3');

function watch(saved) {
  const incidents = new Incidents('c', saved);
  const heard = { warning: [], critical: [] };
  const recipients = Object.entries(heard).map(([name, notices]) => ({
    name,
    minSeverity: name,
    send: (notice) => notices.push(notice),
  }));
  return {
    incidents,
    heard,
    told: (name = 'warning') => heard[name].map(({ status, finding }) => `${status} ${finding.rule}`),
    during(seconds, findings, { recoveryOf = () => 'It is over.', silenced = false } = {}) {
      for (let second = 0; second < seconds; second++) {
        vi.advanceTimersByTime(1000);
        incidents.review({ findings, recoveryOf, isSilenced: () => silenced, recipients });
      }
    },
  };
}

test('findings on one subject page once, and clear when the last is over, in words of their own', () => {
  const { during, told, heard } = watch();
  during(10, [noConsumers]);
  during(10, [noConsumers, stuck]);
  during(60, [stuck]);
  expect(told()).toEqual(['firing no_consumers']);
  during(10, []);
  expect(told()).toEqual(['firing no_consumers', 'resolved no_consumers']);
  expect(told('critical')).toEqual(['firing consumer_stuck', 'resolved consumer_stuck']);
  expect(heard.warning[1].finding).toMatchObject({ id: noConsumers.id, message: 'It is over.' });
});

test('an old warning does not hide that its subject has turned critical', () => {
  const { during, told } = watch();
  during(700, [noConsumers]);
  during(700, [stuck]);
  expect(told()).toEqual(['firing no_consumers', 'firing consumer_stuck']);
});

test('a dead node is one page, which clears once it has caught up', () => {
  const { during, told, heard } = watch();
  during(9, [nodeDown]);
  during(60, [underReplicated, nodeDown]);
  during(60, [underReplicated]);
  expect(heard.warning).toMatchObject([
    { finding: { rule: 'node_down' }, related: [{ rule: 'under_replicated' }] },
  ]);
  during(10, []);
  expect(told()).toEqual(['firing node_down', 'resolved node_down']);
});

test('a rolling restart pages nobody, although partitions are under-replicated throughout', () => {
  const { during, told } = watch();
  for (const name of ['1', '2', '3'])
    during(25, [
      finding('node_down', 'warning', { kind: 'node', name }),
      { ...underReplicated, cause: `node ${name}` },
    ]);
  during(60, []);
  expect(told()).toEqual([]);
});

test('an all-clear waits for evidence, and for the end of a silence', () => {
  const { during, told, incidents } = watch();
  during(1, [stuck]);
  during(600, [], { recoveryOf: () => null });
  expect(incidents.unconfirmed).toEqual([stuck]);
  during(600, [], { silenced: true });
  expect(told()).toEqual(['firing consumer_stuck']);
  during(1, []);
  expect(told()).toEqual(['firing consumer_stuck', 'resolved consumer_stuck']);
});

test('alerts that were saved one by one each get their all-clear, and the next incident pages', () => {
  const { during, told } = watch(
    [noConsumers, stuck].map((finding) => ({ cluster: 'c', finding, told: ['warning'], clearAtMs: 0 })),
  );
  during(6, []);
  during(1, [stuck]);
  expect(told()).toEqual(['resolved no_consumers', 'resolved consumer_stuck', 'firing consumer_stuck']);
});

test.each([
  [{ subject: 'solo/c' }, stuck, true],
  [{ subject: ' Channel solo/c ' }, stuck, true],
  [{ subject: 'solo/*' }, stuck, true],
  [{ subject: 'group solo/c' }, stuck, false],
  [{ subject: 'solo/c', rule: 'no_consumers' }, stuck, false],
  [{ subject: 'node 3' }, underReplicated, true],
  [{ subject: 'node 3', rule: 'node_down' }, underReplicated, true],
  [{ subject: 'node 3', rule: 'disk_filling' }, underReplicated, false],
])('a silence on %j (case %#)', (scope, found, expected) => {
  expect(covers({ ...scope, until: new Date(Date.now() + 1000).toISOString() }, 'c', found)).toBe(expected);
});
