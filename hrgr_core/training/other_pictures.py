"""Made-up pictures that teach the input check what to decline.

A chest collection holds no legs or mammograms, so rough likenesses stand in for them.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from hrgr_core.imaging.model_input import Picture, film_box, to_picture

_SIDE = 192
_Grey = NDArray[np.floating]
_Y, _X = np.mgrid[-1 : 1 : _SIDE * 1j, -1 : 1 : _SIDE * 1j]


def not_a_chest(film: Picture, side: int, random: np.random.Generator) -> Picture:
    """Return a picture of something else, to some kinds of which the real `film` lends texture."""
    small = np.asarray(Image.fromarray(film).resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))
    grey = _KINDS[random.integers(len(_KINDS))](small, random).astype(np.float32)
    left, top, right, bottom = film_box(grey)
    return to_picture(grey[top:bottom, left:right], side)


def _negative(film: Picture, random: np.random.Generator) -> _Grey:
    return 1 - film / 255


def _detail(film: Picture, random: np.random.Generator) -> _Grey:
    """Cut out a shoulder, a neck, or the upper abdomen."""
    width, height = (random.uniform(0.2, 0.43, 2) * _SIDE).astype(int)
    left, top = random.integers(_SIDE - width), random.choice([0, _SIDE - height])
    part = Image.fromarray(film[top : top + height, left : left + width])
    grey = np.asarray(part.resize(film.shape, Image.Resampling.BICUBIC)) / 255
    return np.asarray(grey + random.uniform(0, 0.03) * _clouds(random, 0.7))


def _limb(film: Picture, random: np.random.Generator) -> _Grey:
    angle = random.normal(0, 0.3) + (random.random() < 0.2) * np.pi / 2
    across = _X * np.cos(angle) + _Y * np.sin(angle) + random.uniform(-0.3, 0.3)
    flesh = random.uniform(0.25, 0.8) * (1 + random.uniform(-0.3, 0.3) * _Y)
    grey = random.uniform(0.2, 0.6) * np.sqrt(np.clip(1 - (across / flesh) ** 2, 0, 1))
    for _ in range(random.integers(1, 6)):
        joint = np.abs(_Y - random.uniform(-1, 1))
        width = random.uniform(0.04, 0.2) * (1 + np.exp(-((joint / 0.25) ** 2)))
        radius = np.abs(across - flesh * random.uniform(-0.6, 0.6)) / width
        grey += (radius < 1) * (joint > 0.02) * (0.2 + 0.15 * np.minimum(radius, 1) ** 2)
    return _softened(grey * (1 + 0.05 * _clouds(random, 1.0)), random)


def _rounded_organ(film: Picture, random: np.random.Generator) -> _Grey:
    """Draw a breast against one edge, or a skull or a CT slice in the middle."""
    centre, width, height = random.choice([-1, 0, 1]), *random.uniform(0.6, 1.0, 2)
    radius = np.hypot((_X - centre) / (width * (1 + abs(centre) * 0.7)), _Y / height)
    inside = np.clip((1 - radius) * random.uniform(3, 30), 0, 1)
    rim = (centre == 0) * random.uniform(0, 0.5) * (np.abs(radius - 0.93) < 0.05)
    tissue = 0.5 + random.uniform(0.05, 0.2) * _clouds(random, random.uniform(1.0, 1.7))
    return _softened(inside * tissue + rim, random)


def _test_pattern(film: Picture, random: np.random.Generator) -> _Grey:
    image = Image.new("L", film.shape, int(random.integers(256)))
    draw = ImageDraw.Draw(image)
    for _ in range(random.integers(1, 40)):
        x, y = random.integers(0, _SIDE, 2)
        box = (x, y, x + random.integers(2, 120), y + random.integers(2, 120))
        shade = int(random.integers(256))
        (draw.rectangle if random.random() < 0.7 else draw.ellipse)(box, fill=shade)
        draw.text((int(y), int(x)), str(random.integers(10**9)), fill=255 - shade)
    stripes = np.sin(_X * random.uniform(2, 90)) * np.sin(_Y * random.uniform(0, 90)) > 0
    overlay = stripes * random.choice([0, 0.3, 2]) + _X * random.random()
    return np.asarray(np.asarray(image) / 255 + overlay)


def _noise(film: Picture, random: np.random.Generator) -> _Grey:
    """Draw anything from snow to smooth clouds, and now and then nothing at all."""
    return _clouds(random, random.uniform(0, 3)) * (random.random() > 0.1)


def _clouds(random: np.random.Generator, smoothness: float) -> _Grey:
    frequencies = np.hypot(np.fft.fftfreq(_SIDE)[:, None], np.fft.rfftfreq(_SIDE))
    spectrum = np.fft.rfft2(random.normal(size=_X.shape)) / (frequencies + 0.004) ** smoothness
    clouds = np.fft.irfft2(spectrum)
    return np.asarray((clouds - clouds.mean()) / clouds.std())


def _softened(grey: _Grey, random: np.random.Generator) -> _Grey:
    image = Image.fromarray((grey.clip(0, 1.2) * 212).astype(np.uint8))
    return np.asarray(image.filter(ImageFilter.GaussianBlur(random.uniform(0.3, 1.5))), np.float32)


_KINDS: tuple[Callable[[Picture, np.random.Generator], _Grey], ...] = (
    _negative,
    _negative,
    _detail,
    _limb,
    _rounded_organ,
    _test_pattern,
    _noise,
)
