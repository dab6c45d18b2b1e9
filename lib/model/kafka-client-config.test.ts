import { expect, test } from 'vitest';
import { readKafkaClientConfig } from './kafka-client-config';

const read = (text) => readKafkaClientConfig(text, ['', 'PLAIN', 'SCRAM-SHA-512', 'OAUTHBEARER']);
const password = 'p"a\\ss=#:';
const expected = {
  values: {
    'kafka.brokers': 'one:9093, two:9092',
    'kafka.tls': true,
    'kafka.sasl.mechanism': 'SCRAM-SHA-512',
    'kafka.sasl.username': 'console',
    'kafka.sasl.password': password,
  },
  notes: [],
};

const java = String.raw`# Written by a provider
bootstrap.servers = SASL_SSL://one:9093,two
security.protocol: SASL_SSL

sasl.mechanism=SCRAM-SHA-512
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \
  username='console' \
  password="p\\"a\\\\ss=#:";
`;
const librdkafka = `bootstrap.servers=one:9093, two
security.protocol=sasl_ssl
sasl.mechanisms=scram-sha-512
#sasl.username=another
sasl.username=console
sasl.password=${password}  
`;
const inCode = JSON.stringify({
  'bootstrap.servers': 'one:9093,two',
  'security.protocol': 'SASL_SSL',
  'sasl.mechanism': 'SCRAM-SHA-512',
  'sasl.username': 'console',
  'sasl.password': password,
});

test.each(Object.entries({ java, librdkafka, inCode }))('reads a configuration: %s', (_, text) => {
  for (const saved of [
    text,
    text.replaceAll('\n', '\r\n'),
    text.replaceAll('\n', '\r'),
    `\ufeff${text}`,
    `My cluster\n\n${text}`,
  ])
    expect(read(saved)).toEqual(expected);
});

test('carries over OAuth, a registry and PEM text on one line', () => {
  const { values } = read(String.raw`bootstrap.servers=one:9092
security.protocol=SASL_SSL
sasl.mechanism=OAUTHBEARER
sasl.oauthbearer.token.endpoint.url=https://id.example.com/token
sasl.jaas.config=OAuthBearerLoginModule required clientId="a" clientSecret="b" extension_logicalCluster="lkc-1";
ssl.truststore.certificates=-----BEGIN CERTIFICATE----- \
  QUJD REVG \
  -----END CERTIFICATE-----
schema.registry.url=https://registry.example.com
basic.auth.user.info=key:sec:ret`);
  expect(values).toMatchObject({
    'kafka.sasl.tokenUrl': 'https://id.example.com/token',
    'kafka.sasl.clientId': 'a',
    'kafka.sasl.clientSecret': 'b',
    'kafka.sasl.extensions': 'logicalCluster=lkc-1',
    'kafka.tls.ca': '-----BEGIN CERTIFICATE-----\nQUJDREVG\n-----END CERTIFICATE-----\n',
    'schemaRegistry.username': 'key',
    'schemaRegistry.password': 'sec:ret',
  });
});

test('says what it could not carry over', () => {
  expect(read('security.protocol=SASL_SSL\nssl.ca.location=/etc/ca.pem').notes).toEqual([
    expect.stringContaining('no bootstrap.servers'),
    expect.stringContaining('GSSAPI'),
    expect.stringContaining('ssl.ca.location names a file'),
  ]);
});

test('MSK’s region is read off its brokers', () => {
  const text =
    'bootstrap.servers=b-1.x.c2.kafka.eu-west-1.amazonaws.com:9098\nsecurity.protocol=SASL_SSL\nsasl.mechanism=AWS_MSK_IAM';
  expect(readKafkaClientConfig(text, ['AWS_MSK_IAM']).values).toMatchObject({
    'kafka.sasl.mechanism': 'AWS_MSK_IAM',
    'kafka.sasl.region': 'eu-west-1',
  });
});

test('takes the quotes off a value, but not off a password', () => {
  const { values } = readKafkaClientConfig('bootstrap.servers="a:9092"\nsasl.password="p"', []);
  expect(values).toMatchObject({ 'kafka.brokers': 'a:9092', 'kafka.sasl.password': '"p"' });
});
