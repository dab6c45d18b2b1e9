import { basename } from 'node:path/posix';
import { limits } from '../limits';
import type { NsqService } from '../service';
import { HttpError } from '../../http/http-error';
import type { Routes } from './router';

const MAX_LOOKUPDS = 32;

const isAddress = (text: unknown): text is string =>
  typeof text === 'string' && /^[\w.:[\]-]+:[1-9]\d*$/.test(text) && Number(text.split(':').at(-1)) <= 65535;

export function configRoutes(service: NsqService): Routes {
  const option = (path: string): unknown =>
    new Map<string, unknown>([
      ['nsqlookupd_tcp_addresses', service.lookupAddresses],
      ['max_msg_size', limits.messageBytes],
      ['max_body_size', limits.bodyBytes],
      ['max_rdy_count', limits.readyCount],
      ['max_deflate_level', limits.deflateLevel],
    ]).get(basename(path)) ?? unknownOption();

  return {
    'GET /config/*': ({ path }) => JSON.stringify(option(path)),
    'PUT /config/*': unknownOption,
    'PUT /config/nsqlookupd_tcp_addresses': async (call) => {
      const body = await call.body(limits.messageBytes, 'INVALID_VALUE');
      await call.caller.audited({ action: 'lookupd.register' }, () =>
        service.registerWith(parseAddresses(body)),
      );
      return service.lookupAddresses;
    },
  };
}

function unknownOption(): never {
  throw new HttpError(400, 'INVALID_OPTION');
}

function parseAddresses(body: Buffer): string[] {
  try {
    const list: unknown = JSON.parse(body.toString());
    if (Array.isArray(list) && list.length <= MAX_LOOKUPDS && list.every(isAddress)) return list;
  } catch {
    // It is refused below.
  }
  throw new HttpError(
    400,
    'INVALID_VALUE',
    `Send a JSON array of up to ${MAX_LOOKUPDS} addresses, each as host:port.`,
  );
}
