// A bar, and a line about it.
import { element, setText } from "./dom.js";

export default function (root) {
  const words = element("p");
  const bar = element("progress", { max: 1, "aria-label": "Progress" });
  root.append(words, bar);
  return ({ share, text }) => {
    bar.value = share;
    setText(words, text);
  };
}
