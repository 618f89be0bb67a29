// Elements are built here and nowhere else. Strings become text nodes, so nothing is ever parsed as markup.
import { isContainer } from './api.js';

function build(element, classes, content) {
  element.classList.add(...classes.filter(Boolean));
  if (content[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(content.shift())) {
      if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
      else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? '' : value);
    }
  }
  return fill(element, content);
}

export function fill(element, ...content) {
  element.replaceChildren(...content.flat(Infinity).filter(Boolean));
  return element;
}

export function h(selector, ...content) {
  const [tag, ...classes] = selector.split('.');
  return build(document.createElement(tag), classes, content);
}

export function svg(selector, ...content) {
  const [tag, ...classes] = selector.split('.');
  return build(document.createElementNS('http://www.w3.org/2000/svg', tag), classes, content);
}

// Redraws when the data differs, so that a refresh with no news leaves focus and selection alone.
export function region(element, draw) {
  let shown;
  return (data) => {
    const text = JSON.stringify(data);
    if (text === shown) return;
    shown = text;
    const focused = element.contains(document.activeElement) && document.activeElement.textContent;
    fill(element, draw(data));
    if (focused) [...element.querySelectorAll('a, button, [tabindex]')].find((each) => each.textContent === focused)?.focus();
  };
}

export const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).toLowerCase().replaceAll('_', ' ');

export const pill = (state, label = words(state)) => h(`span.pill.${state.toLowerCase()}`, label);

export const count = (number) => Number(number).toLocaleString('en');

export const duration = (millis) => {
  const [size, unit] = [[864e5, 'd'], [36e5, 'h'], [6e4, 'min'], [1e3, 's']].find(([least]) => millis >= least) ?? [1, 'ms'];
  return `${+(millis / size).toFixed(1)} ${unit}`;
};

export const when = (time) =>
  h('time', { datetime: time, title: time }, new Date(time).toLocaleString([], { dateStyle: 'medium', timeStyle: 'medium' }));

export const cost = (amount) => Number(amount.rawJSON ?? amount).toLocaleString('en', { maximumSignificantDigits: 4 });

export const empty = (text) => h('p.empty', text);

export const field = (label, control) => h('label.field', h('span', label), control);

export const select = (name, options, chosen) =>
  h('select', { name }, options.map(([value, label]) => h('option', { value, selected: value === chosen }, label)));

export const table = (headings, rows) =>
  h('div.panel.scroll', h('table',
    h('thead', h('tr', headings.map((heading) => h('th', { scope: 'col' }, heading)))),
    h('tbody', rows.map((cells) => h('tr', cells.map((cell) => h('td', cell)))))));

// A button that is busy while its work runs, and puts a failure into `problem`.
export function action(label, problem, work, style = '') {
  let busy = false;
  const button = h(`button.${style}`, { type: 'button', onclick: async () => {
    if (busy) return;
    busy = true;
    button.setAttribute('aria-busy', 'true');
    problem.textContent = '';
    try {
      await work();
    } catch (error) {
      problem.textContent = error.message;
    }
    busy = false;
    button.removeAttribute('aria-busy');
  } }, label);
  return button;
}

export const problemLine = () => h('p.problem', { role: 'alert' });

export function dialog(title, content, label, work, style = 'primary') {
  const problem = problemLine();
  const box = h('dialog', { 'aria-label': title, onclose: () => box.remove() }, h('h2', title), content, problem,
    h('div.buttons',
      h('button', { type: 'button', onclick: () => box.close() }, 'Back'),
      action(label, problem, async () => { await work(); box.close(); }, style)));
  document.body.append(box);
  box.showModal();
}

const ITEMS_AT_ONCE = 100;

export function show(value) {
  if (typeof value === 'string') return value ? h('span.text', value) : h('span.muted', 'empty');
  if (!isContainer(value) || !Object.keys(value).length) return h('code', JSON.stringify(value));
  const entries = Object.entries(value);
  const list = h('dl.value');
  const addFrom = (first) => {
    list.append(...entries.slice(first, first + ITEMS_AT_ONCE).flatMap(([name, item]) => [h('dt', name), h('dd', show(item))]));
    const left = entries.length - first - ITEMS_AT_ONCE;
    if (left > 0) {
      const more = h('button', { onclick: () => { more.remove(); addFrom(first + ITEMS_AT_ONCE); } }, `${count(left)} more`);
      list.append(more);
    }
  };
  addFrom(0);
  return list;
}
