"""A test case that runs spwatch against the stand-ins in tests/standins."""
import json
import os
import subprocess

from support import PATIENCE, ROOT, Case


class Scripted(Case):
    def app(self, timeline, **script):
        """See tests/standins/scripted_app.py."""
        self.write("app.json", json.dumps({"timeline": timeline, **script}))
        self.env["SPWATCH_SCRIPTED_APP"] = str(self.folder / "app.json")
        self.env["PYTHONDONTWRITEBYTECODE"] = "1"
        for tool in ("log", "sample", "xcrun"):
            self.env[f"SPWATCH_{tool.upper()}"] = str(ROOT / "tests" / "standins" / tool)

    def calls(self, tool):
        return [json.loads(call) for call in super().calls(tool)]

    def exists(self, name):
        return os.path.exists(self.folder / name)

    def start(self, *words):
        with open(self.folder / "out", "w") as out, open(self.folder / "err", "w") as err:
            return self.launch(*words, stdin=subprocess.DEVNULL, stdout=out, stderr=err)

    def hears(self, words):
        self.until(lambda: words in self.read("err"))

    def ends(self, process, *statuses):
        self.assertIn(process.wait(PATIENCE), statuses, self.read("err"))
        self.assertNotIn("Sanitizer", self.read("err"))
