// The parts of the page that are not figures: notes, controls, the tooltip and the sortable table.

const note = (parent, text) => parent.append("p").attr("class", "note").text(text);
const warn = (parent, text) => parent.append("p").attr("class", "warning").text(text);
const controlsIn = (parent) => parent.append("div").attr("class", "controls");
const figuresIn = (parent) => parent.append("div").attr("class", "figures");
const button = (parent, text, action) => parent.append("button").text(text).on("click", action);
const emptied = (parent) => parent.text("");

function section(page, title) {
  const parent = page.append("section");
  parent.append("h2").text(title);
  return parent;
}

/** A drop-down list. `action` gets the position of the choice. */
function chooser(parent, label, choices, chosen, action) {
  const list = parent.append("label").text(`${label} `).append("select").attr("name", label);
  for (const choice of choices) list.append("option").text(choice);
  list.property("selectedIndex", chosen).on("change", () => action(list.property("selectedIndex")));
}

function addPairs(table, pairs) {
  for (const [name, value] of pairs) {
    const row = table.append("tr");
    row.append("th").text(name);
    row.append("td").text(value);
  }
}

/** Shows [name, value] pairs beside the pointer, or nothing for null. */
function showTooltip(pairs) {
  const tooltip = emptied(d3.select("#tooltip")).property("hidden", !pairs);
  if (!pairs) return;
  addPairs(
    tooltip.append("table"),
    pairs.map(([name, value]) => [name, shortened(value, 200)]),
  );
  const { clientX, clientY } = d3.event;
  const { offsetWidth, offsetHeight } = tooltip.style({ left: 0, top: 0 }).node();
  const left = clientX + offsetWidth + 30 > innerWidth ? clientX - offsetWidth - 14 : clientX + 14;
  tooltip.style({ left: `${left}px`, top: `${Math.min(clientY + 14, innerHeight - offsetHeight - 4)}px` });
}

const withTooltip = (target, pairsOf) =>
  target.on("mousemove.tip", (datum) => showTooltip(pairsOf(datum))).on("mouseleave.tip", () => showTooltip(null));

const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

/** A column is {title, text(row)}, and has `value(row)` if it sorts by a number. Rows without one sort last. */
function sortableTable(parent, columns, allRows) {
  const pageSize = 25;
  const sorted = allRows.slice();
  let [first, words] = [0, []];
  const controls = controlsIn(parent).style("display", allRows.length > pageSize ? null : "none");
  const filter = controls.append("input").attr({ type: "search", placeholder: "Filter", "aria-label": "Filter" });
  const previous = button(controls, "Previous", () => draw(first - pageSize));
  const next = button(controls, "Next", () => draw(first + pageSize));
  const position = note(controls, "");
  const table = parent.append("div").attr("class", "scroll").append("table");
  const heads = table.append("thead").append("tr").selectAll("th").data(columns).enter().append("th");
  const body = table.append("tbody");

  function matches(row) {
    const text = columns
      .map((column) => (column.isNumber ? "" : column.text(row)))
      .join(" ")
      .toLowerCase();
    return words.every((word) => text.includes(word));
  }

  function draw(from) {
    first = from;
    const rows = words.length ? sorted.filter(matches) : sorted;
    const last = Math.min(first + pageSize, rows.length);
    emptied(body);
    for (const row of rows.slice(first, last)) {
      const line = body.append("tr");
      for (const column of columns)
        line
          .append("td")
          .classed("number", column.isNumber === true)
          .text(column.text(row));
    }
    previous.property("disabled", first === 0);
    next.property("disabled", last === rows.length);
    position.text(
      `${formatNumber(Math.min(first + 1, last))} to ${formatNumber(last)} of ${formatNumber(rows.length)}`,
    );
  }

  function sortBy(column) {
    const sign = this.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    heads.attr("aria-sort", (other) => (other !== column ? null : sign > 0 ? "ascending" : "descending"));
    sorted.sort((a, b) => {
      if (!column.value) return sign * naturalOrder(column.text(a), column.text(b));
      const [left, right] = [column.value(a), column.value(b)];
      return left == null || right == null ? (left == null) - (right == null) : sign * (left - right);
    });
    draw(0);
  }

  heads.classed("number", (column) => column.isNumber).on("click", sortBy);
  heads.append("button").text((column) => column.title);
  filter.on("input", () => {
    words = filter.property("value").toLowerCase().split(/\s+/).filter(Boolean);
    draw(0);
  });
  draw(0);
}

/** One unit for the whole column, so that its numbers can be compared at a glance. */
function numberColumn(title, quantity, rows, value) {
  const largest = d3.max(rows, value) ?? 0;
  const unit = unitFor(quantity, largest);
  const decimals = Math.min(8, Math.max(0, 3 - Math.floor(Math.log10(largest / unit.size || 1))));
  const format = d3.format(`,.${quantity === "count" ? 0 : decimals}f`);
  const text = (row) => (value(row) == null ? "–" : format(value(row) / unit.size));
  return { title: withUnit(title, unit), value, text, isNumber: true };
}
