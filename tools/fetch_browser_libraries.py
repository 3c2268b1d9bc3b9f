"""Fetch the browser libraries that package-lock.json pins into static/vendor.

`vendor` in package.json names the files to keep, by the folder that they are served from.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    npm = shutil.which("npm")
    if npm is None:
        sys.exit("npm was not found. Install Node.js, which fetches Latewood's browser libraries.")
    vendor = json.loads((ROOT / "package.json").read_text())["vendor"]
    target = ROOT / "static" / "vendor"
    # In a scratch folder, because `npm ci` empties the node_modules that holds the linters.
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("package.json", "package-lock.json", ".npmrc"):
            shutil.copy(ROOT / name, scratch)
        subprocess.run([npm, "ci", "--omit=dev", "--loglevel=error"], cwd=scratch, check=True)
        shutil.rmtree(target, ignore_errors=True)
        for folder, files in vendor.items():
            (target / folder).mkdir(parents=True)
            for file in files:
                shutil.copy(Path(scratch, "node_modules", file), target / folder)


if __name__ == "__main__":
    main()
