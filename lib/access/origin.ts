import { Refusal } from '@/lib/support/refusal';

/** Refuses what a browser sends on behalf of another site. Scripts send neither header, and a person may follow a link. */
export function requireSameOrigin(method: string, headers: Headers, publicUrl: string | undefined): void {
  const origin = headers.get('origin');
  const site = headers.get('sec-fetch-site');
  const followedLink = method === 'GET' && headers.get('sec-fetch-dest') === 'document';
  const ownHosts = [headers.get('host'), publicUrl && new URL(publicUrl).host];
  const foreignOrigin = origin !== null && !(URL.canParse(origin) && ownHosts.includes(new URL(origin).host));
  const foreignSite = (site === 'cross-site' || site === 'same-site') && !followedLink;
  if (foreignOrigin || foreignSite)
    throw new Refusal('forbidden', 'Pages of other sites may not use this API.');
}
