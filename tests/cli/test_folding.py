"""[c] and [d] in a rule. tests/unit/expr.c has each operator."""
from support import Case, line, rule

RULES = "rules: {who: {from: login, fail: \"user BEGINSWITH[%s] '%s'\"}}"


class Folding(Case):
    def failures(self, flags, wanted, *users):
        log = [line(ms, "login", message=f"user={user}") for ms, user in enumerate(users)]
        report = self.report(rules=RULES % (flags, wanted), stdin=log, status=1)
        return rule(report, "who")["counts"]["fail"]

    def test_composed_and_decomposed_names_both_fail(self):
        self.assertEqual(self.failures("cd", "stefan", "\u0218tefan", "S\u0326tefan", "Stan"), 2)

    def test_a_million_marks_out_of_order_do_not_stall_it(self):
        self.assertEqual(self.failures("c", "ann", "Anne" + "\u0302\u0323" * 500_000), 1)
