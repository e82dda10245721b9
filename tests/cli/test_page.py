"""The HTML report: what its data keeps, and what a reader can do with it in a browser."""
import json
import random
import re
from collections import Counter
from datetime import timedelta

import traces
from browser import in_both_engines
from support import EPOCH, FIXTURES, Case, line, pair

NAME = "::error::<img src=x onerror=alert(1)>|</script>"
MAPPED = "input: {name: n, time: t, duration: d}\n"
SLOW = "rules: {slow: {from: load, fail: duration > 100ms, say: too slow}}"
DROP = [*traces.EVENT, traces.app("Board.drop()", 12)]
SAVE = [*DROP, traces.app("Writer.save()", 40), *traces.CALLS["file-io"]]
SORT = [*DROP, traces.app("Lane.sort()", 7)]


def mapped(name, start, length, **fields):
    return json.dumps({"n": name, "t": start + length, "d": length, **fields}) + "\n"


def drops():
    """Loads at 0.1, 1 and 2 s. The last two save, and sorting goes on just outside them."""
    trace = traces.Trace()
    trace.run(100, 20, SORT)
    trace.interval("load", 100, 20, message="card=small")
    for start, length, card in ((1000, 150, "middling"), (2000, 300, "large")):
        trace.run(start - 50, 50, SORT)
        trace.run(start, length, SAVE)
        trace.run(start + length, 50, SORT)
        trace.interval("load", start, length, message=f"card={card}")
    trace.interval("inner", 2100, 30)
    trace.interval("after", 2300, 50)
    return "".join(trace.files().values())


class Pages:
    def page(self, text, *words, rules=None):
        named = ["-r", self.write("r.yaml", rules)] if rules else []
        self.spwatch(
            "report", *named, *words, self.write("in.log", text), "-opage.html", status=None
        )
        return self.read("page.html")


def data_of(page):
    return json.loads(re.search(r'id="capture" hidden><script[^>]*>(.*?)</script>', page, re.S)[1])


def bars_of(page):
    """Each bar's name, start and length."""
    data = data_of(page)
    numbers = data["items"]
    return [
        (data["series"][series]["name"], start, length)
        for series, start, length in zip(numbers[::8], numbers[1::8], numbers[2::8])
    ]


class Kept(Pages, Case):
    def test_a_million_intervals_fit_and_keep_every_outlier(self):
        outliers = {n: 100 + n % 997 for n in random.Random(1).sample(range(10**6), 2000)}
        text = "".join(
            f'{{"n":"load{n % 5}","t":{n * 2},"d":{outliers.get(n, 1 + n % 7 / 8)}}}\n'
            for n in range(10**6)
        )
        page = self.page(text, rules=MAPPED)
        self.assertLess(len(page.encode()), 5_000_000)
        lengths = [length for _, _, length in bars_of(page) if length >= 100]
        self.assertEqual(sorted(lengths), sorted(outliers.values()))

    def test_a_steady_capture_is_thinned_evenly_but_not_near_a_finding(self):
        text = [mapped("tick", n * 2, 0) for n in range(200_000)]
        text.insert(50_250, mapped("load", 100_000, 500))
        starts = [
            at for name, at, _ in bars_of(self.page(text, rules=MAPPED + SLOW)) if name == "tick"
        ]
        self.assertLess(len(starts), 100_000)
        self.assertLessEqual(set(range(99_500, 101_000, 2)), set(starts))
        eighths = Counter(start // 50_000 for start in starts)
        self.assertLess(max(eighths.values()), 1.2 * min(eighths[n] for n in range(8)))

    def test_the_lane_of_a_finding_is_thinned_last(self):
        text = [mapped(name, n * 9, 1) for n in range(30_000) for name in ("a", "b", "c", "load")]
        page = self.page([*text, mapped("load", 300_000, 500)], rules=MAPPED + SLOW)
        counts = Counter(name for name, _, _ in bars_of(page))
        self.assertEqual(counts["load"], 30_001)
        self.assertLess(counts["a"], 30_000)

    def test_thinning_uses_all_its_room(self):
        page = self.page([mapped("tick", n * 10, n % 3) for n in range(100_000)], rules=MAPPED)
        pinned = len(data_of(page)["pins"])
        self.assertEqual(len(set(bars_of(page))), 60_000 + pinned)

    def test_a_crowded_finding_gets_the_room_of_its_surroundings(self):
        text = [mapped("tick", n * 10, n % 3) for n in range(100_000)]
        text.insert(50_000, mapped("load", 100_000, 399_999))
        page = self.page(text, rules=MAPPED + SLOW)
        starts = {start for name, start, _ in bars_of(page) if name == "tick"}
        self.assertLessEqual(set(range(100_000, 500_000, 10)), starts)
        self.assertIn([100_000, 499_999], data_of(page)["whole"])

    def test_a_lane_whose_verdicts_are_past_the_limit_says_so(self):
        rules = MAPPED + "rules:\n"
        rules += "".join(f"  r{n}: {{from: load, fail: duration > 1ms}}\n" for n in range(50))
        for count, lacks in ((5000, False), (5001, True)):
            text = [mapped("a", 0, 1), *(mapped("load", n * 9, 5) for n in range(count))]
            series = data_of(self.page(text, rules=rules))["series"]
            self.assertEqual([each["lacksVerdicts"] for each in series], [False, lacks])

    def test_a_rare_outcome_is_kept_however_brief(self):
        text = [mapped("load", n * 9, 5, outcome="ok") for n in range(70_000)]
        text.insert(9, mapped("load", 80, 1, outcome="refused"))
        lengths = Counter(length for _, _, length in bars_of(self.page(text, rules=MAPPED)))
        self.assertEqual(lengths[1], 1)
        self.assertLess(lengths[5], 70_000)

    def test_findings_that_are_not_listed_are_counted(self):
        rules = "rules:\n" + "".join(f"  r{n}: {{fail: duration > 1ms}}\n" for n in range(7))
        page = self.page([pair(n * 10, 5, "load") for n in range(130)], rules=rules)
        unlisted = [int(count) for count in re.findall(r">(\d+) more findings not listed", page)]
        self.assertEqual(unlisted, [30] * 6 + [129])

    def test_every_occurrence_of_a_large_cause_has_its_samples(self):
        trace = traces.Trace()
        chance = random.Random(1)
        helpers = traces.system("Foundation", *(f"step{n}" for n in range(40)))
        for n in range(40):
            stacks = [[*SORT, *chance.choices(helpers, k=60)] for _ in range(200)]
            trace.run(n * 1000, 200, *stacks)
            trace.interval("load", n * 1000, 200)
        trace.run(50_000, 150, SAVE)
        trace.interval("save", 50_000, 150)
        page = self.page("".join(trace.files().values()))
        data = data_of(page)

        def weight_ms(index):
            self.assertGreaterEqual(index, 0)
            profile = data["samples"]["profiles"][index]
            return sum(profile["stacks"][2::3] + profile["cutStacks"][2::3]) / 1e6

        self.assertEqual([weight_ms(each["samples"]) for each in data["causes"]], [8000, 150])
        items = {data["pins"][pin]["item"] for pin in data["causes"][0]["pins"]}
        self.assertEqual([weight_ms(data["items"][8 * item + 7]) for item in items], [200] * 40)
        self.assertLess(len(page), 4_000_000)

    def test_a_freeze_is_drawn_and_listed_among_many_names(self):
        text = [pair(n * 10, 5, f"name{n}") for n in range(310)]
        text += [pair(4000, 20, "zzz"), line(5000, "zzz", "begin"), line(45_000, "tap")]
        page = self.page(text)
        self.assertTrue(all(s["hasLane"] for s in data_of(page)["series"] if s["name"] == "zzz"))
        first_row = re.search(r'class="slowest">.*\n(.*)', page)[1]
        self.assertEqual(
            re.findall(r">([^<> ][^<>]*)<", first_row), ["zzz", "(open) for 40 s", "20 ms"]
        )

    def test_long_names_stay_apart_and_say_where_they_are_cut(self):
        names = [side + middle + side for side in ("a" * 500, "b" * 1000) for middle in "12"]
        page = self.page([mapped(name, 0, 5) for name in names], rules=MAPPED)
        shown = [series["name"] for series in data_of(page)["series"]]
        self.assertEqual(shown[:2], names[:2])
        self.assertEqual(len(set(shown)), 4)
        self.assertIn("... 1001 more bytes", shown[2])

    def test_an_empty_capture_does_not_look_healthy(self):
        self.assertIn('class="evidence incomplete"', self.page(""))
        self.assertIn('class="evidence"', self.page(pair(0, 5, "load")))
        self.assertIn('class="evidence unpaired"', self.page(line(0, "load", "begin")))

    def test_a_histogram_of_one_length_has_one_label(self):
        page = self.page([pair(0, 20, "load"), pair(50, 20, "load")])
        self.assertIn('<div class="axis"><span>20 ms each</span>', page)

    def test_hitches_have_a_headline_with_no_rules(self):
        trace = traces.Trace()
        trace.hitch(100, 50)
        page = self.page(trace.hitch_table(), "--span", "10s")
        self.assertRegex(page, 'class="headline">5 ms/s of hitches.*good')

    def test_redaction_covers_fields_and_messages(self):
        text = line(0, "load", "begin", "path=/a/Diary.md") + line(5, "load", "end", "for Alice")
        text += line(9, "tap", message="on Bob")
        for secret in ("Diary", "Alice", "Bob"):
            self.assertIn(secret, self.page(text))
            self.assertNotIn(secret, self.page(text, "--redact"))


class Driven(Pages):
    def view(self, browser):
        return browser.run("return timeline.dataset.view.split(' ').map(Number)")

    def point_at(self, browser, lane, ms, height=0.9, **more):
        """`height` counts down from the top of the lane."""
        first, last = self.view(browser)
        left, top, width, tall = browser.run(
            """const canvas = document.querySelectorAll(".lane canvas")[arguments[0] + 1];
            canvas.scrollIntoView({block: "nearest"});
            const box = canvas.getBoundingClientRect();
            return [box.left, box.top, box.width, box.height];""",
            lane,
        )
        x, y = left + width * (ms - first) / (last - first), top + tall * height
        browser.point(x, y, **more)
        return x, y

    def selection(self, browser):
        return browser.texts("#selection")[0]

    def choices(self, browser):
        return browser.run(
            "return [...document.querySelectorAll('.occurrences option')].map((each) => each.text)"
        )

    def test_from_a_finding_to_its_samples(self):
        page = self.page(drops(), rules=SLOW)
        self.assertNotRegex(page, r"https?:|src=|href=")
        browser = self.browse("page.html")
        (finding,) = browser.texts(".finding")
        for part in ("too slow", "duration > 100ms", "300 ms", "Writer.swift:40", "main thread"):
            self.assertIn(part, finding)
        self.assertLess(browser.run("return timeline.getBoundingClientRect().top"), 720)

        browser.press("Tab", "Tab")  # the first finding does not hold the keys
        self.assertEqual(browser.run("return document.activeElement.tagName"), "SUMMARY")
        browser.press("Shift+Tab", "Enter")
        self.assertEqual(browser.run("return document.activeElement.innerText"), "load  300 ms")
        self.assertEqual(self.view(browser)[0], 2000 - 300)
        shown = self.selection(browser)
        self.assertRegex(shown, r"card\s+large")
        self.assertIn("Its 300 samples", shown)
        self.assertIn("Writer.save()", browser.texts("#selection .stacks")[0])
        self.assertNotIn("Lane.sort()", shown)
        self.assertEqual(browser.texts(".neighbours button"), ["inner  30 ms"])
        browser.assert_accessible()
        browser.press("Tab", "Enter")
        self.assertEqual(browser.run("return document.activeElement.dataset.pin"), "0")

        browser.click("[data-cause='0']")
        self.assertIn("Its 450 samples", self.selection(browser))
        self.assertEqual(
            self.choices(browser),
            ["All 2", "1 of 2: 300 ms at 14:00:02.000", "2 of 2: 150 ms at 14:00:01.000"],
        )
        browser.assert_accessible()
        browser.click(".occurrences .previous")
        self.assertRegex(self.selection(browser), r"(?s)middling.*Its 150 samples")

        browser.click(".slowest tr:nth-child(2) button:last-of-type")
        self.assertRegex(self.selection(browser), r"(?s)small.*Its 20 samples.*Lane\.sort")

        browser.run("document.querySelector('.lanes').focus()")
        for key, title in [
            ("Right", "load  150 ms"),
            ("End", "load  300 ms"),
            ("Down", "after  50 ms"),
        ]:
            browser.press(key)
            self.assertEqual(browser.texts("#selection h2"), [title])
        self.assertIn("after", browser.texts("main > [role=status]")[0])

        self.spwatch("report", FIXTURES / "frozen" / "recording", "-o", "live.html", status=1)
        browser.open("live.html")
        browser.click(".to-sample")
        self.assertIn("BoardWriter.save()", browser.run("return document.activeElement.innerText"))
        browser.click(".lines .line:nth-child(2) button")  # an inconclusive sample
        self.assertEqual(
            browser.texts("#selection h2"), ["drop-release-pause  72 ms, outcome echo"]
        )
        browser.assert_accessible()

    def test_an_interval_outside_the_profile_is_not_called_idle(self):
        trace = traces.Trace()
        for start, length in ((1000, 150), (2000, 300)):
            trace.run(start, length, SAVE)
            trace.interval("load", start, length)
        trace.interval("load", 9000, 400)
        tables = [text for name, text in trace.files().items() if "toc" not in name]
        self.page("".join(tables), "--slow", "70ms")
        browser = self.browse("page.html")
        self.assertRegex(browser.texts(".finding")[0], "no known cause; .* look at Writer.save")
        self.assertRegex(self.selection(browser), r"(?s)^load  300 ms.*Its 300 samples")
        browser.click(".finding button")
        self.assertRegex(self.selection(browser), r"(?s)^load  400 ms.*profile does not cover")
        browser.click("[data-cause='0']")
        labels = [text.split(" at ")[0] for text in self.choices(browser)]
        self.assertEqual(labels, ["All 2", "1 of 2: 300 ms", "2 of 2: 150 ms"])

    def test_no_bar_that_did_not_pass_looks_healthy(self):
        text = [mapped(f"other{n}", 0, 50) for n in range(20)]
        text += [mapped("load", n * 10, 5, code=1) for n in range(1500)]
        text += [mapped("load", 15_000, 5), mapped("load", 15_010, 9, code=0)]
        text += [mapped("whole", 0, 16_000)]
        self.page(text, rules=MAPPED + "rules: {bad: {from: load, fail: code > 0}}")
        browser = self.browse("page.html")
        colours = browser.run("return new Capture(dataOf(capture)).drawn[0].items.map(barColour)")
        self.assertEqual(colours, ["fail"] * 1500 + ["unjudged", "bar"])
        self.assertNotIn("Not marked", browser.texts("#timeline")[0])
        browser.run("document.querySelector('.lanes').focus()")
        browser.press("End", "Left")
        self.assertRegex(self.selection(browser), r"UNKNOWN\s+bad could not judge it")
        browser.press("Left")
        self.assertRegex(self.selection(browser), r"FAIL\s+bad")
        self.assertRegex(browser.texts("main > [role=status]")[0], r"^FAIL\s+load")

        browser.click(".slowest button")
        browser.click("#selection summary")
        names = browser.texts(".neighbours li")
        self.assertRegex(names[0], r"^FAIL  load  5 ms.*the worst of 1,502$")
        self.assertEqual(len([name for name in names if name]), 21)
        browser.assert_accessible()

    def test_every_offender_of_a_group_is_marked_and_reached(self):
        text = [mapped("load", n * 100, 50 - n, code=int(n in (3, 7, 8))) for n in range(10)]
        rules = "rules: {bad: {from: load, fail: count(code > 0) > 0}}"
        self.page(text, rules=MAPPED + rules)
        browser = self.browse("page.html")
        colours = browser.run("return new Capture(dataOf(capture)).drawn[0].items.map(barColour)")
        self.assertEqual([n for n in range(10) if colours[n] == "fail"], [3, 7, 8])
        for length in (47, 43, 42, 47):
            self.assertRegex(self.selection(browser), rf"(?s)^load  {length} ms.*FAIL\s+bad: ")
            self.assertNotIn("no room", self.selection(browser))
            browser.click(".occurrences .next")

        rules = "rules: {each: {from: load, by: code, show: {n: count()}}}"
        self.page(text, rules=MAPPED + rules)
        browser.open("page.html")
        browser.click(".scroll tr:last-child button")
        self.assertRegex(self.selection(browser), r"(?s)^load  47 ms.*code\s+1")

    def test_an_export_with_no_clock_has_its_own_part_of_the_axis(self):
        trace = traces.Trace()
        trace.hitch(1250, 50)
        trace.hitch(4000, 20)
        self.page(
            [pair(0, 5, "load"), pair(3000, 5, "load")],
            self.write("hitches.xml", trace.hitch_table()),
            rules="rules: {late: {from: hitch, fail: duration > 30ms}}",
        )
        browser = self.browse("page.html")
        browser.click(".finding button")
        self.assertRegex(self.selection(browser), r"(?s)^hitch  50 ms.*\+1\.250s.*share no clock")
        self.point_at(browser, 0, self.view(browser)[0] + 125)
        self.assertRegex(browser.texts(".readout")[0], r"^FAIL  hitch  50 ms.*\+1\.250s")
        browser.run("document.querySelector('.lanes').focus()")
        browser.press("Down")
        self.assertIn("14:00:03.000", browser.texts("#selection .place")[0])

    def test_awkward_captures_read_well(self):
        day = 86_400_000
        text = [line(0, "load", "begin"), pair(100, 100, "load", "code=0", spid=2)]
        text += [line(1000, "load", "end", "code=1"), pair(2 * day, 5, "a\u202eb")]
        text += [pair(2 * day + 10, 1, "W" * 900)]
        text += [pair(2 * day + 20 + n, 1, f"name{n}") for n in range(20)]
        rules = "".join(f"  r{n}: {{from: load, fail: code > 0}}\n" for n in range(8))
        self.page(text, rules="rules:\n" + rules)
        browser = self.browse("page.html")
        self.assertEqual(
            browser.run(
                "const {scrollWidth, clientWidth} = document.documentElement; return scrollWidth - clientWidth"
            ),
            0,
        )
        self.assertIn(f"{EPOCH:%Y-%m-%d} 14:00:00.000", browser.texts(".finding button")[0])

        browser.click(".finding button")
        self.point_at(browser, 0, 150)
        self.assertIn("FAIL  load  1 s", browser.texts(".readout")[0])

        browser.run("scrollTo(0, 0); document.querySelector('.lanes').focus({preventScroll: true})")
        browser.press("Down", "Down")
        self.assertEqual(browser.texts("#selection h2"), ["a\\u202eb  5 ms"])
        later = EPOCH + timedelta(days=2)
        self.assertIn(f"{later:%Y-%m-%d} 14:00:00.000", browser.texts("#selection .place")[0])
        self.assertLess(browser.run("return selection.getBoundingClientRect().top"), 480)

    def test_a_count_in_a_thinned_lane_is_a_lower_bound(self):
        text = [mapped("tick", n, 1) for n in range(70_000)] + [mapped("whole", 0, 70_001)]
        self.page(text, rules=MAPPED)
        browser = self.browse("page.html")
        browser.click(".slowest button")
        self.assertIn("the longest of at least ", browser.texts(".neighbours li")[0])

    def test_the_timeline_tells_the_truth(self):
        long_name = "a name that goes on for more than 27 letters \U0001f40c "
        text = [
            line(0, "load", "begin"),
            pair(400, 200, "load", "outcome=failed", spid=2),
            pair(800, 0, "load", "outcome=ok", spid=3),
            line(1000, "load", "end", "outcome=ok"),
            pair(1500, 0, "load", "outcome=ok"),
            *(pair(1600, 0, long_name + end) for end in "12"),
            *(pair(1700, 0, "same", topic=topic) for topic in ("a.b:c", "d.e:f")),
            pair(2000, 0, NAME, f"key={NAME}"),
        ]
        self.page(text, rules="rules: {bad: {from: load, fail: outcome == 'failed'}}")
        browser = self.browse("page.html", dark=True)
        self.assertEqual(
            browser.texts(".lane .name span"),
            ["load", NAME, long_name + "1", long_name + "2", "same [a.b:c]", "same [d.e:f]"],
        )
        for ms, height, said in [
            (500, 0.9, "FAIL  load  200 ms, outcome failed  14:00:00.400  in.log:2"),
            (500, 0.25, "load  1 s, outcome ok  14:00:00.000  in.log:1"),
            (1500, 0.5, "load  <1 ms, outcome ok  14:00:01.500  in.log:7"),
            (1300, 0.5, "Click a bar"),
        ]:
            self.point_at(browser, 0, ms, height)
            self.assertIn(said, browser.texts(".readout")[0])

        def is_red(ms):
            first, last = self.view(browser)
            red, _, blue, _ = browser.run(
                """const canvas = document.querySelectorAll(".lane canvas")[1];
                const [x, y] = [canvas.width * arguments[0], canvas.height - 6];
                return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data];""",
                (ms - first) / (last - first),
            )
            return red > blue

        self.assertEqual([is_red(130), is_red(530)], [False, True])

        self.point_at(browser, 1, 2000, click=True)
        self.assertEqual(browser.texts("#selection h2"), [f"{NAME}  <1 ms"])
        self.assertEqual(browser.run("return document.images.length"), 0)

        whole = self.view(browser)
        browser.click(".zoom button")
        first, last = self.view(browser)
        x, y = self.point_at(browser, 0, (first + last) / 2)
        browser.point(x, y, drag_to=(x - 400, y))
        self.assertAlmostEqual(self.view(browser)[1], whole[1])
        browser.point(x, y, drag_to=(x + 100, y))
        self.assertLess(self.view(browser)[1], last)
        browser.assert_accessible()

        trace = traces.Trace()
        trace.hitch(1250, 50)
        trace.hitch(4000, 20)
        self.page(trace.hitch_table(), rules="rules: {late: {from: hitch, fail: duration > 30ms}}")
        browser.open("page.html")
        self.point_at(browser, 0, 1275)
        for selector in (".finding button", ".readout", "#selection .place"):
            self.assertIn("+1.250s", browser.texts(selector)[0])

        text = [pair(n * 10, 5, f"name{n}") for n in range(200)] + [pair(9000, 500, "load")]
        self.page(text, rules=SLOW)
        browser.open("page.html")
        self.assertEqual(browser.texts(".lane .name span")[0], "load")
        said = " ".join(browser.texts(".left-out"))
        self.assertIn("51 more lanes, with 51 records", said)
        self.assertIn("141 more histograms", said)


in_both_engines(Driven, globals())
