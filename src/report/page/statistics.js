// Means with confidence intervals, and the Pareto front.

/** P(|T| < t) for Student's distribution. With t = sqrt(freedom) tan(a), a has a density of cos(a)^(freedom - 1). */
function studentCoverage(t, freedom) {
  const angle = Math.atan(t / Math.sqrt(freedom));
  const isOdd = freedom % 2 === 1;
  let part = isOdd ? angle : Math.sin(angle);
  let whole = isOdd ? Math.PI / 2 : 1;
  for (let power = isOdd ? 2 : 3; power < freedom; power += 2) {
    part = (Math.cos(angle) ** (power - 1) * Math.sin(angle) + (power - 1) * part) / power;
    whole *= (power - 1) / power;
  }
  return part / whole;
}

const studentFactors = new Map();

function student95(freedom) {
  if (!studentFactors.has(freedom)) {
    let [low, high] = [1.9, 13];
    while (high - low > 1e-7) {
      const middle = (low + high) / 2;
      if (studentCoverage(middle, freedom) < 0.95) low = middle;
      else high = middle;
    }
    studentFactors.set(freedom, high);
  }
  return studentFactors.get(freedom);
}

/** The mean of a metric over runs, and half the width of its 95% interval. Null if no run has the metric. */
function estimateOf(runs, metric) {
  const values = runs.map((run) => run.summary[metric.key]).filter((value) => value != null);
  const count = values.length;
  if (count === 0) return null;
  if (values.every((value) => value === values[0])) return { mean: values[0], margin: 0, count };
  return { mean: d3.mean(values), margin: (student95(count - 1) * d3.deviation(values)) / Math.sqrt(count), count };
}

function formatEstimate({ mean, margin, count }, metric) {
  const text = formatValue(metric.quantity, mean);
  return count > 1 ? `${text} ± ${formatValue(metric.quantity, margin, 3)} (${count} seeds)` : text;
}

/** The points that no other beats in x or y without being worse in the other, by rising x. */
function paretoFront(points) {
  const front = [];
  for (const point of points.slice().sort((a, b) => a.x - b.x || a.y - b.y)) {
    const last = front.at(-1);
    if (!last || point.y < last.y || (point.y === last.y && point.x === last.x)) front.push(point);
  }
  return front;
}
