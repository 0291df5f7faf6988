import sys
from pathlib import Path

import benchmarks
from benchmarks.__main__ import figures_of, main
from benchmarks.figures import Verdict, amount, at_least, at_most
from benchmarks.suite import SUITE, Benchmark

NO_FIGURES = {"sentence_pairs", "window_probe", "window_day", "hospital_probe"}
"""They can be run, and are tools of other benchmarks."""
START = "import sys; from benchmarks.figures import *\n"


class Script(Benchmark):
    def command(self, inputs):
        return [sys.executable, "-c", START + self.arguments[0]]


def verdicts(code):
    return [each.verdict for each in figures_of([sys.executable, "-c", START + code])]


def test_every_benchmark_is_in_the_suite():
    folder = Path(benchmarks.__file__).parent
    sources = {each: each.read_text(encoding="utf-8") for each in folder.glob("[!_]*.py")}
    runnable = {each.stem for each, source in sources.items() if "__main__" in source}
    runnable |= {each.parent.name for each in folder.glob("*/__main__.py")}
    assert runnable - NO_FIGURES == {each.module for each in SUITE}
    assert len({each.name for each in SUITE}) == len(SUITE)


def test_a_figure_is_judged_before_it_is_rounded():
    assert at_most("", 200, 200).verdict is at_least("", 20, 20).verdict is Verdict.MET
    assert at_most("", 200.1, 200).verdict is at_least("", 19.99, 20).verdict is Verdict.MISSED
    assert at_most("", float("nan"), 1).verdict is Verdict.MISSED
    assert [amount(1234.5, "ms"), amount(0.98765), amount(0)] == ["1,234 ms", "0.988", "0"]


def test_a_crash_is_told_from_a_miss_and_keeps_the_figures_before_it():
    assert verdicts("sys.exit(report([at_most('a', 2, 1)]))") == [Verdict.MISSED]
    midway = "report(at_most('a', 1 / n, 1) for n in (1, 0))"
    assert verdicts(midway) == [Verdict.MET, Verdict.CRASHED]
    assert verdicts("report([at_most('a', 0, 1)]); sys.exit(3)") == [Verdict.MET, Verdict.CRASHED]
    assert verdicts("pass") == [Verdict.CRASHED]


def test_the_table_has_each_figure_and_why_the_others_were_not_measured(tmp_path, capsys):
    suite = [
        Script("quick", ("sys.exit(report([at_most('Launch', 1.2, 2, 's')]))",)),
        Script("slow", ("sys.exit(report([at_most('Epoch', 4, 3)]))",), is_long=True),
        Benchmark("hungry", ("{iu}",)),
        Benchmark("outside", programs=("no-such-program",)),
    ]
    assert main(["--work", str(tmp_path)], suite) == 0
    table = (tmp_path / "figures.md").read_text(encoding="utf-8")
    assert table in capsys.readouterr().out
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:6]]
    assert rows[0] == ["quick", "Launch", "1.2 s", "<= 2 s", "met", ""]
    assert [row[4:] for row in rows[1:]] == [
        ["not measured", "long: give --long"],
        ["not measured", "no data: give --data"],
        ["not measured", "no no-such-program on the PATH"],
    ]
    assert main(["--work", str(tmp_path), "--only", "slow"], suite) == 1
    assert main(["--work", str(tmp_path), "--long", "--skip", "slow", "quick"], suite) == 0
