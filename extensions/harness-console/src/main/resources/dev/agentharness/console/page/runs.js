// The list of runs.
import { get, poll, query, runLink, session } from './api.js';
import { duration, empty, field, h, pill, region, select, table, when, words } from './dom.js';

const STATUSES = ['RUNNING', 'WAITING', 'PAUSED', 'FAILED', 'COMPLETED', 'CANCELLED'];
export const PERIODS = [['1', 'Last hour'], ['24', 'Last 24 hours'], ['168', 'Last 7 days'], ['720', 'Last 30 days']];

export const hoursAgo = (hours) => (hours ? new Date(Date.now() - hours * 36e5).toISOString() : undefined);

// A row of filters whose values live in the address, so that a view can be linked to.
export function filters(view, ...controls) {
  const apply = (event) => {
    event.preventDefault();
    location.hash = `#/${view}${query(Object.fromEntries([...new FormData(form)].filter(([, value]) => value)))}`;
  };
  const form = h('form.filters', { onchange: apply, onsubmit: apply }, controls);
  return form;
}

export const textFilter = (label, name, given, placeholder) => field(label, h('input', { name, value: given[name], placeholder }));

export const tenantFilter = (given, placeholder = 'All') => session.allTenants && textFilter('Tenant', 'tenant', given, placeholder);

export const pager = (view, given, next, labels = ['First page', 'Next page']) => h('div.buttons',
  given.after && h('a.button', { href: `#/${view}${query({ ...given, after: undefined })}` }, labels[0]),
  next && h('a.button', { href: `#/${view}${query({ ...given, after: next })}` }, labels[1]));

export async function runsView(given, signal) {
  const { hours, ...rest } = given;
  const list = h('div');
  const draw = region(list, (page) => {
    const tenants = page.items.some((run) => run.tenant);
    return [
      page.items.length ? table(['Run', 'Status', 'Flow', ...(tenants ? ['Tenant'] : []), 'Started', 'Took'], page.items.map((run) => [
        h('a.stop.id', { href: runLink(run) }, run.id), pill(run.status), run.flow, ...(tenants ? [run.tenant] : []), when(run.createdAt),
        ['COMPLETED', 'FAILED', 'CANCELLED'].includes(run.status) && duration(new Date(run.updatedAt) - new Date(run.createdAt)),
      ])) : empty(Object.keys(given).length ? 'No run matches.' : 'There are no runs yet.'),
      pager('runs', given, page.next, ['Newest', 'Older']),
    ];
  });
  const load = async () => draw(await get(`runs${query({ ...rest, from: hoursAgo(hours), limit: 50 })}`));
  await load();
  poll(load, signal);
  return [
    h('div.heading', h('h1', 'Runs'), filters('runs',
      textFilter('Run id', 'id', given, 'Exact id'),
      field('Status', select('status', [['', 'Any'], ...STATUSES.map((status) => [status, words(status)])], given.status)),
      textFilter('Flow', 'flow', given, 'All'),
      tenantFilter(given),
      field('Started', select('hours', [['', 'Any time'], ...PERIODS], hours)))),
    list,
  ];
}
