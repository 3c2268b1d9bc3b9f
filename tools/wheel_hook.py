"""Put the templates and static files, with fresh browser libraries, inside the wheel's webapp."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WebFilesHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        subprocess.run([sys.executable, root / "tools" / "fetch_browser_libraries.py"], check=True)
        for folder in ("templates", "static"):
            build_data["force_include"][str(root / folder)] = f"webapp/{folder}"
