/** What every kind of cluster must do, through the API, as far as its capabilities go. */
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { expect, it, onTestFinished, vi } from 'vitest';
import { apiPath } from '../../../lib/model/api/client';

export const soon = (check, timeout = 60_000) => vi.waitFor(check, { timeout, interval: 200 });

/** Calls on one cluster of a running Sluice. */
export function clusterApi(sluice, cluster) {
  const call = (name, target = {}) => sluice.api.call(name, { cluster, ...target });
  return {
    call,
    preview: (name, target) => sluice.api.preview(name, { cluster, ...target }),
    publish: (topic, ...values) =>
      call('message.publish', { topic, body: { messages: values.map((value) => ({ value })) } }),
    /** Gives the events so far, which grow until the test ends. */
    async tail(topic) {
      const abort = new AbortController();
      onTestFinished(() => abort.abort());
      const response = await fetch(sluice.url + apiPath('message.tail', { cluster, topic }), {
        signal: abort.signal,
      });
      const events = { ready: [], messages: [], dropped: [], failed: [] };
      let event;
      createInterface(Readable.fromWeb(response.body))
        .on('error', () => {})
        .on('line', (line) => {
          if (line.startsWith('event: ')) event = line.slice(7);
          if (line.startsWith('data: ')) events[event].push(...[JSON.parse(line.slice(6))].flat());
        });
      await soon(() => expect(events.ready).toHaveLength(1));
      return events;
    },
  };
}

export function clusterContract(
  getApi,
  { channels, log, checksConfig = true, empties = true, names: own = {} },
) {
  const { separator = '.', bad = 'no spaces' } = own;
  const [life, missing, tailed] = ['life', 'missing', 'tail'].map((name) => `contract${separator}${name}`);
  const create = (name, more) => getApi().call('topic.create', { body: { name, ...more } });
  const names = async () =>
    (await getApi().call('topic.list', { query: { limit: 1000 } })).topics.map(({ name }) => name);

  it('shows a topic as soon as it is created, and not once it is deleted', async () => {
    await create(life);
    expect(await names()).toContain(life);
    await expect(create(life)).rejects.toMatchObject({ code: 'already_exists' });
    await getApi().preview('topic.delete', { topic: life });
    expect(await names()).toContain(life);
    await getApi().call('topic.delete', { topic: life });
    expect(await names()).not.toContain(life);
  });

  it('refuses a bad name, and creates nothing by looking', async () => {
    await expect(create(bad)).rejects.toMatchObject({ status: 400 });
    for (const name of ['topic.get', 'message.browse', 'topic.empty']) {
      await expect(getApi().call(name, { topic: missing })).rejects.toMatchObject({
        status: expect.any(Number),
      });
    }
    await expect(getApi().publish(missing, 'a')).rejects.toMatchObject({ code: 'not_found' });
    expect(await names()).not.toContain(missing);
  });

  it('tails what is published, and empties', async () => {
    const api = getApi();
    const topic = tailed;
    await create(topic);
    if (channels) await api.call('channel.create', { topic, body: { name: 'workers' } });
    await api.publish(topic, 'before');
    const events = await api.tail(topic);
    await api.publish(topic, 'één', { base64: '/wA=' });
    await soon(() =>
      expect(events.messages.map(({ value }) => value)).toEqual(
        expect.arrayContaining(['één', { base64: '/wA=' }]),
      ),
    );
    expect(events.messages).toHaveLength(2);

    if (!empties)
      return expect(api.call('topic.empty', { topic })).rejects.toMatchObject({ code: 'unsupported' });
    await soon(async () => expect((await api.preview('topic.empty', { topic })).messages).toBe(3));
    await api.call('topic.empty', { topic });
    expect((await api.preview('topic.empty', { topic })).messages).toBe(0);
  });

  it.runIf(channels)('creates, pauses, empties and deletes a channel', async () => {
    const api = getApi();
    const place = { topic: 'contract.channels', channel: 'workers' };
    await create(place.topic);
    await api.call('channel.create', { ...place, body: { name: place.channel } });
    await api.publish(place.topic, 'a', 'b');
    await api.call('channel.pause', place);
    await soon(async () =>
      expect(await api.call('channel.get', place)).toMatchObject({ paused: true, depth: 2 }),
    );
    await api.call('channel.empty', place);
    await api.call('channel.resume', place);
    expect(await api.call('channel.get', place)).toMatchObject({ paused: false, depth: 0 });

    await api.call('topic.pause', place);
    await api.publish(place.topic, 'held');
    expect(await api.call('topic.get', place)).toMatchObject({
      paused: true,
      held: 1,
      channels: [{ depth: 0 }],
    });
    await api.call('topic.resume', place);
    await soon(async () => expect((await api.call('channel.get', place)).depth).toBe(1));
    await api.call('channel.delete', place);
    await expect(api.call('channel.get', place)).rejects.toMatchObject({ code: 'not_found' });
  });

  it.runIf(log)('keeps keys, headers, null and empty apart, and grows and configures a topic', async () => {
    const api = getApi();
    const topic = 'contract.log';
    await create(topic, { partitions: 2, replicas: 3, config: { 'retention.ms': '86400000' } });
    const headers = [
      { name: 'h', value: '1' },
      { name: 'h', value: null },
    ];
    const messages = [
      { key: 'k', value: null, headers, partition: 1 },
      { key: '', value: '', partition: 1 },
    ];
    const { messages: landed } = await api.call('message.publish', { topic, body: { messages } });
    expect(landed).toEqual([
      { partition: 1, offset: '0' },
      { partition: 1, offset: '1' },
    ]);
    expect((await api.call('message.browse', { topic, query: { from: 'earliest' } })).messages).toMatchObject(
      messages,
    );

    await api.call('topic.grow', { topic, body: { total: 3 } });
    await api.call('topic.configure', {
      topic,
      body: { config: { 'retention.ms': null, 'retention.bytes': '5000000' } },
    });
    if (checksConfig) {
      await expect(
        api.call('topic.configure', { topic, body: { config: { 'no.such': '1' } } }),
      ).rejects.toMatchObject({ code: 'invalid_config' });
    }
    const { partitions, config } = await api.call('topic.get', { topic });
    expect(partitions.map(({ endOffset, isr }) => [endOffset, isr.length])).toEqual([
      ['0', 3],
      ['2', 3],
      ['0', 3],
    ]);
    expect(config.filter(({ name }) => /^retention\.(ms|bytes)/.test(name))).toMatchObject([
      { value: '5000000' },
      { value: '604800000' },
    ]);
  });
}
