// Draws a run's graph. dagre places the nodes.
import { svg } from './dom.js';

const MAX_NODES = 200;
const ENDS = { __start__: 'start', __end__: 'end' };
const STATES = { done: 'done', failed: 'failed', current: 'here now', none: 'not visited' };

function label(node) {
  const name = Object.hasOwn(ENDS, node.id) ? ENDS[node.id] : node.id;
  return (name.length > 24 ? `${name.slice(0, 23)}…` : name) + (node.visits > 1 ? ` ×${node.visits}` : '');
}

// Laying out a very large graph takes seconds, so the part nearest to where the run stands is drawn.
function nearby(graph) {
  if (graph.nodes.length <= MAX_NODES) return graph;
  const active = graph.nodes.filter((node) => node.status === 'current' || node.status === 'failed');
  const kept = new Set((active.length ? active : graph.nodes.filter((node) => node.status === 'done').slice(-1)).map((node) => node.id).slice(0, 40));
  for (const id of kept) {
    for (const edge of graph.edges) {
      if (kept.size < 40 && (edge.from === id || edge.to === id)) kept.add(edge.from).add(edge.to);
    }
  }
  return { nodes: graph.nodes.filter((node) => kept.has(node.id)), edges: graph.edges.filter((edge) => kept.has(edge.from) && kept.has(edge.to)) };
}

// A run records which node followed, not by which edge, so an error edge beside another is not drawn apart.
const oneForEachPair = (edges) =>
  edges.filter((edge) => edge.kind !== 'error' || !edges.some((other) => other !== edge && other.from === edge.from && other.to === edge.to));

const loop = ({ x, y, width }) => [[0, -7], [20, -14], [20, 14], [1, 7]].map(([right, down]) => ({ x: x + width / 2 + right, y: y + down }));

function curve([first, ...rest]) {
  const last = rest.pop();
  return `M${first.x},${first.y}` + rest.map((point, index) => {
    const next = rest[index + 1];
    return next ? `Q${point.x},${point.y} ${(point.x + next.x) / 2},${(point.y + next.y) / 2}` : `Q${point.x},${point.y} ${last.x},${last.y}`;
  }).join('');
}

export function drawGraph(whole, choose) {
  const graph = nearby(whole);
  const keys = new Map(graph.nodes.map((node, index) => [node.id, `n${index}`]));
  const layout = new dagre.graphlib.Graph().setGraph({ nodesep: 24, edgesep: 12, ranksep: 24, marginx: 24, marginy: 10 });
  graph.nodes.forEach((node) => layout.setNode(keys.get(node.id), { width: Math.max(58, label(node).length * 7.4 + 22), height: 28 }));
  const lines = oneForEachPair(graph.edges);
  lines.filter((edge) => edge.from !== edge.to).forEach((edge) => layout.setEdge(keys.get(edge.from), keys.get(edge.to), {}));
  dagre.layout(layout);
  const points = (edge) => (edge.from === edge.to ? loop(layout.node(keys.get(edge.from))) : layout.edge(keys.get(edge.from), keys.get(edge.to)).points);

  const arrow = (id) => svg(`marker.${id}`, { id, viewBox: '0 0 8 8', refX: 7, refY: 4, markerWidth: 7, markerHeight: 7, markerUnits: 'userSpaceOnUse', orient: 'auto' },
    svg('path', { d: 'M0,0L8,4L0,8z' }));
  const edges = lines.toSorted((a, b) => a.taken - b.taken).map((edge) => svg(`path.edge.${edge.kind}.${edge.taken ? 'taken' : ''}`, {
    d: curve(points(edge)),
    'marker-end': `url(#${edge.taken ? 'arrow-taken' : 'arrow'})`,
  }));
  const nodes = graph.nodes.map((node) => {
    const { x, y, width, height } = layout.node(keys.get(node.id));
    const usable = node.visits > 0 && { tabindex: 0, role: 'button', onclick: () => choose(node), onkeydown: (event) => event.key === 'Enter' && choose(node) };
    return svg(`g.node.${node.status}`, { ...usable, 'aria-label': `${label(node)}: ${STATES[node.status]}` },
      svg('title', `${node.id} (${node.kind}): ${STATES[node.status]}`),
      svg('rect', { x: x - width / 2, y: y - height / 2, width, height, rx: Object.hasOwn(ENDS, node.id) ? 14 : 6 }),
      svg('text', { x, y }, label(node)));
  });
  const { width, height } = layout.graph();
  const drawing = svg('svg.graph', { viewBox: `0 0 ${width} ${height}`, width, height }, arrow('arrow'), arrow('arrow-taken'), edges, nodes);
  drawing.style.minWidth = `${width * 0.7}px`;
  return [graph !== whole && `${graph.nodes.length} of ${whole.nodes.length} nodes, around the run's position`, drawing];
}
