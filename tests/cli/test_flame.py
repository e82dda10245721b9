"""The flame graph, driven in a browser, on synthetic stacks whose shares are known."""
import json
import random

from browser import in_both_engines
from support import Case
from traces import CALLS, EVENT, IDLE, PARKED, QUEUE, WORKER, Process, Trace, app, kernel
from traces import sample_report, spindump, system

DROP = [*EVENT, app("Board.drop()", 12)]
SAVE = [*DROP, app("Writer.save()", 40), *CALLS["file-io"]]
SORT = [*DROP, app("Cards.sort()", 7), app("Cards.sort()", 8)]
MARKUP = "Box</script><img src=x>.f()"
USUAL = [(130, SAVE), (50, SORT), (20, [*DROP, app(MARKUP)])]
GENERIC = "Store.load<" + "Wrapped\u00e9<" * 50
LOAD, FETCH = ([*DROP, app(f"{GENERIC}{end}")] for end in ("Card>()", "Lane>()"))


def store_report(case, name, *runs):
    """Six drops, each of which spends so many milliseconds in each stack."""
    trace = Trace()
    for start in range(100, 6000, 1000):
        end = start
        for length, stack in runs:
            trace.run(end, length, stack)
            end += length
        trace.interval("drop", start, end - start)
    case.spwatch("report", case.write("trace.xml", "".join(trace.files().values())), "-o", name)


class LongNames(Case):
    def grown(self):
        text = self.spwatch("compare", "old.json", "new.json", status=None).stdout
        return [line for line in text.splitlines() if "each time" in line]

    def cut_names(self, name):
        """As the releases that kept 300 bytes of each did."""

        def cut(member):
            if "depth" in member and "function" in member:
                member["function"] = member["function"].encode()[:300].decode(errors="replace")
            return member

        self.write(name, json.dumps(json.loads(self.read(name), object_hook=cut)))

    def test_names_that_differ_only_at_the_end_stay_apart(self):
        store_report(self, "old.json", (10, LOAD), (60, FETCH))
        store_report(self, "new.json", (160, LOAD), (60, FETCH))
        (line,) = self.grown()
        self.assertIn(f"{GENERIC}Card>()  Store.swift:10  from 10 ms to 160 ms", line)

    def test_a_cut_name_is_taken_for_the_whole_one(self):
        for start in ("Store.load<", "Store.load<x"):  # one cut splits a character
            name = start + "\u00e9" * 200
            store_report(self, "old.json", (60, [*DROP, app(name)]))
            store_report(self, "new.json", (160, [*DROP, app(name)]))
            self.cut_names("old.json")
            (line,) = self.grown()
            self.assertIn(f"{name}  Store.swift:10  from 60 ms to 160 ms", line)

    def test_names_that_a_cut_merged_count_together_and_say_so(self):
        store_report(self, "old.json", (10, LOAD), (60, FETCH))
        store_report(self, "new.json", (160, LOAD), (60, FETCH))
        self.cut_names("old.json")
        (line,) = self.grown()
        self.assertIn("... (cut in a stored report)  Store.swift:10  from 70 ms to 220 ms", line)


class Flame:
    def stacks(self, *threads, dark=False):
        path = self.write("sample.txt", sample_report(*threads))
        self.spwatch("stacks", path, "-o", "page.html", status=None)
        return self.browse("page.html", dark)

    def frames(self, browser):
        """By name, the label and the part of the width of each frame that shows its name."""
        return browser.run(
            """return Object.fromEntries([...document.querySelectorAll(".frames span")].map(
                ({textContent, nextElementSibling, parentNode}) => [
                    textContent,
                    [nextElementSibling.textContent, Math.round(parseFloat(parentNode.style.width))]]))"""
        )

    def focused(self, browser):
        return browser.run("return document.activeElement.getAttribute('aria-label')")

    def rows(self, browser):
        return [" ".join(row.split()) for row in browser.texts(".flame-of-app")]

    def notes(self, browser):
        return browser.texts(".flame-notes")[0]

    def test_the_page_leads_with_the_culprit_and_gives_shares(self):
        for dark in (False, True):
            browser = self.stacks([*USUAL, (30, IDLE)], dark=dark)
            self.assertRegex(
                browser.texts("h1")[0], r"^file-io: Writer.save\(\)\s+Writer.swift:40$"
            )
            frames = self.frames(browser)
            self.assertEqual(frames["Writer.save()"], ["65 %", 65])
            self.assertEqual(frames["Cards.sort()"], ["25 %", 25])
            self.assertEqual(frames[MARKUP], ["10 %", 10])
            self.assertEqual(browser.texts("img"), [])
            self.assertEqual(browser.texts(".flame-culprit span"), ["Writer.save()"])
            self.assertNotIn("fsync", browser.texts(".flame-app span"))
            self.assertEqual(
                self.rows(browser)[0], "Writer.save() culprit, Writer.swift:40 65 % 0 %"
            )
            self.assertIn("Cards.sort() Cards.swift:8 25 % 25 %", self.rows(browser))
            self.assertIn("fsync", browser.texts(".flame-table button"))
            self.assertNotIn("NSApplicationMain", browser.texts(".flame-table button"))
            self.assertIn("Idle time is left out: 30 samples.", self.notes(browser))
            browser.assert_accessible()

    def test_a_search_counts_a_stack_once_and_enter_narrows_to_it(self):
        browser = self.stacks(USUAL)
        browser.press("Tab", *"sort")
        self.assertEqual(browser.texts(".flame-matched"), ["Matched: 25 %, 50 samples"])
        self.assertEqual(browser.texts(".flame-match span"), ["Cards.sort()"] * 2)
        browser.assert_accessible()
        browser.press("Enter")
        self.assertEqual(self.frames(browser)["Cards.sort()"], ["25 %", 100])
        self.assertRegex(self.focused(browser), r"^Cards.sort\(\) 25 %, app code")
        browser.press("Escape")
        self.assertEqual(self.frames(browser)["Cards.sort()"], ["25 %", 25])

    def test_keys_move_and_zoom_and_the_rest_reach_the_browser(self):
        browser = self.stacks(USUAL)
        browser.press("Tab", "Tab", "Tab")
        self.assertRegex(self.focused(browser), r"^culprit Writer.save\(\) 65 %, Writer.swift:40")
        browser.press("Right", "Enter")
        self.assertEqual(self.frames(browser)["Cards.sort()"], ["25 %", 100])
        self.assertNotIn("Writer.save()", self.frames(browser))
        browser.press("Escape", "Up")
        self.assertEqual(self.frames(browser)["Writer.save()"], ["65 %", 65])
        self.assertRegex(self.focused(browser), r"^Board.drop\(\)")
        swallowed = browser.run(
            """return arguments[0].filter((key) => !document.activeElement.dispatchEvent(
                new KeyboardEvent("keydown", {...key, bubbles: true, cancelable: true})))""",
            [
                *({"key": key} for key in ("Tab", "PageDown", " ", "End", "Escape")),
                {"key": "f", "ctrlKey": True},
                {"key": "ArrowLeft", "metaKey": True},
            ],
        )
        self.assertEqual(swallowed, [])
        browser.press("Tab", "Enter")
        self.assertEqual(self.frames(browser)["Writer.save()"], ["65 %", 100])

    def test_boilerplate_is_folded_and_counted_until_it_is_opened(self):
        browser = self.stacks([(100, SAVE)])
        folded = len(EVENT)
        self.assertIn(
            f"{len(SAVE)} frames in this view: 3 drawn, {folded} folded.", self.notes(browser)
        )
        self.assertNotIn("NSApplicationMain", self.frames(browser))
        browser.click(".flame-fold")
        self.assertIn("NSApplicationMain", self.frames(browser))
        self.assertIn(f"in this view: {len(SAVE)} drawn.", self.notes(browser))

    def test_a_deep_culprit_is_scrolled_to(self):
        callers = [app(f"Step.number{n}()") for n in range(80)]
        browser = self.stacks([(100, [*DROP, *callers, *SAVE[len(DROP) :]])])
        seen = browser.run(
            """const {x, y} = document.querySelector(".flame-culprit").getBoundingClientRect();
            return [scrollY, document.elementFromPoint(x + 9, y + 9).textContent]"""
        )
        self.assertEqual(seen, [0, "culprit"])

    def test_rare_app_code_is_readable_and_keeps_its_true_share(self):
        def update(n):
            return [*EVENT, *system("SwiftUICore", f"update{n}")]

        body = [app("Row.body.getter", 9), *system("Foundation", "format", "copy")]
        counts = [(1, [*update(n), *body]) for n in range(10)]
        browser = self.stacks([*counts, *((99, update(n)) for n in range(10))])
        self.assertEqual(self.frames(browser)["Row.body.getter"], ["1 %", 40])
        self.assertIn(f"hides {10 * len(body) - 2} more frames", self.notes(browser))
        label = browser.run(
            "return document.querySelector('[aria-label^=format]').getAttribute('aria-label')"
        )
        self.assertNotIn("self", label)
        browser.press("Tab", "Tab", "End")
        self.assertNotIn("Row.body.getter", self.frames(browser))
        self.assertIn("30 too narrow", self.notes(browser))

    def test_namesakes_in_two_files_stay_apart(self):
        report = sample_report(
            [(70, SAVE), (20, [*DROP, app("A.helper()", 9)]), (10, [*DROP, app("B.helper()", 20)])]
        )
        path = self.write(
            "s.txt", report.replace("A.helper", "helper").replace("B.helper", "helper")
        )
        self.spwatch("stacks", path, "-o", "out.txt", status=None)
        self.assertRegex(
            self.read("out.txt"), r"20 +helper\(\)  A.swift:9\n.* 10 +helper\(\)  B.swift:20"
        )
        self.spwatch("stacks", path, "-o", "page.html", status=None)
        browser = self.browse("page.html")
        self.assertEqual(
            [row for row in self.rows(browser) if "helper" in row],
            ["helper() A.swift:9 20 % 20 %", "helper() B.swift:20 10 % 10 %"],
        )
        browser.press("Tab", *"b.swift:20")
        self.assertEqual(browser.texts(".flame-matched"), ["Matched: 10 %, 10 samples"])

    def test_a_culprit_that_calls_itself_has_one_line(self):
        browser = self.stacks([(100, SORT)])
        self.assertIn("Cards.swift:8", browser.texts("h1")[0])
        self.assertIn("culprit, Cards.swift:8", browser.texts(".flame-details")[0])
        self.assertEqual(len(browser.texts(".flame-culprit")), 1)

    def test_shares_are_rounded_as_in_the_text(self):
        for saving, sorting, share in ((625, 375, "62 %"), (875, 125, "88 %"), (999, 1, "100 %")):
            browser = self.stacks([(saving, SAVE), (sorting, SORT), (200, IDLE)])
            said = " ".join(" ".join(browser.texts("main > p")).split())
            self.assertIn(f"Writer.swift:40 {share}", said)
            self.assertIn("share is of the 1,000 samples", said)
            self.assertEqual(self.frames(browser)["Writer.save()"][0], share)

    def test_generated_code_is_not_called_the_systems(self):
        browser = self.stacks([(60, SAVE), (40, [*DROP, app("outlined copy of Card")])])
        groups = {text.split("\t")[0]: text for text in browser.texts(".flame-table table")}
        self.assertIn("outlined copy", groups["App entry points and generated code"])
        self.assertNotIn("outlined copy", groups["System functions"])

    def test_a_thread_that_was_only_idle_says_so(self):
        self.assertIn("All of this is idle time.", self.notes(self.stacks([(100, IDLE)])))

    def test_a_change_of_share_is_in_points(self):
        old = self.write("old.txt", sample_report([(100, SAVE), (700, SORT)]))
        new = self.write("new.txt", sample_report([(600, SAVE), (200, SORT)]))
        self.spwatch("compare", old, new, "-o", "page.html", status=None)
        browser = self.browse("page.html")
        self.assertRegex(self.rows(browser)[0], r"^Writer.save.* 12 % 75 % \+62.5 points$")
        self.assertNotIn("Distributions", browser.texts("h2"))
        self.write("old.txt", sample_report([(5, SAVE), (208, SORT)]))
        self.spwatch("compare", old, new, "-o", "page.html", status=None)
        browser.open("page.html")
        self.assertRegex(self.rows(browser)[0], r"^Writer.save.* 2\.3 % 75 %")  # 2.347

    def test_another_thread_can_be_chosen(self):
        browser = self.stacks(USUAL, [(200, [*QUEUE, app("Loader.load()", 21)])])
        self.assertNotIn("Loader.load()", self.frames(browser))
        browser.press("Tab", "Tab", "Tab", "Down")
        self.assertEqual(self.frames(browser)["Loader.load()"], ["100 %", 100])

    def test_a_culprit_under_many_light_callers_keeps_its_share(self):
        steps = system("SwiftUICore", *(f"step{n}" for n in range(70)))
        culprit = app("Store.hash()", 12)
        scattered = [(1, [*system("AppKit", f"view{n}"), *steps, culprit]) for n in range(600)]
        browser = self.stacks([*scattered, (400, SORT)])
        self.assertIn("Store.hash() culprit, Store.swift:12 60 % 60 %", self.rows(browser))
        self.assertIn(f"{600 * 72 + len(SORT):,} frames in this view", self.notes(browser))
        browser.press("Tab", *"hash")
        self.assertEqual(browser.texts(".flame-matched"), ["Matched: 60 %, 600 samples"])

    def test_a_report_that_has_no_room_for_the_calls_keeps_their_shares(self):
        ends = [[app("Cards.sort()", 7), app("Cards.sort()", 8)]] * 600
        ends += [[app("Lane.fit()", 3), *system("libz.dylib", "deflate")]] * 380
        ends += [[app("Rare.run()", 5)]] * 20
        steps = system("Foundation", *(f"step{n}" for n in range(40)))
        chance = random.Random(1)
        trace = Trace()
        trace.run(100, 1000, *([*DROP, *chance.choices(steps, k=30), *end] for end in ends))
        trace.run(100, 1000, [*QUEUE, *CALLS["locks"]], thread=WORKER)
        trace.interval("drop", 100, 1000)
        for n in range(20):  # they claim a share of the room
            trace.interval("tap", 1200 + n, 1)
        path = self.write("trace.xml", "".join(trace.files().values()))
        self.assertRegex(self.spwatch("report", path).stdout, r"Cards.sort\(\).*60 %")
        self.spwatch("report", path, "-o", "page.html")
        browser = self.browse("page.html")
        browser.click("[data-cause]")
        self.assertIn("no room", self.notes(browser))
        self.assertEqual(
            self.rows(browser),
            [
                "Cards.sort() culprit, Cards.swift:8 60 % 60 %",
                "Board.drop() Board.swift:12 100 % 0 %",
                "Lane.fit() Lane.swift:3 38 % 0 %",
                "Rare.run() Rare.swift:5 2 % 2 %",
            ],
        )
        self.assertRegex(
            browser.texts(".flame-table table")[-1], r"deflate\s*libz.dylib\s38 %\s38 %"
        )
        self.assertEqual(browser.texts(".flame-threads"), [])  # the worker only waited
        browser.click(".flame-controls input")
        browser.press(*"sort", "Enter")
        self.assertEqual(browser.texts(".flame-matched"), ["Matched: at least 60 %, 600 ms"])
        browser.click(".flame-controls input")
        browser.press("Control+a", *"rare", "Enter")  # none of its calls is drawn
        self.assertEqual(browser.texts(".flame-matched"), ["Matched: at least 2 %, 20 ms"])
        self.assertIn("Only stacks through", self.focused(browser))

    def test_a_search_for_a_line_counts_only_that_line(self):
        lines = [(20, "Store.save()", 12), (50, "Store.save()", 30)]
        lines += [(25, "Store.load()", 125), (5, "OldStore.load()", 12)]
        browser = self.stacks([(count, [*EVENT, app(*place)]) for count, *place in lines])
        browser.press("Tab", *"Store.swift:12")
        self.assertEqual(browser.texts(".flame-matched"), ["Matched: 20 %, 20 samples"])
        self.assertEqual(browser.texts(".flame-match span"), ["Store.save()"])
        self.assertEqual(self.rows(browser), ["Store.save() culprit, Store.swift:12 20 % 20 %"])
        browser.press("Enter")
        self.assertEqual(self.frames(browser)["Store.save()"], ["20 %", 100])

    def test_long_names_stay_apart_and_no_name_reverses_text(self):
        browser = self.stacks([(60, LOAD), (30, FETCH), (10, [*DROP, app("Cards.\u202eflip()")])])
        self.assertEqual(self.frames(browser)[f"{GENERIC}Card>()"], ["60 %", 60])
        self.assertEqual(browser.texts(".flame-culprit span"), [f"{GENERIC}Card>()"])
        self.assertRegex(self.rows(browser)[0], r"^Store.load<.{,90}Card>\(\) culprit, .* 60 %$")
        self.assertRegex(browser.texts(".flame-details b")[0], r"\u2026.*Card>\(\)$")
        self.assertIn("Cards.\\u202eflip()", self.frames(browser))
        self.assertNotIn("\u202e", browser.texts("body")[0])

    def test_a_spindump_names_its_process_and_sorts_its_threads(self):
        blocked = [*QUEUE, *kernel("semaphore_wait_trap")]
        loading = [*QUEUE, app("Loader.load()", 21)]
        others = [[(100, PARKED)], [(100, blocked)], [(95, blocked), (5, loading)]]
        others += [[(70, blocked), (30, loading)], [(100, [*QUEUE, *kernel("read")])]]
        report = spindump(Process("Board", 1, [[(100, SAVE)], *others])).replace(
            "  Binary Images:",
            "  Thread 0x999    100 samples (1-100)    priority 81 (base 81)\n"
            " *100  ??? (kernel.release.t8103 + 4096) [0xfffffe0000001000]\n\n  Binary Images:",
        )
        self.spwatch("stacks", self.write("spin.txt", report), "-o", "page.html", status=None)
        browser = self.browse("page.html")
        self.assertIn("process: Board [1]", browser.texts(".note"))
        menu = browser.run(
            """return [...document.querySelector(".flame-threads").options].map(
                (option) => [option.parentNode.label || "", option.text])"""
        )
        self.assertRegex(menu[0][1], r"^Thread 0x100 .*\(100 samples\)$")
        self.assertEqual(
            menu[1:],
            [
                ["Other busy threads", "Thread 0x104 (busy for 30 samples)"],
                ["Other busy threads", "Thread 0x103 (busy for 5 samples)"],
                ["Only waiting", "Thread 0x105"],
                ["Only waiting", "Thread 0x102"],
                ["Idle", "Thread 0x101"],
                ["Only in the kernel", "Thread 0x999"],
                ["", "All 7 threads"],
            ],
        )
        browser.press("Tab", "Tab", "Tab", "Down")
        self.assertEqual(self.frames(browser)["Loader.load()"], ["30 %", 30])

    def test_a_comparison_is_coloured_by_growth(self):
        store_report(self, "old.json", (10, SAVE), (60, SORT))
        store_report(self, "new.json", (160, SAVE), (40, SORT))
        self.spwatch("compare", "old.json", "new.json", "-o", "page.html", status=None)
        for dark in (False, True):
            browser = self.browse("page.html", dark)
            frames = self.frames(browser)
            self.assertEqual(frames["Writer.save()"], ["+150 ms", 80])
            self.assertEqual(frames["Cards.sort()"], ["\u221220 ms", 20])
            self.assertEqual(browser.texts(".flame-culprit span"), ["Writer.save()"])
            are_red = browser.run(
                """return ["Writer", "Cards"].map((name) => {
                    const frame = document.querySelector(`[aria-label*="${name}.s"]`);
                    const [red, , blue] = getComputedStyle(frame).backgroundColor.match(/\\d+/g);
                    return Math.sign(red - blue);
                })"""
            )
            self.assertEqual(are_red, [1, -1])
            self.assertEqual(
                browser.texts(".curves .axis span"),
                ["100 %", "50 %", "0 %", "0", "100 ms", "200 ms"],
            )
            browser.assert_accessible()
        self.spwatch("compare", "new.json", "old.json", "-o", "page.html", status=None)
        browser.open("page.html")
        self.assertRegex(browser.texts(".line")[0], r"^BETTER\s+drop\s+p50 from 200 ms to 70 ms")


in_both_engines(Flame, globals())
