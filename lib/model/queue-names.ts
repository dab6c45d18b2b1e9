/**
 * Where names are unique only within a namespace, such as a RabbitMQ vhost, the console needs one that is
 * unique in the cluster: `orders` in the default namespace, and `orders@prod` in any other.
 */
export const DEFAULT_NAMESPACE = '/';

export interface NamespacedName {
  name: string;
  vhost: string;
}

/** The last `@` always begins the namespace, so a pattern such as `*@prod` matches no other's names. */
export function qualify({ name, vhost }: NamespacedName): string {
  if (vhost === DEFAULT_NAMESPACE && !name.includes('@')) return name;
  return `${name}@${vhost.replace(/[%@]/g, encodeURIComponent)}`;
}

export function unqualify(qualified: string): NamespacedName {
  const at = qualified.lastIndexOf('@');
  if (at < 0) return { name: qualified, vhost: DEFAULT_NAMESPACE };
  return {
    name: qualified.slice(0, at),
    vhost: qualified.slice(at + 1).replace(/%(25|40)/g, decodeURIComponent),
  };
}
