"""Runs the site's `bench.js` in Chromium, and prints its report.

`page.py PATIENCE_SECONDS hardware|software BROWSER SITE SCENE DEVICE SIDE SAMPLES`, in the folder of the scene.
"""

import json
import os
import shutil
import subprocess
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Empty, Queue
from tempfile import mkdtemp
from threading import Thread

# The sandbox cannot start in most containers, and the browser opens only our own page.
FLAGS = ["--headless", "--no-sandbox", "--no-first-run", "--disable-background-networking"]
ADAPTER_FLAGS = {
    "hardware": ["--enable-gpu", "--use-angle=vulkan", "--disable-vulkan-surface"] if sys.platform == "linux" else [],
    "software": ["--use-vulkan=swiftshader", "--use-angle=swiftshader"],
}
PAGE = """<!doctype html>
<script type="module">
  const report = await import("./site/bench.js").then((it) => it.timeJobs(...{arguments})).catch(String);
  await fetch("report", {{ method: "POST", body: JSON.stringify(report) }});
</script>
"""

reports: Queue[dict[str, float] | str] = Queue()


class Handler(SimpleHTTPRequestHandler):
    def do_POST(self) -> None:
        reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        """The requests would bury an error."""


def main(patience: str, adapter: str, browser: str, site: str, scene: str, _: str, side: str, samples: str) -> None:
    shutil.copytree(site, "site", dirs_exist_ok=True)
    arguments = [scene, int(side), int(samples), adapter == "hardware"]
    Path("index.html").write_text(PAGE.format(arguments=json.dumps(arguments)))
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    Thread(target=server.serve_forever, daemon=True).start()
    webgpu = ["--enable-unsafe-webgpu", "--enable-features=Vulkan", *ADAPTER_FLAGS[adapter]]
    # A new profile has nothing in its caches, as on a first visit.
    profile = str(Path(mkdtemp(dir=".")).resolve())
    command = [browser, *FLAGS, *webgpu, f"--user-data-dir={profile}", f"http://127.0.0.1:{server.server_port}/"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env={**os.environ, "TMPDIR": str(Path.cwd())}) as process:
        Thread(target=lambda: reports.put(f"the browser ended with the code {process.wait()}"), daemon=True).start()
        try:
            report = reports.get(timeout=float(patience))
        except Empty:
            report = f"the page sent no report in {patience} s"
        finally:
            process.terminate()
    if isinstance(report, str):
        sys.exit(report)
    print(json.dumps(report))


if __name__ == "__main__":
    main(*sys.argv[1:])
