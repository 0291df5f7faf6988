"""One signed study as the rows and files of a research export."""

import json
from collections.abc import Sequence

from hrgr_app.services.correcting.as_filed import picture_as_filed
from hrgr_app.services.export.releasing import Export, Format, release
from hrgr_app.services.settings import fallback_encoding
from hrgr_app.services.stored_images import read_stored_image
from hrgr_app.services.workspace import Workspace
from hrgr_core.annotations.measurements import measure
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.dicom.text import display_name
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.views import View
from hrgr_core.interop.dicom.originals import read_originals
from hrgr_core.interop.passages import plain
from hrgr_core.interop.record import OutgoingReport
from hrgr_core.interop.research.free_text import Scrubber
from hrgr_core.interop.research.images import StandIn, dicom_copy, picture_copy
from hrgr_core.interop.research.pseudonyms import Pseudonyms, shifted
from hrgr_core.masking.allowlist import Allowlist
from hrgr_core.provenance import SourcedText
from hrgr_core.translation import tr
from hrgr_db import annotations, corrections, drafts, exports, reports
from hrgr_db.annotations import StoredAnnotation
from hrgr_db.records import Image, Study, ViewBasis

_SECTIONS = ("findings", "impression", "indication", "technique", "comparison")


class ResearchStudy:
    """Whole or not at all: a report without one of its views would teach a model to guess."""

    def __init__(
        self,
        workspace: Workspace,
        study: Study,
        pseudonyms: Pseudonyms,
        allowlist: Allowlist,
        readers: Sequence[str],
    ) -> None:
        with workspace.db.read() as tx:
            signed = reports.signed(tx, study.id)
            if corrections.signed_under(tx, study):
                # Its text may hold the other's referrer, order and dates, which no scrubber knows.
                raise HrgrError(tr("Its report was signed under another identity."))
            if signed is None:
                raise HrgrError(tr("Its report is not signed."))
            draft = drafts.get(tx, signed[0].draft_id).draft if signed[0].draft_id else None
            reported = exports.reported_images(tx, study.id)
            marks = annotations.of_study(tx, study.id)
            self._moves = corrections.moves(tx, study.id)
        if not reported:
            raise HrgrError(tr("It has no image."))
        self._workspace, self._pseudonyms, self._filed = workspace, pseudonyms, study
        self._study = pseudonyms.name("S", study.id)
        self._patient = pseudonyms.name("P", study.patient.id)
        self._shift = pseudonyms.shift(study.patient.id)
        self._performed_on = shifted(study.exam.performed_on, self._shift)
        self.files: dict[str, bytes] = {}
        """By their paths within the export."""
        headers = [self._copy(image) for image in reported]
        report = release(workspace, Export(study.id, Format.RESEARCH))
        told = [signed[0].told.person] if signed[0].told else []
        self._scrub = self._scrubber(allowlist, report, reported, headers, [*readers, *told])
        sections = {each.kind: each.text for each in report.sections}
        self.report = {
            "study": self._study,
            "patient": self._patient,
            "images": ";".join(self.files),
            **{kind: self._scrub(sections.get(kind, "")) for kind in _SECTIONS},
            "addenda": self._scrub("\n\n".join(each.text for each in report.addenda)),
            "draft": self._scrub(SourcedText.from_draft(draft).text) if draft else "",
            "model": draft.model if draft else "",
            "language": report.language,
            "views": ";".join(image.instance.view for image in reported),
            "study_date": str(self._performed_on or ""),
            "signer": self._reader(report.signer),
        }
        self.annotations = [
            self._annotation(mark, name, header, image.instance.view)
            for image, name, header in zip(reported, self.files, headers, strict=True)
            for mark in marks
            if mark.annotation.image_id == image.id
        ]

    def _copy(self, image: Image) -> ImageHeader:
        workspace, uid = self._workspace, self._pseudonyms.uid
        picture = read_stored_image(workspace, image, fallback_encoding(workspace))
        header = picture_as_filed(picture, self._filed).header
        stem = f"images/{self._study}-{len(self.files) + 1}"
        if not header.is_dicom:
            self.files[f"{stem}.png"] = picture_copy(picture)
            return picture.header
        is_guess = image.instance.view_basis is ViewBasis.GUESS
        stand_in = StandIn(
            patient=self._patient,
            study_uid=uid(self._study),
            series_uid=uid(self._study, header.series_uid),
            instance_uid=uid(self._study, image.id),
            performed_on=self._performed_on,
            view=View.UNKNOWN if is_guess else image.instance.view,
        )
        self.files[f"{stem}.dcm"] = dicom_copy(workspace.image_file(image), header, stand_in)
        return picture.header

    def _scrubber(
        self,
        allowlist: Allowlist,
        report: OutgoingReport,
        images: Sequence[Image],
        headers: Sequence[ImageHeader],
        people: Sequence[str],
    ) -> Scrubber:
        workspace = self._workspace
        originals = read_originals(map(workspace.image_file, images), fallback_encoding(workspace))
        # A collection's DICOM files may name a patient whom its table does not.
        names = [report.patient.name, *(each.patient_name for each in headers), *people]
        names += [display_name(each.referrer) for each in originals]
        names += [former.identity.name for former in self._moves]
        return Scrubber(
            allowlist,
            self._shift,
            names=names,
            institutions=[report.site.name, *(each.institution for each in originals)],
            birth_date=report.patient.birth_date,
            performed_on=report.study.performed_on,
        )

    def _annotation(
        self, stored: StoredAnnotation, file: str, header: ImageHeader, view: View
    ) -> dict[str, str]:
        mark = stored.annotation
        measurement = measure(mark, header, view)
        return {
            "study": self._study,
            "image": file,
            "kind": mark.kind,
            "points": json.dumps([[round(value, 2) for value in point] for point in mark.points]),
            "label": self._scrub(plain(mark.label)),
            "measurement": measurement.figure if measurement else "",
            "sentence": self._scrub(plain(mark.sentence)),
            "author": self._reader(stored.author),
        }

    def _reader(self, name: str | None) -> str:
        return self._pseudonyms.name("R", name) if name else ""
