import { get } from 'es-toolkit/compat';
import * as client from 'openid-client';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import type { OidcAttempt, OidcSettings } from './provider-settings';

const TIMEOUT_SECONDS = 10;

type Claims = Record<string, unknown>;
type SecretMethod = NonNullable<OidcSettings['clientAuthMethod']>;

const secretMethods = {
  client_secret_basic: client.ClientSecretBasic,
  client_secret_post: client.ClientSecretPost,
};

/** A claim by its whole name, which may be a URL with dots, or else by a path such as `realm_access.roles`. */
const claimAt = (claims: Claims, name: string): unknown => get(claims, name);

/** Entra sends a pointer in place of the groups of someone who has more than 200. */
function omitsGroups(claims: Claims, name: string): boolean {
  return claims.hasgroups === true || get(claims, ['_claim_names', name]) !== undefined;
}

function refusesClient(error: unknown): boolean {
  const { status, error: code } = error as { status?: number; error?: string };
  return status === 401 || code === 'invalid_client';
}

/** The authorization code flow, with PKCE. */
export class Oidc {
  private readonly discovered: Partial<Record<SecretMethod, client.Configuration>> = {};

  constructor(
    readonly settings: OidcSettings,
    private readonly callbackUrl: string,
  ) {}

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
    const { groupsClaim } = this.settings;
    const listed = claimAt(claims, groupsClaim);
    if (listed === undefined && omitsGroups(claims, groupsClaim))
      throw new Refusal(
        'too_large',
        `The provider left out the groups of ${name}, who has too many. In Entra, send only the groups assigned to the application, or use app roles with groupsClaim: roles.`,
      );
    const groups = [listed].flat().filter((group) => typeof group === 'string');
    return {
      user: `oidc:${name}`,
      groups: groups.filter((group) => Object.hasOwn(this.settings.groups, group)),
    };
  }

  private async claims(
    provider: client.Configuration,
    search: string,
    attempt: OidcAttempt,
  ): Promise<Claims> {
    const tokens = await this.redeemCode(provider, search, attempt);
    const claims = tokens.claims()!;
    // Some providers put the groups in the ID token, and others only in the user info.
    const { groupsClaim } = this.settings;
    const settled = claimAt(claims, groupsClaim) !== undefined || omitsGroups(claims, groupsClaim);
    if (settled || !provider.serverMetadata().userinfo_endpoint) return claims;
    return { ...claims, ...(await client.fetchUserInfo(provider, tokens.access_token, claims.sub)) };
  }

  /**
   * The standard prefers the secret in a header, percent-encoded. Some providers offer that but do not
   * decode it, so after a refusal the secret goes in the form.
   */
  private async redeemCode(
    provider: client.Configuration,
    search: string,
    { state, nonce, verifier }: OidcAttempt,
  ): ReturnType<typeof client.authorizationCodeGrant> {
    const { clientAuthMethod } = this.settings;
    const server = provider.serverMetadata();
    const redeem = async (method: SecretMethod): ReturnType<typeof client.authorizationCodeGrant> => {
      return client.authorizationCodeGrant(await this.provider(method), new URL(this.callbackUrl + search), {
        expectedState: state,
        expectedNonce: nonce,
        pkceCodeVerifier: verifier,
      });
    };
    if (clientAuthMethod) return redeem(clientAuthMethod);
    const offered = server.token_endpoint_auth_methods_supported ?? ['client_secret_basic'];
    if (!offered.includes('client_secret_basic')) return redeem('client_secret_post');
    return redeem('client_secret_basic').catch((error: unknown) => {
      if (!refusesClient(error) || !offered.includes('client_secret_post')) throw error;
      return redeem('client_secret_post');
    });
  }

  /** On first use, so that a provider that is down does not keep Sluice from starting. */
  private async provider(method: SecretMethod = 'client_secret_basic'): Promise<client.Configuration> {
    const { issuer, clientId, clientSecret } = this.settings;
    const authentication = clientSecret === undefined ? client.None() : secretMethods[method](clientSecret);
    const execute = issuer.startsWith('http:') ? [client.allowInsecureRequests] : [];
    return (this.discovered[method] ??= await client
      .discovery(new URL(issuer), clientId, undefined, authentication, { execute, timeout: TIMEOUT_SECONDS })
      .catch((error: unknown) => {
        throw new Refusal('unavailable', `The OIDC provider cannot be used: ${messageOf(error)}`);
      }));
  }
}
