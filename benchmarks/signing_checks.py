"""False alarms of the checks before signing on real reports, and planted errors that they catch.

Errors are planted from the collection's MeSH codes and by swapping words, never by our labeller.
"""

import argparse
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import figures
from hrgr_core.datasets.collection import SPLITS, CollectionStudy
from hrgr_core.datasets.loading import read_collection
from hrgr_core.errors import HrgrError
from hrgr_core.nlp.languages import language
from hrgr_core.reports.checks import check_report
from hrgr_core.reports.omissions import empty_impression
from hrgr_core.reports.problems import Problem, ProblemKind

MAX_ALARMED, MAX_INCOMPLETE, MIN_CAUGHT = 0.03, 0.05, 0.95
DISAGREEMENTS = (ProblemKind.CONTRADICTION, ProblemKind.SIDE, ProblemKind.OMISSION)
GAPS = (ProblemKind.OMISSION, ProblemKind.UNANSWERED, ProblemKind.EMPTY_IMPRESSION)
Report = dict[str, str]

# By MeSH heading, ways to deny it.
DENIALS = {
    "cardiomegaly": ("The heart is normal in size.", "No cardiomegaly.", "Heart not enlarged."),
    "pleural effusion": ("No pleural effusion.", "There is no pneumothorax or effusion."),
    "pneumothorax": ("No pneumothorax.", "Pneumothorax is not seen."),
    "pulmonary edema": ("No pulmonary edema.", "Negative for edema."),
    "pulmonary atelectasis": ("No atelectasis.", "There is no evidence of atelectasis."),
    "consolidation": ("No focal consolidation.", "The lungs are clear."),
    "airspace disease": ("No focal airspace disease.", "The lungs are clear."),
    "nodule": ("No pulmonary nodules.", "No nodule or mass is seen."),
    "fractures, bone": ("No fracture.", "Fractures: none."),
    "hernia, hiatal": ("No hiatal hernia.",),
    "calcified granuloma": ("No calcified granulomas.",),
    "cicatrix": ("No scarring.",),
}
# By a word that a report coded as normal can only have used in a denial, ways to state it.
CLAIMS = {
    "effusion": ("There is a large left pleural effusion.", "Large right effusion."),
    "pneumothorax": ("There is a large right pneumothorax.", "Large pneumothorax on the left."),
    "consolidation": ("There is right lower lobe consolidation.", "Left basal consolidation."),
}
OMITTED = (
    "There is a 12 mm nodule in the left upper lobe.",
    "A moderate right effusion is present.",
    "The left seventh rib is fractured.",
    "A 4 cm mass lies at the right hilum.",
    "The nasogastric tube ends in the esophagus.",
)
# By words that a report would need in order to answer them, questions for its indication.
QUESTIONS = {
    "pneumothora|pleura": ("Rule out pneumothorax.", "Chest pain, ?PTX"),
    "fractur|bon[ey]|osseous|skelet|rib|spine": ("Fall. Rib fracture?", "Evaluate for fracture."),
    "catheter|line|tube|picc|tip|device": ("Central line placement.", "Check ETT position"),
}


def report_of(study: CollectionStudy) -> Report:
    return {
        "indication": study.indication,
        "findings": study.findings,
        "impression": study.impression,
    }


def with_sentence(study: CollectionStudy, sentences: tuple[str, ...], rng: random.Random) -> Report:
    report = report_of(study)
    report[rng.choice(("findings", "impression"))] += "\n" + rng.choice(sentences)
    return report


def planted_denials(study: CollectionStudy, rng: random.Random) -> Iterator[Report]:
    for heading, denials in DENIALS.items():
        # A borderline heart may rightly be called not enlarged.
        borderline = heading == "cardiomegaly" and "borderline" in study.code_terms
        if heading in study.code_terms and not borderline:
            yield with_sentence(study, denials, rng)


def planted_claims(study: CollectionStudy, rng: random.Random) -> Iterator[Report]:
    words = [word for word in CLAIMS if word in study.findings.lower()]
    if study.code_terms == {"normal"} and words:
        yield with_sentence(study, CLAIMS[rng.choice(words)], rng)


def swapped_sides(study: CollectionStudy, rng: random.Random) -> Iterator[Report]:
    """Where the impression names one side, and the findings and the codes name it too."""
    named = set(re.findall(r"\b(?:left|right)\b", study.impression.lower()))
    for side, opposite in (("left", "right"), ("right", "left")):
        if named == {side} and side in study.findings.lower() and side in study.code_terms:
            swapped = re.sub(rf"\b{side}\b", opposite, study.impression, flags=re.IGNORECASE)
            yield report_of(study) | {"impression": swapped}


def planted_omissions(study: CollectionStudy, rng: random.Random) -> Iterator[Report]:
    """A finding that matters is added to a normal report's findings, and not to its impression."""
    if study.code_terms == {"normal"} and study.findings and study.impression:
        yield report_of(study) | {"findings": f"{study.findings}\n{rng.choice(OMITTED)}"}


def planted_questions(study: CollectionStudy, rng: random.Random) -> Iterator[Report]:
    """The indication of a normal report asks about something that the report has no word for."""
    text = f"{study.findings} {study.impression}".lower()
    unmentioned = [each for words, each in QUESTIONS.items() if not re.search(words, text)]
    if study.code_terms == {"normal"} and unmentioned:
        question = rng.choice(rng.choice(unmentioned))
        yield report_of(study) | {"indication": f"{study.indication}\n{question}"}


def alarms(report: Report, *kinds: ProblemKind) -> list[Problem]:
    problems = [*check_report(report, language("en"), has_prior=True), *empty_impression(report)]
    return [problem for problem in problems if problem.kind in kinds]


def catches(study: CollectionStudy, planted: Report, kind: ProblemKind) -> bool:
    """An alarm that the untouched report raises as well does not count."""
    return len(alarms(planted, kind)) > len(alarms(report_of(study), kind))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("collection", type=Path, help="the IU collection's folder")
    parser.add_argument("--split", choices=SPLITS, default="test")
    parser.add_argument("--show", action="store_true", help="print each alarm and each miss")
    arguments = parser.parse_args()
    try:
        studies = read_collection(arguments.collection).split(arguments.split)
    except HrgrError as error:
        sys.exit(str(error))
    studies = [study for study in studies if study.findings or study.impression]

    measured = []
    for name, kinds, most in (
        ("Reports with an alarm, true or false", DISAGREEMENTS, MAX_ALARMED),
        ("Reports with an alarm for something missing", GAPS, MAX_INCOMPLETE),
    ):
        alarmed = 0
        for study in studies:
            problems = alarms(report := report_of(study), *kinds)
            alarmed += bool(problems)
            for p in problems if arguments.show else ():
                print(f"alarm {study.id}: “{report[p.section][p.start : p.end]}” {p.message}")
        share, note = alarmed / len(studies), f"{alarmed} of {len(studies)}"
        measured.append(figures.judged(name, f"{share:.1%}", f"< {most:.0%}", share < most, note))
    for name, plant, kind in (
        ("denials of a coded finding", planted_denials, ProblemKind.CONTRADICTION),
        ("findings added to a normal report", planted_claims, ProblemKind.CONTRADICTION),
        ("findings left out of the impression", planted_omissions, ProblemKind.OMISSION),
        ("questions that the report does not answer", planted_questions, ProblemKind.UNANSWERED),
        ("swapped sides", swapped_sides, ProblemKind.SIDE),
    ):
        rng = random.Random(0)
        planted = [(study, report) for study in studies for report in plant(study, rng)]
        missed = [(study, report) for study, report in planted if not catches(study, report, kind)]
        for study, report in missed if arguments.show else ():
            print(f"missed {study.id}: {report}")
        caught = len(planted) - len(missed)
        share, note = caught / len(planted), f"{caught} of {len(planted)}"
        target, is_met = f"> {MIN_CAUGHT:.0%}", share > MIN_CAUGHT
        measured.append(figures.judged(f"Caught: {name}", f"{share:.1%}", target, is_met, note))
    return figures.report(measured)


if __name__ == "__main__":
    sys.exit(main())
