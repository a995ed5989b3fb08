// What is chosen lives in the URL's fragment: #rank=9&failure=0&task=1&context=6&finding=0.
// A link names a part of that, and the rest follows from it.

const parse = (fragment) => Object.fromEntries(new URLSearchParams(fragment.replace(/^#/, "")));

function format(choice) {
  const given = Object.entries(choice).filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(given)}`;
}

function complete(asked) {
  const index = (text, count) => (/^\d+$/.test(text) && +text < count ? +text : undefined);
  let rank = Object.hasOwn(routes.failures_of_rank, asked.rank) ? asked.rank : undefined;
  let failure = index(asked.failure, routes.tasks_of_failure.length);
  let task = index(asked.task, routes.first_of_task.length);
  if ([rank, failure, task].every((part) => part === undefined)) {
    const hasPanels = Object.keys(routes.opening).length > 0;
    return hasPanels ? complete({ ...asked, ...routes.opening }) : {};
  }
  if (task !== undefined && !routes.tasks_of_failure[failure]?.includes(task)) {
    const owner = routes.tasks_of_failure.findIndex((tasks) => tasks.includes(task));
    failure = owner < 0 ? undefined : owner;
  }
  if (task === undefined) failure ??= routes.failures_of_rank[rank][0];
  if (failure !== undefined) rank = routes.rank_of_failure[failure] ?? undefined;
  task ??= routes.tasks_of_failure[failure]?.[0];
  if (task === undefined) return { rank, failure };
  const context = index(asked.context, Infinity) ?? routes.first_of_task[task];
  return { rank, failure, task, context, finding: index(asked.finding, Infinity) };
}
