"""The verdict compares what each reader would get, and not whose words an agent leans to."""

from types import SimpleNamespace

from hrgr_core.drafts import Draft, DraftSentence, Source
from hrgr_core.nlp.languages import language
from hrgr_core.training.tuning.judging import DraftedStudy, in_signers_wording
from hrgr_core.training.tuning.snapshot import SignedStudy

STYLES = {"Ann Lee": "Lungs clear.", "Bo Chen": "Both lungs are clear."}


def compared(signers):
    """The active model drafts as nobody does, and the candidate as Ann Lee does."""
    signed = [
        SignedStudy("", f"{n}{s}", (), STYLES[s], signer=s) for s in signers for n in range(9)
    ]
    texts = ("The lungs are clear.", STYLES["Ann Lee"])
    drafts = [Draft("1", (DraftSentence(text, Source.GENERATED),)) for text in texts]
    drafted = [DraftedStudy(SimpleNamespace(source=study), *drafts) for study in signed]
    return {
        (each.study.source.signer, each.active.sentences[0].text, each.candidate.sentences[0].text)
        for each in in_signers_wording(drafted, signed, language("en"))
    }


def test_with_mixed_styles_wording_alone_does_not_tell_the_models_apart():
    assert compared(STYLES) == {(signer, text, text) for signer, text in STYLES.items()}


def test_a_lone_readers_wording_is_the_agents_to_learn():
    assert compared(["Ann Lee"]) == {("Ann Lee", "The lungs are clear.", "Lungs clear.")}
