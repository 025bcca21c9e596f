// Each metric against one option. Only seeds are averaged: any other option makes series, or is held at one value.

const mostSeries = 24;

/** For each of the other options, the rank of the value to hold it at, or -1 for series while those stay few. */
function defaultHolds(runs, others) {
  const inSeries = [];
  return others.map((option) => {
    if (groupsOf(runs, [...inSeries, option]).length <= (inSeries.length ? 6 : palette.length)) {
      inSeries.push(option);
      return -1;
    }
    const commonest = groupsOf(runs, [option]).reduce((a, b) => (b.length > a.length ? b : a));
    runs = commonest;
    return option.rankOf(commonest[0]);
  });
}

function optionAxis({ name, numbers, labels, unit }) {
  if (!numbers || name === "seed") return null;
  const [low, high] = d3.extent(numbers);
  const title = withUnit(name, { name: unit });
  const pad = (high - low) / 20;
  const axis =
    low > 0 && high / low >= 16
      ? logAxis(title, "plain", [low, high])
      : linearAxis(title, "plain", [low - pad, high + pad], { nice: false });
  return (pixels) => {
    const drawn = axis(pixels);
    const areApart = labels.length <= 10 && d3.pairs(numbers).every(([a, b]) => drawn.at(b) - drawn.at(a) > 30);
    return areApart ? { ...drawn, ticks: numbers.map((number) => [number, formatNumber(number, 8)]) } : drawn;
  };
}

function showEffect(parent, metric, option, allSeries, heldText) {
  const numericAxis = optionAxis(option);
  const series = allSeries.map(({ cells, ...rest }) => ({
    ...rest,
    points: cells.flatMap((runs) => {
      const estimate = estimateOf(runs, metric);
      if (!estimate) return [];
      const rank = option.rankOf(runs[0]);
      const details = () => [
        ...optionPairs([option, ...rest.options], runs[0]),
        [metric.title, formatEstimate(estimate, metric)],
      ];
      return [{ x: numericAxis ? option.numbers[rank] : rank, y: estimate.mean, yMargin: estimate.margin, details }];
    }),
  }));
  const points = series.flatMap((one) => one.points);
  if (points.length === 0) return;
  const figure = new Figure(parent, `${metric.title} against ${option.name}`, { height: 200 });
  const [low, high] = [
    d3.min(points, ({ y, yMargin }) => y - yMargin),
    d3.max(points, ({ y, yMargin }) => y + yMargin),
  ];
  const yAxis =
    low > 0 && high / low > 50
      ? logAxis(metric.title, metric.quantity, [low, high])
      : linearAxis(metric.title, metric.quantity, [low < high / 2 ? Math.min(0, low) : low - (high - low) / 20, high]);
  const shown = series.filter((one) => one.label && one.points.length);
  const legend = [...shown, ...(heldText ? [{ label: `with ${heldText}` }] : [])];
  const marks = figure.draw(numericAxis ?? bandAxis(option.name, option.labels), yAxis, legend);
  // Series that meet at a named value stand side by side there.
  if (!numericAxis)
    for (const together of groupBy(points, ({ x }) => x))
      together.forEach(
        (point, i) =>
          (point.shift = (i - (together.length - 1) / 2) * Math.min(13, (0.7 * figure.x.band) / together.length)),
      );
  if (numericAxis) for (const one of series) drawLine(figure, marks, one.points, one.colour);
  for (const one of series) drawPoints(figure, marks, one.points, { ...one, size: one.points.length > 40 ? 10 : 44 });
}

function showEffects(parent, { done, varied, stuck, metrics }) {
  const differing = metrics.filter(({ key }) => done.some((run) => run.summary[key] !== done[0].summary[key]));
  const hasMain = differing.some(({ isMain }) => isMain);
  const controls = controlsIn(parent.attr("id", "effects"));
  const holder = parent.append("div");
  const axes = varied.slice().sort((a, b) => a.isSeed - b.isSeed);
  let [option, others, holds, showsAll] = [null, [], [], !hasMain];

  function draw() {
    emptied(holder);
    const held = others.filter((_, i) => holds[i] >= 0);
    const runs = done.filter((run) => others.every((other, i) => holds[i] < 0 || other.rankOf(run) === holds[i]));
    const options = others.filter((other) => !held.includes(other));
    const groups = groupsOf(runs, options);
    if (differing.length === 0) return note(holder, "All runs have the same figures.");
    if (groups.length === 0) return warn(holder, "No finished run has these values.");
    if (groups.length > mostSeries)
      return warn(holder, `These would be ${groups.length} series. Hold an option at one value.`);
    const series = groups.map((group, i) => ({
      ...styleOf(i),
      options,
      label: labelFor(options, group[0]),
      cells: groupsOf(group, [option]),
    }));
    if (series.some(({ cells }) => cells.some((cell) => cell.length > 1)))
      note(holder, "Points are means over seeds, and bars their 95% confidence intervals.");
    const heldText = optionPairs([...held, ...stuck], runs[0])
      .map((pair) => pair.join(" "))
      .join(", ");
    const grid = figuresIn(holder);
    for (const metric of differing) if (showsAll || metric.isMain) showEffect(grid, metric, option, series, heldText);
    const same = metrics.filter((metric) => metric.isMain && !differing.includes(metric));
    if (same.length) note(holder, `The same in all runs: ${same.map(({ title }) => title.toLowerCase()).join(", ")}.`);
  }

  function plotAgainst(chosen) {
    option = axes[chosen];
    others = varied.filter((other) => other !== option && !other.isSeed);
    holds = defaultHolds(done, others);
    emptied(holdControls);
    others.forEach((other, i) =>
      chooser(holdControls, other.name, ["each as a series", ...other.labels], holds[i] + 1, (choice) => {
        holds[i] = choice - 1;
        draw();
      }),
    );
    draw();
  }

  const first = Math.max(
    0,
    axes.findIndex(({ numbers, isSeed }) => numbers && !isSeed),
  );
  chooser(
    controls,
    "Against",
    axes.map(({ name }) => name),
    first,
    plotAgainst,
  );
  const holdControls = controls.append("span").style("display", "contents");
  chooser(controls, "Show", ["main metrics", "all that differ"], Number(showsAll), (choice) => {
    showsAll = choice === 1;
    draw();
  });
  plotAgainst(first);
}
