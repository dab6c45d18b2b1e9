import { expect, test } from 'vitest';
import { rootCause } from './failures';
import { scrub, secretsOf, withKeptSecrets } from './secrets';

test('secrets are told by their type, their name or their value', () => {
  const secret = {
    pin: '1234',
    'connection.password': 'a',
    'aws.secret.access.key': 'b',
    'value.converter.basic.auth.user.info': 'u:p',
    'consumer.override.sasl.jaas.config': 'c',
    'connection.uri': 'mongodb://app:pw@db/shop',
    'connection.url': 'jdbc:postgresql://db/shop?user=app&password=pw',
  };
  const open = {
    'key.converter': 'x',
    'pk.fields': 'id',
    url: 'https://db:5432/x',
    'db.password': '${file:/run/db:pw}',
  };
  expect(secretsOf({ ...secret, ...open }, ['pin'])).toEqual(Object.keys(secret));
});

test('a hidden value is kept, but not for another plugin or another setting', () => {
  const stored = { 'connector.class': 'A', password: 'pw' };
  expect(withKeptSecrets({ 'connector.class': 'A', password: '[hidden]' }, stored)).toEqual(stored);
  expect(() => withKeptSecrets({ 'connector.class': 'B', password: '[hidden]' }, stored)).toThrow(
    /Type the value/,
  );
  expect(() => withKeptSecrets({ 'connector.class': 'A', topics: '[hidden]' }, stored)).toThrow(
    /Type the value/,
  );
});

test('a cause quotes neither a secret nor a message', () => {
  expect(scrub('Login s3cret failed', { uri: 'db://app:s3cret@host' }, ['uri'])).toBe(
    'Login [hidden] failed',
  );
  const trace =
    'a.b.ConnectException: Exiting\n\tat a.b.C.d(C.java:1)\nCaused by: java.sql.SQLException: Key (email)=(ann@example.com) exists\n\t... 3 more';
  expect(rootCause(trace)).toBe('SQLException: Key … exists');
});
