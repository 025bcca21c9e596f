// The search takes a dash for "without" or for the end of a word. A wildcard in its place finds --share-nodes.
window.Worker = class extends Worker {
  postMessage({ type, data }) {
    if (typeof data === "string") data = data.replace(/--+/g, " ").replace(/\b-/g, "*").trim();
    super.postMessage({ type, data });
  }
};
