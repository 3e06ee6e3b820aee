/** `npm run bench -- --help` says how to use it. It needs Linux, whose loopback has many addresses. */
import { execFileSync } from 'node:child_process';
import { cpus, loadavg } from 'node:os';
import { join, resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { table } from '../lib/cli/output.ts';
import { messageOf } from '../lib/errors.ts';
import { type Crawler, INSTALLED, PEERS } from './peers/index.ts';
import { SCENARIOS } from './scenarios.ts';
import { type Bench, gossamer } from './trial.ts';

function positive(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a number above 0.');
}

const about = Object.entries(SCENARIOS).map(([name, { about }]) => [`  ${name}`, about]);
const program = new Command('npm run bench --')
  .addArgument(new Argument('[scenario...]').choices([...Object.keys(SCENARIOS), 'all']).default(['web']))
  .addOption(new Option('--only <crawler...>', 'the peers to run').choices(['gossamer', ...Object.keys(PEERS)]))
  .option('--beside <cli.js>', 'another build of Gossamer, to run as a peer')
  .option('--repeats <n>', 'runs behind each median', positive, 3)
  .option('--scale <factor>', 'multiplies the number of pages', positive, 1)
  .option('--node <flags>', "for Gossamer's process, such as --node=--cpu-prof", '')
  .addHelpText('after', `\nScenarios:\n${table(about)}`)
  .parse();
const [asked] = program.processedArgs as [string[]];
const { only, beside, node, ...sizes } = program.opts<
  Pick<Bench, 'repeats' | 'scale'> & { only?: string[]; beside?: string; node: string }
>();

const wants = (peer: string): boolean => !only || only.includes(peer);

function installedPeers(): Crawler[] {
  return Object.entries(PEERS).flatMap(([name, install]) => {
    try {
      return wants(name) ? [install()] : [];
    } catch (error) {
      console.error(`Skipping ${name}, which could not be installed: ${messageOf(error)}`);
      return [];
    }
  });
}

const otherBuild = beside ? [{ ...gossamer({ cli: [process.execPath, resolve(beside)] }), title: beside }] : [];
const peers = (): Crawler[] => [...otherBuild, ...installedPeers()];

const rounded = (cell: string | number): string | number =>
  typeof cell === 'string' ? cell : Number(cell.toFixed(cell < 100 ? 2 : 0));

const dist = join(INSTALLED, 'gossamer');
execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts', dist], { stdio: 'inherit' });
const cli = [process.execPath, ...node.split(' ').filter(Boolean), join(dist, 'cli.js')];

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, load ${loadavg()[0]!.toFixed(1)}`);
for (const name of asked.includes('all') ? Object.keys(SCENARIOS) : asked) {
  const scenario = SCENARIOS[name]!;
  console.log(`\n${name}: ${scenario.about}${sizes.scale === 1 ? '' : `, scaled by ${sizes.scale}`}`);
  try {
    console.log(table((await scenario.run({ cli, peers, wants, ...sizes })).map((row) => row.map(rounded))));
  } catch (error) {
    console.error(messageOf(error));
    process.exitCode = 1;
  }
}
