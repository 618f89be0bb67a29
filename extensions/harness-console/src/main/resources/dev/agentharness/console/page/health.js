// Model health, the figures from past runs, and the list of skills.
import { get, poll, query } from './api.js';
import { cost, count, duration, empty, field, fill, h, pill, region, select, show, table, words } from './dom.js';
import { filters, hoursAgo, PERIODS, tenantFilter, textFilter } from './runs.js';

function bar(label, most, ...segments) {
  return h('div.bar', h('span.track', { 'aria-hidden': 'true' }, segments.filter(([, size]) => size > 0).map(([tone, size]) => {
    const segment = h(`span.${tone}`);
    segment.style.width = `${(100 * size) / most}%`;
    return segment;
  })), h('span', label));
}

function chart(title, figures) {
  if (!figures.length) return null;
  const mean = (figure) => figure.totalMillis / Math.max(1, figure.count);
  const [mostCalls, slowest] = [Math.max(...figures.map((figure) => figure.count)), Math.max(...figures.map(mean))];
  return h('section.chart', h('h2', title), table(['Name', 'Succeeded and failed', 'Mean time', 'Longest', 'Tokens', 'Cost'], figures.map((figure) => [
    figure.name,
    bar([count(figure.count - figure.failures), figure.failures > 0 && h('span.failures', ` + ${count(figure.failures)} failed`)],
      mostCalls, ['good', figure.count - figure.failures], ['bad', figure.failures]),
    bar(duration(mean(figure)), slowest, ['plain', mean(figure)]),
    duration(figure.maxMillis),
    figure.tokens ? count(figure.tokens) : '–',
    figure.unpricedCalls ? 'unknown' : figure.nanoCost ? cost((figure.nanoCost.rawJSON ?? figure.nanoCost) / 1e9) : '–',
  ])));
}

function totals(figures) {
  const of = (kind) => figures.filter((figure) => figure.kind === kind);
  const small = (title, headings, kind, cells) => of(kind).length > 0 && h('section.chart', h('h2', title), table(headings, of(kind).map(cells)));
  return !figures.length ? empty('No run has ended or waited in this period.') : [
    chart('Skills', of('skill')), chart('Models', of('model')), chart('Flows', of('flow')),
    small('Checks', ['Skill', 'Mean score', 'Checks', 'Failed'], 'check', (figure) =>
      [figure.name, bar((figure.totalScore / figure.count).toFixed(2), 1, ['plain', figure.totalScore / figure.count]), count(figure.count), count(figure.failures)]),
    small('Failures', ['Code', 'Times'], 'failure', (figure) => [figure.name, count(figure.count)]),
    small('Replans', ['Name', 'Times'], 'replan', (figure) => [figure.name, count(figure.count)]),
  ];
}

export async function healthView({ hours = '24', ...given }, signal) {
  const models = h('div.models');
  const drawModels = region(models, ({ items }) => items.map((model) => h('section.panel.padded',
    h('div.heading', h('h2', model.model), pill(model.state, model.state === 'HEALTHY' ? 'In rotation' : undefined)),
    bar('', model.calls, ['good', model.calls - model.failures], ['bad', model.failures]),
    model.calls > 0 && h('p.muted', `${count(model.calls)} calls · ${count(model.failures)} failed · ${model.inFlight} in flight`),
    model.lastFailure && h('p.text.muted', `Last failure: ${model.lastFailure}`))));
  const load = async () => drawModels(await get('models'));
  await load();
  // Adding up takes time in the number of runs, and the models' health should not wait for it.
  const charts = h('div', empty('Adding up the runs…'));
  get(`figures${query({ ...given, from: hoursAgo(hours) })}`)
    .then((figures) => fill(charts, totals(figures.items)), (error) => fill(charts, h('p.problem', error.message)));
  poll(load, signal);
  return [
    h('div.heading', h('h1', 'Health'), filters('health', textFilter('Flow', 'flow', given, 'All'), tenantFilter(given), field('Period', select('hours', PERIODS, hours)))),
    models, charts,
  ];
}

export async function skillsView() {
  const { items } = await get('skills');
  return [h('div.heading', h('h1', 'Skills')), !items.length ? empty('The console was given no skills.')
    : table(['Skill', 'Does', 'Effect', 'Roles', 'Version'], items.map((skill) => [
      h('code', skill.name),
      h('details', h('summary.stop', skill.description), show({ arguments: skill.inputSchema, result: skill.outputSchema })),
      [h('span.tag', words(skill.effect)), skill.alwaysNeedsApproval && h('span.tag.warn', 'Needs approval')],
      skill.roles.join(', ') || 'Anyone',
      skill.version,
    ]))];
}
