import { execFile } from 'node:child_process';
import { connect } from 'node:net';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { AmqpChannel } from '../../lib/wire/amqp/channel';
import { AmqpConnection } from '../../lib/wire/amqp/connection';
import { endpoints } from '../../lib/model/api/endpoints';
import { sluiceBin, startSluice } from '../support/sluice';
import { amqpClient } from './support/amqp-client';
import { clusterApi, clusterContract, soon } from './support/cluster-contract';
import { rabbitLogin, startRabbit } from './support/rabbitmq-cluster';

const QUORUM = { arguments: { 'x-queue-type': 'quorum' } };
let rabbit, sluice, api;

beforeAll(async () => {
  rabbit = await startRabbit({
    settings: { collect_statistics_interval: 1000, max_message_size: 2 * 1024 ** 2 },
  });
  await rabbit.api('PUT', 'vhosts/prod');
  sluice = await startSluice({ args: ['--headless', '--broker', '--rabbitmq', rabbit.urlWithLogin] });
  api = clusterApi(sluice, 'rabbitmq');
  await soon(() => api.call('queue.list'));
}, 300_000);
afterAll(() => Promise.all([sluice?.stop(), rabbit?.stop()]));

/** Once Sluice has seen the queue. Each answer must also be what the OpenAPI document promises. */
const seen = (queue, expected = {}, vhost = '/') =>
  soon(async () => {
    const detail = endpoints['queue.get'].response.parse(
      await api.call('queue.get', { queue, query: { vhost } }),
    );
    expect(detail).toMatchObject(expected);
    return detail;
  });

const ended = ({ id }, cluster = api) =>
  soon(async () => {
    const job = await cluster.call('job.get', { job: id });
    expect(job.state).not.toBe('running');
    return job;
  });

describe('the contract', () =>
  clusterContract(() => api, { channels: false, log: false, names: { bad: 'amq.reserved' } }));

describe('watching', () => {
  it('lists queues of every type and vhost as consumers, with their prefetch, and never shows the password', async () => {
    const { channel, fill } = await amqpClient(rabbit, { vhost: 'prod' });
    await channel.assertQueue('a/b c%', QUORUM);
    await fill('a/b c%', 12);
    await channel.prefetch(5);
    await channel.consume('a/b c%', () => {}, { consumerTag: 'sleepy' });
    await seen(
      'a/b c%',
      {
        name: 'a/b c%@prod',
        type: 'quorum',
        ready: 7,
        unacknowledged: 5,
        backlog: 12,
        deliveryLimit: 20,
        consumers: [{ tag: 'sleepy', prefetch: 5, unacknowledged: 5 }],
      },
      'prod',
    );
    expect((await api.call('consumer.list', { query: { search: 'a/b' } })).consumers).toMatchObject([
      { kind: 'queue', backlog: 12 },
    ]);
    expect(await (await fetch(`${sluice.url}/metrics`)).text()).toMatch(/queue="a\/b c%@prod"[^\n]* 12\n/);
    await expect(api.call('queue.get', { queue: 'a/b c%' })).rejects.toMatchObject({ status: 404 });
    const shown = [
      await api.call('cluster.overview'),
      await api.call('connection.list'),
      await api.call('audit.list'),
      sluice.output(),
    ];
    expect(JSON.stringify(shown)).not.toContain(rabbitLogin.password);
  });

  it('tells a queue of dead letters from one that delays, and both from work', async () => {
    const { channel, fill, withDeadLetters } = await amqpClient(rabbit);
    await withDeadLetters('kinds.work', 'kinds.dead');
    await channel.assertQueue('kinds.retry', {
      messageTtl: 600_000,
      deadLetterExchange: '',
      deadLetterRoutingKey: 'kinds.work',
    });
    for (const queue of ['kinds.work', 'kinds.dead', 'kinds.retry']) await fill(queue, 3);
    await seen('kinds.dead', { purpose: 'deadLetters', dead: 3, backlog: 0 });
    await seen('kinds.retry', { purpose: 'delay', ready: 3, backlog: 0 });
    await seen('kinds.work', { purpose: 'work', backlog: 3 });
  });
});

describe('repairing', () => {
  it('creates and deletes queues, exchanges and bindings, each after a preview that changes nothing', async () => {
    const query = { vhost: 'prod' };
    const binding = { ...query, source: 'made', destination: '..', routingKey: 'a.%#/', arguments: { n: 1 } };
    const steps = [
      ['queue.create', { queue: 'made', query, body: { type: 'quorum' } }],
      ['exchange.create', { exchange: 'made', query, body: { type: 'topic' } }],
      ['binding.create', { body: { ...binding, destination: 'made' } }],
      ['binding.delete', { body: { ...binding, destination: 'made' } }],
      ['exchange.delete', { exchange: 'made', query }],
      ['queue.delete', { queue: 'made', query }],
    ];
    const definitions = async () => {
      const { queues, exchanges, bindings } = await rabbit.api('GET', 'definitions/prod');
      return [queues, exchanges, bindings]
        .map((all) => all.filter((each) => (each.name ?? each.source) === 'made').length)
        .join('');
    };
    const states = [];
    for (const [name, call] of steps) {
      const { summary, seen } = await api.preview(name, call);
      states.push(await definitions());
      expect(summary).toContain('made');
      await api.call(name, { ...call, seen });
    }
    expect([...states, await definitions()]).toEqual(['000', '100', '110', '111', '110', '100', '000']);
    const { entries } = await api.call('audit.list', { query: { search: 'made@prod' } });
    expect(entries.map(({ action }) => action).reverse()).toEqual(steps.map(([name]) => name));
  });

  it('purges what its preview showed, and shows it in the very next read', async () => {
    const { channel, fill, bodies } = await amqpClient(rabbit);
    await channel.assertQueue('purged', QUORUM);
    await fill('purged', 670);
    const { messages, seen: shown } = await api.preview('queue.purge', { queue: 'purged' });
    expect(messages).toBe(670);
    await fill('purged', 2, (index) => [`late${index}`]);
    await api.call('queue.purge', { queue: 'purged', seen: shown });
    expect((await api.call('queue.get', { queue: 'purged' })).ready).toBe(2);
    expect(await bodies('purged')).toEqual(['late0', 'late1']);
  });

  it('refuses a publish that no queue took, that a full queue refused, or that is too large', async () => {
    const { channel, count } = await amqpClient(rabbit);
    await channel.assertQueue('full', { maxLength: 2, overflow: 'reject-publish' });
    await expect(api.publish('full', 'a', 'b', 'c')).rejects.toMatchObject({
      code: 'partial_failure',
      message: expect.stringContaining('2 of 3'),
    });
    await expect(api.publish('full', 'x'.repeat(3 * 1024 ** 2))).rejects.toMatchObject({ code: 'too_large' });
    await expect(
      api.call('exchange.publish', { exchange: 'amq.direct', body: { routingKey: 'nobody', value: 'a' } }),
    ).rejects.toMatchObject({ code: 'conflict' });
    expect(await count('full')).toBe(2);
  });

  it('says where a key would go just as the server then routes it', async () => {
    const { channel, drain } = await amqpClient(rabbit);
    await channel.assertExchange('route.other', 'headers');
    await channel.assertExchange('route', 'topic', { alternateExchange: 'route.other' });
    const patterns = ['a.*', 'a.#.b', '*.*.b', 'b', '#.a.a', 'b.*.#.a'];
    const queues = [...patterns, 'by-header'].map((name) => `route ${name}`);
    for (const queue of queues) await channel.assertQueue(queue);
    for (const pattern of patterns) await channel.bindQueue(`route ${pattern}`, 'route', pattern);
    await channel.bindQueue('route by-header', 'route.other', '', { 'x-match': 'any', tier: 1, zone: 'eu' });
    const message = fc.record({
      routingKey: fc.array(fc.constantFrom('a', 'b', ''), { maxLength: 4 }).map((words) => words.join('.')),
      headers: fc.constantFrom({}, { tier: 1 }, { tier: '1' }, { zone: 'eu', tier: 2 }),
    });
    for (const body of fc.sample(message, { seed: 7, numRuns: 60 })) {
      const predicted = await api.call('exchange.route', { exchange: 'route', body });
      channel.publish('route', body.routingKey, Buffer.from('x'), { headers: body.headers });
      await channel.waitForConfirms();
      const reached = [];
      for (const queue of queues) if ((await drain(queue)).length > 0) reached.push(queue);
      expect([body, predicted.queues.sort()]).toEqual([body, reached.sort()]);
    }
  });

  it('closes a connection, whose messages come back', async () => {
    const { channel, fill } = await amqpClient(rabbit, { name: 'the hoarder' });
    await channel.assertQueue('hoarded');
    await fill('hoarded', 4);
    await channel.consume('hoarded', () => {});
    const [{ connection }] = (await seen('hoarded', { unacknowledged: 4, clientCount: 1 })).consumers;
    expect((await api.preview('connection.close', { connection })).summary).toMatch(/the hoarder.*hoarded/);
    await api.call('connection.close', { connection });
    await seen('hoarded', { ready: 4, clientCount: 0 });
  });

  it('makes the cluster match a file, changes nothing the second time, and dumps the same', async () => {
    const cli = async (input, ...args) => {
      const running = promisify(execFile)(process.execPath, [sluiceBin, ...args, '--cluster', 'rabbitmq'], {
        env: { ...process.env, SLUICE_URL: sluice.url },
      });
      running.child.stdin.end(input);
      return (await running).stdout;
    };
    const file = {
      queues: [{ name: 'applied', vhost: 'prod', type: 'quorum', arguments: { 'x-max-length': 5 } }],
      exchanges: [{ name: 'applied', vhost: 'prod', type: 'topic', arguments: {} }],
      bindings: [
        {
          vhost: 'prod',
          source: 'applied',
          destination: 'applied',
          destinationType: 'queue',
          routingKey: '1.10',
          arguments: {},
        },
      ],
    };
    await cli(JSON.stringify(file), 'apply', '-');
    await cli(JSON.stringify(file), 'plan', '-');
    const dumped = parse(await cli('', 'dump'));
    expect(dumped).not.toHaveProperty('topics');
    for (const [section, [item]] of Object.entries(file)) expect(dumped[section]).toContainEqual(item);
    file.queues[0].type = 'classic';
    await expect(cli(JSON.stringify(file), 'plan', '-')).rejects.toMatchObject({
      code: 3,
      stdout: expect.stringContaining('fixed when it is created'),
    });
  });

  it('masks what a peek shows, and moves no masked message to where it would lie open', async () => {
    const { channel, fill, count } = await amqpClient(rabbit);
    for (const queue of ['payments', 'open']) await channel.assertQueue(queue);
    await fill('payments', 1, () => ['{"card":"4111111111111111"}']);
    const guarded = await startSluice({
      args: ['--headless', '--rabbitmq', rabbit.urlWithLogin],
      config: { masking: [{ topics: ['pay*'], fields: ['card'] }] },
    });
    onTestFinished(() => guarded.stop());
    const staff = clusterApi(
      { api: guarded.apiWith(await guarded.bearer('staff', [{ role: 'operator' }])) },
      'rabbitmq',
    );
    for (const name of ['queue.peek', 'queue.rotate']) {
      expect((await staff.call(name, { queue: 'payments', body: {} })).messages).toMatchObject([
        { value: '{"card":"[masked]"}' },
      ]);
      expect((await staff.call(name, { queue: 'payments', body: { text: '4111' } })).matched).toBe(0);
    }
    const job = await staff.call('queue.move', {
      queue: 'payments',
      body: { destination: { cluster: 'rabbitmq', topic: 'open' } },
    });
    expect(await ended(job, staff)).toMatchObject({
      state: 'failed',
      copied: 0,
      error: expect.stringContaining('lacks the masks'),
    });
    expect([await count('payments'), await count('open')]).toEqual([1, 0]);
  });

  it('keeps masks on dead letters, and lets no operator bind a way around them', async () => {
    const { channel, fill, withDeadLetters } = await amqpClient(rabbit);
    await withDeadLetters('cards', 'graveyard');
    await fill('cards', 1, () => ['{"card":"4111111111111111"}']);
    channel.reject(await channel.get('cards'), false);
    for (const exchange of ['till', 'branch', 'unrelated']) await channel.assertExchange(exchange, 'fanout');
    for (const queue of ['mine', 'cards.too']) await channel.assertQueue(queue);
    await channel.bindQueue('cards', 'till', '');
    await channel.bindExchange('branch', 'till', '');
    await seen('graveyard', { dead: 1 });
    const guarded = await startSluice({
      args: ['--headless', '--rabbitmq', rabbit.urlWithLogin],
      config: { masking: [{ topics: ['cards*'], fields: ['card'] }] },
    });
    onTestFinished(() => guarded.stop());
    const as = async (role) =>
      clusterApi({ api: guarded.apiWith(await guarded.bearer(role, [{ role }])) }, 'rabbitmq');
    const staff = await as('operator');
    expect((await staff.call('queue.peek', { queue: 'graveyard', body: {} })).messages).toMatchObject([
      { value: '{"card":"[masked]"}' },
    ]);

    const bind = (who, source, destination) =>
      who.call('binding.create', { body: { vhost: '/', source, destination, routingKey: '' } });
    for (const source of ['till', 'branch'])
      await expect(bind(staff, source, 'mine')).rejects.toThrow('lacks the masks');
    await bind(staff, 'till', 'cards.too');
    await bind(staff, 'unrelated', 'mine');
    await bind(await as('admin'), 'till', 'mine');
  });

  it('keeps a role to its vhost', async () => {
    const guarded = await startSluice({ args: ['--headless', '--rabbitmq', rabbit.urlWithLogin] });
    onTestFinished(() => guarded.stop());
    const limited = clusterApi(
      { api: guarded.apiWith(await guarded.bearer('prod', [{ role: 'operator', topics: ['*@prod'] }])) },
      'rabbitmq',
    );
    await limited.call('queue.create', { queue: 'ours', query: { vhost: 'prod' }, body: {} });
    for (const [name, call] of [
      ['queue.create', { queue: 'theirs@prod', body: {} }],
      ['queue.peek', { queue: 'full', body: {} }],
      ['exchange.publish', { exchange: 'amq.default', body: { routingKey: 'full', value: 'x' } }],
      ['binding.create', { body: { source: 'amq.topic', destination: 'full' } }],
      [
        'queue.move',
        {
          queue: 'ours',
          query: { vhost: 'prod' },
          body: { destination: { cluster: 'rabbitmq', topic: 'full' } },
        },
      ],
    ])
      await expect(limited.call(name, call)).rejects.toMatchObject({ status: 403 });
    const lists = await Promise.all(
      ['queue', 'exchange'].map(async (noun) => (await limited.call(`${noun}.list`))[`${noun}s`]),
    );
    expect(new Set(lists.flat().map(({ vhost }) => vhost))).toEqual(new Set(['prod']));
    expect((await limited.call('vhost.list')).vhosts).toEqual(['prod']);
  });
});

describe('looking without harm', () => {
  const values = ({ messages }) => messages.map(({ value }) => value);

  it('peeks at a classic queue, and leaves its order', async () => {
    const { channel, fill, drain } = await amqpClient(rabbit);
    await channel.assertQueue('peeked', { autoDelete: true });
    await fill('peeked', 5);
    for (let round = 0; round < 25; round++)
      expect(await api.call('queue.peek', { queue: 'peeked', body: { limit: 3, text: 'm1' } })).toMatchObject(
        {
          messages: [{ value: 'm1' }],
          looked: 3,
          ready: 5,
          disturbed: expect.stringContaining('redelivered'),
        },
      );
    expect(
      (await drain('peeked')).map(({ content, fields }) => `${content}${fields.redelivered ? '!' : ''}`),
    ).toEqual(['m0!', 'm1!', 'm2!', 'm3', 'm4']);
  });

  it('refuses to peek where the 21st look would destroy a message, and rotates instead', async () => {
    const { channel, fill, bodies } = await amqpClient(rabbit);
    await channel.assertQueue('fragile', QUORUM);
    await fill('fragile', 3);
    await expect(api.call('queue.peek', { queue: 'fragile', body: {} })).rejects.toMatchObject({
      status: 409,
      message: expect.stringContaining('Rotate'),
    });
    for (let round = 0; round < 25; round++)
      expect(values(await api.call('queue.rotate', { queue: 'fragile', body: {} }))).toEqual([
        'm0',
        'm1',
        'm2',
      ]);
    expect(await bodies('fragile')).toEqual(['m0', 'm1', 'm2']);

    await channel.assertQueue('sturdy', { arguments: { ...QUORUM.arguments, 'x-delivery-limit': -1 } });
    await fill('sturdy', 1);
    for (let round = 0; round < 25; round++) await api.call('queue.peek', { queue: 'sturdy', body: {} });
    expect(await bodies('sturdy')).toEqual(['m0']);
  });

  it('tails copies, leaves the unroutable to the alternate exchange, and stops when the bindings change', async () => {
    const { channel, bodies } = await amqpClient(rabbit);
    await channel.assertExchange('tapped.rest', 'fanout');
    await channel.assertExchange('tapped', 'topic', { alternateExchange: 'tapped.rest' });
    for (const [queue, exchange] of [
      ['tapped.q', 'tapped'],
      ['tapped.lost', 'tapped.rest'],
    ]) {
      await channel.assertQueue(queue);
      await channel.bindQueue(queue, exchange, 'order.*');
    }
    await seen('tapped.q');
    const events = await api.tail('tapped.q');
    for (const key of ['order.new', 'other'])
      channel.publish('tapped', key, Buffer.from(key), { contentType: 'text/plain' });
    await soon(() =>
      expect(events.messages).toMatchObject([
        {
          key: 'order.new',
          headers: expect.arrayContaining([{ name: 'amqp.content_type', value: 'text/plain' }]),
        },
      ]),
    );
    expect([await bodies('tapped.q'), await bodies('tapped.lost')]).toEqual([['order.new'], ['other']]);
    await channel.unbindQueue('tapped.q', 'tapped', 'order.*');
    await soon(() => expect(events.failed).toHaveLength(1));
    await soon(async () =>
      expect(JSON.stringify(await rabbit.api('GET', 'bindings'))).not.toContain('sluice.tail'),
    );
  });

  it('browses, searches, tails and copies a stream like a log', async () => {
    const { channel, fill } = await amqpClient(rabbit);
    const topic = 'river';
    await channel.assertQueue(topic, { arguments: { 'x-queue-type': 'stream' } });
    await seen(topic);
    expect(await api.call('message.browse', { topic })).toMatchObject({ messages: [], complete: true });
    await fill(topic, 20_000, (index) => [JSON.stringify({ index })]);
    expect(
      (await api.call('message.browse', { topic, query: { limit: 2 } })).messages.map(({ offset }) => offset),
    ).toEqual(['19999', '19998']);
    const found = await api.call('message.browse', {
      topic,
      query: { from: new Date(Date.now() - 600_000).toISOString(), filter: 'value.index in [9999, 19999]' },
    });
    expect([values(found), found.complete, found.problems]).toEqual([
      ['{"index":9999}', '{"index":19999}'],
      true,
      [],
    ]);
    const events = await api.tail(topic);
    await fill(topic, 1);
    await soon(() => expect(events.messages).toMatchObject([{ offset: '20000' }]));
    await clusterApi(sluice, 'local').call('topic.create', { body: { name: topic } });
    expect(
      await ended(await api.call('job.copy', { topic, body: { destination: { cluster: 'local', topic } } })),
    ).toMatchObject({ state: 'done', copied: 20_001 });
    await expect(api.call('message.browse', { topic: 'full' })).rejects.toMatchObject({
      code: 'unsupported',
    });
  });
});

describe('replaying dead letters', () => {
  /** The bytes of each message's properties, which amqplib would round. */
  async function rawProperties(queue) {
    const login = { ...rabbitLogin, vhost: '/', connectionName: 'raw' };
    const channel = new AmqpChannel(
      await AmqpConnection.open(connect(rabbit.nodes[0].amqp, '127.0.0.1'), login),
    );
    const { properties } = await channel.get(queue);
    await channel.connection.close();
    return properties;
  }

  it.each(['classic', 'quorum'])(
    'groups those in a %s queue, and moves the chosen ones back exactly',
    async (type) => {
      const { channel, fill, drain, bodies, count, withDeadLetters, rejectAll } = await amqpClient(rabbit);
      const [orders, mails, queue] = ['orders', 'mails', 'dead'].map((name) => `${type}.${name}`);
      await withDeadLetters(orders, queue, type);
      await withDeadLetters(mails, queue, type);
      const headers = {
        id: { '!': 'long', value: 9007199254740993n },
        price: { '!': 'decimal', value: { places: 2, digits: 1234 } },
        raw: Buffer.from([255]),
      };
      await fill(orders, 6, (index) => [
        `order ${index}`,
        { headers, correlationId: 'c', persistent: true, priority: 3, userId: rabbitLogin.username },
      ]);
      const original = (await rawProperties(orders)).bytes;
      await fill(mails, 2, (index) => [`mail ${index}`, { expiration: 1 }]);
      await soon(async () => expect(await count(queue)).toBe(2));
      await rejectAll(orders);
      await soon(async () => expect(await count(queue)).toBe(8));

      const look = await api.call(type === 'quorum' ? 'queue.rotate' : 'queue.peek', { queue, body: {} });
      expect(look.deadLetters).toEqual([
        { reason: 'rejected', origin: orders, count: 6 },
        { reason: 'expired', origin: mails, count: 2 },
      ]);
      expect(look.messages.at(-1).headers).toContainEqual({ name: 'id', value: '9007199254740993' });

      const body = {
        id: type,
        reason: 'rejected',
        selection: { text: '^order [1-4]$', regex: true },
        trial: true,
      };
      expect(await ended(await api.call('queue.move', { queue, body }))).toMatchObject({
        state: 'paused',
        copied: 1,
      });
      expect(await api.call('queue.move', { queue, body })).toMatchObject({ id: type, copied: 1 });
      expect(await ended(await api.call('job.resume', { job: type }))).toMatchObject({
        state: 'done',
        copied: 4,
        scanned: 8,
        receipt: expect.stringMatching(/^Moved 4 messages/),
      });

      const replayed = await rawProperties(orders);
      expect(replayed.headers.get('x-sluice-replays')).toBe(1n);
      const added = [...replayed.headers.keys()].filter((name) => name.startsWith('x-'));
      expect(replayed.changeHeaders({ drop: added }).bytes).toEqual(original);
      expect(await bodies(orders)).toEqual(['order 1', 'order 2', 'order 3', 'order 4']);
      expect(await bodies(queue)).toEqual(['mail 0', 'mail 1', 'order 0', 'order 5']);
      expect(await drain(mails)).toEqual([]);
      await channel.deleteQueue(mails);
    },
  );

  it('leaves a dead letter where it is when its queue has gone, and sends no copy to a CC', async () => {
    const { channel, fill, bodies, count, withDeadLetters, rejectAll } = await amqpClient(rabbit);
    await channel.assertQueue('cc.bystander');
    for (const queue of ['cc.gone', 'cc.kept']) {
      await withDeadLetters(queue, 'cc.dead');
      await fill(queue, 1, () => [queue, { CC: 'cc.bystander' }]);
      await rejectAll(queue);
    }
    await soon(async () => expect(await count('cc.dead')).toBe(2));
    await channel.deleteQueue('cc.gone');
    await channel.purgeQueue('cc.bystander');
    expect(await ended(await api.call('queue.move', { queue: 'cc.dead', body: {} }))).toMatchObject({
      state: 'done',
      copied: 1,
      skipped: 1,
    });
    expect([await bodies('cc.kept'), await bodies('cc.dead'), await bodies('cc.bystander')]).toEqual([
      ['cc.kept'],
      ['cc.gone'],
      [],
    ]);
  });

  it('loses none when Sluice is killed in mid-move', async () => {
    const { channel, fill, bodies, count } = await amqpClient(rabbit);
    for (const queue of ['crash.from', 'crash.to']) await channel.assertQueue(queue, QUORUM);
    await fill('crash.from', 3000);
    const job = await api.call('queue.move', {
      queue: 'crash.from',
      body: { destination: { cluster: 'rabbitmq', topic: 'crash.to' }, ratePerSecond: 1000 },
    });
    for (const reached of [500, 1500]) {
      await soon(async () => expect(await count('crash.to')).toBeGreaterThan(reached));
      await sluice.kill('SIGKILL');
      await sluice.start();
    }
    const { state, possiblyRepeated } = await ended(job);
    const arrived = await bodies('crash.to');
    expect([state, new Set(arrived).size, await count('crash.from')]).toEqual(['done', 3000, 0]);
    expect(arrived.length - 3000).toBeLessThanOrEqual(possiblyRepeated);
  });

  it('moves to another kind of cluster and copies back, and says what changes on the way', async () => {
    const { channel, fill, drain } = await amqpClient(rabbit);
    const local = clusterApi(sluice, 'local');
    const topic = 'crossing';
    await channel.assertQueue(topic);
    await local.call('topic.create', { body: { name: topic, partitions: 1 } });
    await fill(topic, 1, () => ['there', { headers: { n: 7 }, contentType: 'text/plain' }]);
    const move = { queue: topic, body: { destination: { cluster: 'local', topic } } };
    expect((await api.preview('queue.move', move)).summary).toContain('Typed headers become text');
    await ended(await api.call('queue.move', move));
    const copy = { topic, body: { destination: { cluster: 'rabbitmq', topic } } };
    expect((await local.preview('job.copy', copy)).summary).toContain('x-sluice-key');
    expect(await ended(await local.call('job.copy', copy), local)).toMatchObject({
      state: 'done',
      copied: 1,
    });
    expect(await drain(topic)).toMatchObject([
      {
        content: Buffer.from('there'),
        properties: { contentType: 'text/plain', headers: { n: '7', 'x-sluice-key': topic } },
      },
    ]);
  });
});

describe('connecting', () => {
  async function failureOf(settings) {
    const rabbitmq = { urls: [rabbit.url], ...rabbitLogin, ...settings };
    const { parts } = await sluice.api.preview('cluster.add', { body: { id: 'tried', rabbitmq } });
    return parts[0].steps.find(({ outcome }) => outcome === 'failed')?.step ?? 'passed';
  }

  it('names the step that fails', async () => {
    const [{ amqp, https, http }] = rabbit.nodes;
    await rabbit.api('PUT', 'users/plain', { password: 'p', tags: 'management' });
    const secure = { urls: [`https://127.0.0.1:${https}`] };
    expect(await failureOf({})).toBe('passed');
    expect(await failureOf({ ...secure, tls: { ca: rabbit.certificate, serverName: 'localhost' } })).toBe(
      'passed',
    );
    expect(await failureOf(secure)).toBe('tls');
    expect(await failureOf({ urls: [`http://127.0.0.1:${https}`] })).toBe('tls');
    expect(await failureOf({ urls: [`http://127.0.0.1:${amqp}`] })).toBe('port');
    expect(await failureOf({ password: 'wrong' })).toBe('login');
    expect(await failureOf({ username: 'plain', password: 'p' })).toBe('permission');
    expect(await failureOf({ amqpUrl: `amqp://127.0.0.1:${http}` })).toBe('advertised');
  });

  it('watches and tails with the least permissions that the manual gives', async () => {
    await rabbit.api('PUT', 'users/watcher', { password: 'p', tags: 'monitoring' });
    await rabbit.api('PUT', 'permissions/%2F/watcher', {
      configure: '^sluice\\.',
      write: '^sluice\\.',
      read: '.*',
    });
    await sluice.api.call('cluster.add', {
      body: { id: 'watched', rabbitmq: { urls: [rabbit.url], username: 'watcher', password: 'p' } },
    });
    const watched = clusterApi(sluice, 'watched');
    await soon(async () =>
      expect(await watched.call('cluster.get')).toMatchObject({ gaps: [], totals: { nodesUp: 1 } }),
    );
    expect((await watched.call('queue.peek', { queue: 'full', body: {} })).looked).toBe(2);
    await watched.tail('tapped.lost');
    await expect(watched.publish('full', 'x')).rejects.toMatchObject({ code: 'forbidden' });
    await expect(watched.call('queue.rotate', { queue: 'fragile', body: {} })).rejects.toMatchObject({
      code: 'forbidden',
    });
    await expect(watched.call('queue.delete', { queue: 'full' })).rejects.toMatchObject({
      code: 'forbidden',
    });
  });

  it('says so while the server is away, and goes on when it is back', async () => {
    await rabbit.kill(0);
    await soon(async () =>
      expect((await api.call('finding.list')).findings[0].rule).toBe('cluster_unreachable'),
    );
    await expect(api.publish('purged', 'x')).rejects.toMatchObject({ status: 503 });
    await rabbit.start(0);
    await soon(() => api.publish('purged', 'x'));
    await seen('purged', { ready: 1 });
  });
});
