import { TEAM_TOOLS } from '#lib/team';
import { OWN_OUTSIDE_TOOLS } from '#lib/tools';
import { Muster } from './muster.js';

let muster;
beforeAll(async () => {
  muster = await Muster.open({ store: { file: ':memory:' }, secret: 'x'.repeat(32), token: 'operator', env: {} });
});
afterAll(() => muster.close());

it('has exactly the outside tools whose names are reserved', async () => {
  const { tools } = await muster.call('equipment.list', { team: 'default' });
  const further = tools.filter((toolset) => !toolset.default && toolset.name !== 'routines');
  const outside = further.map(({ name, includes }) => [name, includes.filter((tool) => !TEAM_TOOLS.has(tool))]);
  expect(Object.fromEntries(outside)).toEqual(OWN_OUTSIDE_TOOLS);
});

it.each(['web_search', 'browser', 'files'])(
  'refuses another tool named %s, which one of its own would hide',
  async (name) => {
    const tool = { name, description: 'Looks things up.', parameters: { type: 'object' } };
    const http = [{ ...tool, url: 'https://shop.example/search' }];
    await expect(muster.call('tool.offer', tool)).rejects.toThrow('a built-in tool');
    await expect(muster.call('team.apply', { name: 'shop', http })).rejects.toThrow('a built-in tool');
  },
);
