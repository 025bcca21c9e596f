// The load between the groups of a Dragonfly, as a heat map.

function showGroups(parent, { run }) {
  const figure = new Figure(parent, "Load between Dragonfly groups", { height: 300 });
  const count = d3.max(run.groups, ([from, to]) => Math.max(from, to)) + 1;
  const labels = d3.range(count).map(String);
  const marks = figure.draw(bandAxis("To group", labels, 12), bandAxis("From group", labels, 12), [], { right: 98 });
  const scale = linearAxis("Mean load", "share", [0, d3.max(run.groups, (pair) => pair[3]) || 1]);
  const key = scale([figure.bottom, figure.top]);
  const steps = 60;
  const stepOf = (load) =>
    Math.min(steps - 1, Math.floor(((figure.bottom - key.at(load)) / figure.innerHeight) * steps));

  // One path for each colour, the key's piece included, keeps a map of a hundred groups small.
  const piece = figure.innerHeight / steps;
  const paths = d3
    .range(steps)
    .map((step) => `M${figure.right + 14},${figure.bottom - step * piece}h14v${-piece}h-14z`);
  const round = (length) => d3.round(length, 2);
  const [width, height] = [figure.x.band, figure.y.band].map(round);
  const pairs = new Map();
  for (const pair of run.groups) {
    const [from, to, , load] = pair;
    pairs.set(from * count + to, pair);
    const corner = [figure.x.at(to - 0.5), figure.y.at(from - 0.5)].map(round);
    if (load != null) paths[Math.max(0, stepOf(load))] += `M${corner}h${width}v${height}h${-width}z`;
  }
  marks.attr("shape-rendering", "crispEdges");
  paths.forEach((d, step) => marks.append("path").attr({ d, fill: shade(step / (steps - 1)) }));
  for (const [load, label] of key.ticks) addText(marks, label, figure.right + 32, key.at(load) + 4.5, "start");
  addText(marks, key.title, -(figure.top + figure.bottom) / 2, figure.width - 8).attr("transform", "rotate(-90)");

  withTooltip(figure.overlay.append("rect").attr(figure.area).attr("fill", "transparent"), () => {
    const [x, y] = d3.mouse(figure.svg.node());
    const pair = pairs.get(
      Math.floor((y - figure.bottom) / figure.y.band) * count + Math.floor((x - figure.left) / figure.x.band),
    );
    return (
      pair && [
        ["Groups", `${pair[0]} to ${pair[1]}`],
        ["Carried", formatValue("bytes", pair[2])],
        ["Mean load", formatValue("share", pair[3])],
      ]
    );
  });
}
