// Numbers as people read them. A quantity is a rising list of [unit, its size, the least value to use it for].

const withPrefixes = (unit, size = 1) =>
  ["", "k", "M", "G", "T", "P", "E"].map((prefix, i) => [prefix + unit, size * 1000 ** i]);

const quantities = {
  plain: [["", 1]],
  count: [["", 1]],
  share: [["%", 0.01]],
  time: [
    ["ns", 1e-9],
    ["µs", 1e-6],
    ["ms", 1e-3],
    ["s", 1],
    ["min", 60, 180],
    ["h", 3600, 7200],
    ["d", 86400, 259200],
  ],
  power: withPrefixes("W"),
  energy: [["J", 1], ...withPrefixes("Wh", 3600)],
  energyDelay: withPrefixes("J·s"),
  bytes: withPrefixes("B"),
  mass: [
    ["g", 1e-3],
    ["kg", 1],
    ["t", 1000],
  ],
};

function unitFor(quantity, value) {
  const units = quantities[quantity];
  const magnitude = Math.abs(value) || 1;
  const [name, size] = units.findLast(([, unitSize, from]) => magnitude >= (from ?? unitSize)) ?? units[0];
  return { name, size };
}

function formatNumber(value, digits = 4) {
  if (value !== 0 && (Math.abs(value) < 1e-6 || Math.abs(value) >= 1e15)) return value.toExponential(2);
  const rounded = Math.abs(value) >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
  return String(rounded).replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

function formatValue(quantity, value, digits = 4) {
  if (value == null) return "–";
  const unit = unitFor(quantity, value);
  return formatNumber(value / unit.size, digits) + (unit.name === "%" || !unit.name ? "" : " ") + unit.name;
}

const withUnit = (title, unit) => (unit.name ? `${title} (${unit.name})` : title);
const countOf = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
const distinct = (values) => [...new Set(values)];

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}
