// Starts a flow from a form, and shows what it does as it happens.
import { coalesced, follow, get, post, runLink, runPath } from './api.js';
import { action, empty, field, fill, h, pill, problemLine, region, select, show } from './dom.js';
import { schemaForm } from './form.js';
import { requestCards } from './inbox.js';
import { eventRow, liveText } from './timeline.js';

const MOST_ROWS = 100;

function watch(run, signal) {
  const [head, rows, result] = [h('div.heading'), h('div'), h('div')];
  const live = liveText();
  const drawHead = region(head, (status) => [h('div.name', h('a.id', { href: runLink(run) }, run.id), pill(status))]);
  const refresh = coalesced(async () => {
    const detail = await get(runPath(run));
    drawHead(detail.run.status);
    cards.update(detail.pending);
    fill(result, detail.output !== undefined && h('section.part', h('h3', 'Output'), show(detail.output)));
  }, signal);
  const cards = requestCards(false, refresh);
  drawHead(run.status);
  follow(run, 0, signal, (event) => {
    live.take(event);
    if (event.type.startsWith('TEXT_')) return;
    if (!/^(SCOPE_DONE|WRITE_STARTED|RUN_(STARTED|CONTINUED|WAITING|COMPLETED))$/.test(event.type)) rows.append(eventRow(event, run.createdAt));
    if (rows.children.length > MOST_ROWS) rows.firstChild.remove();
    refresh();
  });
  return [head, rows, live.element, cards.element, result];
}

export async function tryView(given, signal) {
  const { items } = await get('flows');
  const heading = h('div.heading', h('h1', 'Try a flow'));
  if (!items.length) return [heading, empty('The console knows no flow. Give some to its builder.')];
  const chooser = select('flow', items.map((flow) => [flow.name, flow.name]), given.flow);
  const [inputs, output, problem] = [h('div'), h('section.panel.padded', empty('The run appears here.')), problemLine()];
  let form;
  let watching = new AbortController();
  const choose = () => {
    form = schemaForm('Input', items[chooser.selectedIndex].inputSchema, true);
    fill(inputs, form.element);
  };
  const start = async () => {
    const run = await post('runs', { flow: chooser.value, input: form.read() });
    watching.abort();
    watching = new AbortController();
    fill(output, watch(run, AbortSignal.any([signal, watching.signal])));
  };
  chooser.addEventListener('change', choose);
  choose();
  return [heading, h('div.trial',
    h('section.panel.padded', field('Flow', chooser), inputs, h('p.muted', 'This is a real run, with real writes.'),
      h('div.buttons', action('Start', problem, start, 'primary')), problem),
    output)];
}
