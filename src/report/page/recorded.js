// Simulated against recorded waits. The rows are those of `clustersim compare`.

const recordedViews = [
  { key: "size", name: "job size", axis: "Job size (nodes)" },
  { key: "partition", name: "partition", axis: "Partition" },
  { key: "week", name: "week", axis: "Week of submission", isSeries: true },
];
const simulatedStyle = { label: "Simulated", ...styleOf(0) };
const recordedStyle = { label: "Recorded", ...styleOf(1) };
const bandStyle = { label: "Band of the repeats", colour: "#a9d3ee" };

const groupName = ({ label }) => label || "(none)";
const bandText = ({ low, high }) => `${formatValue("time", low)} to ${formatValue("time", high)}`;

const waitDetails = (title, row) => [
  [title, groupName(row)],
  ["Jobs", formatNumber(row.jobs)],
  ["Simulated mean", formatValue("time", row.simulated)],
  ["Recorded mean", formatValue("time", row.recorded)],
  ["Ratio", formatValue("plain", row.ratio, 3)],
  ["Simulated median", formatValue("time", row.simulated_median)],
  ["Recorded median", formatValue("time", row.recorded_median)],
  ...(row.low == null
    ? []
    : [
        ["Band", bandText(row)],
        ["Record in the band", row.is_inside ? "yes" : "no"],
      ]),
];

function showRecordedView(parent, { name, axis, isSeries }, rows, wide) {
  // A week without jobs keeps its place on the axis.
  const placeOf = (row, i) => (isSeries ? Math.round((row.from - rows[0].from) / (row.to - row.from)) : i);
  const placed = rows.map((row, i) => ({ row, x: placeOf(row, i) }));
  const labels = new Array(placed.at(-1).x + 1).fill("");
  for (const { row, x } of placed) labels[x] = groupName(row);
  const banded = placed.filter(({ row }) => row.low != null);

  const figure = new Figure(parent, `Mean wait by ${name}, against the record`, { wide });
  const marks = figure.draw(
    bandAxis(axis, labels, isSeries ? 10 : labels.length),
    linearAxis("Mean wait", "time", [0, d3.max(rows, (row) => Math.max(row.simulated, row.recorded, row.high ?? 0))]),
    [simulatedStyle, recordedStyle, ...(banded.length ? [bandStyle] : [])],
  );
  const width = Math.min(28, figure.x.band * 0.8);
  for (const { row, x } of banded) {
    const [y, bottom] = [row.high, row.low].map(figure.y.at);
    const box = { x: figure.x.at(x) - width / 2, y: y - 0.5, width, height: bottom - y + 1 };
    marks.append("rect").attr({ class: "band", ...box, fill: bandStyle.colour });
  }
  for (const [key, style] of [
    ["recorded", recordedStyle],
    ["simulated", simulatedStyle],
  ]) {
    const points = placed.map(({ row, x }) => ({ x, y: row[key], details: () => waitDetails(axis, row) }));
    if (isSeries)
      for (const pair of d3.pairs(points)) if (pair[1].x === pair[0].x + 1) drawLine(figure, marks, pair, style.colour);
    drawPoints(figure, marks, points, { ...style, size: labels.length > 60 ? 14 : key === "recorded" ? 44 : 32 });
  }
}

function showRecorded(page, recorded) {
  const parent = section(page, "Against the record").attr("id", "recorded");
  const [all] = recorded.all;
  const means = `The mean wait is ${formatValue("time", all.simulated)} simulated and ${formatValue("time", all.recorded)} recorded.`;
  const verdict = `Over all jobs it is ${bandText(all)}, and the record lies ${all.is_inside ? "inside" : "outside"} it.`;
  note(parent, `${means} ${recorded.coverage}`);
  note(
    parent,
    all.low == null
      ? "To see how much of a difference is chance, make the report with --jitter 60s."
      : `${recorded.band_note} ${verdict}`,
  );
  const grid = figuresIn(parent);
  const views = recordedViews.filter(({ key }) => recorded[key].length);
  for (const view of views) showRecordedView(grid, view, recorded[view.key], view.isSeries || views.length < 3);
}
