import { cpus, totalmem } from 'node:os';
import { features, sizes } from './alone';
import { onRealKafka, onStandIns } from './attached-scale';
import { besideConsoles } from './beside-consoles';
import { besideKafka } from './beside-kafka';
import { besideNsqd, besideNsqdWidely } from './beside-nsqd';
import { besideRabbit } from './beside-rabbitmq';
import { bystander } from './bystander';
import { flowMap, pages, tail } from './console';
import { planner } from './planner';
import { filters } from './searches';
import { totals } from './totals';
import { wide } from './wide';

const suites: Record<string, () => Promise<void>> = {
  nsqd: besideNsqd,
  kafka: besideKafka,
  'nsqd-wide': besideNsqdWidely,
  consoles: besideConsoles,
  filters,
  wide,
  features,
  bystander,
  totals,
  planner,
  sizes,
  tail,
  pages,
  flow: flowMap,
  'stand-ins': onStandIns,
  rabbitmq: besideRabbit,
  'attached-kafka': onRealKafka,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(suites);
const unknown = chosen.find((name) => !Object.hasOwn(suites, name));
if (unknown)
  throw new Error(`There is no suite "${unknown}". Choose from: ${Object.keys(suites).join(', ')}.`);

console.log(
  `${cpus().length} × ${cpus()[0]!.model}, ${Math.round(totalmem() / 1024 ** 3)} GiB, Node ${process.versions.node}`,
);
for (const name of chosen) await suites[name]!();
