import type { Toolbox } from '#lib/tools';
import { Bots } from './bots/bots.js';
import { Connectors } from './connectors/connectors.js';
import { Credits } from './credits/credits.js';
import { Deliveries } from './deliveries/deliveries.js';
import { Father } from './father/father.js';
import { Missions } from './missions/missions.js';
import { Peers } from './peers/peers.js';
import { Screens } from './screens/screens.js';
import { Webhooks } from './webhooks/webhooks.js';
import { Workbench } from './workbench/workbench.js';
import { everyFeature } from './feature.js';
import type { Parts } from './parts.js';

export type Features = {
  workbench: Workbench;
  connectors: Connectors;
  credits: Credits;
  bots: Bots;
  father: Father;
  deliveries: Deliveries;
  peers: Peers;
  webhooks: Webhooks;
  missions: Missions;
  screens: Screens;
};

export function featuresOf(parts: Parts): Features {
  return {
    workbench: new Workbench(parts),
    connectors: new Connectors(parts),
    credits: new Credits(parts),
    bots: new Bots(parts),
    father: new Father(parts),
    deliveries: new Deliveries(parts),
    peers: new Peers(parts),
    webhooks: new Webhooks(parts),
    missions: new Missions(parts),
    screens: new Screens(parts),
  };
}

/** Where two tools have one name, the first counts: Muster's own, then those in code, then the services'. */
export function toolboxOf(parts: Parts): Toolbox {
  return async (scope) => {
    const { tools, father } = scope.member.profile;
    if (!tools?.length && !father) return [];
    const lists = everyFeature(parts).map(async (feature) => {
      const own = (await feature.tools?.(scope)) ?? [];
      return parts.options.standIn ? own.map(parts.options.standIn) : own;
    });
    const all = (await Promise.all([...lists, parts.offeredTools(scope.account)])).flat();
    return [...new Map(all.toReversed().map((tool) => [tool.name, tool])).values()].reverse();
  };
}
