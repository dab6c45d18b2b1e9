import { ensureChromium } from '../../../scripts/chromium.js';
import { ensureBuilt } from '../../../scripts/setup.js';
import {
  goClient,
  kafkaClasspath,
  kcat,
  nginx,
  nsqProgram,
  pythonPath,
  rabbitmqPath,
  rocketmqClasspath,
} from './tools';

/** Installs every peer before the first test, so that no download counts against a test's time. */
export function setup() {
  ensureBuilt();
  kcat();
  nginx();
  process.env.SLUICE_CHROMIUM = ensureChromium() ?? '';
  pythonPath();
  kafkaClasspath();
  kafkaClasspath(process.env.KAFKA_VERSION);
  rocketmqClasspath();
  rabbitmqPath();
  goClient('franz');
  nsqProgram('nsqadmin');
}
