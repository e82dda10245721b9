"""Runs the transcripts: each .t file here, and the examples in the docs.

In a transcript, "$ " starts a command and "> " continues it. What follows is its output, where
"..." stands for anything, and "[N]" gives a status other than 0. In Markdown, a `console` block is
a transcript, and a block marked `yaml FILE` or `text FILE` is first written to that file.
"""
import re
import subprocess

from support import FIXTURES, PATIENCE, ROOT, Case, needs

BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```$", re.M | re.S)
STEP = re.compile(r"^\$ (.*\n(?:>(?: .*)?\n)*)((?:(?!\$ |# ).*\n)*)", re.M)


class Transcripts(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "fixtures").symlink_to(FIXTURES)

    def play(self, transcript):
        for command, expected in STEP.findall(transcript):
            command = re.sub(r"^> ?", "", command, flags=re.M)
            done = subprocess.run(
                ["sh", "-c", command],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=self.folder,
                env=self.env,
                timeout=PATIENCE,
            )
            actual = (
                done.stdout.decode() + f"[{done.returncode}]\n" * bool(done.returncode)
            ).rstrip("\n")
            expected = expected.rstrip("\n")
            pattern = ".*?".join(map(re.escape, expected.split("...")))
            same_status = bool(done.returncode) == bool(re.search(r"^\[\d+\]\Z", expected, re.M))
            if not (re.fullmatch(pattern, actual, re.S) and same_status):
                self.assertEqual(expected, actual, command)

    def play_document(self, text):
        for language, name, body in BLOCK.findall(text):
            if name:
                self.write(name, body)
            if language == "yaml" and not name.startswith(".github"):
                self.spwatch("check", name or self.write("example.yaml", body))
            if language == "console":
                self.play(body)


def document_test(text):
    return needs(*re.findall(r"^\$ (duckdb)", text, re.M))(lambda self: self.play_document(text))


for path in sorted((ROOT / "tests" / "cli").glob("*.t")):
    setattr(Transcripts, f"test_{path.stem}", lambda self, path=path: self.play(path.read_text()))
for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
    if re.search(r"^```(console|yaml)", path.read_text(), re.M):
        setattr(Transcripts, f"test_docs_{path.stem}", document_test(path.read_text()))
