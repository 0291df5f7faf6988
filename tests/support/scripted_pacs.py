"""A PACS on loopback whose searches end as a test says."""

from contextlib import contextmanager
from fnmatch import fnmatchcase

from pydicom import uid
from pynetdicom import AE, evt
from pynetdicom.sop_class import StudyRootQueryRetrieveInformationModelFind

from hrgr_core.interop.network.nodes import NodeKind, RemoteNode
from tests.support.images import item

ABORT = "abort"


class ScriptedPacs:
    """A PACS that gives the `studies` that match by case, then `ending`: a status or ABORT."""

    def __init__(self):
        self.studies, self.ending, self.stored, self.port = [], 0, [], 0

    def node(self, **changes):
        own = {"name": "PACS", "host": "127.0.0.1", "port": self.port, "ae_title": "PACS"}
        return RemoteNode(kind=NodeKind.PACS, **own | {"takes_reports": True} | changes)

    def add(self, study_uid="1.2.1", **attributes):
        own = {"PatientID": "P001", "PatientName": "Doe^Jane", "PatientBirthDate": "19700315"}
        self.studies.append(item(StudyInstanceUID=study_uid, **own | attributes))

    def find(self, event):
        keys = ("StudyInstanceUID", "PatientID", "PatientName")
        asked = {key: str(event.identifier.get(key) or "*") for key in keys}
        for study in self.studies:
            if all(fnmatchcase(str(study.get(key)), pattern) for key, pattern in asked.items()):
                yield 0xFF00, study
        if self.ending == ABORT:
            event.assoc.abort()
        elif self.ending:
            yield self.ending, None

    def store(self, event):
        self.stored.append(event.dataset)
        return 0


@contextmanager
def scripted_pacs(*, offers_search=True):
    pacs, entity = ScriptedPacs(), AE("PACS")
    for sop_class in (uid.BasicTextSRStorage, uid.EnhancedSRStorage, uid.ComprehensiveSRStorage):
        entity.add_supported_context(sop_class)
    if offers_search:
        entity.add_supported_context(StudyRootQueryRetrieveInformationModelFind)
    handlers = [(evt.EVT_C_FIND, pacs.find), (evt.EVT_C_STORE, pacs.store)]
    server = entity.start_server(("127.0.0.1", 0), block=False, evt_handlers=handlers)
    pacs.port = server.server_address[1]
    try:
        yield pacs
    finally:
        entity.shutdown()
