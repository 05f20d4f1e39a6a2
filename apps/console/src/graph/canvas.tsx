import { Text, useComputedColorScheme } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import {
  Background,
  Controls,
  EdgeLabelRenderer,
  Handle,
  Panel,
  Position,
  ReactFlow,
  ReactFlowProvider,
} from '@xyflow/react';
import { useReactFlow, useViewportStore, type Edge, type EdgeProps, type Node, type NodeProps } from '@xyflow/react';
import { useEffect, useMemo, type ReactNode } from 'react';
import type { EdgeFile, MemberView } from '#lib/client';
import { OUTCOMES } from '../chat/outcomes.js';
import { speaker } from '../language/formats.js';
import { t } from '../language/language.js';
import { Face, Status } from '../ui/face.js';
import { Quiet } from '../ui/page.js';
import { CARD, layOut, linkKey, PERSON, route, type Link, type Point } from './layout.js';
import { toneOf, type Pulse } from './pulses.js';
import '@xyflow/react/dist/style.css';
import './graph.css';

export interface Card {
  name: string;
  avatar?: string;
  status: MemberView['status'];
  /** In place of the status's own word. */
  detail?: string;
}

type CardNode = Node<{ card: Card; tone?: string }>;
type Line = Edge<{ path: string; middle: Point; label?: string; pulse?: Pulse; isEdge: boolean }>;

function MemberCard({ data: { card, tone }, isConnectable }: NodeProps<CardNode>): ReactNode {
  return (
    <div
      className="member-card"
      data-tone={tone}
      data-status={card.status}
      data-person={card.name === PERSON || undefined}
    >
      <Face name={card.name} avatar={card.avatar} size={34} />
      <div className="one-line">
        <Text fz="var(--name-size)" lh={1.45} fw={600} truncate>
          {speaker(card.name)}
        </Text>
        <Status status={card.status} detail={card.detail} />
      </div>
      <Handle type="target" position={Position.Top} isConnectable={isConnectable} isConnectableStart={false} />
      <Handle type="source" position={Position.Bottom} isConnectable={isConnectable} />
    </div>
  );
}

function EdgeLine({ data }: EdgeProps<Line>): ReactNode {
  if (!data) return null;
  const { path, middle, pulse, isEdge } = data;
  const tone = pulse && toneOf(pulse);
  const label = pulse && tone !== 'wakes' ? t(OUTCOMES[pulse.outcome]) : data.label;
  return (
    <g className="edge" data-tone={tone} data-edge={isEdge || undefined}>
      <path d={path} className="edge-reach" />
      <path d={path} className="edge-line" markerEnd={`url(#arrow-${tone ?? 'still'})`} />
      {pulse && <path key={pulse.seq} d={path} pathLength={1} className="edge-spark" />}
      {label && (
        <EdgeLabelRenderer>
          <span className="edge-label one-line" data-tone={tone} style={{ left: middle.x, top: middle.y }}>
            {label}
          </span>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}

const [NODE_TYPES, EDGE_TYPES] = [{ member: MemberCard }, { line: EdgeLine }];
/** More than this are a grey blur, and slow to draw. */
const MOST_EDGES = 300;
/** The top is kept clear for the buttons. */
const FIT = { padding: { x: '30px', top: '52px', bottom: '24px' }, maxZoom: 1.1 } as const;
/** Below this zoom a card's small print cannot be read, and gives way to a larger name. */
const FAR = 0.5;

interface Props {
  cards: Card[];
  edges: EdgeFile[];
  /** The edges that decide where cards go, so that the cards can stay put while others are drawn. */
  shape?: Link[];
  entry: string | undefined;
  pulses: Pulse[];
  onOpen?: (member: string) => void;
  editing?: { draw: (link: Link) => void; pick: (link: Link) => void };
}

export function Canvas(props: Props): ReactNode {
  return (
    <ReactFlowProvider>
      <Flow {...props} />
    </ReactFlowProvider>
  );
}

function Flow({ cards, edges, shape = edges, entry = cards[0]?.name, pulses, onOpen, editing }: Props): ReactNode {
  const members = cards.map(({ name }) => name).sort((a, b) => Number(b === entry) - Number(a === entry));
  const links = shape.filter(({ from, to }) => members.includes(from) && members.includes(to));
  // The team is read again after every event, and only a change of its shape should move anything.
  const signature = JSON.stringify([members, links.map(({ from, to }) => ({ from, to }))]);
  const layout = useMemo(() => layOut(...(JSON.parse(signature) as [string[], Link[]])), [signature]);

  const { fitView } = useReactFlow();
  const isFar = useViewportStore(({ transform: [, , zoom] }) => zoom < FAR);
  const { ref, width, height } = useElementSize<HTMLDivElement>();
  useEffect(() => void fitView(FIT), [fitView, layout, width, height]);

  const person: Card = { name: PERSON, status: 'idle', detail: t('may wake anyone') };
  const nodes = [person, ...cards].map((card): CardNode => {
    const { x = 0, y = 0 } = layout.centres.get(card.name) ?? {};
    const arriving = pulses.find(({ to }) => to === card.name);
    return {
      id: card.name,
      type: 'member',
      position: { x: x - CARD.width / 2, y: y - CARD.height / 2 },
      ...CARD,
      measured: CARD,
      handles: [
        { type: 'target', position: Position.Top, x: 0, y: 0, ...CARD },
        { type: 'source', position: Position.Bottom, x: CARD.width / 2 - 7, y: CARD.height - 7, width: 14, height: 14 },
      ],
      connectable: Boolean(editing) && card !== person,
      data: { card, tone: arriving && toneOf(arriving) },
    };
  });

  const standing = new Map<string, EdgeFile>(
    [...(entry ? [{ from: PERSON, to: entry }] : []), ...edges].map((edge) => [linkKey(edge), edge]),
  );
  const lit = new Map(pulses.map((pulse) => [linkKey(pulse), pulse]));
  const isCrowded = edges.length > MOST_EDGES;
  // Lines may share a stretch, so those that are lit are drawn last.
  const unlit = isCrowded ? [] : [...standing].filter(([id]) => !lit.has(id));
  const lines = [...unlit, ...lit].flatMap(([id, { from, to }]): Line[] => {
    const [edge, twin] = [standing.get(id), standing.get(linkKey({ from: to, to: from }))];
    // Two edges with nothing to tell them apart share a line.
    const way = route(layout, { from, to }, Boolean(twin && (!edge || edge.label || twin.label || editing)));
    const data = way && { ...way, label: edge?.label, pulse: lit.get(id), isEdge: Boolean(edge) && from !== PERSON };
    return data ? [{ id, type: 'line', source: from, target: to, ariaLabel: `${speaker(from)} → ${to}`, data }] : [];
  });

  return (
    <div
      className="canvas"
      ref={ref}
      data-editing={editing && ''}
      data-far={isFar || undefined}
      role="group"
      aria-label={t('Graph')}
    >
      <svg className="arrows" aria-hidden>
        {['still', 'wakes', 'answers', 'waits', 'stopped'].map((tone) => (
          <marker
            key={tone}
            id={`arrow-${tone}`}
            data-tone={tone}
            markerUnits="userSpaceOnUse"
            markerWidth="10"
            markerHeight="10"
            refX="8"
            refY="5"
            orient="auto"
          >
            <path d="M1 1 9 5 1 9z" />
          </marker>
        ))}
      </svg>
      <ReactFlow
        nodes={nodes}
        edges={lines}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        forceColorMode={useComputedColorScheme()}
        fitView
        fitViewOptions={FIT}
        minZoom={0.1}
        nodesDraggable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        deleteKeyCode={null}
        ariaLabelConfig={{
          'controls.zoomIn.ariaLabel': t('Zoom in'),
          'controls.zoomOut.ariaLabel': t('Zoom out'),
          'controls.fitView.ariaLabel': t('Fit to the screen'),
        }}
        isValidConnection={({ source, target }) => source !== target}
        onConnect={({ source, target }) => editing?.draw({ from: source, to: target })}
        onEdgeClick={(_, { source, target, data }) => data?.isEdge && editing?.pick({ from: source, to: target })}
        onNodeClick={(_, { id }) => id !== PERSON && !editing && onOpen?.(id)}
      >
        {isCrowded && (
          <Panel position="bottom-left">
            <Quiet>{t('There are too many edges to draw, so only those in use light up.')}</Quiet>
          </Panel>
        )}
        <Background gap={20} color="var(--grid)" />
        <Controls position="top-left" showInteractive={false} fitViewOptions={FIT} orientation="horizontal" />
      </ReactFlow>
    </div>
  );
}
