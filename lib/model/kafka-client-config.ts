/** Reads the configuration of a Java or librdkafka client into the settings of a Kafka cluster. */
import { parse as parseProperties } from 'dot-properties';

export interface PastedConfig {
  /** By their paths in a cluster's entry. */
  values: Record<string, string | boolean>;
  /** What could not be carried over, and what to do about it. */
  notes: string[];
}

type Properties = Record<string, string | undefined>;

/** Where each value goes, and the names that the two families of client give it. */
const plainValues: Record<string, string[]> = {
  'kafka.brokers': ['bootstrap.servers', 'metadata.broker.list'],
  'kafka.tls.ca': ['ssl.ca.pem', 'ssl.truststore.certificates'],
  'kafka.tls.cert': ['ssl.certificate.pem', 'ssl.keystore.certificate.chain'],
  'kafka.tls.key': ['ssl.key.pem', 'ssl.keystore.key'],
  'kafka.sasl.username': ['sasl.username', 'jaas.username'],
  'kafka.sasl.password': ['sasl.password', 'jaas.password'],
  'kafka.sasl.tokenUrl': ['sasl.oauthbearer.token.endpoint.url'],
  'kafka.sasl.clientId': [
    'sasl.oauthbearer.client.id',
    'sasl.oauthbearer.client.credentials.client.id',
    'jaas.clientid',
  ],
  'kafka.sasl.clientSecret': [
    'sasl.oauthbearer.client.secret',
    'sasl.oauthbearer.client.credentials.client.secret',
    'jaas.clientsecret',
  ],
  'kafka.sasl.scope': ['sasl.oauthbearer.scope', 'jaas.scope'],
  'kafka.sasl.extensions': ['sasl.oauthbearer.extensions'],
  'schemaRegistry.url': ['schema.registry.url'],
  'schemaRegistry.token': ['bearer.auth.token'],
};

/** Files on the client's machine, and the field that takes their content. */
const files: Record<string, string> = {
  'ssl.ca.location': 'Certificate authority',
  'ssl.truststore.location': 'Certificate authority',
  'ssl.certificate.location': 'Client certificate',
  'ssl.key.location': 'Client key',
  'ssl.keystore.location': 'Client certificate and Client key',
};

export function readKafkaClientConfig(text: string, mechanisms: string[]): PastedConfig {
  const properties = readProperties(text);
  const first = (...names: string[]): string | undefined =>
    names.map((name) => properties[name]).find(Boolean);
  const values: PastedConfig['values'] = {};
  const notes: string[] = [];

  for (const [path, names] of Object.entries(plainValues)) {
    const value = first(...names);
    if (value) values[path] = value.includes('-----BEGIN') ? asPem(value) : value;
  }
  const brokers = values['kafka.brokers'];
  if (typeof brokers === 'string') values['kafka.brokers'] = withPorts(brokers);
  else notes.push('It has no bootstrap.servers. Type the brokers’ addresses.');

  const protocol = first('security.protocol')?.toUpperCase() ?? 'PLAINTEXT';
  values['kafka.tls'] = protocol.endsWith('SSL');
  // Both families default to Kerberos.
  const mechanism = protocol.startsWith('SASL')
    ? (first('sasl.mechanism', 'sasl.mechanisms')?.toUpperCase() ?? 'GSSAPI')
    : '';
  if (mechanisms.includes(mechanism)) values['kafka.sasl.mechanism'] = mechanism;
  else notes.push(`Sluice cannot log in with ${mechanism}. Choose another login.`);
  const region = /\.([\w-]+)\.amazonaws\.com/.exec(first('bootstrap.servers') ?? '')?.[1];
  if (mechanism === 'AWS_MSK_IAM' && region) values['kafka.sasl.region'] = region;

  const [, username, password] =
    /^([^:]*):(.*)$/.exec(first('basic.auth.user.info', 'schema.registry.basic.auth.user.info') ?? '') ?? [];
  if (username && password)
    Object.assign(values, { 'schemaRegistry.username': username, 'schemaRegistry.password': password });

  for (const [name, field] of Object.entries(files))
    if (properties[name]) notes.push(`${name} names a file. Paste its content, as PEM text, under ${field}.`);
  return { values, notes };
}

/** People quote values out of habit. In a secret, quotes may be meant. */
function unquoted(name: string, value: string): string {
  return /password|secret/i.test(name) ? value : value.replace(/^"(.*)"$/s, '$1');
}

/** Only Java reads a backslash as an escape. To librdkafka it is part of the password. */
function readProperties(text: string): Properties {
  const isJava = /^\s*(sasl\.jaas\.config|ssl\.(trust|key)store\.(type|key|certificate))/im.test(text);
  const pairs = isJava
    ? Object.entries(parseProperties(text) as Record<string, string>)
    : text.split(/\r\n?|\n/).flatMap(readLine);
  const properties: Properties = Object.fromEntries(
    pairs.map(([name, value]) => [name.trim().toLowerCase(), unquoted(name, value.trim())]),
  );
  const extensions: string[] = [];
  const jaasOption = /([\w.]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;]+))/g;
  for (const [, name = '', ...quoted] of properties['sasl.jaas.config']?.matchAll(jaasOption) ?? []) {
    const value = (quoted.find((each) => each !== undefined) ?? '').replace(/\\(.)/g, '$1');
    if (name.startsWith('extension_')) extensions.push(`${name.slice('extension_'.length)}=${value}`);
    else properties[`jaas.${name.toLowerCase()}`] = value;
  }
  properties['sasl.oauthbearer.extensions'] ??= extensions.join(', ');
  return properties;
}

/** `name=value`, or `'name': 'value'` as Python and JavaScript programs hold a librdkafka configuration. */
function readLine(line: string): [string, string][] {
  if (/^\s*(#|!|\/\/)/.test(line)) return [];
  const [, name, value] = /^\s*([\w-]+\.[\w.-]+)\s*[=:]\s*(.*)$/.exec(line) ?? [];
  if (name) return [[name, value!]];
  return [...line.matchAll(/(["'])([\w.]+)\1\s*:\s*(["'])((?:\\.|(?!\3)[^\\])*)\3/g)].map(
    ([, , quotedName, , quoted]) => [
      quotedName!,
      quoted!.replace(/\\(.)/g, (_, character: string) => (character === 'n' ? '\n' : character)),
    ],
  );
}

/** Clients take `SASL_SSL://host`, and assume port 9092. */
function withPorts(brokers: string): string {
  return brokers
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((broker) => broker.replace(/^\w+:\/\//, '').replace(/(?<!:\d+)$/, ':9092'))
    .join(', ');
}

/** A properties file holds PEM text on one line. */
function asPem(text: string): string {
  return [...text.matchAll(/(-----BEGIN [^-]+-----)([^-]*)(-----END [^-]+-----)/g)]
    .map(([, begin, body, end]) =>
      [begin, ...(body!.replace(/\\n|\s/g, '').match(/.{1,64}/g) ?? []), end, ''].join('\n'),
    )
    .join('');
}
