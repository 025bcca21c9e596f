// The ways to colour jobs. Each gives legend entries, and the entry of a job.

/** Up to four of the thresholds, the largest that some job reaches, divide the jobs into classes. */
function byThresholds(jobs, valueOf, allThresholds, format) {
  const largest = d3.max(jobs.ran, valueOf);
  const reached = allThresholds.filter((threshold) => threshold <= largest).slice(-4);
  if (reached.length === 0)
    return { entries: [{ label: `under ${format(allThresholds[0])}`, colour: shade(0.5) }], entryOf: () => 0 };
  const names = reached.map(format);
  const labels = [
    `under ${names[0]}`,
    ...names.map((name, i) => (names[i + 1] ? `${name} to ${names[i + 1]}` : `${name} or more`)),
  ];
  return {
    entries: labels.map((label, i) => ({ label, colour: shade(i / reached.length) })),
    entryOf: (job) => d3.bisectRight(reached, valueOf(job) ?? 0),
  };
}

/** The values with the most node time get colours of their own. */
function byName(jobs, column, nameOf) {
  const usage = new Map();
  for (const job of jobs.ran)
    usage.set(column[job], (usage.get(column[job]) ?? 0) + jobs.held[job] * (jobs.finish[job] - jobs.start[job]));
  const names = [...usage.keys()].sort((a, b) => usage.get(b) - usage.get(a)).slice(0, 6);
  const entries = names.map((name, i) => ({ label: shortened(nameOf(name), 30), colour: palette[i] }));
  if (usage.size > names.length) entries.push({ label: "others", colour: "#c4c8ce" });
  return { entries, entryOf: (job) => (names.includes(column[job]) ? names.indexOf(column[job]) : names.length) };
}

const waitThresholds = [1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1, 10, 60, 600, 3600, 21600, 86400];
const formatThreshold = (time) =>
  time === 86400 ? "1 d" : time === 3600 ? "1 h" : time === 60 ? "1 min" : formatValue("time", time);

/** `needs` is a column of jobs.csv. */
const colourings = [
  { title: "Wait", make: (jobs) => byThresholds(jobs, (job) => jobs.wait(job), waitThresholds, formatThreshold) },
  {
    title: "Nodes",
    make: (jobs) =>
      byThresholds(
        jobs,
        (job) => jobs.held[job],
        d3.range(1, 12).map((i) => 4 ** i),
        (size) => formatNumber(size),
      ),
  },
  { title: "State", make: (jobs) => byName(jobs, jobs.columns.final_state, stateName) },
  { title: "User", needs: "user", make: (jobs) => byName(jobs, jobs.columns.user, (user) => user || "unknown") },
  {
    title: "Runtime slowdown",
    needs: "runtime_slowdown",
    make: (jobs) => byThresholds(jobs, (job) => jobs.columns.runtime_slowdown[job], [1.01, 1.1, 1.5, 2], String),
  },
];
