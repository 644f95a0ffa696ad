// All workflows, as the graph of their dependencies.
import { get, link, session } from './api.js';
import { h, notice, tiles } from './dom.js';
import { graph } from './graph.js';
import { backlog, condition, count, lag, nextRun, number, rowsRead, rowsRejected, sum, toneOf, when } from './words.js';

export async function overview() {
  const all = await get('api/workflows');
  const among = (...conditions) => all.filter((it) => conditions.includes(it.condition));
  const names = (some) => some.map((it) => it.name).join(', ');
  const [failing, waiting] = [among('failed', 'invalid', 'unknown'), among('behind', 'waiting', 'paused')];
  const last = all.map((it) => it.standing?.lastRun).filter(Boolean);
  const rejected = sum(last, rowsRejected);
  return [
    h('div.row.spread', h('h1', 'Workflows'), session.sandbox && h('a.button', { href: '#/new' }, 'New workflow')),
    tiles(
      ['Up to date', `${among('ok').length} of ${all.length}`, among('running').length > 0 && `${among('running').length} running`],
      ['Need attention', number(failing.length), names(failing), failing.length > 0 && 'bad'],
      ['Waiting or paused', number(waiting.length), names(waiting), waiting.length > 0 && 'warn'],
      ['Rejected in the last runs', number(rejected), `of ${count(sum(last, rowsRead), 'row')} read`, rejected > 0 && 'warn']),
    all.length
      ? graph(all.map((it) => ({ id: it.name, from: it.standing?.upstreams ?? [], element: node(it) })), 'div.layer.flows')
      : notice('idle', 'The config folder has no workflow yet. Put a .conf file there.'),
  ];
}

function node({ name, condition: state, problem, standing, recent }) {
  const trouble = problem ?? standing.failure?.message;
  return h(`a.node.${toneOf(state)}`, { href: link(name) },
    h('div.row.spread', h('strong', name), condition(state)),
    standing?.upstreams.length > 0 && h('span.after.small.faint', `after ${standing.upstreams.join(', ')}`),
    standing && facts(standing),
    trouble && h('span.small.toned.bad.clamp', trouble),
    recent.length > 0 && h('span.strip', { role: 'img', 'aria-label': `${recent.filter(failed).length} of the last ${count(recent.length, 'run')} failed` },
      recent.toReversed().map((run) => h(failed(run) ? 'i.bad' : 'i.good'))));
}

const failed = (run) => run.outcome === 'failed';

function facts(standing) {
  const run = standing.lastRun;
  const fact = (label, ...value) => [h('dt', label), h('dd', value)];
  return h('dl.facts',
    fact('Last run', run ? when(standing.lastSuccess) : 'none'),
    run && fact('Rows', `${number(rowsRead(run))} read`, rowsRejected(run) > 0 && [', ', h('b.toned.warn', `${number(rowsRejected(run))} rejected`)]),
    fact('Next run', nextRun(standing)),
    fact('Backlog', backlog(standing), lag(standing) && `, lag ${lag(standing)}`));
}
