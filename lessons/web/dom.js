// Small helpers for building pages. Text always goes in as text, never as HTML.

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function button(label, onClick) {
  const node = element("button", { type: "button", class: "hl-button" }, label);
  node.onclick = onClick;
  return node;
}

/** The numbers that `packed` in view.py made. */
export function unpack(text, Kind = Float32Array) {
  return new Kind(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
}

export const reducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Gives a function that starts calling frame(seconds) before every paint, until it says false or `root` is gone. */
export function animation(root, frame) {
  let running = false;
  let last = null;
  function tick(now) {
    const seconds = Math.min((now - (last ?? now)) / 1000, 0.1);
    last = now;
    running = root.isConnected && frame(seconds) !== false;
    if (running) requestAnimationFrame(tick);
  }
  return () => {
    if (running) return;
    [running, last] = [true, null];
    requestAnimationFrame(tick);
  };
}

/** Calls tell(isNear) whenever a node comes near the screen or leaves it. */
export function watchSight(node, tell) {
  const near = { scrollMargin: "200px 0px" }; // A browser that lacks this option tells of the screen itself.
  new IntersectionObserver((entries) => tell(entries.at(-1).isIntersecting), near).observe(node);
}

const MISSING = "–";
const grouped = new Intl.NumberFormat("en-US");
export const whole = (number) => grouped.format(Math.round(number));
export const percent = (share) => (share == null ? MISSING : `${Math.round(100 * share)}%`);
export const signed = (number, digits = 2) =>
  Number.isFinite(number) ? `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(digits)}` : MISSING;
export const small = (number) =>
  number == null ? MISSING : number === 0 ? "0" : number < 1e-5 ? number.toExponential(1) : number.toPrecision(2);
