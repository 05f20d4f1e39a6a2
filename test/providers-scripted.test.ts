import { serve } from './harness/server.js';

const script = [
  { agent: 'Editor', from: 'USER', contains: 'PRICE', say: '@researcher look up: {{text}}' },
  { agent: 'editor', from: 'researcher', say: '{{from}} says {{text}}' },
  { agent: 'editor', contains: 'price', say: 'An earlier rule fits first.' },
  {
    agent: 'researcher',
    reason: 'mention',
    steps: [
      {
        calls: [
          { tool: 'team_state_write', arguments: { key: 'asked', value: { id: '{{message}}', by: ['{{from}}'] } } },
        ],
      },
    ],
    say: 'It is 42.',
  },
];

it('runs a team from its script when no model is set', async () => {
  const muster = await serve();
  await muster.team('desk', ['editor', 'researcher', 'critic'], { model: undefined, script });

  const chain = await muster.run('desk', '@editor the price, for a@b.example, $& {{from}}?');

  expect(chain).toMatchObject({ status: 'settled', result: 'researcher says It is 42.' });
  const asked = (await muster.events('desk', 'message.posted'))[1];
  expect(asked.data.text).toBe('@researcher look up: editor the price, for a@b.example, $& {{from}}?');
  const { value } = await muster.call('state.get', { team: 'desk', key: 'asked' });
  expect(value).toEqual({ id: asked.seq, by: ['editor'] });
  for (const { data } of await muster.events('desk', 'model.answered'))
    expect(data).toMatchObject({ model: 'scripted', scripted: true });
});

it('is silent where no rule fits', async () => {
  const muster = await serve();
  await muster.team('desk', ['editor', 'researcher'], { model: 'scripted', script });

  expect(await muster.run('desk', 'Good morning')).toMatchObject({ status: 'settled' });
  expect(await muster.events('desk', 'message.posted')).toHaveLength(1);
});
