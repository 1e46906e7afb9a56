import json
import os
import shutil
import subprocess
from itertools import count

import pytest

FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--window-size=1280,900"),
)


class Browser:
    """One tab of Chromium, driven over the DevTools protocol on a pair of pipes."""

    def __init__(self, process):
        self.process, self.ids, self.unread, self.events, self.session = process, count(1), b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        message = {"id": next(self.ids), "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (reply := self._receive()).get("id") != message["id"]:
            pass
        return reply["result"]

    def _receive(self):
        while b"\0" not in self.unread:
            chunk = self.process.stdout.read(1 << 20)
            assert chunk, "Chromium has ended"
            self.unread += chunk
        text, _, self.unread = self.unread.partition(b"\0")
        self.events.append(message := json.loads(text))
        return message

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path):
        """Load a page, which must raise no error and ask for no other file."""
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self._receive()
            assert not self.seen("Page.javascriptDialogOpening")
        assert not self.seen("Runtime.exceptionThrown") + self.seen("Log.entryAdded")
        asked = {each["request"]["url"] for each in self.seen("Network.requestWillBeSent")}
        assert {url for url in asked if not url.startswith("data:")} == {path.as_uri()}
        assert self.run("[...document.images].every(image => image.naturalWidth > 0)")
        return self

    def run(self, script):
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, section, selector, expression):
        """An expression of `it`, for each visible match in the section that has this title."""
        return self.run(
            f"[...[...document.querySelectorAll('section')].find(s => s.firstElementChild.textContent == {section!r})"
            f".querySelectorAll({selector!r})].filter(it => it.checkVisibility()).map(it => {expression})"
        )

    def rows(self, section):
        return self.each(section, "tbody tr", "[...it.cells].map(cell => cell.textContent.trim())")

    def click(self, section, label):
        found = self.each(section, "button", f"(it.ariaLabel ?? it.textContent) == {label!r} && !it.click()")
        assert any(found)

    def search(self, section, text):
        assert self.each(section, "input", f"(it.value = {text!r}, it.dispatchEvent(new Event('input')))")


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program or os.name != "posix":
        pytest.skip("no Chromium on the PATH")
    flags = [*FLAGS, f"--user-data-dir={tmp_path_factory.mktemp('profile')}", *["--no-sandbox"] * (os.geteuid() == 0)]
    # Chromium reads commands from descriptor 3, and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()
