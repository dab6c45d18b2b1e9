import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import type { PluginField } from '@/lib/model/api/connect';
import { AnswerCache } from '../answer-cache';
import { HttpService, ifMissing, path } from '../http-service';
import * as answers from './answers';
import { scrub, secretsOf } from './secrets';
import type { ConnectSettings } from './settings';

const PLUGIN_FRESH_MS = 10 * 60_000;
const REBALANCING = /rebalance is expected|Cannot complete request (momentarily|because of a conflicting)/;
const SETTLE = { limitMs: 30_000, stepMs: 200 };

/** The REST API of one Connect cluster. What it gives holds secrets, unless it says otherwise. */
export class ConnectCluster {
  readonly name: string;
  private readonly http: HttpService;
  private readonly passwordSettings = new AnswerCache(PLUGIN_FRESH_MS, async (plugin: string) => {
    const all = await this.http
      .get(path`connector-plugins/${plugin}/config`, answers.definitions)
      .catch(ifMissing([]));
    return all.filter(({ type }) => type === 'PASSWORD').map(({ name }) => name);
  });

  constructor(settings: ConnectSettings[number]) {
    this.name = settings.name;
    this.http = new HttpService(`Connect (${settings.name})`, settings, REBALANCING);
  }

  all(): Promise<z.infer<typeof answers.expanded>> {
    return this.http.get('connectors?expand=status&expand=info', answers.expanded);
  }

  status(name: string): Promise<answers.Status> {
    return this.http.get(path`connectors/${name}/status`, answers.status);
  }

  config(name: string): Promise<answers.Config> {
    return this.http.get(path`connectors/${name}/config`, answers.config);
  }

  async activeTopics(name: string): Promise<string[]> {
    return (await this.http.get(path`connectors/${name}/topics`, answers.activeTopics))[name]?.topics ?? [];
  }

  async offsets(name: string): Promise<answers.ConnectorOffsets> {
    return (await this.http.get(path`connectors/${name}/offsets`, answers.offsets)).offsets;
  }

  plugins(): Promise<z.infer<typeof answers.plugins>> {
    return this.http.get('connector-plugins', answers.plugins);
  }

  /** The names of the settings whose values must not be shown. */
  async secretsOf(config: answers.Config): Promise<string[]> {
    const plugin = config['connector.class'];
    if (!plugin) return secretsOf(config);
    const typed = await this.passwordSettings.get(plugin).catch((error: unknown) => {
      this.passwordSettings.forget(plugin);
      throw error;
    });
    return secretsOf(config, typed);
  }

  /** The plugin's settings, with what it has against these values. Holds no secret. */
  async validate(config: answers.Config): Promise<PluginField[]> {
    const secrets = await this.secretsOf(config);
    // Connect describes no sink until it has a topic.
    const lacksTopics = !config.topics && !config['topics.regex'];
    const isSink =
      lacksTopics &&
      (await this.plugins()).some((each) => each.type === 'sink' && each.class === config['connector.class']);
    const { configs } = await this.http.call(
      'PUT',
      path`connector-plugins/${config['connector.class'] ?? ''}/config/validate`,
      answers.validation,
      isSink ? { ...config, topics: 'any' } : config,
    );
    return configs.flatMap(({ definition, value }) => {
      if (!value) return [];
      const errors = isSink && value.name === 'topics' ? ['Give topics or topics.regex.'] : value.errors;
      if (!value.visible && errors.length === 0) return [];
      return {
        name: value.name,
        label: definition?.display_name ?? value.name,
        group: definition?.group ?? null,
        secret: definition?.type === 'PASSWORD' || secrets.includes(value.name),
        important: definition?.importance === 'HIGH' || definition?.required === true,
        defaultValue: definition?.default_value ?? null,
        documentation: definition?.documentation ?? null,
        choices: definition?.type === 'BOOLEAN' ? ['true', 'false'] : value.recommended_values,
        errors: errors.map((error) => scrub(error, config, secrets)),
      };
    });
  }

  create(name: string, config: answers.Config): Promise<void> {
    return this.http.change('POST', 'connectors', { name, config });
  }

  configure(name: string, config: answers.Config): Promise<void> {
    return this.http.change('PUT', path`connectors/${name}/config`, config);
  }

  delete(name: string): Promise<void> {
    return this.http.change('DELETE', path`connectors/${name}`);
  }

  restart(name: string, onlyFailed: boolean): Promise<void> {
    return this.http.change(
      'POST',
      path`connectors/${name}/restart?includeTasks=true&onlyFailed=${String(onlyFailed)}`,
    );
  }

  async turn(name: string, action: 'pause' | 'stop' | 'resume'): Promise<void> {
    await this.http.change('PUT', path`connectors/${name}/${action}`);
    if (action === 'stop')
      await this.until(name, ({ connector, tasks }) => connector.state === 'STOPPED' && tasks.length === 0);
  }

  /** Without offsets, it forgets them all. The connector must be stopped. */
  setOffsets(name: string, offsets?: answers.ConnectorOffsets): Promise<void> {
    return this.http.change(
      offsets ? 'PATCH' : 'DELETE',
      path`connectors/${name}/offsets`,
      offsets && { offsets },
    );
  }

  /** Connect answers before its workers have acted. Gives whether they did in time. */
  async until(name: string, isSo: (status: answers.Status) => boolean | Promise<boolean>): Promise<boolean> {
    for (
      const deadlineMs = Date.now() + SETTLE.limitMs;
      Date.now() < deadlineMs;
      await sleep(SETTLE.stepMs)
    ) {
      const status = await this.status(name).catch(ifMissing(null));
      if (status && (await isSo(status))) return true;
    }
    return false;
  }
}
