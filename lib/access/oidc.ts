import * as client from 'openid-client';
import { z } from 'zod';
import { grantList } from '@/lib/model/grant-schema';
import type { Grant } from '@/lib/model/grants';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import { isLoopback } from './local';

const TIMEOUT_SECONDS = 10;

export const oidcSettings = z.strictObject({
  /** For the button. */
  name: z.string().default('single sign-on'),
  issuer: z
    .url({ protocol: /^https?$/, error: 'Use the URL of the provider.', abort: true })
    .refine((url) => url.startsWith('https:') || isLoopback(new URL(url).hostname), 'Use an https URL.'),
  clientId: z.string('Use text, in quotes if it looks like a number.'),
  clientSecret: z.string().optional(),
  scopes: z.array(z.string()).default(['openid', 'email', 'profile']),
  groupsClaim: z.string().default('groups'),
  /** What the members of each group may do: a role's name, or a list of limited roles. */
  groups: z.record(
    z.string(),
    z.preprocess(
      (value) => [value].flat().map((item) => (typeof item === 'string' ? { role: item } : item)),
      grantList,
    ),
  ),
});
export type OidcSettings = z.infer<typeof oidcSettings>;

/** Kept by the browser while it is with the provider. */
export const oidcAttempt = z.object({ state: z.string(), nonce: z.string(), verifier: z.string() });
export type OidcAttempt = z.infer<typeof oidcAttempt>;

/** In a header, as the standard prefers, unless the provider says that it takes none. */
function bySecret(secret: string): client.ClientAuth {
  return (server, ...request) => {
    const basic = server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
    return (basic ? client.ClientSecretBasic : client.ClientSecretPost)(secret)(server, ...request);
  };
}

/** The authorization code flow, with PKCE. */
export class Oidc {
  private discovered: client.Configuration | undefined;

  constructor(
    readonly settings: OidcSettings,
    private readonly callbackUrl: string,
  ) {}

  grantsOf(groups: string[]): Grant[] {
    return Object.entries(this.settings.groups).flatMap(([group, grants]) =>
      groups.includes(group) ? grants : [],
    );
  }

  async start(): Promise<{ url: URL; attempt: OidcAttempt }> {
    const attempt = {
      state: client.randomState(),
      nonce: client.randomNonce(),
      verifier: client.randomPKCECodeVerifier(),
    };
    const url = client.buildAuthorizationUrl(await this.provider(), {
      redirect_uri: this.callbackUrl,
      scope: this.settings.scopes.join(' '),
      state: attempt.state,
      nonce: attempt.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: 'S256',
    });
    return { url, attempt };
  }

  /** `search` is the query that the provider sent the browser back with. */
  async finish(search: string, attempt: OidcAttempt): Promise<{ user: string; groups: string[] }> {
    const provider = await this.provider();
    const claims = await this.claims(provider, search, attempt).catch((error: unknown) => {
      const { error: code = '' } = error as { error?: string };
      throw new Refusal(
        'unauthenticated',
        `The provider did not confirm the login: ${messageOf(error)} ${code.slice(0, 100)}`.trim(),
      );
    });
    // An address that the provider has not checked could be anyone's, and would mislead the audit trail.
    const email = String(claims.email_verified) === 'false' ? undefined : claims.email;
    const name = [email, claims.preferred_username, claims.sub].find((value) => typeof value === 'string');
    const groups = [claims[this.settings.groupsClaim]].flat().filter((group) => typeof group === 'string');
    return {
      user: `oidc:${name}`,
      groups: groups.filter((group) => Object.hasOwn(this.settings.groups, group)),
    };
  }

  private async claims(
    provider: client.Configuration,
    search: string,
    { state, nonce, verifier }: OidcAttempt,
  ): Promise<Record<string, unknown>> {
    const tokens = await client.authorizationCodeGrant(provider, new URL(this.callbackUrl + search), {
      expectedState: state,
      expectedNonce: nonce,
      pkceCodeVerifier: verifier,
    });
    const claims = tokens.claims()!;
    // Some providers put the groups in the ID token, and others only in the user info.
    if (this.settings.groupsClaim in claims || !provider.serverMetadata().userinfo_endpoint) return claims;
    return { ...claims, ...(await client.fetchUserInfo(provider, tokens.access_token, claims.sub)) };
  }

  /** On first use, so that a provider that is down does not keep Sluice from starting. */
  private async provider(): Promise<client.Configuration> {
    const { issuer, clientId, clientSecret } = this.settings;
    const authentication = clientSecret === undefined ? client.None() : bySecret(clientSecret);
    const execute = issuer.startsWith('http:') ? [client.allowInsecureRequests] : [];
    return (this.discovered ??= await client
      .discovery(new URL(issuer), clientId, undefined, authentication, { execute, timeout: TIMEOUT_SECONDS })
      .catch((error: unknown) => {
        throw new Refusal('unavailable', `The OIDC provider cannot be used: ${messageOf(error)}`);
      }));
  }
}
