// Controls made from a JSON Schema. Each is { element, read }, and `read` gives undefined when nothing was entered.
import { parse } from './api.js';
import { h } from './dom.js';

const MAX_DEPTH = 4;
let groups = 0;

function resolve(schema, root) {
  const target = schema.$ref?.split('/').slice(1).reduce((node, name) => node?.[name], root);
  const present = schema.anyOf?.filter((option) => option.type !== 'null');
  const whole = Object.assign({}, target, ...(schema.allOf ?? []), present?.length === 1 && present[0], schema);
  const types = [whole.type ?? []].flat().filter((type) => type !== 'null');
  return { ...whole, type: types.length === 1 ? types[0] : undefined };
}

function caption(tag, name, schema, required) {
  return h(tag, name, !required && h('small', ' optional'), schema.description && h('small', ` ${schema.description}`));
}

export function jsonControl(name, value, label = h('span', name, h('small', ' JSON'))) {
  const text = JSON.stringify(value, null, 2) ?? '';
  const area = h('textarea.code', { rows: Math.min(16, text.split('\n').length + 1), spellcheck: 'false' }, text);
  return { element: h('label.field', label, area), read: () => readJson(name, area.value) };
}

function readJson(name, text) {
  try {
    return text.trim() ? parse(text) : undefined;
  } catch (error) {
    throw new Error(`${name}: ${error.message}`);
  }
}

function choice(label, options, chosen) {
  const name = `choice-${groups++}`;
  const inputs = options.map(([value]) => h('input', { type: 'radio', name, checked: value === chosen }));
  return {
    element: h('fieldset.choice', label, options.map(([, text], index) => h('label', inputs[index], text))),
    read: () => options[inputs.findIndex((input) => input.checked)]?.[0],
  };
}

function group(name, schema, required, settings, depth) {
  const members = Object.entries(schema.properties).map(([key, member]) => {
    const needed = (schema.required ?? []).includes(key);
    const made = control(key, member, needed, { ...settings, zeros: settings.zeros && required }, depth + 1);
    return { key, ...made, asked: needed && made.read() === undefined };
  });
  const fold = settings.zeros && members.length > 4 && members.some((member) => member.asked);
  const elements = (folded) => members.filter((member) => (fold && !member.asked) === folded).map((member) => member.element);
  const content = [elements(false), fold && elements(true).length > 0 && h('details', h('summary', 'More fields'), elements(true))];
  return {
    element: depth ? h('fieldset.group', caption('legend', name, schema, required), content) : h('div', content),
    read() {
      const entries = members.map((member) => [member.key, member.read()]).filter(([, value]) => value !== undefined);
      return entries.length || required ? Object.fromEntries(entries) : undefined;
    },
  };
}

function control(name, given, required, settings, depth) {
  const schema = resolve(given, settings.root);
  const zero = settings.zeros && required;
  const label = (tag) => caption(tag, name, schema, required);
  if (schema.enum) return choice(label('legend'), schema.enum.map((value) => [value, String(value)]));
  if (schema.type === 'boolean') return choice(label('legend'), [[true, 'Yes'], [false, 'No']], zero ? false : undefined);
  if (schema.properties && depth < MAX_DEPTH) return group(name, schema, required, settings, depth);
  if (schema.type === 'string') {
    const area = h('textarea', { rows: 1, placeholder: schema.format });
    return { element: h('label.field', label('span'), area), read: () => area.value || (required && !schema.minLength && !zero ? '' : undefined) };
  }
  if (schema.type === 'integer' || schema.type === 'number') {
    const input = h('input', { inputmode: 'decimal', value: zero ? '0' : '' });
    return { element: h('label.field', label('span'), input), read: () => readJson(name, input.value) };
  }
  const text = label('span');
  text.append(h('small', schema.type === 'array' ? ' a JSON list' : ' JSON'));
  return jsonControl(name, undefined, text);
}

// With `zeros`, required numbers and booleans start at 0 and No. A decision must have no such default.
export const schemaForm = (name, schema, zeros = false) => control(name, schema, true, { root: schema, zeros }, 0);
