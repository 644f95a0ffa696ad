// Lays nodes out in columns, each to the right of all that it comes from, and joins them with arrows.
import { h } from './dom.js';

const SVG = 'http://www.w3.org/2000/svg';

/** Each node is {id, from, element}. One may also have `after`: ids that it follows with no arrow. */
export function graph(nodes, style = 'div.layer') {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const parents = (node) => node.from.filter((id) => byId.has(id)).map((id) => byId.get(id));
  const depths = new Map();
  const depth = (node) => {
    if (!depths.has(node)) {
      depths.set(node, 0);
      const before = parents({ from: [...node.from, ...(node.after ?? [])] });
      depths.set(node, Math.max(0, ...before.map((it) => depth(it) + 1)));
    }
    return depths.get(node);
  };
  const layers = [];
  nodes.forEach((node) => (layers[depth(node)] ??= []).push(node));
  const place = (node) => Math.min(Infinity, ...parents(node).map((it) => layers[depth(it)].indexOf(it)));
  layers.slice(1).forEach((layer) => layer.sort((one, other) => place(one) - place(other) || 0));
  const arrows = document.createElementNS(SVG, 'svg');
  arrows.setAttribute('aria-hidden', 'true');
  const path = arrows.appendChild(document.createElementNS(SVG, 'path'));
  const element = h('div.graph', arrows, layers.map((layer) => h(style, layer.map((node) => node.element))));
  new ResizeObserver(() =>
    path.setAttribute('d', nodes.flatMap((node) => parents(node).map((parent) => arrow(parent.element, node.element))).join(' '))).observe(element);
  return element;
}

/** One that passes a column dips below what is in its way. */
function arrow(from, to) {
  const middle = (box) => box.offsetTop + box.offsetHeight / 2;
  const [x1, y1, x2, y2] = [from.offsetLeft + from.offsetWidth, middle(from), to.offsetLeft - 2, middle(to)];
  const passed = [];
  for (let layer = from.parentNode.nextSibling; layer && layer !== to.parentNode; layer = layer.nextSibling) passed.push(...layer.children);
  const blocking = passed.filter((box) => box.offsetTop < y1 + 12 && box.offsetTop + box.offsetHeight > y1 - 12);
  const y = Math.max(y1, ...blocking.map((box) => box.offsetTop + box.offsetHeight + 8));
  const start = passed.length ? `C${x1 + 28} ${y1} ${x1 + 24} ${y} ${x1 + 52} ${y} H${x2 - 54}` : '';
  return `M${x1} ${y1} ${start} C${x2 - 26} ${y} ${x2 - 32} ${y2} ${x2 - 4} ${y2} H${x2} m-6 -4.5 l6 4.5 l-6 4.5`;
}
