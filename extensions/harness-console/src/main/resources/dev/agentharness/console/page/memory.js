// What is remembered in a tenant, and erasing it.
import { get, query, request, runLink, session } from './api.js';
import { dialog, empty, field, h, select, show, table, when } from './dom.js';
import { filters, pager, tenantFilter, textFilter } from './runs.js';

export async function memoryView(given) {
  const kinds = [session.lessons && ['lessons', 'Lessons'], session.values && ['values', 'Values']].filter(Boolean);
  const [kind] = kinds.find(([name]) => name === given.kind) ?? kinds[0];
  const { tenant, user, after } = given;
  const lessons = kind === 'lessons';
  const page = await get(`memory/${kind}${query({ tenant, user, after, query: lessons ? given.query : undefined })}`);
  const erase = (label, what, path) => !session.readOnly && h('button.quiet', {
    onclick: () => dialog(`Erase ${what}?`, h('p', 'This cannot be undone. Runs that recalled it keep their copy.'), 'Erase', async () => {
      await request(`memory/${kind}${path}`, { method: 'DELETE' });
      dispatchEvent(new Event('hashchange'));
    }, 'danger'),
  }, label);
  const list = () => (lessons
    ? table(['Lesson', 'Task', 'User', 'Stored', ''], page.items.map((entry) => [
      [h('p.text', entry.lesson.conclusion), entry.lesson.entities.map((entity) => h('span.tag', entity))],
      entry.lesson.taskType, entry.user,
      entry.runId ? h('a', { href: runLink({ id: entry.runId, tenant: entry.tenant }) }, when(entry.storedAt)) : when(entry.storedAt),
      erase('Erase…', 'this lesson', `/${entry.id}${query({ tenant })}`)]))
    : table(['Key', 'Value', 'User', 'Updated', ''], page.items.map((entry) => [
      entry.key, show(entry.value ?? null), entry.user ?? h('span.tag', 'Shared'), when(entry.updatedAt),
      erase('Erase…', 'this value', `/${encodeURIComponent(entry.key)}${query({ tenant, user: entry.user })}`)])));
  return [
    h('div.heading', h('h1', 'Memory'), filters('memory', lessons && textFilter('Search', 'query', given, 'Words'),
      field('Kind', select('kind', kinds, kind)), tenantFilter(given, 'Default'), textFilter('User', 'user', given, 'All'))),
    page.items.length ? list() : empty('Nothing is remembered here.'),
    pager('memory', given, page.next),
    user && erase(`Erase all ${kind} of ${user}…`, `all ${kind} of ${user}`, query({ tenant, user })),
  ];
}
