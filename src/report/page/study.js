// The report of several runs: their options, and the tables.

const mostWarnings = 4;

/** A varied option, with its values in order. If all are numbers with one unit, `numbers` has them. */
function optionOf(study, name, index) {
  const magnitudes = new Map(study.magnitudes);
  const values = distinct(study.runs.map((run) => run.options[index]));
  const parts = new Map(values.map((value) => [value, /^(-?\d*\.?\d+(?:e[-+]?\d+)?)\s*([a-z%]*)$/i.exec(value)]));
  const set = values.filter(Boolean);
  const hasOneUnit = set.every((value) => parts.get(value) && parts.get(value)[2] === parts.get(set[0])[2]);
  const numberOf = (value) => (hasOneUnit ? Number(parts.get(value)[1]) : magnitudes.get(value));
  if (hasOneUnit || set.every((value) => magnitudes.has(value))) set.sort((a, b) => numberOf(a) - numberOf(b));
  else set.sort(naturalOrder);
  const ordered = set.length < values.length ? [...set, ""] : set;
  const ranks = new Map(ordered.map((value, rank) => [value, rank]));
  const isNumeric = hasOneUnit && set.length === values.length;
  return {
    name,
    isSeed: name === "seed",
    labels: ordered.map((value) => value || "not set"),
    numbers: isNumeric ? set.map(numberOf) : null,
    unit: isNumeric ? parts.get(set[0])[2] : "",
    rankOf: (run) => ranks.get(run.options[index]),
    labelOf: (run) => run.options[index] || "not set",
  };
}

const optionPairs = (options, run) => options.map((option) => [option.name, option.labelOf(run)]);
const optionColumn = (option) => ({ title: option.name, text: option.labelOf, value: option.rankOf });

/** Values such as "easy" speak for themselves, and "80%" needs its option's name. */
function labelFor(options, run) {
  const named = (option) =>
    /^(\D|$)/.test(option.labelOf(run)) && !/^(not set|true|false)$/.test(option.labelOf(run)) ? "" : `${option.name} `;
  return options.map((option) => named(option) + option.labelOf(run)).join(", ");
}

/** The runs that agree in these options, in the order of their values. */
function groupsOf(runs, options) {
  const order = ([a], [b]) => options.reduce((sign, option) => sign || option.rankOf(a) - option.rankOf(b), 0);
  return groupBy(runs, (run) => options.map((option) => option.rankOf(run))).sort(order);
}

function showRunTable(parent, { runs, options, metrics }) {
  const hasStatus = runs.some((run) => run.status !== "done");
  const draw = (showsAll) =>
    sortableTable(
      emptied(holder),
      [
        { title: "Run", text: (run) => run.name },
        ...options.map(optionColumn),
        ...(hasStatus ? [{ title: "Status", text: (run) => run.status }] : []),
        ...metrics
          .filter(({ isMain }) => showsAll || isMain)
          .map(({ key, title, quantity }) => numberColumn(title, quantity, runs, (run) => run.summary[key])),
      ],
      runs,
    );
  chooser(controlsIn(parent), "Columns", ["main metrics", "all metrics"], 0, draw);
  const holder = parent.append("div").attr("id", "runs");
  draw(false);
}

function showStudy(page, study) {
  const { runs } = study;
  const done = runs.filter((run) => run.status === "done");
  const undone = runs.filter((run) => run.status !== "done");
  const options = study.varied.map((name, index) => optionOf(study, name, index));
  const varied = options.filter((option) => groupsOf(done, [option]).length > 1);
  // Options of which only one value has finished.
  const stuck = options.filter((option) => option.labels.length > 1 && !varied.includes(option) && !option.isSeed);
  const view = { runs, done, options, varied, stuck, metrics: metricsIn(done.map((run) => run.summary)) };

  note(
    page,
    [
      countOf(runs.length, "run"),
      ...options.map(({ name, labels }) => `${name}: ${countOf(labels.length, "value")}`),
    ].join(" · "),
  );
  if (undone.length)
    warn(page, `Not done, and left out of the figures: ${countOf(undone.length, "run")}, listed at the end.`);
  if (undone.some(({ status }) => status === "pending"))
    warn(page, "If pending runs have ended since, 'clustersim sweep --status' on the sweep's folder collects them.");
  const warned = d3.nest().key(String).entries(done.flatMap(({ message }) => (message ? message.split(" | ") : [])));
  warned.sort((a, b) => b.values.length - a.values.length);
  for (const { key, values } of warned.slice(0, mostWarnings)) warn(page, `${countOf(values.length, "run")}: ${key}`);
  if (warned.length > mostWarnings) note(page, "The column 'message' of results.csv has further warnings.");
  const [fewest, most] = d3.extent(done, ({ summary }) => summary.jobs_measured);
  if (fewest < most)
    warn(
      page,
      `The runs' means cover different jobs: from ${formatNumber(fewest)} to ${formatNumber(most)}. A run that rejects jobs can look better for it.`,
    );

  const seeded = groupsOf(
    done,
    options.filter(({ isSeed }) => !isSeed),
  ).filter((group) => group.length > 1);
  const isRepeat = (run, _, [first]) => view.metrics.every(({ key }) => run.summary[key] === first.summary[key]);
  const unmoved = seeded.filter((group) => group.every(isRepeat)).length;
  if (unmoved)
    warn(
      page,
      `The seed changed nothing in ${formatNumber(unmoved)} of ${countOf(seeded.length, "combination")}, so those intervals have no width. With --jitter it changes the submissions.`,
    );

  if (varied.length) showEffects(section(page, "Metrics against options"), view);
  showTradeOff(page, view);
  showRunTable(section(page, "Runs"), view);
  if (undone.length) {
    const texts = [
      ["Run", "name"],
      ["Status", "status"],
      ["Message", "message"],
    ].map(([title, key]) => ({ title, text: (run) => run[key] }));
    sortableTable(
      section(page, "Runs that are not done").attr("id", "undone"),
      [texts[0], ...options.map(optionColumn), ...texts.slice(1)],
      undone,
    );
  }
}
