"""A real Firefox, steered through geckodriver. Playwright can steer only a build of its own."""

import base64
import contextlib
import json
import subprocess
from http.client import HTTPConnection

from tests.support import free_port, wait_until


class Firefox:
    """Elements are found by XPath, and every search waits for them."""

    def __init__(self, programs, downloads):
        self.programs, self.downloads = programs, downloads
        self.port = free_port()
        self.session = ""

    def ask(self, path, method="POST", **body):
        with contextlib.closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, f"/session{self.session}{path}", json.dumps(body) if method == "POST" else None)
            response = connection.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, (body, value["message"])
        return value

    def _start_session(self):
        preferences = {"browser.download.folderList": 2, "browser.download.dir": str(self.downloads)}
        options = {"binary": str(self.programs / "FirefoxApp" / "firefox"), "prefs": preferences}
        options["args"] = ["-headless", "-width=1280", "-height=900"]
        wanted = {"moz:firefoxOptions": options, "timeouts": {"implicit": 90_000}}
        with contextlib.suppress(ConnectionRefusedError):
            self.session = "/" + self.ask("", capabilities={"alwaysMatch": wanted})["sessionId"]
        return self.session

    def __enter__(self):
        command = [self.programs / "geckodriver", "--port", str(self.port), "--websocket-port", str(free_port())]
        self.driver = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_until(self._start_session)
        return self

    def __exit__(self, *_):
        self.ask("", "DELETE")
        self.driver.kill()
        self.driver.wait()

    def visit(self, url):
        self.ask("/url", url=url)

    def find(self, path):
        (element,) = self.ask("/element", using="xpath", value=path).values()
        return f"/element/{element}"

    def wait_for(self, text):
        self.find(f"//*[text()[contains(., {json.dumps(text, ensure_ascii=False)})]]")

    def click(self, path):
        """Again, if the page was still moving it about."""

        def clicked():
            element = self.find(path)
            with contextlib.suppress(AssertionError):
                return self.ask(f"{element}/click") is None
            return False

        wait_until(clicked)

    def press(self, name):
        self.click(f"//button[.//text() = '{name}']")

    def go_to(self, title):
        self.click(f"//*[@data-testid = 'stSidebarNav']//a[contains(., '{title}')]")
        wait_until(lambda: title in self.run("document.title"))

    def type(self, path, text):
        self.ask(f"{self.find(path)}/value", text=text)

    def run(self, expression):
        return self.ask("/execute/sync", script=f"return {expression}", args=[])

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.ask("/screenshot", "GET")))
