// Unpacks the content and hands it to the script for its kind. Users' text only ever goes through d3's text().

async function unpack(id) {
  const text = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate")));
}

async function main() {
  const page = d3.select("main");
  try {
    const [content, allocations] = await Promise.all([
      unpack("json").then((response) => response.json()),
      unpack("allocations").then((response) => response.arrayBuffer()),
    ]);
    document.title = `${content.name} – clustersim`;
    page.append("h1").text(content.name);
    const show = { run: showRun, study: showStudy, traffic: showTraffic }[content.kind];
    show(page, content, new Uint8Array(allocations));
    // For tests and benchmarks: the milliseconds from the start of loading until the page is drawn and answers.
    requestAnimationFrame(() => setTimeout(() => (document.body.dataset.readyMs = performance.now())));
  } catch (error) {
    warn(page, `This report could not be drawn: ${error.message}`);
    throw error;
  }
}
