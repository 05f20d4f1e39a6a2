/** Deals faults for `duration`, and resolves once all is well again. Each seed has its own mix. */
export async function dealFaults({ world, database, network, nodes, agents }, duration) {
  const { dice } = world;
  const end = world.now + duration;
  const awhile = () => world.sleep(dice.pick([100, 2000, 8000, 12_000]) * dice.next());
  const during = async (set) => {
    set(true);
    await awhile();
    set(false);
  };
  const cutFrom = (part) => (node) => during((on) => part.cutOff[on ? 'add' : 'delete'](node));
  const kill = async (node) => {
    node.isDead = true;
    await awhile();
    nodes.start(node.name);
  };
  const kinds = [
    kill,
    (node) => during((on) => (on ? world.freeze(node) : world.thaw(node))),
    (node) => world.ask(node, () => node.muster.close()).then(() => kill(node)),
    cutFrom(database),
    cutFrom(network),
    () => during((on) => (database.isDown = on)),
    () => during((on) => (database.isFull = on)),
  ].filter((_, at) => dice.chance(at < 3 ? 0.8 : 0.4));

  for (const part of [database, network, agents]) part.trouble = dice.pick([0, 0.01, 0.05, 0.15]);
  const [pause, underWay, struck] = [dice.pick([1500, 4000, 8000]), [], new Set()];
  while (world.now < end) {
    await world.sleep(dice.between(0, pause));
    const [node, fault] = [dice.pick(nodes.ready.filter((node) => !struck.has(node))), dice.pick(kinds)];
    if (!node || !fault) continue;
    struck.add(node);
    underWay.push(fault(node).then(() => struck.delete(node)));
  }
  for (const part of [database, network, agents]) part.trouble = 0;
  await Promise.all(underWay);
  return underWay.length;
}
