import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { teamStream } from '#lib/service';
import { buyer, SCREEN } from './harness/screens.js';
import { serve } from './harness/server.js';
import { eventually } from './harness/waiting.js';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

it("lets go of an unloaded team's value, also once a screen of it was looked at", async () => {
  const muster = await serve({ idleTime: 0 });
  const { runtime, features } = muster.server.muster.parts;
  await muster.team('shop', [buyer()]);

  // Not a spy, which would itself keep the team among its calls.
  const values = [];
  const deskOf = features.screens.deskOf.bind(features.screens);
  features.screens.deskOf = (scope) => (values.push(new WeakRef(scope.team)), deskOf(scope));
  await muster.call('screen.get', SCREEN);
  expect(values).toHaveLength(1);

  await eventually(() => !runtime.loaded(teamStream('main', 'shop')));
  await eventually(() => (collectGarbage(), values[0].deref() === undefined), 20_000);
});
