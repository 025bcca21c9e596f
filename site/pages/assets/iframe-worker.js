// Browsers refuse workers to a page that is opened from a folder, so there the search runs in a hidden frame.
if (location.protocol === "file:") {
  window.Worker = class extends EventTarget {
    constructor(url) {
      super();
      const frame = document.head.appendChild(document.createElement("iframe")).contentWindow;
      frame.postMessage = (data) => this.dispatchEvent(new MessageEvent("message", { data }));
      const script = Object.assign(frame.document.createElement("script"), { src: url });
      this.frame = frame;
      this.loaded = new Promise((resolve) => script.addEventListener("load", resolve));
      frame.document.head.append(script);
    }

    postMessage(data) {
      this.loaded.then(() => this.frame.dispatchEvent(new MessageEvent("message", { data })));
    }
  };
}
