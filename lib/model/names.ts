import type { NameRule } from './api/traits';

const EPHEMERAL_SUFFIX = '#ephemeral';
/** No URL can hold `.` or `..` as a path segment, so no page or API call could reach such a name. */
const NOT_DOTS = String.raw`(?!\.\.?$)`;

/** NSQ has one rule for topics and channels. */
export const NSQ_NAME: NameRule = {
  pattern: String.raw`^${NOT_DOTS}(?=.{1,64}$)[\w.-]+(${EPHEMERAL_SUFFIX})?$`,
  rule: 'Use 1 to 64 letters, digits, dots, dashes or underscores.',
};
export const KAFKA_NAME: NameRule = {
  pattern: String.raw`^${NOT_DOTS}[\w.-]{1,249}$`,
  rule: 'Use 1 to 249 letters, digits, dots, dashes or underscores.',
};
export const KAFKA_OR_NSQ_NAME: NameRule = {
  pattern: `${KAFKA_NAME.pattern}|${NSQ_NAME.pattern}`,
  rule: 'Use 1 to 249 letters, digits, dots, dashes or underscores; NSQ clients can use names of up to 64.',
};

export const TOPIC_NAME_RULE = KAFKA_OR_NSQ_NAME.rule;
export const CHANNEL_NAME_RULE = NSQ_NAME.rule;

function nameTest({ pattern }: NameRule): (name: string) => boolean {
  const expression = new RegExp(pattern);
  return (name) => expression.test(name);
}

export const isNsqName = nameTest(NSQ_NAME);
export const isKafkaTopicName = nameTest(KAFKA_NAME);
export const isTopicName = nameTest(KAFKA_OR_NSQ_NAME);

/** The rule in words if the name breaks it, or null. */
export function whyBadName(name: string, rule: NameRule): string | null {
  return nameTest(rule)(name) ? null : rule.rule;
}

export function isEphemeral(name: string): boolean {
  return name.endsWith(EPHEMERAL_SUFFIX);
}

/** As Kafka Connect, Spring and most teams name them: `orders.DLT`, `dlq-orders`, `orders_dead_letters`. */
export function looksLikeDeadLetters(topic: string): boolean {
  return /(^|[._-])(dlq|dlt|dead|deadletters?)([._-]|$)/i.test(topic);
}

/** `*` stands for any text. */
export function matchesPattern(pattern: string, text: string): boolean {
  const [head = '', ...parts] = pattern.split('*');
  const tail = parts.pop();
  if (tail === undefined) return text === head;
  if (!text.startsWith(head)) return false;
  let position = head.length;
  for (const part of parts) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.length - tail.length >= position && text.endsWith(tail);
}
