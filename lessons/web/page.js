// On every page: tells the style sheets about the page, answers download buttons, refreshes the live views, and has the
// page redrawn when another tab has changed the work, when saving fails, or when the server has forgotten this page.
import "./once.js";
import { download } from "./download.js";
import { due, receive } from "./feeds.js";
import { ask, json, link, pause } from "./server.js";

const WATCH_SECONDS = 2;
const LOOK_SECONDS = 0.05;

export default function (root, host) {
  let [checked, redrawn] = [performance.now(), -Infinity];
  const isLongAgo = (time) => performance.now() - time >= 1000 * WATCH_SECONDS;

  async function check() {
    if (document.hidden || !link.ticket) return; // A hidden tab costs the server nothing.
    const [{ ticket }, feeds] = [link, due()];
    if (!Object.keys(feeds).length && !isLongAgo(checked)) return;
    checked = performance.now();
    const answer = await ask("status", feeds);
    if (ticket !== link.ticket) return;
    // Two tabs that were opened together on a first visit may each have got a cookie. The browser kept the other.
    if (answer.status === 403) location.reload();
    const isUnknown = answer.status === 404 && answer.headers.has("X-Hockey-Unknown-Tab"); // Not a proxy's own 404.
    const news = answer.status === 200 ? await json(answer) : { feeds: {}, redraw: answer.status === 404 };
    receive(feeds, news.feeds, checked);
    if (news.redraw && isLongAgo(redrawn)) {
      redrawn = performance.now();
      host.trigger("redraw", isUnknown ? ticket : true);
    }
  }
  async function watch() {
    for (;;) await pause(document.hidden ? 0.5 : LOOK_SECONDS).then(check).catch(console.warn);
  }
  watch();
  document.addEventListener("click", ({ target, detail }) => {
    const button = target.closest?.("button[data-download]");
    if (button && detail < 2) download(button); // A double click gives one file.
  });
  return ({ ticket, wide }) => {
    const page = document.documentElement;
    link.ticket = ticket;
    page.style.setProperty("--hl-downloads", "visible");
    page.dataset.hlWide = wide;
    page.style.setProperty("--hl-fill", getComputedStyle(root).getPropertyValue("--st-primary-color"));
  };
}
