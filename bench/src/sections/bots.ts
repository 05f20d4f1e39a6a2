import { fileURLToPath } from 'node:url';
import type { ContactPage } from '../../../dist/libs/api/src/index.js';
import { jsonClient, type Send } from '../machine/http.js';
import { freePort, launch, retried } from '../machine/programs.js';
import { newDatabase, STORE_KINDS, type StoreKind } from '../muster/database.js';
import { TOKEN } from '../muster/relay.js';
import { medians, percentile, table, timed, type Section } from '../section.js';

const CLI = fileURLToPath(new URL('../../../dist/apps/cli/src/main.js', import.meta.url));

const BOTS = 1000;
/** As many as a team may have. */
const PER_TEAM = 200;
const LISTS = 100;

/** Every bot has an answer that nobody has read, which is the most work for the list. */
async function addTeam(send: Send, name: string): Promise<void> {
  const agents = Array.from({ length: PER_TEAM }, (_, at) => ({
    name: `bot-${at}`,
    title: 'Researcher',
    description: 'Finds sources, checks them and sums them up.',
  }));
  const script = agents.map((agent) => ({ agent: agent.name, say: 'Here is what I found. '.repeat(20) }));
  await send('PUT', `/v1/teams/${name}`, { name, model: 'scripted', agents, script });
  await Promise.all(
    agents.map(async (agent) => {
      const { chain } = await send<{ chain: number }>('POST', `/v1/teams/${name}/agents/${agent.name}/messages`, {
        text: 'Any news?',
      });
      await send('GET', `/v1/teams/${name}/chains/${chain}?wait=60`);
    }),
  );
}

async function measure(kind: StoreKind): Promise<Record<'median' | 'p95', number>> {
  await using database = await newDatabase(kind);
  const port = String(await freePort());
  const send = jsonClient(`http://127.0.0.1:${port}`, { authorization: `Bearer ${TOKEN}` });
  await using server = launch(process.execPath, [CLI, 'serve'], { env: { ...database.env, MUSTER_PORT: port } });
  await server.whileAlive(retried(() => send('GET', '/readyz')));
  for (let team = 0; team < BOTS / PER_TEAM; team++) await addTeam(send, `team-${team}`);

  const list = (): Promise<ContactPage> => send('GET', `/v1/contacts?kind=bot&limit=${BOTS}`);
  const unread = (await list()).items.filter((bot) => bot.unread === 1).length;
  if (unread !== BOTS) throw new Error(`${unread} bots of ${BOTS} are listed with an unread answer.`);
  const times: number[] = [];
  while (times.length < LISTS) times.push(await timed(list));
  return { median: percentile(times, 0.5), p95: percentile(times, 0.95) };
}

export const bots: Section = {
  title: 'A list of 1,000 bots with unread counts, over HTTP',
  async run({ repeats }) {
    const results = await medians(STORE_KINDS, repeats, measure);
    return table(
      ['store', 'median ms', '95th percentile ms'],
      results.map(([kind, { median, p95 }]) => [kind, median, p95]),
    );
  },
};
