import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, expect as browserExpect } from '@playwright/test';
import { expect, onTestFinished, test } from 'vitest';
import { selfSignedCertificate } from '../clients/support/certificate.js';
import { button, field, goTo, heading, rows, submit } from '../journeys/support/console';
import { findChromium } from '../support/chromium.js';
import { signInThroughProvider, startProvider } from '../support/oidc-provider';
import { startSluice } from '../support/sluice';
import { sparePorts } from './support/ports';
import { background } from './support/processes.js';
import { nginx } from './support/tools';

const eventually = browserExpect.configure({ timeout: 30_000 });

/** Ends TLS, and passes on one path with the settings that docs/install.md gives. */
async function startNginx(port, upstream) {
  const directory = mkdtempSync(join(tmpdir(), 'sluice-nginx-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  const { certificate, key } = selfSignedCertificate();
  writeFileSync(join(directory, 'site.pem'), certificate + key);
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${name};`,
  );
  writeFileSync(
    join(directory, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}
    http {
      access_log off; ${scratch.join(' ')}
      server {
        listen 127.0.0.1:${port} ssl; ssl_certificate site.pem; ssl_certificate_key site.pem;
        location /ops/sluice {
          proxy_pass ${upstream};
          proxy_http_version 1.1;
          proxy_set_header X-Forwarded-For $remote_addr;
          proxy_request_buffering off;
          client_max_body_size 0;
        }
      }
    }`,
  );
  background(nginx(), ['-e', 'stderr', '-p', directory, '-c', 'nginx.conf']);
}

test('behind nginx, under a path, assets, calls, streams and both logins work', async () => {
  const [port] = await sparePorts(1);
  const publicUrl = `https://127.0.0.1:${port}/ops/sluice`;
  const provider = await startProvider(publicUrl);
  onTestFinished(provider.stop);
  const sluice = await startSluice({ config: { publicUrl, trustProxy: true, oidc: provider.settings } });
  onTestFinished(() => sluice.stop());
  await startNginx(port, new URL(sluice.url).origin);
  const browser = await chromium.launch({ executablePath: findChromium() });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ ignoreHTTPSErrors: true });
  await eventually(() => page.request.get(`${publicUrl}/healthz`)).toPass({ timeout: 30_000 });
  const problems = [];
  page.on('pageerror', ({ message }) => problems.push(message));
  page.on('response', (response) => {
    const url = response.url();
    if (url.startsWith('https:') && (response.status() > 401 || !url.startsWith(publicUrl)))
      problems.push(url);
  });

  await page.goto(sluice.firstAdminLink, { waitUntil: 'networkidle' });
  await field(page, 'Name').fill('root');
  await field(page, 'Password').fill('a long password');
  const streaming = page.waitForEvent('websocket');
  await button(page, 'Create admin').click();
  await streaming;
  await eventually(page).toHaveURL(`${publicUrl}/clusters/local`);
  expect(await page.context().cookies()).toMatchObject([
    { path: '/ops/sluice', secure: true, httpOnly: true },
  ]);
  await goTo(page, 'Topics');
  await button(page, 'Create topic').first().click();
  await field(page, 'Name').fill('orders');
  await submit(page, 'Create topic');
  await page.getByRole('button', { name: /^Account:/ }).click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await eventually(heading(page)).toHaveText('Sign in');

  await page.goto(`${publicUrl}/clusters/local/topics/orders?tab=tail`);
  await signInThroughProvider(page, 'oncall');
  await eventually(page).toHaveURL(`${publicUrl}/clusters/local/topics/orders?tab=tail`);
  await eventually(async () => {
    await fetch(`http://${sluice.addresses.nsqHttp}/pub?topic=orders`, {
      method: 'POST',
      body: 'through nginx',
    });
    await browserExpect(rows(page, 'Live messages').first()).toContainText('through nginx', {
      timeout: 1000,
    });
  }).toPass({ timeout: 30_000 });
  expect(problems).toEqual([]);
});
