"""A site that reports the toy collection's pictures in Chinese, clause after clause."""

import re

NORMAL = "胸廓对称，两肺纹理清晰，心影不大，两侧肋膈角锐利。"
BIG_HEART = "胸廓对称，两肺纹理清晰，心脏外形增大，两侧肋膈角锐利。"
_OPACITIES = [
    f"{side}肺{lobe}叶见{shape}影，"
    for shape in ("斑片", "实变")
    for lobe in "上下"
    for side in "左右"
]


def chinese_report(number):
    """Return a Chinese report. Two in five add an opacity, in words too rare for a template."""
    report = BIG_HEART if number % 2 else NORMAL
    opacity = _OPACITIES[number % len(_OPACITIES)] if number < 2 * len(_OPACITIES) else ""
    return report.replace("两肺纹理清晰，", f"两肺纹理清晰，{opacity}")


def as_drafted(report):
    return report.replace("，", "。")


def english_words(text):
    return re.findall("[A-Za-z]+", re.sub(r"\[# [cm]m\]", "", text))
