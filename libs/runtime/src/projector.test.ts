import { eventually } from '../../../test/harness/waiting.js';
import { Checkpoint } from './checkpoint.js';
import { Projector } from './projector.js';

it("writes the stream that is waited for at once, and leaves the others' rows to gather", async () => {
  const batches = [];
  const project = async (batch) => new Set(batches[batches.push(batch.map(({ stream }) => stream)) - 1]);
  const projector = new Projector({ project }, console);
  const [read, busy] = ['read', 'busy'].map((id) => new Checkpoint({ id }, { projections: [] }, 0, 0));
  for (const checkpoint of [read, busy]) projector.follow(checkpoint, [{ seq: 1 }]);
  await projector.reach(read, 1);
  await eventually(() => projector.lag === 0);
  expect(batches).toEqual([['read'], ['busy']]);
});
