// The only code that Streamlit sends. It fetches the rest from the server once.
export default async function (component) {
  // Under a URL prefix, the page's own address may lack its last slash. The address of Streamlit's script is exact.
  const root = document.querySelector('script[src*="static/js/"]')?.src.split("static/js/")[0] ?? location.href;
  const address = new URL(`${component.data.web}mount.js`, root);
  try {
    await (await import(address)).mount(component);
  } catch (error) {
    if (!/imported module|module script/.test(error.message)) throw error;
    // A cut, and a browser never asks again for a module that failed. Reload once the server answers.
    window.hlReload ??= setInterval(async () => {
      if ((await fetch(address, { cache: "no-store" }).catch(() => ({}))).ok) location.reload();
    }, 5000);
  }
}
