"""A draft to test with."""

from hrgr_core.drafts import Draft, DraftSentence, Source


def a_draft(generated="The aorta is tortuous."):
    """One sentence from each source; the last denies what the model cannot assess."""
    return Draft(
        model="scripted-1",
        sentences=(
            DraftSentence("The heart is normal in size.", Source.TEMPLATE, "heart"),
            DraftSentence(generated, Source.GENERATED),
            DraftSentence("No pneumothorax.", Source.DEFAULT, "no-air", ("pneumothorax",)),
        ),
        probabilities={"cardiomegaly": 0.04},
    )
