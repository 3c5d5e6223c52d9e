// A Plotly chart that keeps its zoom when its data changes.
import { element, watchSight } from "./dom.js";
import { picture, plot } from "./plot.js";
import { colors, themeChanges } from "./theme.js";

const BREATH_MILLISECONDS = 60;
const RETRY_SECONDS = 2;
const PATIENCE_SECONDS = 30; // After this a chart is drawn even out of sight, so that the page can be printed.
const charts = new Map();
let library = null;
let isFetched = false;
let queue = Promise.resolve();

/** It keeps trying through a cut. */
function loadPlotly(address) {
  library ??= new Promise(function attempt(resolve) {
    const script = element("script", { src: new URL(address, location.href) });
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      script.remove();
      setTimeout(attempt, 1000 * RETRY_SECONDS, resolve);
    };
    document.head.append(script);
  });
  return library;
}

// The buttons that chart.py puts under each chart.
addEventListener("click", (event) => {
  const { figure, picture: format, file } = event.target.closest?.("[data-picture]")?.dataset ?? {};
  if (event.detail < 2) charts.get(figure)?.(format, file);
});

export default function (root, host) {
  const node = element("div", { "aria-hidden": "true" });
  root.append(node);
  root.setAttribute("role", "figure");
  let [payload, source, drawn, visible, overdue, queued] = [null, "", "", false, false, false];
  // Into the browser's cache now, for a slow connection. Running Plotly can wait until a chart comes near.
  if (!isFetched) document.head.append(element("link", { rel: "prefetch", as: "script", href: host.plotly }));
  isFetched = true;

  // Drawing stalls the page, so charts take turns, and one that is out of sight waits.
  function request() {
    const wanted = () => `${node.clientWidth} ${colors.text} ${source}`;
    if (!payload || queued || !node.clientWidth || wanted() === drawn || !(visible || (overdue && !drawn))) return;
    queued = true;
    queue = queue
      .then(() => loadPlotly(host.plotly))
      .then(async (Plotly) => {
        queued = false;
        if (!node.clientWidth) return;
        drawn = wanted();
        await plot(Plotly, node, payload, colors);
        for (const control of node.querySelectorAll("button, a")) control.tabIndex = -1; // The table serves keyboards.
        if (document.querySelector(".hl-rink")) await new Promise((resolve) => setTimeout(resolve, BREATH_MILLISECONDS));
      })
      .catch((error) => console.error(error));
  }
  new ResizeObserver(request).observe(root);
  watchSight(root, (isNear) => {
    visible = isNear;
    request();
  });
  setTimeout(() => {
    overdue = true;
    request();
  }, 1000 * PATIENCE_SECONDS);
  themeChanges.addEventListener("change", request);

  async function save(format, file) {
    const href = await picture(await loadPlotly(host.plotly), node, payload, colors, format);
    element("a", { href, download: file }).click();
  }

  return (next) => {
    root.setAttribute("aria-label", next.alt);
    root.style.height = `${next.height}px`;
    if (!next.figure) return; // It comes by a feed.
    [payload, source] = [next, JSON.stringify(next)];
    charts.set(next.name, save);
    request();
  };
}
