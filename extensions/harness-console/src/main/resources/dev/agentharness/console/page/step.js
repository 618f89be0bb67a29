// One event in full: what went in and came out, the conversation before it, the state, and forking from it.
import { get, isContainer, post, runLink, runPath, session } from './api.js';
import { count, dialog, field, h, show, when, words } from './dom.js';
import { jsonControl } from './form.js';
import { failureOf, messageText, tagsOf, titleOf } from './timeline.js';

const part = (title, ...content) => h('section.part', h('h3', title), content);
const valuePart = (title, value) => value !== undefined && part(title, show(value));
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const isNode = (event) => event.type === 'SCOPE_DONE' && event.label === 'node';
const changedFields = (before, after) => Object.keys({ ...before, ...after }).filter((name) => !same(before[name], after[name]));

const reply = (message) => [
  messageText(message) && h('p.text', messageText(message)),
  (message?.calls ?? []).map((call) => h('p', h('code', `${call.name}(${call.arguments})`))),
];

function conversation({ input, omitted, events }) {
  const bubble = (speaker, ...content) => h('div.bubble', h('small', speaker), content);
  return part('Conversation before this turn',
    input !== undefined && bubble('Request', show(input?.role ? messageText(input) : input)),
    omitted > 0 && h('p.muted', `${count(omitted)} earlier turns and calls are in the timeline.`),
    events.map((event) => bubble(`${titleOf(event)}${event.clipped ? ' (shortened)' : ''}`,
      failureOf(event) ? show(failureOf(event)) : event.label === 'model' ? reply(event.value?.message) : show(event.value?.value ?? null))),
    h('p.muted', 'Prompts are not stored, so this is rebuilt from replies and results. Left out: instructions, skill schemas, ',
      'earlier runs of the conversation, and any trimming. ', input === undefined && 'So is the request, which the calling code made.'));
}

function changes(before, after) {
  const names = changedFields(before, after);
  return names.length > 0 && part('What changed', h('dl.value', names.map((name) => {
    const [old, now] = [before[name], after[name]];
    const appended = Array.isArray(old) && Array.isArray(now) && same(old, now.slice(0, old.length));
    return [h('dt', name), h('dd', appended ? now.slice(old.length).map((item) => h('ins', show(item)))
      : [old !== undefined && h('del', show(old)), now !== undefined && h('ins', show(now))])];
  })));
}

function outcome(event, known) {
  if (event.label === 'model' && event.value) {
    return [
      event.value.attempts && part('Tried first', event.value.attempts.map((attempt) =>
        h('p.text', h('span.tag.warn', words(attempt.kind)), ` ${attempt.model}: ${attempt.message}`))),
      part('Reply', reply(event.value.message)),
      valuePart('Usage', event.value.usage),
    ];
  }
  if (event.label.startsWith('skill:') && isContainer(event.value)) {
    const { value, success, skill, errorMessage, ...notes } = event.value;
    return [valuePart('Result', value), valuePart('Call', notes)];
  }
  return !(isNode(event) && known) && valuePart(event.type === 'RUN_STARTED' ? 'Input' : 'Result', event.value);
}

function fork(run, { event, stateAfter }) {
  const id = h('input', { value: `${run.id.slice(0, 200)}-fork-${Date.now().toString(36).slice(-4)}` });
  const editable = isNode(event) ? stateAfter ?? {} : event.type === 'RUN_STARTED' || event.type === 'STEP_DONE' ? event.value : undefined;
  const edit = editable !== undefined && jsonControl(isNode(event) ? 'State' : event.path ? 'Result' : 'Input', editable);
  dialog(`Fork from event ${event.sequence}`, [
    h('p.muted', 'The new run keeps all up to here and goes on at once. Its later writes are real, new writes.'),
    field('New run id', id), edit?.element,
  ], 'Fork', async () => {
    const edited = edit ? edit.read() : undefined;
    const replacement = same(edited, editable) ? undefined
      : isNode(event) && isContainer(edited) ? Object.fromEntries(changedFields(editable, edited).map((name) => [name, edited[name] ?? null])) : edited;
    location.hash = runLink(await post(runPath(run, '/fork'), { sequence: event.sequence, id: id.value, replacement }));
  });
}

export async function stepDetail(run, sequence) {
  const step = await get(runPath(run, `/events/${sequence}`));
  const { event, earlier, stateBefore, stateAfter } = step;
  const { failure, spend, request, retried, ...notes } = event.detail ?? {};
  return [
    h('div.heading', h('h2', titleOf(event)), !session.readOnly && h('button', { onclick: () => fork(run, step) }, 'Fork from here')),
    h('p.muted', `Event ${event.sequence} · `, when(event.time), event.path && [' · ', h('code', event.path)], ' ', tagsOf(event)),
    failureOf(event) && h('p.problem', failureOf(event)),
    request?.message !== failureOf(event) && request?.message && h('p.text', request.message),
    valuePart('Arguments', event.arguments ?? earlier.findLast((each) => each.arguments !== undefined)?.arguments),
    retried && part('Failed attempts', retried.map((each) => h('p.text', h('span.tag.warn', `Attempt ${each.attempt}`), ` ${each.message}`))),
    outcome(event, stateAfter),
    step.conversation && conversation(step.conversation),
    earlier.length > 0 && part('Earlier in this step', earlier.map((each) =>
      h('p.text', h('span.tag', words(each.type)), ' ', failureOf(each) || each.detail?.request?.message || when(each.time)))),
    stateAfter && [changes(stateBefore, stateAfter), h('details.part', { open: isNode(event) }, h('summary', 'State after this event'), show(stateAfter))],
    Object.keys(notes).length > 0 && h('details.part', h('summary', 'Notes in the journal'), show(notes)),
  ];
}
