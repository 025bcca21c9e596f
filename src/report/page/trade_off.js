// Slowdown against energy, with one point for each combination of options other than the seed.

const slowdownKeys = [
  "mean_bounded_slowdown",
  "mean_runtime_slowdown",
  "mean_wait_s",
  "mean_turnaround_s",
  "makespan_s",
];
const costKeys = ["energy_j", "facility_energy_j", "job_energy_j", "carbon_kg", "peak_power_w"];

const mostNumbered = 12;

/** Numbers the points of the front, each on the side where its number covers least. */
function numberFront(figure, marks, front, points) {
  const placeOf = ({ x, y }) => [figure.x.at(x), figure.y.at(y)];
  const taken = points.map(placeOf);
  front.forEach((point, i) => {
    const [x, y] = placeOf(point);
    const sides = [
      [-10, 12],
      [10, -12],
      [-10, -12],
      [10, 12],
    ].map(([right, down]) => [x + right, y + down]);
    const isFree = ([left, top]) =>
      top < figure.bottom - 6 && taken.every((other) => Math.hypot(other[0] - left, other[1] - top) > 13);
    const side = sides.find(isFree);
    if (!side) return;
    taken.push(side);
    addText(marks, i + 1, side[0], side[1] + 4.5).attr({ "font-weight": "bold", "pointer-events": "none" });
  });
}

function drawTradeOff(parent, groups, options, held, cost, slowdown, colouring) {
  const points = groups.flatMap((runs) => {
    const [x, y] = [estimateOf(runs, cost), estimateOf(runs, slowdown)];
    if (!x || !y) return [];
    const details = () => [
      ...optionPairs(options, runs[0]),
      [cost.title, formatEstimate(x, cost)],
      [slowdown.title, formatEstimate(y, slowdown)],
    ];
    return [
      {
        x: x.mean,
        y: y.mean,
        xMargin: x.margin,
        yMargin: y.margin,
        run: runs[0],
        label: labelFor(options, runs[0]),
        details,
      },
    ];
  });
  if (points.length === 0) return note(parent, "No run has both figures.");
  const front = paretoFront(points);
  const onFront = new Set(front);
  for (const point of points) {
    point.isHollow = !onFront.has(point);
    if (point.isHollow && points.length > 200) point.xMargin = point.yMargin = 0; // They would hide the points.
  }
  const series = colouring
    ? colouring.labels
        .map((_, rank) => points.filter(({ run }) => colouring.rankOf(run) === rank))
        .filter((some) => some.length)
    : [points];
  const axisOf = (metric, key) => {
    const low = d3.min(points, (point) => point[key] - point[`${key}Margin`]);
    const high = d3.max(points, (point) => point[key] + point[`${key}Margin`]);
    if (low > 0 && high / low > 10) return logAxis(metric.title, metric.quantity, [low, high]);
    const pad = (high - low) / 12;
    return linearAxis(metric.title, metric.quantity, [Math.max(Math.min(0, low), low - pad), high + pad], {
      nice: false,
    });
  };
  const figure = new Figure(figuresIn(parent), `${slowdown.title} against ${cost.title.toLowerCase()}`, {
    wide: true,
    height: 340,
  });
  const marks = figure.draw(axisOf(cost, "x"), axisOf(slowdown, "y"), [
    ...(colouring ? series.map(([{ run }], i) => ({ ...styleOf(i), label: labelFor([colouring], run) })) : []),
    { label: "Pareto front", colour: "#566070", dash: "5 3" },
    { label: "beaten in both", colour: "#566070", symbol: "circle", isHollow: true },
  ]);
  const stairs = front.flatMap((point, i) => (i ? [{ x: point.x, y: front[i - 1].y }, point] : [point]));
  drawLine(figure, marks, stairs, "#566070").attr("stroke-dasharray", "5 3");
  for (const isHollow of [true, false])
    series.forEach((some, i) =>
      drawPoints(
        figure,
        marks,
        some.filter((point) => point.isHollow === isHollow),
        { ...styleOf(i), size: isHollow && points.length > 200 ? 12 : 52 },
      ),
    );
  const numbered = front.length <= mostNumbered ? front : [];
  numberFront(figure, marks, numbered, points);
  const footnotes = numbered.map(({ label }, i) => ({ label: `${i + 1}: ${label}` }));
  if (held.length) footnotes.push({ label: `All with ${labelFor(held, groups[0][0])}` });
  if (footnotes.length) figure.addFootnotes(footnotes);

  const details = parent.append("details").attr("id", "front");
  details.append("summary").text(`On the front: ${formatNumber(front.length)} of ${countOf(points.length, "point")}`);
  sortableTable(
    details,
    [
      ...options.map((option) => ({
        title: option.name,
        text: ({ run }) => option.labelOf(run),
        value: ({ run }) => option.rankOf(run),
      })),
      numberColumn(cost.title, cost.quantity, front, ({ x }) => x),
      numberColumn(slowdown.title, slowdown.quantity, front, ({ y }) => y),
    ],
    front,
  );
}

function showTradeOff(page, { done, varied, stuck, metrics }) {
  const among = (keys) => keys.flatMap((key) => metrics.filter((metric) => metric.key === key));
  // A front across traces would only favour the smaller trace.
  const ofTrace = varied.filter(({ name }) => ["trace", "first", "from", "until", "partition"].includes(name));
  const byTrace = groupsOf(done, ofTrace);
  const options = varied.filter((option) => !option.isSeed && !ofTrace.includes(option));
  const choices = [
    among(costKeys),
    among(slowdownKeys),
    options.filter(({ labels }) => labels.length <= palette.length),
  ];
  if (!choices[0].length || !choices[1].length || !options.length) return;
  const parent = section(page, "Slowdown against energy").attr("id", "trade-off");
  const controls = controlsIn(parent);
  const holder = parent.append("div");
  let [runs] = byTrace;
  const chosen = choices.map(([first]) => first);
  const held = [...ofTrace, ...stuck];
  const draw = () => drawTradeOff(emptied(holder), groupsOf(runs, options), options, held, ...chosen);
  if (ofTrace.length) {
    const names = byTrace.map(([run]) => labelFor(ofTrace, run));
    chooser(controls, "For the trace", names, 0, (choice) => {
      runs = byTrace[choice];
      draw();
    });
  }
  ["Across", "Up", "Colour by"].forEach((label, i) => {
    if (choices[i].length < 2) return;
    chooser(
      controls,
      label,
      choices[i].map(({ title, name }) => title ?? name),
      0,
      (choice) => {
        chosen[i] = choices[i][choice];
        draw();
      },
    );
  });
  draw();
}
