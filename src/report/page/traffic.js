// The report of `traffic`: for each pattern, a curve for each file and router.

const trafficMeasures = [
  { key: "mean_latency_ns", title: "Mean latency", quantity: "time", scale: 1e-9 },
  { key: "p99_latency_ns", title: "99th percentile latency", quantity: "time", scale: 1e-9 },
  { key: "accepted", title: "Accepted load", quantity: "share", scale: 1 },
  { key: "mean_hops", title: "Mean hops", quantity: "plain", scale: 1 },
];

const measured = (point, { key, scale }) => (point[key] == null ? null : point[key] * scale);

function showCurves(parent, measure, pattern, rows, nameOf, names) {
  const curves = groupBy(
    rows.filter((row) => row[measure.key] != null),
    nameOf,
  ).map((curve) => ({
    ...styleOf(names.indexOf(nameOf(curve[0]))),
    label: nameOf(curve[0]),
    points: curve
      .sort((a, b) => a.load - b.load)
      .map((row) => ({
        x: row.load,
        y: measured(row, measure),
        isHollow: row.saturated > 0,
        details: () => [
          ["Curve", nameOf(row)],
          ["Offered load", formatValue("share", row.load) + (row.saturated ? ", saturated" : "")],
          ...trafficMeasures.map((other) => [other.title, formatValue(other.quantity, measured(row, other))]),
        ],
      })),
  }));
  const points = curves.flatMap((curve) => curve.points);
  if (points.length === 0) return;
  const [low, high] = d3.extent(points, ({ y }) => y);
  const isLog = measure.quantity === "time" && low > 0 && high / low > 10;
  const figure = new Figure(parent, pattern ? `${measure.title}, ${pattern}` : measure.title);
  const marks = figure.draw(
    linearAxis("Offered load", "share", [0, d3.max(points, ({ x }) => x)]),
    (isLog ? logAxis : linearAxis)(measure.title, measure.quantity, [isLog ? low : 0, high]),
    [
      ...curves,
      ...(points.some(({ isHollow }) => isHollow)
        ? [{ label: "saturated", colour: "#566070", symbol: "circle", isHollow: true }]
        : []),
    ],
  );
  for (const curve of curves)
    for (const pair of d3.pairs(curve.points))
      drawLine(figure, marks, pair, curve.colour).attr("stroke-dasharray", pair[1].isHollow ? "4 3" : null);
  for (const curve of curves) drawPoints(figure, marks, curve.points, curve);
}

function showTraffic(page, { points }) {
  // The router names a curve, unless two files have the same one under one pattern.
  const needsFile = groupBy(points, ({ router, pattern }) => [router, pattern]).some((rows) =>
    rows.some(({ file }) => file !== rows[0].file),
  );
  const nameOf = ({ file, router }) => (!router ? file : needsFile ? `${router} (${file})` : router);
  const names = distinct(points.map(nameOf));
  note(
    page,
    "Load is a share of a node link's rate. At a saturated point packets pile up, so its latency depends on how long was measured.",
  );
  for (const rows of groupBy(points, ({ pattern }) => pattern)) {
    const { pattern } = rows[0];
    const grid = figuresIn(section(page, pattern ? `Pattern: ${pattern}` : "Curves"));
    for (const measure of trafficMeasures) showCurves(grid, measure, pattern, rows, nameOf, names);
  }
  sortableTable(
    section(page, "Points"),
    [
      { title: "Curve", text: nameOf },
      { title: "Pattern", text: ({ pattern }) => pattern },
      numberColumn("Offered load", "share", points, ({ load }) => load),
      ...trafficMeasures.map((measure) =>
        numberColumn(measure.title, measure.quantity, points, (point) => measured(point, measure)),
      ),
      { title: "Saturated", text: ({ saturated }) => (saturated == null ? "–" : saturated ? "yes" : "no") },
    ],
    points,
  );
}
