// The stretch of time that several figures show together, and zooming it with the pointer.

/** A clock that starts after 1985 is taken for Unix time. */
const firstUnixTime = 5e8;

const dateTick = d3.time.format.utc.multi([
  ["%H:%M:%S.%L", (date) => date.getUTCMilliseconds()],
  ["%H:%M:%S", (date) => date.getUTCSeconds()],
  ["%H:%M", (date) => date.getUTCHours() || date.getUTCMinutes()],
  ["%-d %b", (date) => date.getUTCDate() !== 1],
  ["%b %Y", () => true],
]);

/** `span` moved and cut to lie within 0 to `end`, and no shorter than `least`. */
function confined([from, to], end, least) {
  const length = Math.min(end, Math.max(to - from, least));
  const start = Math.max(0, Math.min((from + to - length) / 2, end - length));
  return [start, start + length];
}

class Timeline {
  constructor(origin, end, nodes) {
    Object.assign(this, { origin, end: end || 1, nodes, hasDates: origin >= firstUnixTime, painters: [] });
    this.span = [0, this.end];
    this.nodeSpan = [0, nodes];
  }

  /** Calls `paint` now, and after every zoom. */
  add(paint) {
    this.painters.push(paint);
    paint();
  }

  zoomTo(span, nodeSpan = this.nodeSpan) {
    this.span = confined(span, this.end, this.end * 1e-8);
    this.nodeSpan = confined(nodeSpan, this.nodes, 1);
    cancelAnimationFrame(this.request);
    this.request = requestAnimationFrame(() => this.painters.forEach((paint) => paint()));
  }

  reset() {
    this.zoomTo([0, this.end], [0, this.nodes]);
  }

  format(time) {
    if (!this.hasDates) return `${formatNumber(this.origin + time, 10)} s`;
    return new Date((this.origin + time) * 1000)
      .toISOString()
      .replace("T", " ")
      .replace(/(\.000)?Z/, " UTC");
  }

  axis() {
    const [from, to] = this.span;
    const unit = unitFor("time", to - from);
    // Dates end at milliseconds, so a shorter span counts from the first submission.
    if (this.hasDates && to - from < 0.02)
      return linearAxis("Time since the first submission", "time", this.span, { nice: false, unit });
    const onClock = this.span.map((time) => this.origin + time);
    return (pixels) => {
      const at = d3.scale.linear().domain(this.span).range(pixels);
      if (!this.hasDates) {
        const { title, ticks } = linearAxis("Time", "time", onClock, { nice: false, unit })(pixels);
        return { title, at, ticks: ticks.map(([time, label]) => [time - this.origin, label]) };
      }
      const dates = onClock.map((time) => new Date(time * 1000));
      const ticks = d3.time.scale
        .utc()
        .domain(dates)
        .ticks(7)
        .map((date) => [date / 1000 - this.origin, dateTick(date)]);
      return { title: `Time (UTC), ${distinct(dates.map(d3.time.format.utc("%-d %b %Y"))).join(" to ")}`, at, ticks };
    };
  }

  /** Lets the pointer zoom and pan over a drawn figure. `detailsAt(time, node)` gives the tooltip. */
  attach(figure, detailsAt, { hasNodes = false } = {}) {
    const surface = figure.overlay.append("rect").attr({ class: "zoom", fill: "transparent" });
    const box = figure.overlay.append("rect").attr({ fill: ink, opacity: 0.2, "pointer-events": "none" });
    this.add(() => surface.attr(figure.area));
    const pointer = () => {
      const [x, y] = d3.mouse(figure.svg.node());
      return [Math.max(figure.left, Math.min(figure.right, x)), Math.max(figure.top, Math.min(figure.bottom, y))];
    };
    const timeAt = (x) => d3.interpolateNumber(...this.span)((x - figure.left) / figure.area.width);
    const nodeAt = (y) => d3.interpolateNumber(...this.nodeSpan)((figure.bottom - y) / figure.area.height);
    let grip = null;
    // A flat drag keeps the nodes as they are.
    const dragged = ([x, y]) => [
      d3.extent([grip[0], x]),
      hasNodes && Math.abs(y - grip[1]) > 20 ? d3.extent([grip[1], y]) : [figure.top, figure.bottom],
    ];

    surface.on("pointerdown", () => {
      if (d3.event.button !== 0) return;
      grip = pointer();
      surface.node().setPointerCapture(d3.event.pointerId);
    });
    surface.on("pointermove", () => {
      const [x, y] = pointer();
      showTooltip(grip ? null : detailsAt(timeAt(x), nodeAt(y)));
      if (grip && d3.event.shiftKey) {
        const [later, higher] = [timeAt(grip[0]) - timeAt(x), hasNodes ? nodeAt(grip[1]) - nodeAt(y) : 0];
        this.zoomTo(
          this.span.map((time) => time + later),
          this.nodeSpan.map((node) => node + higher),
        );
        grip = [x, y];
      } else if (grip) {
        const [[left, right], [top, bottom]] = dragged([x, y]);
        box.attr({ x: left, y: top, width: right - left, height: bottom - top });
      }
    });
    const letGo = () => {
      grip = null;
      box.attr("width", 0);
    };
    surface.on("pointercancel", letGo).on("pointerup", () => {
      if (!grip) return;
      const [columns, rows] = dragged(pointer());
      letGo();
      if (columns[1] - columns[0] > 3) this.zoomTo(columns.map(timeAt), rows.map(nodeAt).reverse());
    });
    surface.on("pointerleave", () => showTooltip(null)).on("dblclick", () => this.reset());
    surface.on("wheel", () => {
      if (!d3.event.ctrlKey && !d3.event.metaKey) return; // The plain wheel scrolls the page.
      d3.event.preventDefault();
      const [centre, factor] = [timeAt(pointer()[0]), 2 ** Math.max(-1, Math.min(1, d3.event.deltaY / 150))];
      this.zoomTo(this.span.map((time) => centre + (time - centre) * factor));
    });
  }
}
