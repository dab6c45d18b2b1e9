import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { nsqdRoutes } from '@/lib/broker/listeners/nsq/http/nsqd-routes';
import { lookupRoutes } from '@/lib/broker/listeners/nsq/lookup/lookup-routes';
import { batch, int32, NsqSocket } from './support/nsq-socket.js';
import { startGuardedBroker, tokens } from './support/tokens.js';

let sluice;
beforeAll(async () => {
  sluice = await startGuardedBroker({ nodes: 1 });
  for (const topic of ['payroll', 'shop.orders']) await sluice.createChannel(topic, 'c', {});
});
afterAll(() => sluice.stop());

async function as({ secret }) {
  const client = new NsqSocket(sluice.nsq);
  client.login = await client.ask('AUTH', secret);
  return client;
}

describe('TCP', () => {
  const publishes = (topic) => [
    [`PUB ${topic}`, 'x'],
    [`DPUB ${topic} 1`, 'x'],
    [`MPUB ${topic}`, batch(['x'])],
  ];

  test.each([...publishes('payroll'), ['SUB payroll c', undefined]])(
    '%s needs a login, and a role on the topic',
    async (line, body) => {
      expect(await new NsqSocket(sluice.nsq).ask(line, body)).toMatch(/^E_AUTH_FIRST /);
      for (const holder of [tokens.operator, tokens.elsewhere]) {
        const client = await as(holder);
        expect(await client.ask(line, body)).toMatch(/^E_UNAUTHORIZED /);
        await client.closed;
      }
      expect(sluice.broker.topics.get('payroll').publisher.published).toBe(0);
    },
  );

  test.each(['RDY 1', 'CLS', ...['FIN', 'TOUCH', 'REQ'].map((verb) => `${verb} ${'0'.repeat(16)} 0`)])(
    '%s needs a subscription',
    async (line) => {
      expect(await new NsqSocket(sluice.nsq).ask(line)).toMatch(/^E_INVALID cannot/);
    },
  );

  test.each(publishes('shop.orders'))('%s is for operators', async (line, body) => {
    expect(await (await as(tokens.reader)).ask(line, body)).toMatch(/^E_UNAUTHORIZED /);
    const client = await as(tokens.operator);
    expect(await client.ask(line, body)).toBe('OK');
    expect(await client.ask(line.replace('shop.orders', 'payroll'), body)).toMatch(/^E_UNAUTHORIZED /);
  });

  test('SUB is for readers, who cannot create a topic with it', async () => {
    expect(await (await as(tokens.viewer)).ask('SUB shop.orders c')).toMatch(/^E_UNAUTHORIZED /);
    expect(await (await as(tokens.reader)).ask('SUB shop.new c')).toMatch(/^E_UNAUTHORIZED /);
    expect(await (await as(tokens.reader)).ask('SUB shop.orders c')).toBe('OK');
  });

  test('AUTH is announced, names the token, and works once', async () => {
    const identified = await new NsqSocket(sluice.nsq).ask('IDENTIFY', '{"feature_negotiation":true}');
    expect(JSON.parse(identified).auth_required).toBe(true);
    expect((await as({ secret: 'wrong' })).login).toMatch(/^E_AUTH_FAILED /);
    const client = await as(tokens.reader);
    expect(JSON.parse(client.login).identity).toBe('shop-reader');
    expect(await client.ask('AUTH', tokens.admin.secret)).toMatch(/^E_INVALID /);
  });

  test('a login must come within 16 KiB', async () => {
    const client = new NsqSocket(sluice.nsq);
    client.socket.write(Buffer.concat([Buffer.from('IDENTIFY\n'), int32(1_000_000), Buffer.alloc(17_000)]));
    await client.closed;
    expect(sluice.audited.at(-1).refusal).toContain('more than 16384 bytes');
  });
});

describe('HTTP', () => {
  const routes = [
    ...Object.keys(nsqdRoutes({})).map((route) => ['nsqHttp', route]),
    ...Object.keys(lookupRoutes({})).map((route) => ['lookup', route]),
  ];
  const open = ['GET /ping', 'GET /lookup'];
  const listings = ['GET /info', 'GET /stats', 'GET /topics', 'GET /nodes'];

  async function call(holder, port, route, query = '') {
    const [method, path] = route.replace('*', 'max_msg_size').split(' ');
    const response = await fetch(`http://${sluice[port]}${path}?${query}`, {
      method,
      headers: holder ? { authorization: `Bearer ${holder.secret}` } : {},
      body: method === 'GET' ? undefined : 'x',
    });
    return { status: response.status, text: await response.text() };
  }

  test.each(routes)('%s %s gives nothing away outside the topics of a token', async (port, route) => {
    const status = async (holder) => {
      const answer = await call(holder, port, route, 'topic=payroll&channel=c&format=json');
      expect(answer.text).not.toMatch(/payroll|"c"/);
      return answer.status;
    };
    expect(await status(null)).toBe(open.includes(route) ? 200 : 401);
    expect(await status({ secret: 'wrong' })).toBe(401);
    expect(await status(tokens.elsewhere)).toBe(open.includes(route) ? 200 : 403);
    expect(await status(tokens.operator)).toBe([...open, ...listings].includes(route) ? 200 : 403);
  });

  test('a lookup without a token cannot tell which topics exist', async () => {
    const lookUp = (topic) => call(null, 'lookup', 'GET /lookup', `topic=${topic}`);
    expect(await lookUp('payroll')).toEqual(await lookUp('absent'));
  });

  test('listings show only what the token sees', async () => {
    const producer = await as(tokens.admin);
    for (const topic of ['payroll', 'shop.orders']) await producer.ask(`PUB ${topic}`, 'x');
    for (const [port, route] of [
      ['nsqHttp', 'GET /stats'],
      ['lookup', 'GET /topics'],
      ['lookup', 'GET /nodes'],
    ]) {
      const { text } = await call(tokens.viewer, port, route, 'format=json');
      expect(text).toContain('shop.orders');
      expect(text).not.toContain('payroll');
      expect((await call(tokens.admin, port, route, 'format=json')).text).toContain('payroll');
    }
  });

  test.each(routes.filter(([, route]) => route.startsWith('POST')))(
    '%s %s is for operators',
    async (port, route) => {
      await (await sluice.broker.topics.ensure('shop.admin', 'nsq')).channels.ensure('c');
      const query = 'topic=shop.admin&channel=c&node=other';
      expect((await call(tokens.reader, port, route, query)).status).toBe(403);
      expect((await call(tokens.operator, port, route, query)).status).toBe(200);
    },
  );

  test("actions and refusals are audited under the token's name", () => {
    expect(
      sluice.audited.filter(({ action, topic }) => action === 'topic.pause' && topic === 'shop.admin'),
    ).toMatchObject([
      { token: 'shop-reader', refusal: expect.stringContaining('operator') },
      { token: 'shop-operator' },
    ]);
  });
});
