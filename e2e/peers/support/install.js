import { ensureChromium } from '../../../scripts/chromium.js';
import { ensureBuilt } from '../../../scripts/setup.js';
import {
  confluentSerializers,
  goClient,
  helm,
  kafkaClasspath,
  kcat,
  nginx,
  nsqProgram,
  prometheus,
  pythonPath,
  rabbitmqPath,
  registryJar,
  rocketmqClasspath,
} from './tools';

/** Installs every peer before the first test, so that no download counts against a test's time. */
export function setup() {
  ensureBuilt();
  kcat();
  nginx();
  prometheus();
  helm();
  confluentSerializers();
  process.env.SLUICE_CHROMIUM = ensureChromium() ?? '';
  pythonPath();
  kafkaClasspath();
  kafkaClasspath(process.env.KAFKA_VERSION);
  rocketmqClasspath();
  rabbitmqPath();
  registryJar();
  goClient('franz');
  nsqProgram('nsqadmin');
}
