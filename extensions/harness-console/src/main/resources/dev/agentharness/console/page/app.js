// The top bar, signing in, keys, and the choice of view by the address's fragment.
import { get, keepToken, poll, session } from './api.js';
import { field, fill, h } from './dom.js';
import { healthView, skillsView } from './health.js';
import { inboxView } from './inbox.js';
import { memoryView } from './memory.js';
import { runView } from './run.js';
import { runsView } from './runs.js';
import { tryView } from './try.js';

const views = { runs: runsView, run: runView, inbox: inboxView, try: tryView, health: healthView, skills: skillsView, memory: memoryView };
const [main, nav, who] = ['main', 'nav', '#who'].map((selector) => document.querySelector(selector));
const waiting = h('span.badge');
let visit = new AbortController();

function signIn() {
  const token = h('input', { type: 'password', autocomplete: 'off', required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken(token.value.trim());
    route();
  };
  return h('form.panel.padded.narrow', { onsubmit }, h('h1', 'Sign in'),
    h('p.muted', 'Open the address that your program printed, or paste its token. The token changes when the program restarts.'),
    field('Token', token), h('button.primary', 'Sign in'));
}

function drawBar(current) {
  const names = ['Runs', 'Inbox', !session.readOnly && 'Try', 'Health', 'Skills', (session.lessons || session.values) && 'Memory'];
  fill(nav, names.filter(Boolean).map((name, index) => h('a', {
    href: `#/${name.toLowerCase()}`,
    title: `Key: ${index + 1}`,
    'aria-current': name.toLowerCase() === (current === 'run' ? 'runs' : current) && 'page',
  }, name, name === 'Inbox' && waiting)));
}

async function countWaiting() {
  try {
    const page = await get('requests?limit=20');
    waiting.textContent = page.next ? '20+' : page.items.length || '';
    fill(who, [session.caller.user, session.caller.tenant, session.readOnly && 'read-only'].filter(Boolean).join(' · '));
  } catch (error) {
    fill(who, h('span.pill.failed', error.status === 401 ? 'Signed out' : 'Not connected'));
  }
}

async function route() {
  if (location.hash.startsWith('#token=')) {
    keepToken(location.hash.slice('#token='.length));
    history.replaceState(null, '', '#/runs');
  }
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [, wanted, search] = location.hash.match(/^#\/(\w+)\??(.*)/) ?? [];
  const name = Object.hasOwn(views, wanted) ? wanted : 'runs';
  let content;
  try {
    if (!session.caller) Object.assign(session, await get('session'));
    drawBar(name);
    countWaiting();
    poll(countWaiting, signal);
    content = await views[name](Object.fromEntries(new URLSearchParams(search)), signal);
  } catch (error) {
    content = error.status === 401 ? signIn() : h('p.problem', { role: 'alert' }, error.message);
  }
  if (signal.aborted) return;
  const focused = document.activeElement.name;
  fill(main, content).dataset.view = name;
  document.title = `${main.querySelector('h1')?.textContent ?? 'Error'} · Harness`;
  ([...main.querySelectorAll('[name]')].find((control) => control.name === focused) ?? main).focus({ preventScroll: true });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest('input, textarea, select, dialog')) return;
  if (/^[1-9]$/.test(event.key)) nav.children[event.key - 1]?.click();
  if (event.key === '/') {
    event.preventDefault();
    main.querySelector('input, select')?.focus();
  }
  const move = { j: 1, k: -1 }[event.key];
  if (move) {
    const rows = [...main.querySelectorAll('.stop')];
    const next = rows[Math.max(0, rows.indexOf(document.activeElement) + move)];
    next?.focus();
    if (next?.matches('button')) next.click();
  }
}

const root = document.documentElement;
root.dataset.theme = localStorage.getItem('theme') ?? '';
document.querySelector('#theme').addEventListener('click', () => {
  const dark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  localStorage.setItem('theme', (root.dataset.theme = dark ? 'light' : 'dark'));
});
addEventListener('keydown', onKey);
addEventListener('hashchange', route);
route();
