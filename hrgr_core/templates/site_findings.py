"""Defining a site's own finding, and the template that states it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from hrgr_core.errors import HrgrError
from hrgr_core.names import finding_label, join_list
from hrgr_core.nlp.finding_words import letters, spellings
from hrgr_core.nlp.findings import (
    ANATOMY,
    CARRIERS,
    CIRCUMSTANCES,
    COMPARISONS,
    DEGREES,
    FINDINGS,
    NORMAL_QUALITIES,
    OUTSIDE_THE_CHEST,
    PLACES,
    QUALIFIERS,
    SITE_ANATOMY,
    SiteFinding,
    site_findings,
    trying_site_findings,
)
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages, language_of
from hrgr_core.nlp.lexicon import CUES
from hrgr_core.nlp.statements import Assertion
from hrgr_core.templates.library import (
    FINDING_ID_PREFIX,
    Template,
    TemplateLibrary,
    stock_templates,
)
from hrgr_core.templates.wordings import clean_wording, field_expansions, quoted, without_fields
from hrgr_core.translation import tr

MAX_NAME_LENGTH = 40
_MAX_WORDS = 30
_MAX_SENTENCE_LENGTH = 300
_NAME = re.compile(r"[^\W_][\w '’/()（）-]*")
_EVERYDAY = ANATOMY | PLACES | DEGREES | QUALIFIERS | NORMAL_QUALITIES | COMPARISONS
_EVERYDAY |= CARRIERS | CIRCUMSTANCES | {"abnormality"}
_SIDES_AND_ZONES = ("left", "right", "bilateral", "upper", "middle", "lower")


def define_finding(
    name: str,
    sentences: Sequence[str],
    words: Sequence[str] = (),
    anatomy: str = "",
    *,
    others: Sequence[SiteFinding] = (),
    key: str = "",
) -> SiteFinding:
    """Return a finding that the labeller can tell from all others, or raise HrgrError.

    There is at most one sentence for each language. `anatomy` is by default what the sentences
    are about. `others` are the site's other findings, and `key` is that of a finding being edited.
    """
    name = _clean_name(name)
    extra = (_clean_name(word) for word in words if word.strip())
    distinct = {word.casefold(): word for word in extra if word.casefold() != name.casefold()}
    if len(distinct) > _MAX_WORDS:
        raise HrgrError(tr("A finding can have {} words at most.").format(_MAX_WORDS))
    written = _sentences_by_language(sentences)
    if anatomy and anatomy not in SITE_ANATOMY:
        message = tr("There is no anatomy {!r}; choose from: {}.")
        raise HrgrError(message.format(anatomy, ", ".join(SITE_ANATOMY)))
    finding = SiteFinding(
        key or finding_key(name), name, written, tuple(distinct.values()), anatomy or "lungs"
    )
    check_finding(finding, others)
    with trying_site_findings([finding]):
        with_fields = {
            each.code: _with_place_fields(written[each.code], each)
            for each in all_languages()
            if each.code in written
        }
        return replace(finding, sentences=with_fields, anatomy=anatomy or _anatomy_of(finding))


def finding_key(name: str) -> str:
    """Return the key that a new finding of this name gets."""
    return "_".join(re.findall(r"[^\W_]+", name.casefold()))


def check_finding(finding: SiteFinding, others: Sequence[SiteFinding]) -> None:
    """Raise HrgrError if a word of the finding is taken, or if a sentence does not state it."""
    if finding.key in FINDINGS:
        raise _taken(finding.name, finding.key)
    in_use = [other for other in others if not other.retired and other.key != finding.key]
    with trying_site_findings(()):
        for word in finding.all_words:
            _check_word(word, in_use)
    with trying_site_findings([*in_use, replace(finding, retired=False)]):
        for language in all_languages():
            if sentence := finding.sentences.get(language.code):
                _check_sentence(sentence, finding, language)
            for stock in stock_templates(language):
                parsed = language.parse(stock.text)
                if parsed.stated == {finding.key}:
                    message = tr("With these words, {} would state the finding; choose others.")
                    raise HrgrError(message.format(quoted(stock.text)))


def sentence_in(finding: SiteFinding, language: Language) -> str:
    """Return the wording that states the finding: the site's, or else one made from its name."""
    return finding.sentences.get(language.code) or suggested_sentence(
        language.name_of(finding), finding.anatomy, language
    )


def suggested_sentence(name: str, anatomy: str, language: Language) -> str:
    """Return a wording that states a finding of this name. In the lungs it has a side and zone."""
    form = "site_finding_in_lung" if anatomy == "lungs" else "site_finding"
    return language.normalise(language.phrasebook.wordings[form].format(name=name))


def with_site_templates(library: TemplateLibrary) -> TemplateLibrary:
    """Return the library with the template of each site finding, as it is now defined."""
    if not (findings := site_findings()):
        return library
    language, own = library.language, []
    for finding in findings:
        id_ = FINDING_ID_PREFIX + finding.key
        learned = library.get(id_)
        own.append(
            Template(
                id_,
                sentence_in(finding, language),
                finding.anatomy,
                frequency=learned.frequency if learned else 0,
                retired=finding.retired,
                language=language.code,
            )
        )
    return TemplateLibrary([*library, *own], language, library.anatomy_order)


def _clean_name(text: str) -> str:
    name = " ".join(text.split())
    if not _NAME.fullmatch(name) or not any(map(str.isalpha, name)):
        message = tr("{} cannot name a finding; use letters, digits, spaces and hyphens.")
        raise HrgrError(message.format(quoted(name)) if name else tr("A finding needs a name."))
    if len(name) > MAX_NAME_LENGTH:
        message = tr("{} is too long; a name or a word can have {} characters at most.")
        raise HrgrError(message.format(quoted(name), MAX_NAME_LENGTH))
    return name


def _sentences_by_language(sentences: Iterable[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in filter(str.strip, sentences):
        wording = clean_wording(" ".join(text.split()))
        plain = without_fields(wording)[0]
        language = language_of(plain)
        if len(language.sentences(plain)) > 1 or len(wording) > _MAX_SENTENCE_LENGTH:
            raise HrgrError(tr("{} is more than one short sentence.").format(quoted(wording)))
        if language.code in found:
            raise HrgrError(tr("A finding has one sentence in each language."))
        found[language.code] = language.normalise(wording)
    if not found:
        raise HrgrError(tr("A finding needs a sentence that states it."))
    return found


def _with_place_fields(wording: str, language: Language) -> str:
    """Turn a side or a zone that was typed as a word into a field, for the image to fill."""

    def is_place(choice: str) -> bool:
        return any(each in _SIDES_AND_ZONES for each in language.lexicon.concepts(choice))

    masked = re.sub(r"\[[^\[\]]*\]", lambda field: "_" * len(field[0]), wording)
    for start, end, choices in reversed(language.choice_words(masked)):
        if all(map(is_place, choices)):
            wording = f"{wording[:start]}[{'|'.join(choices)}]{wording[end:]}"
    return wording


def _check_word(word: str, others: Sequence[SiteFinding]) -> None:
    language = language_of(word)
    spelt = spellings(language.lexicon.stems(word))
    for other in others:
        if any(letters(language.lexicon.stems(each)) in spelt for each in other.all_words):
            raise HrgrError(
                tr("{} already means the finding {}.").format(quoted(word), quoted(other.name))
            )
    concepts = frozenset(language.lexicon.concepts(word)) - CUES
    for key in FINDINGS:
        names = (key.replace("_", " "), language.finding_name(key))
        if concepts and any(concepts == {*language.lexicon.concepts(n)} - CUES for n in names):
            raise _taken(word, key)
    if len(concepts) < 2 and concepts <= _EVERYDAY:
        message = tr("{} is an everyday word of reports, so it cannot stand for a finding.")
        raise HrgrError(message.format(quoted(word)))


def _taken(word: str, key: str) -> HrgrError:
    message = tr("{} already means the built-in finding {}.")
    return HrgrError(message.format(quoted(word), quoted(finding_label(key))))


def _check_sentence(wording: str, finding: SiteFinding, language: Language) -> None:
    for sentence in field_expansions(wording):
        parsed = language.parse(sentence)
        own = [each for each in parsed.mentions if each.finding == finding.key]
        if not own:
            message = tr("The sentence {} must hold the finding's name or one of its words: {}.")
            raise HrgrError(message.format(quoted(wording), join_list(finding.all_words)))
        if any(each.status != Assertion.PRESENT for each in own) or parsed.compares:
            message = tr("The sentence {} must say plainly that the finding is there.")
            raise HrgrError(message.format(quoted(wording)))
        said_with = {each.concepts for each in own}
        if other := next((m for m in parsed.mentions if m.concepts not in said_with), None):
            message = tr("The sentence {} also speaks of {}; leave that out.")
            raise HrgrError(message.format(quoted(wording), quoted(finding_label(other.finding))))


def _anatomy_of(finding: SiteFinding) -> str:
    """Return the anatomy that the finding's sentences name, or else the lungs."""
    for language in all_languages():
        if not (wording := finding.sentences.get(language.code)):
            continue
        parsed = language.parse(without_fields(wording)[0])
        stock = TemplateLibrary(stock_templates(language), language)
        for broader in parsed.stated - {finding.key}:
            if template := stock.template_for(broader):
                return template.anatomy
        concepts = frozenset().union(*(each.concepts for each in parsed.statements))
        if concepts & OUTSIDE_THE_CHEST:
            return "bones"
        for anatomy, parts in SITE_ANATOMY.items():
            if concepts & parts:
                return anatomy
    return "lungs"
