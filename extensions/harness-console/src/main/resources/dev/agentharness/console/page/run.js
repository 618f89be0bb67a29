// One run: its status and controls, what it waits for, its graph and its timeline.
import { coalesced, follow, get, isOver, post, request, runPath, session } from './api.js';
import { action, cost, count, dialog, empty, fill, h, pill, problemLine, region, when } from './dom.js';
import { jsonControl } from './form.js';
import { drawGraph } from './graph.js';
import { requestCards } from './inbox.js';
import { stepDetail } from './step.js';
import { liveText, timeline } from './timeline.js';

async function download(run) {
  const href = URL.createObjectURL(await (await request(runPath(run, '/export'))).blob());
  h('a', { href, download: `${run.id}.replay.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function controls({ run, reason }, problem, refresh) {
  const send = async (verb, body) => {
    await post(runPath(run, `/${verb}`), body);
    refresh();
  };
  const resume = async () => {
    if (reason.kind === 'BOUND') {
      const bounds = jsonControl('New bounds', (await get(runPath(run, '/events/1'))).event.detail.bounds);
      dialog('Raise the bounds', [h('p.muted', reason.message), bounds.element], 'Resume', () => send('resume', { bounds: bounds.read() }));
    } else if (reason.kind === 'CHANGED_CODE') {
      const allow = h('input', { type: 'checkbox' });
      dialog('Resume', h('label', allow, ' Accept added, dropped or reordered steps'), 'Resume', () => send('resume', { allowChangedSteps: allow.checked }));
    } else {
      await send('resume');
    }
  };
  const cancel = () => dialog('Cancel this run?', h('p', 'It ends for good. Writes that it has done stay done.'), 'Cancel the run', () => send('cancel'), 'danger');
  const held = run.status === 'PAUSED' || run.status === 'FAILED';
  return h('div.buttons',
    !session.readOnly && !isOver(run.status) && [
      held ? action('Resume', problem, resume, 'primary') : action('Pause', problem, () => send('pause')),
      action('Cancel…', problem, cancel)],
    action('Download as replay test', problem, () => download(run)));
}

function facts({ run, caller, spend }) {
  const tokens = spend ? spend.inputTokens + spend.outputTokens : 0;
  return h('p.muted', [run.flow, run.tenant && `tenant ${run.tenant}`, caller.user && `for ${caller.user}`, when(run.createdAt),
    spend?.turns && `${count(spend.turns)} model turn${spend.turns === 1 ? '' : 's'}`, tokens && `${count(tokens)} tokens`,
    spend?.turns && (spend.cost === undefined ? 'cost unknown' : `cost ${cost(spend.cost)}`),
  ].filter(Boolean).map((fact, index) => [index > 0 && ' · ', fact]));
}

// A visit's name in a path is its node's name and a number.
const isVisitTo = (node) => (event) => event.path.split('/').some((name) => name.replace(/#\d+$/, '') === node.id);

export async function runView(given, signal) {
  let detail = await get(runPath(given));
  const [head, picture, inspector] = [h('div'), h('div.drawing.muted'), h('div.inspector', empty('Choose an event to see all of it.'))];
  const problem = problemLine();
  const live = liveText();
  const refresh = coalesced(async () => {
    detail = await get(runPath(given));
    await draw();
  }, signal);
  const cards = requestCards(false, refresh);
  let chosen;
  const events = timeline(detail.run, async (sequence) => {
    chosen = sequence;
    const content = await stepDetail(detail.run, sequence).catch((error) => h('p.problem', error.message));
    if (chosen === sequence) fill(inspector, content).scrollTop = 0;
  });
  const drawHead = region(head, (now) => [
    h('div.heading', h('div.name', h('h1.id', now.run.id), pill(now.run.status)), controls(now, problem, refresh)),
    facts(now),
    !now.asks && !isOver(now.run.status) && now.run.status !== 'RUNNING' && h(`p.${now.run.status === 'FAILED' ? 'problem' : 'notice'}`, now.reason.message),
  ]);
  const centre = () => {
    const [node, frame] = [picture.querySelector('.current, .failed'), picture].map((element) => element?.getBoundingClientRect());
    if (node && (node.top < frame.top || node.bottom > frame.bottom)) picture.scrollTop += node.top - frame.top - frame.height / 2;
  };
  const drawPicture = region(picture, (graph) => {
    requestAnimationFrame(centre);
    return drawGraph(graph, (node) => events.find(isVisitTo(node)));
  });

  async function draw() {
    const { run, reason, caller, spend, pending } = detail;
    await Promise.all([
      events.grow(detail.events),
      detail.graph && get(runPath(run, '/graph')).then(drawPicture, (error) => fill(picture, error.message)),
    ]);
    drawHead({ run, reason, caller, spend, asks: pending.length > 0 });
    cards.update(pending);
  }

  await draw();
  // By the next frame the view is on the page, and can be scrolled.
  requestAnimationFrame(() => {
    if (chosen === undefined) events.find((event) => isOver(detail.run.status) || event.path);
    centre();
  });
  if (!isOver(detail.run.status)) {
    follow(detail.run, detail.events, signal, (event) => {
      live.take(event);
      if (event.type !== 'TEXT_DELTA') refresh();
    });
  }
  return [head, problem, cards.element, h('div.columns',
    detail.graph && h('section.panel.map', h('h2.caption', 'Graph'), picture),
    h('section.panel', h('h2.caption', 'Timeline'), events.elements, live.element),
    h('section.panel', { 'aria-label': 'Event' }, inspector))];
}
