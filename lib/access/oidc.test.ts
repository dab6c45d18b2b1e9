import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { Oidc } from './oidc';
import { oidcSettings } from './provider-settings';

const encode = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');
const [BASIC, POST] = ['client_secret_basic', 'client_secret_post'];

/** Logs in at a stand-in that offers some methods, and accepts one. Gives the user and the methods tried. */
async function logIn({ offers, accepts = BASIC, claims, settings }) {
  const tried = [];
  const server = createServer(async (request, response) => {
    const form = new URLSearchParams(await text(request));
    const send = (body, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.method === 'GET')
      return send({ issuer, token_endpoint: issuer, token_endpoint_auth_methods_supported: offers });
    tried.push(form.has('client_secret') ? POST : BASIC);
    if (tried.at(-1) !== accepts) return send({ error: 'invalid_client' }, 401);
    const iat = Math.floor(Date.now() / 1000);
    const token = { iss: issuer, aud: 'sluice', sub: 'ann', nonce: 'n', iat, exp: iat + 60, ...claims };
    send({
      access_token: 'a',
      token_type: 'bearer',
      id_token: `${encode({ alg: 'RS256' })}.${encode(token)}.x`,
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const usual = { issuer, clientId: 'sluice', clientSecret: 'a-b~c', groups: { ops: 'operator' } };
  const oidc = new Oidc(oidcSettings.parse({ ...usual, ...settings }), issuer);
  return { ...(await oidc.finish('?code=c&state=s', { state: 's', nonce: 'n', verifier: 'v' })), tried };
}

test.each([
  [{}, [BASIC]],
  [{ offers: [POST], accepts: POST }, [POST]],
  [{ offers: [BASIC, POST], accepts: POST }, [BASIC, POST]],
  [{ offers: [BASIC, POST], accepts: POST, settings: { clientAuthMethod: POST } }, [POST]],
])('with %j the secret is sent as %j', async (provider, tried) => {
  expect(await logIn(provider)).toMatchObject({ user: 'oidc:ann', tried });
});

test.each([
  ['realm_access.roles', { realm_access: { roles: ['ops', 'other'] } }],
  ['https://example.com/groups', { 'https://example.com/groups': ['ops'] }],
  ['resource_access.my-app.roles', { resource_access: { 'my-app': { roles: 'ops' } } }],
])('groups are found in the claim %s', async (groupsClaim, claims) => {
  expect((await logIn({ claims, settings: { groupsClaim } })).groups).toEqual(['ops']);
});

test.each([{ _claim_names: { groups: 'src1' } }, { hasgroups: true }])(
  'a token with %j in place of the groups is explained',
  async (claims) => {
    await expect(logIn({ claims })).rejects.toThrow('left out the groups of ann');
  },
);
