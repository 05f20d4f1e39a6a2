import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from '@dagrejs/dagre';

export const CARD = { width: 204, height: 62 };
/** The person, who may wake anyone. No member can have this name. */
export const PERSON = 'user';

const LARGEST_RING = 16;
const WIDEST_LAYER = 6;

export interface Point {
  x: number;
  y: number;
}

export interface Link {
  from: string;
  to: string;
}

export interface Layout {
  /** The middle of each card. */
  centres: Map<string, Point>;
  /** For a pair whose line must go round other cards: a point on its way. */
  detours: Map<string, Point>;
  /** For a card in a folded layer: the top of the lane that runs down beside its column. */
  lanes?: Map<string, Point>;
}

export const linkKey = ({ from, to }: Link): string => JSON.stringify([from, to]);
const pairKey = ({ from, to }: Link): string => JSON.stringify([from, to].sort());

/** `members` begins with the one that a message goes to first. */
export function layOut(members: string[], links: Link[]): Layout {
  const pairs = [...new Map(links.map((link) => [pairKey(link), link])).values()];
  const possible = (members.length * (members.length - 1)) / 2;
  // In layers, a team in which nearly everyone may wake everyone would be one long column.
  const isDense =
    pairs.length > 2 * members.length ||
    (members.length > 2 && pairs.length >= Math.max(members.length, 0.8 * possible));
  if (members.length > LARGEST_RING && (isDense || pairs.length === 0)) return grid(members);
  return isDense ? ring(members) : folded(layers(members, pairs));
}

function grid(members: string[]): Layout {
  const columns = Math.ceil(Math.sqrt(members.length / 2));
  const place = (at: number): Point => ({
    x: (at % columns) * (CARD.width + 50),
    y: Math.floor(at / columns) * (CARD.height + 60),
  });
  const centres = members.map((name, at): [string, Point] => [name, place(at + columns)]);
  return { centres: new Map([[PERSON, place(0)], ...centres]), detours: new Map() };
}

function ring(members: string[]): Layout {
  const radius = Math.max(135, members.length * 33);
  const centres = new Map<string, Point>([[PERSON, { x: 0, y: -radius - 135 }]]);
  for (const [at, name] of members.entries()) {
    const angle = (2 * Math.PI * at) / members.length;
    centres.set(name, { x: 1.4 * radius * Math.sin(angle), y: -radius * Math.cos(angle) });
  }
  return { centres, detours: new Map() };
}

function layers(members: string[], pairs: Link[]): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>().setGraph({ nodesep: 56, ranksep: 84, edgesep: 40 });
  // By number, because the graph keeps its nodes in a plain object, and a member may be called `constructor`.
  const names = [PERSON, ...members];
  const idOf = (name: string): string => `n${names.indexOf(name)}`;
  for (const name of names) graph.setNode(idOf(name), { ...CARD });
  const links = members[0] ? [{ from: PERSON, to: members[0] }, ...pairs] : [];
  const downwards = links.map(({ from, to }) =>
    names.indexOf(from) < names.indexOf(to) ? { from, to } : { from: to, to: from },
  );
  for (const { from, to } of downwards) graph.setEdge(idOf(from), idOf(to), {});
  layout(graph);

  const detours = new Map<string, Point>();
  for (const link of downwards) {
    const points = graph.edge(idOf(link.from), idOf(link.to)).points ?? [];
    const middle = points[Math.floor(points.length / 2)];
    if (points.length > 3 && middle) detours.set(pairKey(link), middle);
  }
  const centres = names.map((name): [string, Point] => {
    const { x = 0, y = 0 } = graph.node(idOf(name));
    return [name, { x, y }];
  });
  return { centres: new Map(centres), detours };
}

/** A wide layer would shrink the whole graph to a line. It is folded into columns, which keeps neighbours together. */
function folded(layout: Layout): Layout {
  // Dagre puts the first of equals on the right.
  const byHeight = new Map<number, string[]>();
  for (const [name, { y }] of [...layout.centres].sort(([, a], [, b]) => a.y - b.y || b.x - a.x))
    byHeight.set(y, [...(byHeight.get(y) ?? []), name]);
  const all = [...byHeight.values()];
  if (all.every((layer) => layer.length <= WIDEST_LAYER)) return layout;

  const mostColumns = Math.max(4, Math.ceil(Math.sqrt(layout.centres.size * 0.7)));
  const [centres, lanes] = [new Map<string, Point>(), new Map<string, Point>()];
  let top = 0;
  for (const layer of all) {
    const rows = Math.ceil(layer.length / mostColumns);
    const columns = Math.ceil(layer.length / rows);
    for (const [at, name] of layer.entries()) {
      const x = (Math.floor(at / rows) - (columns - 1) / 2) * (CARD.width + 44);
      centres.set(name, { x, y: top + (at % rows) * (CARD.height + 36) });
      if (rows > 1) lanes.set(name, { x: x - CARD.width / 2 - 26, y: top - CARD.height / 2 });
    }
    top += rows * (CARD.height + 36) + 70;
  }
  return { centres, lanes, detours: new Map() };
}

/** Where the line from a card's middle towards a point leaves the card. */
function rim(centre: Point, towards: Point): Point {
  const [dx, dy] = [towards.x - centre.x, towards.y - centre.y];
  const share = Math.min((CARD.width / 2 + 5) / Math.abs(dx), (CARD.height / 2 + 5) / Math.abs(dy));
  return { x: centre.x + dx * share, y: centre.y + dy * share };
}

function along([start, control, end]: [Point, Point, Point], share: number): Point {
  const mix = (axis: keyof Point): number =>
    (1 - share) ** 2 * start[axis] + 2 * share * (1 - share) * control[axis] + share ** 2 * end[axis];
  return { x: mix('x'), y: mix('y') };
}

/** From a card, down a lane, and into the side of another. Straight lines would make a column look like a chain. */
function byLane(upper: Point, lane: Point, lower: Point, isUpwards: boolean): { path: string; middle: Point } {
  const [foot, side] = [upper.y + CARD.height / 2 + 5, lower.x - CARD.width / 2 - 2];
  const halfway = (foot + lane.y) / 2;
  const points = [
    [upper.x, foot],
    [upper.x, halfway],
    [lane.x, halfway],
    [lane.x, lower.y],
    [side, lower.y],
  ];
  if (isUpwards) points.reverse();
  return { path: `M${points.join(' L')}`, middle: { x: lower.x, y: lower.y - CARD.height / 2 - 16 } };
}

/** How far aside a curve may swing to miss the cards on its way, least first. */
const SWINGS = [0, 100, -100, 200, -200, 300, -300, 400, -400, 500, -500];
const SAMPLES = Array.from({ length: 19 }, (_, at) => (at + 1) / 20);

/**
 * A link's curve and the place for its label. One that has a twin the other way bends aside for it. A mention that no
 * edge carries has no room kept for it, and swings round the cards in its way.
 */
export function route(
  { centres, detours, lanes }: Layout,
  link: Link,
  bends: boolean,
): { path: string; middle: Point } | undefined {
  const [from, to] = [centres.get(link.from), centres.get(link.to)];
  if (!from || !to || from === to) return undefined;
  const [down, up] = [lanes?.get(link.to), lanes?.get(link.from)];
  if (down && from.y < down.y) return byLane(from, down, to, false);
  if (up && to.y < up.y) return byLane(to, up, from, true);
  const halfway = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
  const through = detours.get(pairKey(link)) ?? halfway;
  const curveFor = (swing: number): [Point, Point, Point] => {
    const aside = (swing + (bends ? 30 : 0)) / Math.hypot(to.x - from.x, to.y - from.y);
    const control = {
      x: 2 * through.x - halfway.x + (from.y - to.y) * aside,
      y: 2 * through.y - halfway.y + (to.x - from.x) * aside,
    };
    return [rim(from, control), control, rim(to, control)];
  };
  const others = [...centres.values()].filter((centre) => centre !== from && centre !== to);
  const isCovered = ({ x, y }: Point): boolean =>
    others.some(
      (centre) => Math.abs(x - centre.x) < CARD.width / 2 + 8 && Math.abs(y - centre.y) < CARD.height / 2 + 8,
    );
  const curve = curveFor(
    SWINGS.find((swing) => !SAMPLES.some((share) => isCovered(along(curveFor(swing), share)))) ?? 0,
  );
  const [start, control, end] = curve;
  return { path: `M${start.x} ${start.y} Q${control.x} ${control.y} ${end.x} ${end.y}`, middle: along(curve, 0.5) };
}
