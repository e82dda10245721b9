"""The texts of an export: narratives and messages."""
import exports
import traces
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

    def test_a_message_is_built_from_its_pieces(self):
        cells = traces.Cells()

        def row(time):
            pieces = [
                ("narrative-text", "rows=", ""),
                ("uint64", 1234567, "1.234.567"),
                ("narrative-text", " ratio=", ""),
                ("fixed-decimal", "1250.5", "1.250,50"),
                ("narrative-text", " n=", ""),
                ("uint32", 42, "٤٢"),
                ("narrative-text", " mask=", ""),
                ("uint64-hex-lowercase", 16, "10"),
                ("narrative-text", " file=", ""),
                ("string", "a-long-name.txt", "a-lo…"),
            ]
            return [
                cells.time("event-time", time),
                cells.text("signpost-name", "load"),
                cells.element(
                    "os-log-metadata",
                    time,
                    lambda: "".join(cells.text(*piece) for piece in pieces),
                    fmt="rows=1.234.567 ra…",
                ),
            ]

        table = traces.table("PointsOfInterestEvents", "time name message", [row(1), row(2)])
        self.assertEqual(
            [each["message"] for each in self.export(self.write("events.xml", table))],
            ["rows=1234567 ratio=1250.5 n=42 mask=10 file=a-long-name.txt"] * 2,
        )
