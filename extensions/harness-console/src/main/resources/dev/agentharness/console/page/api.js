// Calls to the server. The token stays in this tab, and goes in a header.

export const session = {};

export function keepToken(token) {
  sessionStorage.setItem('token', token);
}

// A number that a double cannot hold keeps its digits, since a person may approve or resend it.
export const parse = (text) =>
  JSON.parse(text, (key, value, context) =>
    typeof value === 'number' && context && /\d{16}/.test(context.source.replace('.', '')) ? JSON.rawJSON(context.source) : value);

export const isContainer = (value) => value !== null && typeof value === 'object' && !JSON.isRawJSON?.(value);

export function query(parameters) {
  const text = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== undefined && value !== null));
  return text.size ? `?${text}` : '';
}

export const runPath = (run, rest = '', parameters = {}) =>
  `runs/${encodeURIComponent(run.id)}${rest}${query({ tenant: run.tenant, ...parameters })}`;

export const runLink = (run) => `#/run${query({ id: run.id, tenant: run.tenant })}`;

export async function request(path, { method = 'GET', body, signal } = {}) {
  const token = sessionStorage.getItem('token');
  const response = await fetch(`api/${path}`, {
    method,
    signal,
    body: body === undefined ? undefined : JSON.stringify(body),
    headers: { 'Content-Type': 'application/json', ...(token && { Authorization: `Bearer ${token}` }) },
  });
  if (!response.ok) {
    const problem = await response.json().catch(() => ({ message: response.statusText }));
    throw Object.assign(new Error(problem.message), { status: response.status });
  }
  return response;
}

export const get = async (path) => parse(await (await request(path)).text());

export const post = async (path, body) => parse(await (await request(path, { method: 'POST', body })).text());

export const isOver = (status) => status === 'COMPLETED' || status === 'CANCELLED';

// EventSource cannot send a header, so the stream is read by hand.
export async function follow(run, from, signal, listener) {
  let after = from;
  while (!signal.aborted) {
    try {
      const response = await request(runPath(run, '/stream', { after }), { signal });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      let rest = '';
      for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
        const lines = (rest + piece.value).split('\n');
        rest = lines.pop();
        for (const line of lines.filter((each) => each.startsWith('data: '))) {
          const event = parse(line.slice('data: '.length));
          after = Math.max(after, event.sequence);
          listener(event);
          if (event.type === 'RUN_COMPLETED' || event.type === 'RUN_CANCELLED') return;
        }
      }
    } catch (error) {
      if (error.status < 500) return;
    }
    listener({ type: 'TEXT_RESET', path: '' });
    await new Promise((done) => setTimeout(done, 1000));
  }
}

// Runs the work soon after it is asked for, and never twice at once.
export function coalesced(work, signal, delay = 150) {
  let wanted = false;
  let busy = false;
  return async () => {
    wanted = true;
    if (busy) return;
    busy = true;
    while (wanted && !signal.aborted) {
      await new Promise((done) => setTimeout(done, delay));
      wanted = false;
      // The top bar says when the server cannot be reached, and the next change tries again.
      await work().catch(console.warn);
    }
    busy = false;
  };
}

export function poll(work, signal) {
  const again = coalesced(work, signal, 0);
  const timer = setInterval(() => document.hidden || again(), 2000);
  signal.addEventListener('abort', () => clearInterval(timer));
}
