"""C-FIND, in the Study Root model."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from pydicom.config import IGNORE
from pydicom.datadict import dictionary_VR
from pydicom.dataelem import DataElement
from pydicom.dataset import Dataset
from pynetdicom.association import Association

from hrgr_core.errors import HrgrError
from hrgr_core.imaging.dicom.fields import Fields
from hrgr_core.imaging.dicom.text import display_name
from hrgr_core.interop.network.calling import associated, status_code
from hrgr_core.interop.network.cancellation import Cancellation
from hrgr_core.interop.network.failures import PeerError, RefusedError
from hrgr_core.interop.network.peers import Peer, QueryCharacters, Station
from hrgr_core.interop.network.search import FoundStudy, SearchResult, StudySearch
from hrgr_core.translation import tr

FIND = "1.2.840.10008.5.1.4.1.2.2.1"
_PENDING = (0xFF00, 0xFF01)
MOST_ANSWERS = 500
_CHARACTER_SETS = {
    QueryCharacters.UTF8: "ISO_IR 192",
    QueryCharacters.GB18030: "GB18030",
    QueryCharacters.LATIN1: "ISO_IR 100",
}


def find_studies(
    station: Station,
    peer: Peer,
    search: StudySearch,
    cancellation: Cancellation,
    fallback_encoding: str | None = None,
) -> SearchResult:
    found: dict[tuple[str, str], FoundStudy] = {}

    def keep(study: FoundStudy) -> bool:
        # Sifted here, since not every PACS matches on a list of modalities.
        if study.uid and (study.may_hold_films or not search.films_only):
            found.setdefault((study.uid, study.patient_id), study)
        return len(found) > MOST_ANSWERS

    each_study(station, peer, search, cancellation, keep, fallback_encoding)
    newest = sorted(found.values(), key=lambda study: study.moment, reverse=True)
    return SearchResult(tuple(newest[:MOST_ANSWERS]), is_cut_short=len(found) > MOST_ANSWERS)


def each_study(
    station: Station,
    peer: Peer,
    search: StudySearch,
    cancellation: Cancellation,
    on_found: Callable[[FoundStudy], bool | None],
    fallback_encoding: str | None = None,
) -> None:
    """Hand over each answer as it comes, until there are no more or `on_found` returns true."""
    typed, *other_cases = search.name_patterns
    questions = [_question(peer, search, typed)]
    for pattern in other_cases:
        with suppress(HrgrError):  # The capital of ÿ is not in Latin-1.
            questions.append(_question(peer, search, pattern))
    with associated(station, peer, [FIND], cancellation) as association:
        for question in questions:
            for answer in answers(association, peer, question):
                if on_found(_study(answer, fallback_encoding)):
                    association.abort()  # Many a PACS ignores C-CANCEL.
                    return


def _question(peer: Peer, search: StudySearch, name_pattern: str) -> Dataset:
    return identifier(
        peer,
        "STUDY",
        PatientName=name_pattern,
        PatientID=search.patient_id,
        IssuerOfPatientID=search.issuer,
        AccessionNumber=search.accession,
        StudyInstanceUID=search.uid,
        StudyDate=search.date_range,
        PatientBirthDate="",
        PatientSex="",
        StudyTime="",
        StudyDescription="",
        ModalitiesInStudy="",
    )


def identifier(peer: Peer, level: str, **keys: str) -> Dataset:
    """An empty key asks for its value."""
    dataset, text = Dataset(), "".join(keys.values())
    try:
        text.encode(peer.query_characters)
    except UnicodeEncodeError:  # pydicom would write "?", which matches any character.
        words = tr("The search has characters that {} is not set up to be asked in.")
        raise HrgrError(words.format(peer.name)) from None
    if not text.isascii() or level == "STUDY":
        # Some answer in the character set of the question.
        dataset.SpecificCharacterSet = _CHARACTER_SETS[peer.query_characters]
    for keyword, value in {"QueryRetrieveLevel": level, **keys}.items():
        dataset.add(DataElement(keyword, dictionary_VR(keyword), value, validation_mode=IGNORE))
    return dataset


def answers(association: Association, peer: Peer, question: Dataset) -> Iterator[Dataset]:
    for status, answer in association.send_c_find(question, FIND):
        code = status_code(peer, status)
        if code not in (0, *_PENDING):
            raise RefusedError(tr("{} refused the search (status {:04X}).").format(peer.name, code))
        if answer is not None:
            yield answer
        elif code:  # Passed over, it would look as if the PACS had no such study.
            raise PeerError(tr("{} gave an answer that cannot be read.").format(peer.name))


def _study(answer: Dataset, fallback_encoding: str | None) -> FoundStudy:
    fields = Fields(answer, fallback_encoding)
    modalities = fields.text("ModalitiesInStudy").upper().split("\\")
    return FoundStudy(
        uid=fields.text("StudyInstanceUID"),
        patient_id=fields.text("PatientID"),
        issuer=fields.text("IssuerOfPatientID") if "IssuerOfPatientID" in answer else None,
        name=display_name(fields.text("PatientName")),
        birth_date=fields.day("PatientBirthDate"),
        sex=fields.text("PatientSex"),
        accession=fields.text("AccessionNumber"),
        performed_on=fields.day("StudyDate"),
        performed_at=fields.time_of_day("StudyTime"),
        description=fields.text("StudyDescription"),
        modalities=tuple(filter(None, map(str.strip, modalities))),
    )
