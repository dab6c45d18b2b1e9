import { basename } from 'node:path/posix';
import { z } from 'zod';
import { limits } from '../limits';
import type { NsqService } from '../service';
import { HttpError } from '../../http/http-error';
import type { Routes } from './router';

const hasValidPort = (address: string): boolean => Number(address.split(':').at(-1)) <= 65535;
const addressList = z
  .array(
    z
      .string()
      .regex(/^[\w.:[\]-]+:[1-9]\d*$/)
      .refine(hasValidPort),
  )
  .max(32);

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
    return addressList.parse(JSON.parse(body.toString()));
  } catch {
    throw new HttpError(400, 'INVALID_VALUE', 'Send a JSON array of up to 32 addresses, each as host:port.');
  }
}
