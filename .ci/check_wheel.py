"""Build the wheel, install it outside the checkout, and use it: serve a page and detect a disc."""

import re
import subprocess
import sys
import sysconfig
import tempfile
import threading
import urllib.request
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DRAW_A_DISC = """
from PIL import Image
from rings.training.drawing.example import example_disc
Image.fromarray(example_disc().rgb).save("disc.png")
"""


def install(scratch: Path) -> Path:
    """Return the bin folder of a new environment that holds the wheel."""
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", scratch, ROOT], check=True)
    venv.create(scratch / "venv", with_pip=True)
    python = scratch / "venv/bin/python"
    subprocess.run(
        [python, "-m", "pip", "install", "--no-deps", *scratch.glob("*.whl")], check=True
    )
    # Borrow the locked dependencies instead of fetching torch again. Python does not follow the
    # borrowed folder's own .pth files, so the checkout's editable install stays out of reach.
    (site_packages,) = scratch.glob("venv/lib/*/site-packages")
    (site_packages / "locked.pth").write_text(sysconfig.get_path("purelib"))
    where = [python, "-c", "import rings, webapp, workers; print(webapp.__file__)"]
    assert subprocess.check_output(where, cwd=scratch, text=True).startswith(str(site_packages))
    return python.parent


def check_serve(latewood: Path, scratch: Path) -> None:
    command = [latewood, "serve", "--port", "0", "--data", scratch / "data"]
    with subprocess.Popen(command, cwd=scratch, stdout=subprocess.PIPE, text=True) as server:
        deadline = threading.Timer(180, server.terminate)
        deadline.start()
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
            address = next(filter(None, addresses))[0]
            page = fetch(address)
            assert "<form" in page, "The first visit should offer to create the admin account."
            linked = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
            assert linked, "The page links no static file."
            for path in [*linked, "/static/vendor/openseadragon/openseadragon.min.js"]:
                assert fetch(address + path)
        finally:
            deadline.cancel()
            server.terminate()


def fetch(url: str) -> str:
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with without_proxy.open(url, timeout=30) as response:
        return response.read().decode(errors="replace")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        bin_folder = install(scratch)
        check_serve(bin_folder / "latewood", scratch)
        subprocess.run([bin_folder / "python", "-c", DRAW_A_DISC], cwd=scratch, check=True)
        detect = [bin_folder / "latewood", "detect", "disc.png", "--out", "rings"]
        subprocess.run(detect, cwd=scratch, check=True)
        assert len((scratch / "rings/disc.csv").read_text().splitlines()) > 1
    print("The installed wheel serves pages and detects rings.")


if __name__ == "__main__":
    main()
