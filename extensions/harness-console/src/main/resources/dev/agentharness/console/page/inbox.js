// Questions, approvals and unknown outcomes, each with a form for its reply.
import { get, poll, post, query, runLink, runPath, session } from './api.js';
import { action, dialog, empty, field, h, problemLine, region, show, when } from './dom.js';
import { jsonControl, schemaForm } from './form.js';
import { pager } from './runs.js';

const isApproval = (request) => /\.approval(-\d+)?$/.test(request.path) && request.arguments?.skill !== undefined;

function approval(request, reply, problem) {
  const reason = h('input');
  const edit = () => {
    const edited = jsonControl('Arguments', request.arguments.arguments);
    dialog('Edit the call', edited.element, 'Approve as edited', () => reply('answer', { value: { decision: 'EDIT', arguments: edited.read() } }));
  };
  return [field('Reason, if you reject it', reason), h('div.buttons',
    action('Approve', problem, () => reply('answer', { value: { decision: 'APPROVE' } }), 'primary'),
    action('Reject', problem, () => reply('answer', { value: { decision: 'REJECT', reason: reason.value } })),
    action('Edit…', problem, edit))];
}

function question(request, reply, problem) {
  const form = schemaForm('Answer', request.schema);
  return [form.element, h('div.buttons', action('Send answer', problem, () => reply('answer', { value: form.read() }), 'primary'))];
}

function resolution(request, reply, problem) {
  const form = schemaForm('Result', request.schema);
  return [h('p.muted', 'Look for the write downstream. If it is there, enter its result.'), form.element, h('div.buttons',
    action('It was done', problem, () => reply('resolve', { outcome: 'DONE', value: form.read() }), 'primary'),
    action('Not done: run it again', problem, () => reply('resolve', { outcome: 'RETRY' })),
    action('Not done: give up', problem, () => reply('resolve', { outcome: 'NOT_DONE' })))];
}

function card(request, linked, replied) {
  const unknown = request.kind === 'UNKNOWN_OUTCOME';
  const [title, form, shown] = unknown ? [`Unknown outcome of ${request.label.replace(/^skill:/, '')}`, resolution, request.arguments]
    : isApproval(request) ? [`Approve ${request.arguments.skill}?`, approval, request.arguments.arguments]
    : [`Question at ${request.path}`, question, request.arguments];
  const problem = problemLine();
  const reply = async (verb, body) => {
    await post(runPath(request.run, `/requests/${request.id}/${verb}`), body);
    await replied();
  };
  const note = request.message || (isApproval(request) && request.arguments.problem);
  return h(`section.panel.request.${unknown ? 'unknown' : 'asked'}`, { 'aria-label': title },
    h('div', h('h2', title),
      h('p.muted', linked && [h('a.stop.id', { href: runLink(request.run) }, request.run.id), ` · ${request.run.flow} · `],
        linked && request.run.tenant && `${request.run.tenant} · `,
        request.expiresAt ? ['expires ', when(request.expiresAt)] : ['since ', when(request.openedAt)]),
      note && h('p.text', note),
      shown !== undefined && show(shown),
      unknown && h('p.muted', 'Idempotency key ', h('code', request.idempotencyKey))),
    !session.readOnly && h('div', form(request, reply, problem), problem));
}

// Cards stay as they are while their requests are open, so that a refresh loses nothing that was typed.
export function requestCards(linked, replied) {
  const element = h('div.requests');
  const cards = new Map();
  const update = (requests) => {
    for (const [id, shown] of cards) {
      if (!requests.some((request) => request.id === id)) {
        shown.remove();
        cards.delete(id);
      }
    }
    for (const request of requests.filter((each) => !cards.has(each.id))) {
      cards.set(request.id, element.appendChild(card(request, linked, replied)));
    }
  };
  return { element, update };
}

export async function inboxView(given, signal) {
  const foot = h('div');
  const drawFoot = region(foot, ([any, next]) => [!any && empty('Nothing waits for a person.'), pager('inbox', given, next)]);
  const load = async () => {
    const page = await get(`requests${query({ ...given, limit: 20 })}`);
    cards.update(page.items);
    drawFoot([page.items.length > 0, page.next]);
  };
  const cards = requestCards(true, load);
  await load();
  poll(load, signal);
  return [h('div.heading', h('h1', 'Inbox')), cards.element, foot];
}
