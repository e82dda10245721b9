"""The help, the man pages and the completions name what the program has."""
import json
import re

from support import FIXTURES, ROOT, Case


class Manuals(Case):
    def test_every_command_and_option_is_in_each(self):
        commands = re.findall(r"^  ([a-z]+)  ", self.spwatch("--help").stdout, re.M)
        helps = [self.spwatch(command, "--help").stdout for command in commands]
        self.assertEqual([text.count("Examples:") for text in helps], [1] * 8)
        options = set(re.findall(r"^  (?:-\w, )?--([\w-]+)", "".join(helps), re.M))
        for name, form in (("docs/spwatch.1", r"Fl -{}\b"), ("docs/commands.md", r"--{}\b")):
            text = (ROOT / name).read_text()
            self.assertEqual(
                [word for word in options if not re.search(form.format(word), text)], [], name
            )
            self.assertEqual([word for word in commands if word not in text], [], name)

    def test_the_docs_list_each_class_and_activity(self):
        knowledge = (ROOT / "analyzer/explain/knowledge.yaml").read_text()
        manual = (ROOT / "docs/cause-reference.md").read_text()

        def known(section):
            body = re.search(rf"^{section}:\n((?:[ #].*\n|\n)+)", knowledge, re.M)[1]
            return re.findall(r"^  ([\w-]+):", body, re.M)

        table = re.search(r"^\| Class \|.*?\n\n", manual, re.M | re.S)[0]
        self.assertEqual(re.findall(r"^\| `(.+?)`", table, re.M), known("classes"))
        listed = re.search(r"^## Activities\n\n.*?\n\n(.*?)\n\n", manual, re.M | re.S)[1]
        self.assertEqual(re.findall(r"`(.+?)`", listed), sorted(known("activities")))

    def test_the_docs_and_the_schema_have_each_key_of_a_cause(self):
        manual = (ROOT / "docs/cause-reference.md").read_text()
        schema = json.loads((ROOT / "schemas/report.schema.json").read_text())["$defs"]
        done = self.spwatch("stacks", "--format", "json", FIXTURES / "demo/deadlock.txt")
        cause = json.loads(done.stdout)["cause"]
        for name, keys in (("cause", cause), ("holder", cause["waitsFor"][0])):
            described = {*schema[name]["properties"], *schema["place"]["properties"]}
            self.assertEqual([key for key in keys if key not in described], [], name)
            self.assertEqual([key for key in keys if f"`{key}`" not in manual], [], name)

    def test_bash_completes_commands_options_and_packs(self):
        for typed, offered in (
            ("re", "report"),
            ("tr", "trace"),
            ("trace --kee", "--keep"),
            ("live --level d", "default"),
            ("live --trig", "--triggers"),
            ("report -r lane", "lanework"),
            ("init wat", "watchdog"),
            ("check wat", ""),
            ("export --format c", "csv"),
            ("report --input-format x", "xcode"),
        ):
            script = f'. "{ROOT}/completions/spwatch.bash"; COMP_WORDS=(spwatch {typed}); COMP_CWORD={len(typed.split())}; _spwatch; echo $COMPREPLY'
            self.assertEqual(self.shell(f"bash -c '{script}'").stdout.strip(), offered)

    def test_version(self):
        self.assertRegex(self.spwatch("--version").stdout, r"^spwatch \d+\.\d+\.\d+\n$")
