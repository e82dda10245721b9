"""The texts of an export: narratives and messages."""
import exports
from support import Case


class Texts(Case):
    def test_every_narrative_has_its_side(self):
        sides = {
            "Potentially expensive app update(s)": "commit",
            "Pre-Commit(s) latency": "commit",
            "Expensive Commit(s)": "commit",
            "Potentially expensive render, 3 offscreen passes": "render",
            "Potentially expensive GPU work": "render",
            "Commit to Render latency": "render",
            "Commit to Render latency - Expensive Rendering": "render",
            "Commit to Render latency - Delay Frame Swap": "render",
            "": None,
        }
        rows = [(100 * number, 20, narrative) for number, narrative in enumerate(sides)]
        name = self.write("hitches.xml", exports.table("hitches", exports.HITCHES, rows))
        self.assertEqual(
            [row["fields"].get("side") or None for row in self.export(name)], list(sides.values())
        )
