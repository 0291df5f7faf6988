"""C-FIND, in the Study Root model."""

from collections.abc import Iterator
from itertools import islice

from pydicom.config import IGNORE
from pydicom.datadict import dictionary_VR
from pydicom.dataelem import DataElement
from pydicom.dataset import Dataset
from pynetdicom.association import Association

from hrgr_core.errors import HrgrError
from hrgr_core.exchange.network.calling import associated, status_code
from hrgr_core.exchange.network.cancellation import Cancellation
from hrgr_core.exchange.network.failures import RefusedError
from hrgr_core.exchange.network.peers import Peer, QueryCharacters, Station
from hrgr_core.exchange.network.search import FoundStudy, SearchResult, StudySearch
from hrgr_core.imaging.dicom.fields import Fields
from hrgr_core.imaging.dicom.text import display_name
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
    question = identifier(
        peer,
        "STUDY",
        PatientName=search.name_pattern,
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
    with associated(station, peer, [FIND], cancellation) as association:
        every = (
            _study(answer, fallback_encoding) for answer in answers(association, peer, question)
        )
        # Sifted here, since not every PACS matches on a list of modalities.
        wanted = (s for s in every if s.uid and (s.may_hold_films or not search.films_only))
        found = list(islice(wanted, MOST_ANSWERS + 1))
        if len(found) > MOST_ANSWERS:
            association.abort()  # Many a PACS ignores C-CANCEL.
    found.sort(key=lambda s: s.moment, reverse=True)
    return SearchResult(tuple(found[:MOST_ANSWERS]), is_cut_short=len(found) > MOST_ANSWERS)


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
