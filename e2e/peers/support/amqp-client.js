/** amqplib, as an application would use it. */
import amqp from 'amqplib';
import { onTestFinished } from 'vitest';

export async function amqpClient(rabbit, { vhost = '/', name = 'a test' } = {}) {
  const connection = await amqp.connect(`${rabbit.amqpUrl}/${encodeURIComponent(vhost)}`, {
    clientProperties: { connection_name: name },
  });
  connection.on('error', () => {});
  onTestFinished(() =>
    Promise.race([connection.close().catch(() => {}), new Promise((resolve) => setTimeout(resolve, 1000))]),
  );
  const channel = await connection.createConfirmChannel();
  channel.on('error', () => {});

  async function fill(queue, count, make = (index) => [`m${index}`]) {
    for (let index = 0; index < count; index++) {
      const [body, options] = make(index);
      channel.sendToQueue(queue, Buffer.from(body), options);
    }
    await channel.waitForConfirms();
  }

  /** Takes all that is ready. */
  async function drain(queue) {
    const messages = [];
    for (let message; (message = await channel.get(queue, { noAck: true }));) messages.push(message);
    return messages;
  }

  /** A queue whose dead letters go to another. */
  async function withDeadLetters(queue, dead, type = 'classic') {
    await channel.assertExchange(`${dead}.x`, 'fanout');
    await channel.assertQueue(dead, { arguments: { 'x-queue-type': type } });
    await channel.bindQueue(dead, `${dead}.x`, '');
    await channel.assertQueue(queue, { deadLetterExchange: `${dead}.x` });
  }

  async function rejectAll(queue) {
    for (let message; (message = await channel.get(queue));) channel.reject(message, false);
  }

  const count = async (queue) => (await channel.checkQueue(queue)).messageCount;
  const bodies = async (queue) => (await drain(queue)).map(({ content }) => content.toString());
  return { connection, channel, fill, drain, bodies, count, withDeadLetters, rejectAll };
}
