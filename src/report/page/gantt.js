// Nodes against time. Few jobs are drawn, and saved, as rectangles; many as a picture.

const mostRectangles = 20000;

class Gantt {
  constructor(parent, jobs, timeline) {
    Object.assign(this, { jobs, timeline });
    this.figure = new Figure(parent, "Jobs on nodes", { wide: true, height: 330 });
    this.figure.picture = (marks) => this.addTo(marks);
    this.canvas = this.figure.plot.insert("canvas", "svg");
  }

  colourBy({ title, make }) {
    const { entries, entryOf } = make(this.jobs);
    const { firstAttempt, firstOutage, count } = this.jobs;
    this.entry = new Uint8Array(count);
    for (const [from, to, label, colour] of [
      [firstAttempt, firstOutage, "earlier attempt", "#b8336a"],
      [firstOutage, count, "out of service", "#9aa0a8"],
    ])
      if (to > from) this.entry.fill(entries.push({ label, colour }) - 1, from, to);
    this.legend = [{ label: `${title}:` }, ...entries];
    this.colours = entries.map((entry) => d3.rgb(entry.colour));
    for (const job of this.jobs.ran) this.entry[job] = entryOf(job);
  }

  paint() {
    const { figure, jobs, timeline } = this;
    const [from, to] = timeline.span;
    // A node's number stands at the middle of its row.
    const nodeAxis = linearAxis(
      "Node",
      "count",
      timeline.nodeSpan.map((node) => node - 0.5),
      { nice: false },
    );
    figure.draw(timeline.axis(), nodeAxis, this.legend);
    const { x, y, width, height } = figure.area;
    const percent = (part, whole) => `${(100 * part) / whole}%`;
    this.canvas.style({ left: percent(x, figure.width), width: percent(width, figure.width) });
    this.canvas.style({ top: percent(y, figure.height), height: percent(height, figure.height) });
    this.visible = jobs.drawn.filter((job) => jobs.finish[job] >= from && jobs.start[job] <= to);
    this.isDense = d3.sum(this.visible, (job) => jobs.offsets[job + 1] - jobs.offsets[job]) / 2 > mostRectangles;
    const density = Math.min(2, 1.125 * devicePixelRatio);
    if (this.isDense) return this.paintShares(this.canvas.node(), density);
    const context = this.canvas
      .attr({ width: 2 * width, height: 2 * height })
      .node()
      .getContext("2d");
    context.scale(2, 2);
    this.forRectangles((colour, ...rectangle) => {
      context.fillStyle = colour;
      context.fillRect(...rectangle);
    });
  }

  /** Within the inner area. Large rectangles leave a gap to their neighbours; a job of no length is a hairline. */
  forRectangles(visit) {
    const { jobs, timeline } = this;
    const { width, height } = this.figure.area;
    const column = d3.scale.linear().domain(timeline.span).range([0, width]).clamp(true);
    const row = d3.scale.linear().domain(timeline.nodeSpan).range([height, 0]).clamp(true);
    const gap = (length) => (length > 3 ? 0.6 : 0);
    for (const job of this.visible) {
      const [left, colour] = [column(jobs.start[job]), String(this.colours[this.entry[job]])];
      const length = column(jobs.finish[job]) - left;
      jobs.forRows(job, (low, high) => {
        const depth = row(low) - row(high);
        if (depth > 0) visit(colour, left, row(high), Math.max(0.3, length - gap(length)), depth - gap(depth));
      });
    }
  }

  /** Each pixel gets the colours of its jobs by the shares of it that they cover, so that white is idle node time. */
  paintShares(canvas, density) {
    const { jobs, timeline } = this;
    const { width, height } = Object.assign(canvas, {
      width: Math.round(this.figure.area.width * density),
      height: Math.round(this.figure.area.height * density),
    });
    const [[from, to], [lowest, highest]] = [timeline.span, timeline.nodeSpan];
    const [perSecond, perNode] = [width / (to - from), height / (highest - lowest)];
    // A rectangle adds only its corners, and sums along both axes fill it: the cost does not grow with its area.
    const stride = height + 2;
    const layers = this.colours.map(() => new Float64Array((width + 2) * stride));
    const edges = new Float64Array(stride);
    const touched = [];
    const addEdge = (node, sign) => {
      const y = Math.max(0, Math.min(height, (highest - node) * perNode));
      const row = y | 0;
      if (edges[row] === 0) touched.push(row);
      if (edges[row + 1] === 0) touched.push(row + 1);
      edges[row] += sign * (row + 1 - y);
      edges[row + 1] += sign * (y - row);
    };
    const addRows = (low, high) => {
      addEdge(high, 1);
      addEdge(low, -1);
    };
    for (const job of this.visible) {
      jobs.forRows(job, addRows);
      const layer = layers[this.entry[job]];
      const left = Math.max(0, (jobs.start[job] - from) * perSecond);
      const right = Math.min(width, (jobs.finish[job] - from) * perSecond);
      const first = (left | 0) * stride;
      const last = (right | 0) * stride;
      const leftPart = left - (left | 0);
      const rightPart = right - (right | 0);
      while (touched.length) {
        const row = touched.pop();
        const edge = edges[row];
        edges[row] = 0;
        layer[first + row] += edge * (1 - leftPart);
        layer[first + stride + row] += edge * leftPart;
        layer[last + row] -= edge * (1 - rightPart);
        layer[last + stride + row] -= edge * rightPart;
      }
    }
    const light = new Float32Array(4 * width * height).fill(255);
    layers.forEach((layer, entry) => {
      const { r, g, b } = this.colours[entry];
      const shares = new Float64Array(height);
      for (let x = 0; x < width; x++) {
        for (let y = 0, change = 0; y < height; y++) {
          const share = (shares[y] += change += layer[x * stride + y]);
          const pixel = 4 * (y * width + x);
          light[pixel] -= share * (255 - r);
          light[pixel + 1] -= share * (255 - g);
          light[pixel + 2] -= share * (255 - b);
        }
      }
    });
    canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(light), width), 0, 0);
  }

  addTo(marks) {
    const { area } = this.figure;
    if (this.isDense) {
      const canvas = document.createElement("canvas");
      this.paintShares(canvas, 2.5); // 340 dots an inch.
      marks.append("image").attr(area).attr({ preserveAspectRatio: "none", "xlink:href": canvas.toDataURL() });
      return;
    }
    marks.attr("transform", `translate(${area.x},${area.y})`);
    this.forRectangles((fill, ...rectangle) => {
      const [x, y, width, height] = rectangle.map((length) => d3.round(length, 3));
      marks.append("rect").attr({ x, y, width, height, fill });
    });
  }

  /** The job under the pointer, or else the nearest within two pixels, since some are thinner than one. */
  detailsAt(time, node) {
    const { jobs, timeline } = this;
    let reach = (2 * (timeline.span[1] - timeline.span[0])) / this.figure.area.width;
    let found = null;
    for (const job of this.visible) {
      const distance = Math.max(jobs.start[job] - time, time - jobs.finish[job]);
      if (distance > reach) continue;
      jobs.forRows(job, (low, high) => {
        if (low <= node && node < high) [found, reach] = [job, distance];
      });
    }
    return found === null ? null : jobs.details(found, (moment) => timeline.format(moment));
  }
}

function showGantt(parent, { jobs, timeline }, controls) {
  const gantt = new Gantt(parent, jobs, timeline);
  const choices = colourings.filter(({ needs }) => !needs || jobs.columns[needs]);
  gantt.colourBy(choices[0]);
  chooser(
    controls,
    "Colour by",
    choices.map(({ title }) => title),
    0,
    (chosen) => {
      gantt.colourBy(choices[chosen]);
      timeline.zoomTo(timeline.span);
    },
  );
  timeline.add(() => gantt.paint());
  timeline.attach(gantt.figure, (time, node) => gantt.detailsAt(time, node), { hasNodes: true });
}
