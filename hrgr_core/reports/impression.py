"""Suggesting an impression. It is made of the findings' own words, so it can state nothing new."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from hrgr_core.nlp.findings import (
    ABNORMALITIES,
    ANATOMY,
    COMPARISONS,
    DEGREES,
    FINDINGS,
    OUTSIDE_THE_CHEST,
    PLACES,
    QUALITIES,
    ROUTINELY_DESCRIBED,
    SIDES,
    concepts_naming,
    findings_named,
    importance,
)
from hrgr_core.nlp.headings import LABEL, headed_parts
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.nlp.normality import NEUTRAL, UNCHANGED, abnormal
from hrgr_core.nlp.statements import Assertion, Statement
from hrgr_core.reports.devices import device_named, is_misplaced
from hrgr_core.reports.rules import CRITICAL, UNLISTED, critical_in

_BORDERLINE = frozenset({"upper_normal", "lower_normal"})
_LONG_STANDING = frozenset({"old", "healed", "chronic"})
_RANK_OF_LONG_STANDING = FINDINGS.index("scarring")
_INCIDENTAL = frozenset(FINDINGS[_RANK_OF_LONG_STANDING:])
_HARMLESS = NEUTRAL | UNCHANGED | _LONG_STANDING | concepts_naming(_INCIDENTAL)
_HARMLESS |= {"minimal", "mild", "moderate", "small"}
# What the lexicon does not know may be grave, so it goes before the everyday findings.
_RANK_OF_UNKNOWN = FINDINGS.index("cardiomegaly") - 0.5
_MOST_BREAKS = 8
_REMARKS = ("advice", "told", "limitation")
_SIZE_MATTERS = frozenset({"pneumothorax", "mass", "nodule", "mediastinal_widening", "device"})
_PARTS = ANATOMY - ROUTINELY_DESCRIBED
_OF_A_FIGURE = NEUTRAL - SIDES | {"cm", "mm", "x", "about", "borderline"}
_NO_SUBJECT = QUALITIES | DEGREES | SIDES | {"prominent", "dilated", "satisfactory", "position"}


@dataclass(frozen=True)
class _Sentence:
    """A sentence of the findings, apart from the heading that it stands under."""

    body: str
    title: str = ""
    label: str = ""
    """The heading as it is written, if this is the first sentence under it."""

    @property
    def written(self) -> str:
        return self.label + self.body


_Passage = list[_Sentence]


def suggest_impression(findings_text: str, language: Language) -> str:
    """Return what matters in the findings, shortened, numbered and most important first.

    A single item has no number. Findings without any text give "".
    """
    passages = _passages(findings_text, language)
    items = _all_clear_for(passages, language)
    notable = _notable(passages, language, is_all_clear=bool(items))
    notable.sort(key=lambda passage: _rank_of_passage(passage, language))
    said: set[tuple[frozenset[Statement], ...]] = set()
    devices = [each for each in notable if "device" in _stated(each, language)]
    are_unchanged = len(devices) > 1 and all(_is_unchanged_device(p, language) for p in devices)
    devices_at = None
    for passage in notable:
        first = _without_heading(passage[0], language, is_shortened=True)
        sentences = [first, *(_without_heading(each, language) for each in passage[1:])]
        if (content := tuple(abnormal(each, language) for each in sentences)) in said:
            continue
        said.add(content)
        is_routine = _is_well_placed_device(passage, language)
        if is_routine and devices_at is not None:
            items[devices_at] = language.join([items[devices_at], *sentences])
        else:
            devices_at = len(items) if is_routine else devices_at
            items.append(language.join(sentences))
    if are_unchanged and devices_at is not None:
        items[devices_at] = language.phrasebook.wordings["devices_unchanged"]
    if len(items) > 1:
        numbered = language.phrasebook.wordings["numbered"]
        return "\n".join(numbered.format(number=n, item=each) for n, each in enumerate(items, 1))
    return language.join(items or (_without_heading(s, language) for p in passages for s in p))


def normal_impression(findings_text: str, language: Language) -> str:
    """Return the normal impression if every sentence of the findings is normal, or else ""."""
    passages = _passages(findings_text, language)
    if any(_is_abnormal(sentence, language) for passage in passages for sentence in passage):
        return ""
    return language.join(_all_clear_for(passages, language))


def _sentences(text: str, language: Language) -> Iterator[_Sentence]:
    """Yield the sentences with their headings, except for a "None." under "Other:"."""
    search, title, label, position = language.phrasebook.search, "", "", 0
    titles, heads_lines = {part.title for part in headed_parts(text)}, False
    for start, end in language.unit_spans(text):
        gap, body, position = text[position:start], text[start:end], end
        if gap.count("\n") > heads_lines and not label:
            title = ""
        match = LABEL.match(body)
        if match and _is_title(match["title"], language, is_listed=match["title"] in titles):
            title, label, body = match["title"].strip(), match[0], body[match.end() :]
            heads_lines = not body.partition("\n")[0].strip()
        if not (body := body.strip()):
            continue
        is_general = search("catch_all_heading", title) or _words(title, language) <= _PARTS
        if not (label and is_general and search("nothing", body)):
            yield _Sentence(body, title, label)
        label = ""


def _is_title(title: str, language: Language, *, is_listed: bool) -> bool:
    """Return whether the words before a colon are a heading, and not a finding or a remark.

    `is_listed` says that they begin a line of a headed report, whose headings may be any words.
    """
    concepts = frozenset(language.lexicon.concepts(title))
    if language.phrasebook.search("catch_all_heading", title):
        return True
    if findings_named(concepts) or concepts & ABNORMALITIES:
        return False
    if any(language.phrasebook.search(kind, title) for kind in _REMARKS):
        return False
    return is_listed or _words(title, language) <= NEUTRAL


def _passages(text: str, language: Language) -> list[_Passage]:
    """Group each sentence with those that go on about it, such as "It measures 8 mm."."""
    search = language.phrasebook.search
    passages: list[_Passage] = []
    last_notable: _Passage = []
    for sentence in _sentences(text, language):
        body = sentence.body
        if search("about_the_study", body):
            continue
        passage = passages[-1] if passages and _goes_on(passages[-1], sentence, language) else []
        if search("sums_up", body):
            passage = last_notable
        if not passage:
            passages.append(passage := [])
        # The passage's first sentence has already said where it is.
        passage.append(_Sentence(body) if passage and not sentence.label else sentence)
        if _is_abnormal(sentence, language):
            last_notable = passage
    return passages


def _goes_on(passage: _Passage, sentence: _Sentence, language: Language) -> bool:
    patterns = ["refers_back", *["about_a_device"] * ("device" in _stated(passage, language))]
    search = language.phrasebook.search
    return not sentence.label and any(search(each, sentence.body) for each in patterns)


def _notable(passages: list[_Passage], language: Language, *, is_all_clear: bool) -> list[_Passage]:
    """Return the abnormal passages, without the incidental ones if there is more to say."""
    found = [p for p in passages if any(_is_abnormal(sentence, language) for sentence in p)]
    found = _with_measurements_placed(found, language)
    # Advice may be about the sentence before it, however harmless that seems.
    important = [
        passage
        for passage, following in pairwise([*found, []])
        if not all(_can_be_left_out(sentence, language) for sentence in passage)
        or any(language.phrasebook.search("advice", each.body) for each in following[:1])
    ]
    return important if important or is_all_clear else found


def _with_measurements_placed(passages: list[_Passage], language: Language) -> list[_Passage]:
    """Join each sentence that only measures a stated finding to it, or drop it if size is no news.

    A figure with a caveat, such as the view that magnifies the heart, stays with its caveat.
    """
    search, kept = language.phrasebook.search, []
    described = [p for p in passages if not search("measurement", p[0].body)]
    for passage in passages:
        body, stated = passage[0].body, _stated(passage, language)
        measures = stated and search("measurement", body) and not passage[1:]
        owners = [p for p in described if stated <= _stated(p, language)] if measures else []
        if len(owners) != 1:
            kept.append(passage)
        elif stated & _SIZE_MATTERS or _says_more(body, owners[0], language):
            owners[0].append(_Sentence(body))
    return kept


def _says_more(measurement: str, passage: _Passage, language: Language) -> bool:
    """Return whether a measurement has a caveat, or any word that the passage lacks."""
    said = _OF_A_FIGURE.union(*(_words(each.written, language) for each in passage))
    is_more = any(not word[0].isdigit() for word in _words(measurement, language) - said)
    return is_more or bool(language.phrasebook.search("caveat", measurement))


def _can_be_left_out(sentence: _Sentence, language: Language) -> bool:
    """Return whether it is normal or incidental. That something has gone is news."""
    if not _is_abnormal(sentence, language):
        return True
    is_news = "gone" in _words(sentence.written, language)
    return not is_news and _is_incidental_sentence(sentence.written, language)


def _is_abnormal(sentence: _Sentence, language: Language) -> bool:
    """Return whether it may be abnormal. A heading in unknown words does not make it so."""
    if sentence.label and not language.phrasebook.search("nothing", sentence.body):
        is_normal_alone = not abnormal(sentence.body, language)
        if is_normal_alone and _words(sentence.written, language).isdisjoint(COMPARISONS):
            return False
    is_normal_ratio = language.phrasebook.search("ratio", sentence.body) and not (
        language.parse(sentence.body).stated or language.phrasebook.remove("ratio", sentence.body)
    )
    if is_normal_ratio and "normal" in _words(sentence.body, language):
        return False
    return bool(abnormal(sentence.written, language))


def _is_well_placed_device(passage: _Passage, language: Language) -> bool:
    is_device = _stated(passage, language) == {"device"}
    return is_device and _rank_of_passage(passage, language) == FINDINGS.index("device")


def _is_unchanged_device(passage: _Passage, language: Language) -> bool:
    """Return whether it says only that a device is unchanged, in the words of a good position."""
    words = _words(passage[0].body, language)
    device = device_named(words)
    if passage[1:] or device is None or "stable" not in words:
        return False
    usual = (device.sentence("left", each, language) for each in device.positions)
    good = (_words(each, language) for each in usual if not is_misplaced(language.parse(each)))
    known = NEUTRAL | UNCHANGED | SIDES | {"jugular", "subclavian"}
    return _is_well_placed_device(passage, language) and any(words <= known | g for g in good)


def _without_heading(sentence: _Sentence, language: Language, *, is_shortened: bool = False) -> str:
    """Return the sentence as it can stand alone, with its heading's words only if it needs them."""
    own = language_of(sentence.written, language)
    body = _shortened(sentence.body, own) if is_shortened else own.normalise(sentence.body)
    if not sentence.title:
        return body
    title, words = _words(sentence.title, own), _words(body, own)
    stated = own.parse(sentence.written).stated
    is_placed_by_title = any(
        title & places and not words & places for places in (SIDES, PLACES, OUTSIDE_THE_CHEST)
    )
    has_subject = own.parse(body).mentions or words & ANATOMY
    is_remark = any(own.phrasebook.search(kind, body) for kind in _REMARKS)
    is_general = own.phrasebook.search("catch_all_heading", sentence.title)
    is_enough = has_subject or is_remark or is_general
    is_bare = bool(sentence.label) and words <= _NO_SUBJECT and not _names_heading(sentence, own)
    if is_enough and not (is_bare or is_placed_by_title) and stated <= own.parse(body).stated:
        return body
    if not (sentence.label or is_placed_by_title):
        return body
    wording = own.phrasebook.wordings["heading_as_subject" if is_bare else "heading_as_place"]
    start = body[:1].lower() if is_bare else body[:1]
    reworded = own.normalise(
        wording.format(heading=sentence.title.lower(), sentence=start + body[1:].rstrip(".。"))
    )
    is_faithful = own.parse(reworded).stated == stated
    return reworded if is_faithful else own.normalise(sentence.written)


def _names_heading(sentence: _Sentence, language: Language) -> bool:
    """Return whether the sentence has its heading's organ, as "Low lung volumes." has "Lungs"."""
    words = language.tokenise(sentence.title.lower())
    organs = (each for each in words if ANATOMY.intersection(language.lexicon.concepts(each)))
    return any(organ.removesuffix("s") in sentence.body.lower() for organ in organs)


def _stated(passage: _Passage, language: Language) -> frozenset[str]:
    return frozenset().union(*(language.parse(each.written).stated for each in passage))


def _words(text: str, language: Language) -> frozenset[str]:
    return frozenset().union(*(each.concepts for each in language.parse(text).meaning))


def _all_clear_for(passages: list[_Passage], language: Language) -> list[str]:
    """Return the normal impression as an item, if nothing in the findings stands against it."""
    sentences = [sentence for passage in passages for sentence in passage]
    if any(
        _is_abnormal(each, language) and not _is_incidental_sentence(each.written, language)
        for each in sentences
    ):
        return []
    # Under "Left lung:", a second sentence clears the left lung alone.
    placed = [_without_heading(each, language) for each in sentences if not each.label]
    written = [each.written for each in sentences if each.label]
    return _all_clear([language.parse(each) for each in (*placed, *written)], language)


def _all_clear(parses: Sequence[ParsedSentence], language: Language) -> list[str]:
    """Return the normal impression for the organs described, if the findings clear both lungs."""
    cleared: set[str] = set()
    for parsed in parses:
        words = frozenset().union(*(statement.concepts for statement in parsed.meaning))
        if "opacity" in parsed.assumed_absent and words.isdisjoint(PLACES - SIDES | {"gone"}):
            cleared |= words & {"left", "right"} or {"left", "right"}
    if len(cleared) < 2:
        return []
    with_heart = any(s.concepts & {"heart", "chest"} for r in parses for s in r.meaning)
    return [language.phrasebook.wordings["normal_impression" if with_heart else "normal_lungs"]]


def _shortened(sentence: str, language: Language) -> str:
    """Return the shortest run of clauses that says the same about what is abnormal."""
    sentence = " ".join(sentence.split())
    parsed, content = language.parse(sentence), abnormal(sentence, language)
    breaks = language.phrasebook.spans("clause_break", sentence)[:_MOST_BREAKS]
    starts, ends = [0, *(end for _, end in breaks)], [*(start for start, _ in breaks), None]
    cuts = [sentence[start:end] for index, start in enumerate(starts) for end in ends[index:]]

    def is_faithful(cut: str) -> bool:
        return abnormal(cut, language) == content and language.parse(cut).denied <= parsed.denied

    # Only what is normal is cut away, since a clause of mere filler words may still be needed;
    # and only around a known finding: "the azygos vein and heart are normal" must keep its verb.
    if not parsed.stated or len(content) == len(parsed.meaning):
        cuts = [sentence]
    cuts = [cut for cut in cuts if cut == sentence or not _words(cut, language) <= _NO_SUBJECT]
    shortest = min(filter(is_faithful, cuts), key=len)
    bare = language.phrasebook.remove("padding", shortest)
    shortest = bare if is_faithful(bare) else shortest
    bare = language.phrasebook.remove("trailing_ratio", shortest)
    if "cardiomegaly" in language.parse(bare).stated:
        shortest = bare
    return language.normalise(shortest)


def _is_incidental_sentence(sentence: str, language: Language) -> bool:
    """Return whether every word of it is known to leave room for "no acute abnormality"."""
    return all(_is_incidental(statement, language) for statement in abnormal(sentence, language))


def _is_incidental(statement: Statement, language: Language) -> bool:
    words = statement.concepts
    if statement.status != Assertion.PRESENT:
        return statement.status == Assertion.ABSENT and "gone" in words
    if findings := findings_named(words):
        return findings <= _INCIDENTAL and words - language.phrasebook.ordinary_words <= _HARMLESS
    return bool(words & _BORDERLINE) and words <= _BORDERLINE | NEUTRAL | UNCHANGED


def _rank_of_passage(passage: _Passage, language: Language) -> float:
    """Return the rank of its gravest sentence, or of all together: "A nodule. It has grown."."""
    texts = [each.written for each in passage]
    return min(_rank(text, language) for text in {*texts, language.join(texts)})


def _rank(sentence: str, language: Language) -> float:
    """Return a sentence's place in the impression. The lower, the more important."""
    parsed = language.parse(sentence)
    if names := critical_in(parsed):
        first = min(map(list(CRITICAL).index, names))
        return first / len(CRITICAL) - 1
    ranks: list[float] = [
        max(importance(m.finding), _RANK_OF_LONG_STANDING * bool(m.concepts & _LONG_STANDING))
        # A small effusion goes after a nodule.
        + 1.5 * (m.finding == "effusion" and not m.concepts.isdisjoint({"small", "minimal"}))
        for m in parsed.mentions
        if m.status != Assertion.ABSENT
    ]
    words = frozenset().union(*(statement.concepts for statement in abnormal(sentence, language)))
    if words & UNLISTED and words.isdisjoint({"gone", "hypothetical"}):
        ranks.append(_RANK_OF_UNKNOWN)
    if ranks:
        return min(ranks)
    if any(language.phrasebook.search(kind, sentence) for kind in _REMARKS):
        return len(FINDINGS) + 1
    if words <= _BORDERLINE | NEUTRAL | COMPARISONS:
        return len(FINDINGS)
    is_minor = words & (_LONG_STANDING | ROUTINELY_DESCRIBED | {"gone"})
    return _RANK_OF_LONG_STANDING if is_minor else _RANK_OF_UNKNOWN
