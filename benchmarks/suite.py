"""Every benchmark, with its command line and what it needs."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Inputs:
    work: Path
    iu: Path | None = None
    chinese: Path | None = None
    films: Path | None = None
    nih: Path | None = None
    masks: Path | None = None


@dataclass(frozen=True)
class Benchmark:
    module: str
    arguments: tuple[str, ...] = ()
    """In these, {work} is a folder of its own; the other names are those of the inputs."""
    variant: str = ""
    is_long: bool = False
    programs: tuple[str, ...] = ()
    needs_linux: bool = False
    shares_work_of: str = ""

    @property
    def name(self) -> str:
        return f"{self.module}:{self.variant}" if self.variant else self.module

    def skip_reason(self, inputs: Inputs) -> str:
        """Return why the benchmark cannot run here, or an empty string."""
        for name in ("iu", "chinese", "films", "nih", "masks"):
            option = "--data" if name == "iu" else f"--{name}"
            if getattr(inputs, name) is None and any(f"{{{name}}}" in a for a in self.arguments):
                return f"no data: give {option}"
        if lacking := [program for program in self.programs if not shutil.which(program)]:
            return f"no {lacking[0]} on the PATH"
        return "needs Linux" if self.needs_linux and sys.platform != "linux" else ""

    def command(self, inputs: Inputs) -> list[str]:
        places = vars(inputs) | {"work": inputs.work / (self.shares_work_of or self.module)}
        arguments = (argument.format_map(places) for argument in self.arguments)
        return [sys.executable, "-m", f"benchmarks.{self.module}", *arguments]


_WORK = ("--work", "{work}")
_CACHE = ("--cache", "{work}")

SUITE = (
    Benchmark("window_speed", needs_linux=True),
    Benchmark("hospital_size", _WORK, needs_linux=True),
    Benchmark("audit_trail"),
    Benchmark("viewer_speed"),
    Benchmark("editor_speed"),
    Benchmark("refusals", needs_linux=True),
    Benchmark("importing"),
    Benchmark("importing", ("--compressed", "--files", "50"), "compressed"),
    Benchmark("receiving", programs=("storescp", "storescu"), needs_linux=True),
    Benchmark("template_mining", ("{iu}",)),
    Benchmark("reward_speed", ("{iu}",)),
    Benchmark("model_speed", ("{iu}", "--only", "draft"), "draft", needs_linux=True),
    Benchmark("signing_checks", ("{iu}",)),
    Benchmark("hard_sentences"),
    Benchmark("grouping", ("{iu}",)),
    Benchmark("masking", ("{iu}",)),
    Benchmark("drift"),
    Benchmark("crashes", is_long=True, needs_linux=True),
    Benchmark("dictation", ("{iu}", "--only", "delay", "--sentences", "30", *_WORK), "delay", True),
    Benchmark(
        "dictation",
        ("{iu}", "--chinese", "{chinese}/cov-ctr/reports.csv", *_WORK),
        "quality",
        is_long=True,
        programs=("espeak-ng",),
    ),
    Benchmark("chinese_text", ("{chinese}",), is_long=True),
    Benchmark("worklist_speed", _WORK, is_long=True, shares_work_of="hospital_size"),
    Benchmark("model_speed", ("{iu}", "--only", "epochs", *_CACHE), "epochs", is_long=True),
    Benchmark("fine_tuning", ("{iu}", "speed", *_WORK), "speed", is_long=True),
    Benchmark("gpu_speed", is_long=True),
    Benchmark("ticked_findings", ("{iu}", *_CACHE), is_long=True),
    Benchmark("chinese_drafts", ("{iu}", *_CACHE), is_long=True),
    Benchmark("other_films", ("{films}",), is_long=True),
    Benchmark(
        "film_quality",
        ("--nih", "{nih}", "--iu", "{iu}", "--masks", "{masks}/films.csv", *_CACHE),
        is_long=True,
    ),
    Benchmark("report_quality", ("{iu}", *_CACHE), is_long=True),
    Benchmark("paper_table", ("{iu}", "{nih}", *_WORK), is_long=True),
    Benchmark(
        "fine_tuning",
        ("{iu}", "styles", "curve", "rounds", *_WORK),
        "quality",
        is_long=True,
    ),
    Benchmark("learning_to_see", ("{iu}", "{nih}", *_WORK), is_long=True),
    Benchmark("own_wording", ("{iu}", *_WORK), is_long=True),
    Benchmark("chinese_training", ("{chinese}/cov-ctr/reports.csv", *_WORK), is_long=True),
)
