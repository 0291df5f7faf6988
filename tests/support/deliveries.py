"""Archives, discs and structured reports, as they come from other hospitals."""

import io
import tarfile
import zipfile

from pydicom import dcmread, uid
from pydicom.fileset import FileSet

from tests.support.images import item, phantom, write_dicom, write_structured_report


def write_zip(path, files, method=zipfile.ZIP_DEFLATED):
    """Write a zip file of (name, bytes) pairs. A name in bytes is stored with no encoding."""
    legacy = {}
    with zipfile.ZipFile(path, "w", method) as archive:
        for number, (name, content) in enumerate(files):
            if isinstance(name, bytes):
                stand_in = f"{number}".rjust(len(name), "@")
                legacy[stand_in.encode()], name = name, stand_in
            archive.writestr(name, content)
    data = path.read_bytes()
    for stand_in, name in legacy.items():
        data = data.replace(stand_in, name)
    path.write_bytes(data)
    return path


def zip_folder(path, folder, method=zipfile.ZIP_DEFLATED):
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    named = ((file.relative_to(folder.parent).as_posix(), file.read_bytes()) for file in files)
    return write_zip(path, named, method)


def write_tar(path, files):
    """Write a tar file, compressed unless it ends in `.tar`. A TarInfo is added as it is."""
    with tarfile.open(path, "w" if path.suffix == ".tar" else "w:gz") as archive:
        for entry in files:
            if isinstance(entry, tarfile.TarInfo):
                archive.addfile(entry)
            else:
                info = tarfile.TarInfo(entry[0])
                info.size = len(entry[1])
                archive.addfile(info, io.BytesIO(entry[1]))
    return path


def write_disc(folder):
    """The study 1.2.3, with a DICOMDIR. Returns the paths of its frontal and its lateral."""
    disc = FileSet()
    for number, view in enumerate(("PA", "LL"), 1):
        file = write_dicom(
            folder.with_name(f"{folder.name}-{view}"),
            phantom(seed=number),
            ViewPosition=view,
            StudyInstanceUID="1.2.3",
            SeriesInstanceUID="1.2.3.1",
            SOPInstanceUID=f"1.2.3.1.{number}",
            StudyID="1",
            SeriesNumber=1,
            InstanceNumber=number,
        )
        disc.add(dcmread(file))
        file.unlink()
    disc.write(folder)
    return sorted(folder.rglob("IM*"))


def write_outside_report(path, text="Small left effusion.", *, title_code="18748-4", **attributes):
    """Write another system's SR, final and verified unless the attributes say otherwise."""

    def name(value, meaning):
        return [item(CodeValue=value, CodingSchemeDesignator="DCM", CodeMeaning=meaning)]

    finding = item(
        RelationshipType="CONTAINS",
        ValueType="TEXT",
        ConceptNameCodeSequence=name("121071", "Finding"),
        TextValue=text,
    )
    verifier = item(VerifyingObserverName="Far^Ada", VerificationDateTime="20230105120000")
    defaults = {
        "ValueType": "CONTAINER",
        "ConceptNameCodeSequence": name(title_code, "Imaging Report"),
        "CompletionFlag": "COMPLETE",
        "VerificationFlag": "VERIFIED",
        "VerifyingObserverSequence": [verifier],
        "ContentSequence": [finding],
    }
    return write_structured_report(path, **defaults | attributes)


def write_rejection_note(path, *instances, study="1.2.1", title="113037", **attributes):
    """Write a note that rejects images, by default for patient safety reasons."""
    sop_class = uid.ComputedRadiographyImageStorage
    named = [item(ReferencedSOPClassUID=sop_class, ReferencedSOPInstanceUID=i) for i in instances]
    series = item(SeriesInstanceUID=f"{study}.1", ReferencedSOPSequence=named)
    defaults = {
        "SOPClassUID": uid.KeyObjectSelectionDocumentStorage,
        "Modality": "KO",
        "StudyInstanceUID": study,
        "ValueType": "CONTAINER",
        "ConceptNameCodeSequence": [item(CodeValue=title, CodingSchemeDesignator="DCM")],
        "CurrentRequestedProcedureEvidenceSequence": [
            item(StudyInstanceUID=study, ReferencedSeriesSequence=[series])
        ],
        "ContentSequence": [
            item(RelationshipType="CONTAINS", ValueType="IMAGE", ReferencedSOPSequence=[each])
            for each in named
        ],
    }
    return write_structured_report(path, **defaults | attributes)
