// A bar, and a line about it.
import { element, setText } from "./dom.js";

export default function (root) {
  const words = element("p");
  const bar = element("progress", { max: 1, "aria-label": "Progress" });
  const warning = element("p", { class: "hl-engine", role: "status" });
  root.append(words, bar, warning);
  return ({ share, text, note }) => {
    setText(warning, note);
    bar.value = share;
    setText(words, text);
  };
}
