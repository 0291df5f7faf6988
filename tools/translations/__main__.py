"""`python -m tools.translations`: update and compile each catalogue, and list what is left."""

import sys

from hrgr_core.translation import LANGUAGES, SOURCE_LANGUAGE, catalogue_file
from tools.translations import catalogue
from tools.translations.sources import marked_in_project
from tools.translations.unmarked import unmarked_in_project


def main() -> None:
    marked = marked_in_project()
    faults = [*marked.faults, *unmarked_in_project()]
    for language in sorted(LANGUAGES.keys() - {SOURCE_LANGUAGE}):
        file = catalogue_file(language)
        known = catalogue.read(file) if file.exists() else {}
        translations = catalogue.updated(known, marked.messages)
        catalogue.write(file, language, translations)
        catalogue.compile_for_qt(file)
        faults += [f"{file.name}: {fault}" for fault in catalogue.faults(translations)]
    if faults:
        sys.exit("\n".join(faults))
    print(f"All {len(marked.messages)} texts are translated and compiled.")


if __name__ == "__main__":
    main()
