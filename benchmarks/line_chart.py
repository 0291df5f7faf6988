"""A small line chart as SVG, for the docs."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from itertools import cycle

_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 540, 20, 250
_STYLES = (("#0072b2", "none"), ("#d55e00", "7 4"), ("#009e73", "2 3"))
_GRID_STEP = 0.25


def line_chart(
    lines: Mapping[str, Sequence[tuple[float, float]]], x_title: str, y_title: str
) -> str:
    xs = sorted({x for points in lines.values() for x, _ in points})
    rows = math.ceil(max(y for points in lines.values() for _, y in points) / _GRID_STEP)

    def across(x: float) -> float:
        return round(_LEFT + x / xs[-1] * (_RIGHT - _LEFT), 1)

    def up(y: float) -> float:
        return round(_BOTTOM - y / (rows * _GRID_STEP) * (_BOTTOM - _TOP), 1)

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for y in (row * _GRID_STEP for row in range(rows + 1)):
        parts.append(f'<path d="M{_LEFT} {up(y)}H{_RIGHT}" stroke="#ddd"/>')
        parts.append(_text(_LEFT - 8, up(y) + 4, f"{y:.2f}", "end"))
    parts += [_text(across(x), _BOTTOM + 18, f"{x:g}") for x in xs]
    parts.append(_text((_LEFT + _RIGHT) / 2, _BOTTOM + 38, x_title))
    parts.append(f'<g transform="rotate(-90)">{_text(-(_TOP + _BOTTOM) / 2, 18, y_title)}</g>')
    legend = _BOTTOM + 62
    for (name, points), (colour, dashes) in zip(lines.items(), cycle(_STYLES)):
        pen = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        path = "L".join(f"{across(x)} {up(y)}" for x, y in points)
        parts.append(f'<path d="M{path}M{_LEFT} {legend}h30" {pen}/>')
        parts += [
            f'<circle cx="{across(x)}" cy="{up(y)}" r="3" fill="{colour}"/>' for x, y in points
        ]
        parts.append(_text(_LEFT + 38, legend + 4, name, "start"))
        legend += 18
    size = f'width="{_RIGHT + 20}" height="{legend}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'
