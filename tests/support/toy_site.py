"""A site that reports the toy collection's pictures in words of its own."""

from hrgr_core.model.settings import TuningSettings

NORMAL = "Lungs clear. Heart size normal. Two views were taken."
BIG_HEART = "Lungs clear. Cardiomegaly."

QUICK_TUNING = TuningSettings(
    batch_size=8,
    epochs=1,
    min_steps=30,
    learning_rate=0.02,
    rehearsals=8,
    min_reinforce_steps=2,
    image_showings=0,
)


def site_report(number):
    """Return the site's report for the toy collection's picture of that number."""
    return BIG_HEART if number % 2 else NORMAL
