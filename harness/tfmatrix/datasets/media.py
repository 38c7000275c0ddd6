"""Read a folder of images or sounds. The subfolder that a file is in is its label."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from tfmatrix.datasets.table import Block, Column, Holds, Misfit, Table, Takes
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown
from tfmatrix.words import counted
from tfmatrix.worker.data import quantization
from tfmatrix.worker.messages import TensorSpec

MAX_PIXELS = 80_000_000
#: The ranges in which models usually take pixels.
USUAL_RANGES = ((0.0, 255.0), (0.0, 1.0), (-1.0, 1.0))
LABEL = "subfolder"
_MODES = {1: "L", 3: "RGB", 4: "RGBA"}
#: TensorFlow decodes these by itself. A model that takes bytes gets any other image as a PNG.
_AS_THEY_ARE = (".jpg", ".jpeg", ".jfif", ".png", ".gif", ".bmp", ".wav")


def folder_of(folder: Path, files: Sequence[Path], others: Sequence[Path], takes: Takes) -> Table:
    spec = takes.only
    if spec is None or takes.features or not (takes.takes_text or _image_shape(spec)):
        raise Misfit("it has no lone input for an image's pixels, or for a file's bytes")
    if not takes.takes_text:
        others = [*others, *(file for file in files if file.suffix.lower() == ".wav")]
        files = [file for file in files if file.suffix.lower() != ".wav"]
    if not files:
        raise Misfit("a sound is fed only as bytes, to a string input")
    parts = [file.relative_to(folder).parts for file in files]
    labelled = all(len(one) > 1 for one in parts) and len({one[0] for one in parts}) > 1

    def blocks(wanted: Sequence[int]) -> Iterator[Block]:
        for index, file in enumerate(files):
            try:
                value = [_encoded(file)] if takes.takes_text else _pixels(file, spec)[None]
            except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
                said = "it is of no known kind" if "cannot identify" in str(error) else error
                cause = f"this image cannot be read: {said}"
                raise BadInput(Problem(cause, where=shown(file))) from None
            label = [parts[index][0].encode("utf-8", "surrogateescape")]
            yield Block([index], [(value, label)[column] for column in wanted])

    endings = Counter(file.suffix.lower() or "no ending" for file in others)
    left_out = f"{counted(len(others), 'other file')} left out ({', '.join(list(endings)[:5])})"
    return Table(
        [Column(next(iter(takes.inputs)), Holds.LISTS), *[Column(LABEL, Holds.TEXT)] * labelled],
        blocks,
        lambda index: shown(files[index]),
        [left_out] * bool(others),
    )


def pixel_ranges(spec: TensorSpec, stated: tuple[float, float] | None) -> list[tuple[float, float]]:
    """The ranges to try. A quantized input says which it was made for."""
    if stated:
        return [stated]
    if spec.scale:
        low, high = quantization.real_range(spec)
        near = [
            r for r in USUAL_RANGES if max(abs(r[0] - low), abs(r[1] - high)) < (high - low) / 5
        ]
        return near[:1] or [(low, high)]
    if "float" in spec.dtype:
        return list(USUAL_RANGES)
    return [(-128.0, 127.0) if spec.dtype == "int8" else USUAL_RANGES[0]]


def _image_shape(spec: TensorSpec) -> list[int | None] | None:
    """The height, the width and any number of channels."""
    shape = (spec.shape or [])[1:]
    is_gray = len(shape) == 2 and all(size and size >= 8 for size in shape)
    return shape if is_gray or (len(shape) == 3 and shape[2] in (None, *_MODES)) else None


def _opened(file: Path) -> Image.Image:
    Image.MAX_IMAGE_PIXELS = None
    with Image.open(file) as image:
        if image.width * image.height > MAX_PIXELS:
            raise ValueError(f"it is over the limit of {MAX_PIXELS:,} pixels")
        if image.mode == "F":
            raise ValueError("its pixels are floats, whose range is not known; save them as .npy")
        if image.mode.startswith("I"):  # Pillow would clip 16 bits to 8
            return Image.fromarray((np.asarray(image) / 257).round().clip(0, 255).astype("uint8"))
        return image.convert("RGBA" if image.has_transparency_data else "RGB")


def _pixels(file: Path, spec: TensorSpec) -> Any:
    height, width, *channels = _image_shape(spec) or []
    image = _opened(file).convert(_MODES[(channels[0] or 3) if channels else 1])
    size = width or image.width, height or image.height
    pixels = np.asarray(image.resize(size, Image.Resampling.BILINEAR))
    return np.atleast_3d(pixels) if channels else pixels


def _encoded(file: Path) -> bytes:
    if file.suffix.lower() in _AS_THEY_ARE:
        return file.read_bytes()
    _opened(file).save(content := io.BytesIO(), "PNG")
    return content.getvalue()
