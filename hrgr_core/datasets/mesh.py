"""Findings from the MeSH and RadLex codes of the Indiana University collection.

A code is a heading with qualifiers, such as `Opacity/lung/base/left`; a study's codes are joined
by semicolons.
"""

# A rule is a heading, with the qualifiers that the code must also have. `*` is any heading.
_RULES: dict[str, tuple[str, ...]] = {
    "cardiomegaly": ("cardiomegaly", "cardiac shadow/enlarged", "cardiac shadow/borderline"),
    "opacity": ("opacity", "airspace disease", "infiltrate", "consolidation", "pneumonia"),
    "atelectasis": ("pulmonary atelectasis",),
    "effusion": ("pleural effusion",),
    "edema": ("pulmonary edema", "pulmonary congestion"),
    "low_volumes": ("lung/hypoinflation",),
    "hyperinflation": (
        "lung/hyperdistention",
        "emphysema",
        "pulmonary emphysema",
        "bullous emphysema",
        "pulmonary disease, chronic obstructive",
    ),
    "aorta": (
        "aorta/tortuous",
        "aorta, thoracic/tortuous",
        "atherosclerosis",
        "calcinosis/aorta",
        "calcinosis/aorta, thoracic",
    ),
    "granuloma": (
        "granuloma",
        "calcified granuloma",
        "granulomatous disease",
        "calcinosis/lung",
        "calcinosis/lymph nodes",
        "calcinosis/hilum",
        "calcinosis/mediastinum",
    ),
    "degenerative": ("*/degenerative", "spondylosis", "osteophyte"),
    "scarring": ("cicatrix",),
    "device": (
        "catheters, indwelling",
        "implanted medical device",
        "tube, inserted",
        "medical device",
    ),
    "pneumothorax": ("pneumothorax", "hydropneumothorax", "hemopneumothorax"),
    "nodule": ("nodule",),
    "mass": ("mass",),
    "fracture": ("fractures, bone",),
    "scoliosis": ("scoliosis",),
    "hiatal_hernia": ("hernia, hiatal",),
    "pleural_thickening": ("thickening/pleura",),
    "elevated_diaphragm": ("diaphragm/elevated", "diaphragmatic eventration"),
    "interstitial": ("markings/interstitial", "pulmonary fibrosis", "lung diseases, interstitial"),
    "surgical_changes": ("surgical instruments", "sutures", "spinal fusion", "pneumonectomy"),
    "mediastinal_widening": (
        "mediastinum/prominent",
        "mediastinum/enlarged",
        "lung/hilum/prominent",
        "lung/hilum/enlarged",
    ),
    "pneumoperitoneum": ("pneumoperitoneum",),
}
_NOT_CODED = ("", "no indexing")


def coded_findings(codes: str) -> frozenset[str] | None:
    """Return the findings that the codes name, or None for a study that was not coded."""
    if codes.strip().lower() in _NOT_CODED:
        return None
    parsed = _parse(codes)
    return frozenset(
        finding
        for finding, rules in _RULES.items()
        if any(_matches(rule, code) for rule in rules for code in parsed)
    )


def code_terms(codes: str) -> frozenset[str]:
    """Return every heading and qualifier in the codes."""
    return frozenset(term for code in _parse(codes) for term in code if term not in _NOT_CODED)


def _parse(codes: str) -> list[list[str]]:
    return [[" ".join(term.split()) for term in c.split("/")] for c in codes.lower().split(";")]


def _matches(rule: str, code: list[str]) -> bool:
    heading, *qualifiers = rule.split("/")
    return heading in ("*", code[0]) and set(qualifiers) <= set(code[1:])
