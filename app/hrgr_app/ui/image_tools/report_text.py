"""Writing a measurement into a sentence that the report already has."""

from hrgr_app.ui.editor.form import ReportForm
from hrgr_core.annotations import Annotation
from hrgr_core.measurements import Measurement, find_figure, find_size_field
from hrgr_core.reports.editing import Edit, with_article
from hrgr_core.reports.provenance import SourcedText


def sentences(form: ReportForm) -> list[str]:
    split = form.language.sentences
    return [each for editor in form.editors for each in split(editor.sourced_text().text)]


def correct(form: ReportForm, annotation: Annotation, figure: str) -> str:
    """Put `figure` in place of the one that the annotation gave. Returns the new sentence."""
    span = find_figure(annotation.sentence, annotation.reported)
    if span is None or figure == annotation.reported:
        return annotation.sentence
    return _replace(form, annotation.sentence, span, figure)


def fill_size(form: ReportForm, linked: str, measurement: Measurement) -> tuple[str, str] | None:
    """Fill a size field of the `linked` sentence, or of the cursor's if there is no link.

    Returns the new sentence and the figure in it, or None if there was no such field.
    """
    sentence = linked if linked in sentences(form) else form.current_sentence()
    filling = find_size_field(sentence, measurement)
    return (_replace(form, sentence, *filling), filling[1]) if filling else None


def _replace(form: ReportForm, sentence: str, span: tuple[int, int], words: str) -> str:
    """Wherever the sentence stands: the impression may repeat it."""
    new = SourcedText.typed(words)
    for editor in form.editors:
        text = editor.sourced_text().text
        for start, end in reversed(form.language.sentence_spans(text)):
            if text[start:end] == sentence:
                edit = Edit(start + span[0], start + span[1], new)
                editor.apply(with_article(editor.sourced_text(), edit))
    result = SourcedText.typed(sentence)
    for edit in with_article(result, Edit(*span, new)):
        result = edit.applied_to(result)
    return result.text
