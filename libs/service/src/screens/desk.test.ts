import { Desk } from './desk.js';

it('does not start again for a bot what a person has just stopped', async () => {
  const desk = new Desk();
  let boots = 0;
  const boot = async (headless) => (boots++, { headless, ended: new Promise(() => {}), stop: async () => {} });
  await desk.start(() => 'desktop', boot);
  const stopped = desk.stop();
  const ifRunning = (running) => {
    if (!running) throw new Error('off');
    return 'desktop';
  };
  await expect(desk.start(ifRunning, boot)).rejects.toThrow('off');
  await stopped;
  expect([boots, desk.computer]).toEqual([1, undefined]);
});
