// A workflow's rejects, by rule, column and file.
import { get, isOperator, link, query } from './api.js';
import { h, notice, pager, table } from './dom.js';
import { answer, frame, replay } from './frame.js';
import { count, number } from './words.js';

const PAGE = 20;
const SHOWN = 6;
const LONGEST = 500;

export async function rejects(name, { skip: from, source, run, rule, column, file }) {
  const filter = { source, run, rule, column, file };
  const skip = Number(from) || 0;
  const { glance } = await get(`api/workflows/${name}`);
  if (glance.condition === 'invalid') return frame(glance, '/rejects');
  const page = await get(`api/workflows/${name}/rejects${query({ ...filter, skip, limit: PAGE })}`);
  const linkTo = (change) => link(name, `/rejects${query({ ...filter, ...change })}`);
  const chosen = Object.entries(filter).filter(([, value]) => value);
  const facet = (key, counts) => {
    const items = counts.map((it) => h('a.facet', { href: linkTo({ [key]: it.name }), title: it.name, 'aria-current': filter[key] === it.name && 'true' }, h('span', it.name), h('span', number(it.rows))));
    return counts.length > 0 && h('nav.card', { 'aria-label': `By ${key}` }, h('h3', `By ${key}`), items.slice(0, SHOWN),
      items.length > SHOWN && h('details', h('summary', 'More'), items.slice(SHOWN)));
  };
  return frame(glance, '/rejects',
    answer(glance),
    h('div.row.spread',
      h('div.row', h('span.figure', count(page.total, 'reject')),
        chosen.map(([key, value]) => h('a.button.chip', { href: linkTo({ [key]: null }), 'aria-label': `Remove the filter ${key} ${value}` }, `${key}: ${value} ×`))),
      page.total > 0 && isOperator() && h('button', { onclick: () => replay(name, filter) }, 'Replay…')),
    page.total === 0 && notice('good', chosen.length ? 'No reject fits these filters.' : 'No row has been rejected.'),
    page.total > 0 && [
      h('div.columns', page.byDataset.length > 1 && facet('source', page.byDataset), facet('rule', page.byRule), facet('column', page.byColumn), facet('file', page.byFile)),
      h('section.card', table('Rejects', [
        ['Why', (it) => it.errors.map((error) => reason(it, error)), 'wide'],
        ['Where', (it) => [place(it), h('div.small', h('a', { href: link(name, `/runs/${it.run}`) }, `Run ${it.run}`))], 'wide'],
        ['Row', (it) => h('details', h('summary', cut(it.raw ?? Object.values(it.values).join(', '), 60)),
          h('dl.facts', Object.entries(it.values).map(([key, value]) => [h('dt', key), h('dd', shown(value))])),
          it.raw != null && h('p', shown(it.raw))), 'wide'],
      ], page.rejects)),
      pager(page.total, skip, PAGE, (to) => linkTo({ skip: to })),
    ]);
}

const cut = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);
const shown = (value) => (value == null ? h('i.faint', 'null') : h('code.value', value === '' ? '""' : cut(value, LONGEST)));
const place = (it) => (it.topic ? `${it.topic}-${it.partition}, offset ${it.offset}` : [it.file ?? it.dataset, it.line].filter((part) => part != null).join(':'));

const reason = (reject, error) =>
  h('div', h('b', error.column ?? error.rule), ' ', error.column != null && [shown(reject.values[error.column]), ' '], h('span.faint', error.message));
