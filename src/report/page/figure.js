// A figure with its axes and legend. All style is in attributes, so that the saved SVG stands alone.

const ink = "#1c2430";
const font = { family: "Helvetica, Arial, 'Liberation Sans', sans-serif", size: 13 };
/** Okabe and Ito's colours, which stay apart under colour blindness; grey replaces their yellow, too pale on white. */
const palette = ["#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#000000", "#8c8c8c"];
const symbols = ["circle", "square", "triangle-up", "diamond", "triangle-down"];
/** Light to dark for 0 to 1, so that it also reads in grey. */
const shade = d3.scale
  .linear()
  .domain([0, 0.25, 0.5, 0.75, 1])
  .clamp(true)
  .interpolate(d3.interpolateLab)
  .range(["#f3e56b", "#7ccb8c", "#2a9db0", "#2c5c9e", "#1d1d52"]);

const styleOf = (index) => ({ colour: palette[index % palette.length], symbol: symbols[index % symbols.length] });
const symbolPath = (symbol, size = 44) => d3.svg.symbol().type(symbol).size(size)();

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${font.size}px ${font.family}`;
const textWidth = (text) => ruler.measureText(text).width;

function fitted(text, width) {
  let length = Math.min(text.length, 160);
  while (length > 2 && textWidth(shortened(text, length)) > width) length--;
  return shortened(text, length);
}

const addText = (parent, text, x, y, anchor = "middle") =>
  parent.append("text").attr({ x, y, "text-anchor": anchor }).text(text);

// An axis is a function from the pixels that it spans to {title, at(value), ticks: [[value, label]]}.

const tickCount = ([from, to]) => Math.max(3, Math.abs(to - from) / (from < to ? 85 : 40));

function linearAxis(title, quantity, [low, high], { nice = true, unit = unitFor(quantity, high) } = {}) {
  const pad = high - low > 1e-9 * Math.abs(high) ? 0 : Math.abs(high) / 10 || unit.size;
  const domain = [(low === 0 ? 0 : low - pad) / unit.size, (high + pad) / unit.size];
  return (pixels) => {
    const count = tickCount(pixels);
    const scale = d3.scale.linear().domain(domain).range(pixels);
    if (nice) scale.nice(count);
    // Without the slack, rounding can lose the tick at either end.
    const [first, last] = scale.domain();
    const slack = (last - first) * 1e-9;
    const values = scale
      .copy()
      .domain([first - slack, last + slack])
      .ticks(count)
      .filter((value) => quantity !== "count" || Number.isInteger(value));
    const decimals = values.length > 1 ? Math.max(0, Math.ceil(-Math.log10(values[1] - values[0]) - 0.01)) : 0;
    const format = d3.format(`,.${decimals}f`);
    const ticks = values.map((value) => [value * unit.size, format(value || 0)]);
    return { title: withUnit(title, unit), at: (value) => scale(value / unit.size), ticks };
  };
}

function logAxis(title, quantity, [low, high]) {
  const unit = unitFor(quantity, Math.sqrt(low * high));
  return (pixels) => {
    const scale = d3.scale
      .log()
      .domain([low / unit.size / 1.25, (high / unit.size) * 1.25])
      .range(pixels);
    const steps = high / low > 500 ? /^1/ : /^[125]/;
    const values = scale.ticks().filter((value) => steps.test(value.toExponential(0)));
    const ticks = values.map((value) => [value * unit.size, formatNumber(value)]);
    return { title: withUnit(title, unit), at: (value) => scale(value / unit.size), ticks };
  };
}

/** The values are positions among the labels. Of many, only every so many are named. */
function bandAxis(title, labels, mostNamed = 20) {
  return ([from, to]) => {
    const band = (to - from) / labels.length;
    const ticks = labels.map((label, i) => [i, label]).filter(([i]) => i % Math.ceil(labels.length / mostNamed) === 0);
    return { title, at: (value) => from + (value + 0.5) * band, ticks, band };
  };
}

class Figure {
  /** `height` is that of the area inside the axes. A wide figure is saved 7 inches wide, another for one column. */
  constructor(parent, title, { wide = false, height = 230 } = {}) {
    Object.assign(this, { title, width: wide ? 960 : 470, innerHeight: height });
    this.element = parent.append("figure").classed("wide", wide).attr("aria-label", title);
    const caption = this.element.append("figcaption");
    caption.append("span").text(title);
    button(caption, "Save SVG", () => this.save());
    this.plot = this.element.append("div").attr("class", "plot");
    this.svg = this.plot.append("svg").attr({ "font-family": font.family, "font-size": font.size, fill: ink });
    this.frame = this.svg.append("g");
    /** Whatever is added here serves the pointer, and is not saved. */
    this.overlay = this.svg.append("g").attr("class", "overlay");
  }

  /** Starts the figure afresh, and returns the group for its marks. Sets `x`, `y` and the edges of the inner area. */
  draw(xAxis, yAxis, legend = [], { right = 22 } = {}) {
    const frame = emptied(this.frame);
    [this.left, this.right] = [this.width > 500 ? 72 : 58, this.width - right];
    this.top = this.drawLegend(legend) + 10;
    this.bottom = this.top + this.innerHeight;
    this.y = yAxis([this.bottom, this.top]);
    const labelWidth = d3.max(this.y.ticks, ([, label]) => textWidth(label)) ?? 0;
    this.left = Math.max(this.left, 32 + labelWidth);
    this.x = xAxis([this.left, this.right]);
    this.area = { x: this.left, y: this.top, width: this.right - this.left, height: this.innerHeight };
    const grid = frame.append("path").attr({ stroke: "#e4e8ed", fill: "none" });
    const marks = frame.append("g").attr("class", "marks");
    this.drawY(grid);
    this.height = this.drawX();
    this.svg.attr("viewBox", `0 0 ${this.width} ${this.height}`);
    return marks;
  }

  addFootnotes(entries) {
    this.height = this.drawLegend(entries, this.height) + 2;
    this.svg.attr("viewBox", `0 0 ${this.width} ${this.height}`);
  }

  /** An entry has a label, and a colour with a `symbol`, a `dash` or neither (a box). Returns its lower edge. */
  drawLegend(entries, top = 0) {
    const legend = this.frame.append("g").attr("class", "legend");
    let [x, y] = [this.left, top + 11];
    for (const { label, colour, symbol, dash, isHollow } of entries) {
      const text = fitted(label, this.width - this.left - 30);
      const indent = !colour ? 0 : dash ? 25 : 17;
      if (x > this.left && x + indent + textWidth(text) > this.width - 4) [x, y] = [this.left, y + 18];
      const key = legend.append("path").attr("transform", `translate(${x + 6},${y})`);
      if (dash) key.attr({ d: "M-6,0h20", stroke: colour, "stroke-width": 1.8, "stroke-dasharray": dash });
      else if (symbol) key.attr({ d: symbolPath(symbol), fill: isHollow ? "#fff" : colour, stroke: colour });
      else if (colour) key.attr({ d: "M-6,-6h12v12h-12z", fill: colour });
      addText(legend, text, x + indent, y + 4.5, "start");
      x += indent + textWidth(text) + 16;
    }
    return entries.length ? y + 8 : 0;
  }

  drawY(grid) {
    const axis = this.frame.append("g").attr("class", "y-axis");
    const rows = this.y.ticks.map(([value]) => this.y.at(value));
    if (!this.y.band && !this.picture) grid.attr("d", rows.map((y) => `M${this.left},${y}H${this.right}`).join(""));
    const ticks = rows.map((y) => `M${this.left},${y}h-4`).join("");
    axis.append("path").attr({ d: `M${this.left},${this.top}V${this.bottom}${ticks}`, stroke: ink, fill: "none" });
    this.y.ticks.forEach(([, label], i) => addText(axis, label, this.left - 7, rows[i] + 4.5, "end"));
    addText(axis, this.y.title, -(this.top + this.bottom) / 2, 15).attr("transform", "rotate(-90)");
  }

  /** Labels that would touch are slanted. Returns the height of the whole figure. */
  drawX() {
    const axis = this.frame.append("g").attr("class", "x-axis");
    const columns = this.x.ticks.map(([value]) => this.x.at(value));
    const ticks = columns.map((x) => `M${x},${this.bottom}v4`).join("");
    axis.append("path").attr({ d: `M${this.left},${this.bottom}H${this.right}${ticks}`, stroke: ink, fill: "none" });
    const widths = this.x.ticks.map(([, label]) => textWidth(label));
    const isCrowded = widths.some(
      (width, i) =>
        width > this.area.width / 2 + 100 || (i > 0 && (width + widths[i - 1]) / 2 + 5 > columns[i] - columns[i - 1]),
    );
    const y = this.bottom + 18;
    let depth = 0;
    this.x.ticks.forEach(([, label], i) => {
      if (!isCrowded) return addText(axis, label, Math.min(columns[i], this.width - widths[i] / 2 - 1), y);
      const text = fitted(label, Math.min(220, columns[i] * 1.25));
      addText(axis, text, columns[i] + 3, y - 2, "end").attr("transform", `rotate(-38 ${columns[i] + 3} ${y - 2})`);
      depth = Math.max(depth, textWidth(text) * 0.62 - 4);
    });
    addText(axis, fitted(this.x.title, this.area.width), (this.left + this.right) / 2, y + depth + 20);
    return Math.ceil(y + depth + 27);
  }

  /** A figure that paints on a canvas sets `picture`, which adds that part to the marks of the copy. */
  standalone() {
    const copy = d3.select(this.svg.node().cloneNode(true));
    const inches = (length) => `${((length * 7) / 960).toFixed(3)}in`;
    copy
      .attr({ width: inches(this.width), height: inches(this.height) })
      .select(".overlay")
      .remove();
    copy.insert("rect", ":first-child").attr({ width: this.width, height: this.height, fill: "#fff" });
    copy.insert("title", ":first-child").text(this.title);
    this.picture?.(copy.select(".marks"));
    // XML cannot hold these characters even as references.
    return new XMLSerializer().serializeToString(copy.node()).replace(/[\0-\b\v\f\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
  }

  save() {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([this.standalone()], { type: "image/svg+xml" }));
    link.download = `${this.title
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .slice(0, 80)}.svg`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }
}

/** Symbols with error bars. A point is {x, y, details()}, and may have xMargin, yMargin, shift and isHollow. */
function drawPoints(figure, marks, points, { colour, symbol, size }) {
  for (const point of points) {
    const [x, y] = [figure.x.at(point.x) + (point.shift ?? 0), figure.y.at(point.y)];
    let bars = "";
    if (point.yMargin) {
      const [low, high] = [point.y - point.yMargin, point.y + point.yMargin].map(figure.y.at);
      bars += `M${x},${low}V${high}m-3,0h6M${x - 3},${low}h6`;
    }
    if (point.xMargin) {
      const [low, high] = [point.x - point.xMargin, point.x + point.xMargin].map(figure.x.at);
      bars += `M${low},${y}H${high}m0,-3v6M${low},${y - 3}v6`;
    }
    if (bars) marks.append("path").attr({ d: bars, stroke: colour, fill: "none", "pointer-events": "none" });
    const mark = marks.append("path").attr({ class: "point", transform: `translate(${x},${y})` });
    mark.attr({ d: symbolPath(symbol, size), fill: point.isHollow ? "#fff" : colour, stroke: colour });
    withTooltip(mark, point.details);
  }
}

function drawLine(figure, marks, points, colour) {
  const line = d3.svg
    .line()
    .x((point) => figure.x.at(point.x))
    .y((point) => figure.y.at(point.y));
  return marks.append("path").attr({ d: line(points), fill: "none", stroke: colour, "stroke-width": 1.6 });
}
