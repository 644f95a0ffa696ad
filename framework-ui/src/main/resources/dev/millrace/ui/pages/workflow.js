// A workflow's summary, and its config.
import { get, link } from './api.js';
import { card, h, notice, tiles } from './dom.js';
import { answer, frame } from './frame.js';
import { graph } from './graph.js';
import { runTable } from './runs.js';
import { backlog, clock, count, duration, lag, nextRun, number, rowsRead, rowsRejected, runName, when } from './words.js';

const TONES = { task: 'idle', source: 'busy', transaction: 'warn', output: 'good' };

export async function summary(name) {
  const { glance, graph: steps } = await get(`api/workflows/${name}`);
  const { standing } = glance;
  if (!standing) return frame(glance, '');
  const { runs } = await get(`api/workflows/${name}/runs?limit=60`);
  const last = standing.lastRun;
  return frame(glance, '',
    standing.failure && notice('bad', h('b', 'Failed ', when(standing.failure.at), '. '), standing.failure.message),
    standing.pausedBy && notice('idle', `Paused by ${standing.pausedBy}.`),
    glance.condition === 'waiting' && Object.entries(standing.waitsFor).map(([upstream, why]) => notice('warn', 'It waits for ', h('a', { href: link(upstream) }, upstream), `, which ${why}.`)),
    standing.backlog.filter((it) => it.problem).map((it) => notice('warn', it.problem)),
    answer(glance),
    tiles(
      ['Last run', last ? when(standing.lastSuccess) : 'none', last && h('a', { href: link(name, `/runs/${last.run}`) }, `${runName(last.run)}, ${count(rowsRead(last), 'row')} read`)],
      ['Rejected in it', last ? number(rowsRejected(last)) : '–', h('a', { href: link(name, '/rejects') }, 'See all rejects'), last && rowsRejected(last) > 0 && 'warn'],
      ['Next run', nextRun(standing), [standing.owner ? `Driver: ${standing.owner}` : 'No driver is running', glance.sparkUi && [' · ', h('a', { href: glance.sparkUi }, 'Spark UI')]]],
      ['Backlog', backlog(standing), lag(standing) && `lag ${lag(standing)}`]),
    card('Graph', stepGraph(steps)),
    runs.length > 0 && h('div.columns',
      chart(name, 'Rows read', runs, 'busy', (run) => run.read, number),
      chart(name, 'Rejects', runs, 'warn', (run) => run.rejected, number),
      chart(name, 'Duration', runs, 'idle', (run) => run.millis, duration)),
    runs.length > 0 && card('Latest runs', runTable(name, runs.slice(0, 5))));
}

export async function config(name) {
  const { glance, config: text } = await get(`api/workflows/${name}`);
  return frame(glance, '/config', text && h('section.card.stack',
    h('p.faint.small', `${name}.conf, with its substitutions made and its secrets hidden`), h('pre', { tabindex: 0 }, text)));
}

/** Tasks come before all sources, or after the outputs. */
function stepGraph(steps) {
  const id = (step) => (step.kind === 'output' ? `output ${step.name}` : step.kind === 'task' ? `task ${steps.indexOf(step)}` : step.name);
  const ids = (test) => steps.filter(test).map(id);
  const datasets = ids((step) => step.kind === 'source' || step.kind === 'transaction');
  const before = ids((step) => step.detail === 'before');
  const outputs = ids((step) => step.kind === 'output');
  const from = (step) => {
    if (step.kind === 'source') return before.slice(-1);
    if (step.kind !== 'task') return step.from.map((name) => (datasets.includes(name) ? name : name.replace(/_(rejected|all)$/, '')));
    return step.detail === 'before' ? [] : step.from.length ? step.from.map((name) => `output ${name}`) : outputs;
  };
  return graph(steps.map((step) => ({
    id: id(step),
    from: from(step),
    after: step.kind === 'output' ? datasets : step.kind === 'task' && step.detail !== 'before' ? [...before, ...datasets] : [],
    element: h(`div.node.${TONES[step.kind]}`, h('span.kind', step.kind), h('strong', step.name),
      step.from.length > 0 && h('span.after.small.faint', `from ${step.from.join(', ')}`), h('span.small.faint', step.detail)),
  })));
}

/** The table of runs has the same figures, and serves the keyboard. */
function chart(name, title, newestFirst, tone, value, format) {
  const runs = newestFirst.toReversed();
  const most = Math.max(...runs.map(value));
  const bar = (run) => h(`a.${run.outcome === 'failed' ? 'bad' : tone}`, {
    href: link(name, `/runs/${run.id}`),
    tabindex: -1,
    title: `${runName(run.run)}, ${clock(run.at)}: ${format(value(run))}`,
    style: { height: `${Math.max(run.outcome === 'failed' ? 4 : 0, (100 * value(run)) / (most || 1))}%` },
  });
  return h('section.card',
    h('div.row.spread', h('h2', title), h('h3', `up to ${format(most)}`)),
    h('div.bars', { 'aria-hidden': 'true' }, runs.map(bar)),
    h('p.small.faint', runs.length > 1 ? ['The last ', count(runs.length, 'run'), ', oldest first'] : 'The only run'));
}
