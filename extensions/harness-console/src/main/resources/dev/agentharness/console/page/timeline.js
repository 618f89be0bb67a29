// A run's events as rows, a page at a time, and the text that is being streamed.
import { get, runPath } from './api.js';
import { cost, count, duration, fill, h, words } from './dom.js';

const PAGE = 100;

export const messageText = (message) => (message?.parts ?? []).map((part) => part.text ?? `[${part.type}]`).join('');

export const failureOf = (event) =>
  (event.label.startsWith('skill:') && event.value?.errorMessage) || (event.path && event.detail?.failure?.message);

const brief = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

function summary(event) {
  if (failureOf(event)) return failureOf(event);
  if (!event.path) return event.type === 'RUN_COMPLETED' || event.type === 'RUN_STARTED' ? brief(event.value) : event.detail?.reason?.message;
  if (event.label === 'model') return messageText(event.value?.message) || event.value?.message?.calls?.map((call) => `${call.name}(…)`).join(', ');
  if (event.label === 'node' && event.type === 'SCOPE_DONE') {
    const changed = Object.keys(event.value?.change?.fields ?? {});
    return changed.length ? `Changed ${changed.join(', ')}` : 'No change';
  }
  return event.detail?.request?.message || brief(event.label.startsWith('skill:') ? event.value?.value ?? event.arguments : event.value ?? event.arguments);
}

export function titleOf(event) {
  const name = event.label.replace(/^\w+:/, '');
  const last = event.path.split('/').pop();
  if (event.type === 'ASKED') return event.label === 'ask' ? 'Asked a person' : 'Waits for a message';
  if (!event.path) return words(event.type);
  if (event.type === 'SCOPE_DONE' || event.type === 'SCOPE_FAILED') return event.label === 'node' ? `Node ${last}` : `Finished ${last}`;
  if (event.type !== 'STEP_DONE' && event.type !== 'STEP_FAILED') return `${words(event.type)}: ${event.label.includes(':') ? name : last}`;
  if (event.label === 'model') return `Model ${event.value?.model ?? 'failed'}`;
  if (event.label === 'ask') return event.detail?.by ? `Answered by ${event.detail.by}` : 'Question closed';
  return event.label.startsWith('skill:') ? `Skill ${name}` : `Step ${last}`;
}

export function tagsOf(event) {
  const spend = event.path ? event.detail?.spend ?? {} : {};
  const tokens = (spend.inputTokens ?? 0) + (spend.outputTokens ?? 0);
  const attempts = (event.detail?.retried?.at(-1).attempt ?? 0) + ((event.label === 'model' && event.value?.attempts?.length) || 0);
  return [
    attempts > 0 && h('span.tag.warn', `after ${attempts} failed`),
    event.path.endsWith('.fallback') && h('span.tag.warn', 'fallback'),
    tokens > 0 && h('span.tag', `${count(tokens)} tokens`),
    spend.pricedCost && h('span.tag', `cost ${cost(spend.pricedCost)}`),
  ];
}

function toneOf(event) {
  if (/UNKNOWN|RETRY|ASKED|WAITING|PAUSED|TIMER/.test(event.type)) return 'wait';
  if (event.type.endsWith('FAILED') || failureOf(event)) return 'bad';
  return /DONE|COMPLETED/.test(event.type) ? 'good' : 'plain';
}

export const eventRow = (event, start, tag = 'div', attributes = {}) => h(`${tag}.event.${toneOf(event)}`, attributes,
  h('span.title', h('strong', titleOf(event)), tagsOf(event)),
  h('span.muted.offset', `+${duration(Math.max(0, new Date(event.time) - new Date(start)))}`),
  h('span.muted.summary', event.path.includes('/') && h('code', event.path), summary(event)));

export function timeline(run, choose) {
  const [rows, foot] = [h('div.events'), h('div.pages')];
  let [first, length, following, loads] = [0, 0, true, 0];
  let events = [];
  let chosen;

  function select(event) {
    chosen = event.sequence;
    events.forEach((each, index) => rows.children[index].setAttribute('aria-current', each.sequence === chosen));
    choose(event.sequence);
  }

  async function load(wanted) {
    const turn = ++loads;
    const page = await get(runPath(run, '/events', { after: wanted, limit: PAGE }));
    if (turn !== loads) return;
    const atEnd = rows.scrollTop + rows.clientHeight >= rows.scrollHeight - 40;
    // Rows that are still on the page stay, and with them the focus.
    const gone = wanted < first ? events.length : Math.min(events.length, wanted - first);
    [...rows.children].slice(0, gone).forEach((row) => row.remove());
    rows.append(...page.items.slice(events.length - gone).map((event) => eventRow(event, run.createdAt, 'button.stop',
      { 'aria-current': String(event.sequence === chosen), onclick: () => select(event) })));
    [first, events] = [wanted, page.items];
    if (following && atEnd) requestAnimationFrame(() => (rows.scrollTop = rows.scrollHeight));
    const last = Math.max(0, length - PAGE);
    const go = (label, to) => h('button.quiet', { disabled: to === first, onclick: () => { following = to === last; load(to).then(() => (rows.scrollTop = following ? rows.scrollHeight : 0)); } }, label);
    fill(foot, length > PAGE && [go('First', 0), go('Earlier', Math.max(0, first - PAGE)),
      h('span.muted', `${count(first + 1)}–${count(first + events.length)} of ${count(length)}`),
      go('Later', Math.min(last, first + PAGE)), go('Last', last)]);
  }

  return {
    elements: [rows, foot],
    grow(total) {
      length = total;
      return load(following ? Math.max(0, total - PAGE) : first);
    },
    // Selects the latest event on this page that passes the test.
    find(test) {
      const index = events.findLastIndex(test);
      if (index < 0) return;
      select(events[index]);
      rows.children[index].scrollIntoView({ block: 'nearest' });
    },
  };
}

// Shows each step's text while it streams. The step's stored result then takes its place.
export function liveText() {
  const element = h('div.live', { 'aria-live': 'polite' });
  const streams = new Map();
  const take = (event) => {
    if (event.type === 'TEXT_DELTA') {
      if (!streams.has(event.path)) streams.set(event.path, element.appendChild(h('p.text', h('code', event.path))));
      streams.get(event.path).append(event.value);
      return;
    }
    for (const [path, shown] of streams) {
      if (!event.path || event.path === path) {
        shown.remove();
        streams.delete(path);
      }
    }
  };
  return { element, take };
}
