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

/** Stands for all names in a namespace, since only a role on all of them matches it. */
export const everyNameIn = (vhost: string): string => qualify({ name: '*', vhost });

/** For a role, `*@/` is the default namespace alone, whose names have no suffix. */
export function withNamespace(qualified: string): string {
  return qualified.includes('@') ? qualified : `${qualified}@${DEFAULT_NAMESPACE}`;
}
