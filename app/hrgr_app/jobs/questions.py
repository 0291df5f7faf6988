"""What the model process has been asked and has yet to answer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hrgr_core.model import protocol

Request = protocol.DraftRequest | protocol.EvidenceRequest
Answer = protocol.Drafted | protocol.Evidence | protocol.RequestFailed


@dataclass(frozen=True)
class Question:
    request: Request
    on_answer: Callable[[Any], object]
    on_failure: Callable[[str], object]


class Questions:
    """Only the latest of each kind is kept: the reader has moved on from any before it."""

    def __init__(self) -> None:
        self._by_kind: dict[type[Request], Question] = {}

    def put(self, question: Question) -> None:
        self._by_kind[type(question.request)] = question

    def drop(self, kind: type[Request]) -> None:
        self._by_kind.pop(kind, None)

    def first(self) -> Question | None:
        """A draft goes before evidence."""
        kinds = self._by_kind
        return kinds.get(protocol.DraftRequest) or kinds.get(protocol.EvidenceRequest)

    def answer(self, reply: Answer) -> None:
        """A reply that does not name a waiting question and its study is dropped."""
        for kind, question in self._by_kind.items():
            if (reply.request, reply.study) == (question.request.request, question.request.study):
                self.drop(kind)
                if isinstance(reply, protocol.RequestFailed):
                    question.on_failure(reply.message)
                elif isinstance(reply, protocol.Drafted):
                    question.on_answer(reply.draft)
                else:
                    question.on_answer(reply.maps)
                return

    def fail_all(self, message: str) -> None:
        questions, self._by_kind = self._by_kind, {}
        for question in questions.values():
            question.on_failure(message)
