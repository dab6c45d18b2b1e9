import { limits } from '../limits';
import type { NsqService } from '../service';
import { adminRoutes } from './admin-routes';
import { switchedOn } from './arguments';
import { configRoutes } from './config-routes';
import { HttpError } from '../../http/http-error';
import { publishRoutes } from './publish-routes';
import type { Routes } from './router';
import { collectStats, healthOf } from './stats';
import { statsAsText } from './stats-text';

const NANOSECONDS_A_MS = 1_000_000;

/** nsqd's HTTP API. */
export function nsqdRoutes(service: NsqService): Routes {
  return {
    ...publishRoutes(service),
    ...adminRoutes(service),
    ...configRoutes(service),
    'GET /ping': () => {
      const health = healthOf(service);
      if (health !== 'OK') throw new HttpError(500, health);
      return health;
    },
    'GET /info': () => ({
      ...service.producer,
      start_time: Math.floor(service.startedAtMs / 1000),
      max_heartbeat_interval: limits.heartbeatIntervalMs * NANOSECONDS_A_MS,
      max_output_buffer_size: limits.outputBufferBytes,
      max_output_buffer_timeout: limits.outputBufferTimeoutMs * NANOSECONDS_A_MS,
      max_deflate_level: limits.deflateLevel,
    }),
    'GET /stats': ({ query, caller }) => {
      const stats = collectStats(service, caller, {
        topic: query.get('topic'),
        channel: query.get('channel'),
        clients: switchedOn(query, 'include_clients', true),
        memory: switchedOn(query, 'include_mem', true),
      });
      return query.get('format') === 'json' ? stats : statsAsText(stats);
    },
  };
}
