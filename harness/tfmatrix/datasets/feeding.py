"""Choose the columns that feed each input of a signature. Pure."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tfmatrix.datasets.table import Column, Holds, Misfit, Table, Takes, folded
from tfmatrix.words import counted, listed
from tfmatrix.worker.messages import TensorSpec

#: A column with such a name is no feature, unless an input has the name too.
_NEVER_FED = re.compile(r"(labels?|targets?|index|idx|unnamed:.*|_index_level_\d+_|level_0)$")
#: One with such a name is left out if there are more columns than the input takes.
_SELDOM_FED = re.compile(r"(y|id|class|row|no|nr|.*_(id|label|class|target))$")


@dataclass(frozen=True)
class Feeding:
    """The indices of the columns for each input, or for each feature of a `tf.Example`."""

    columns: Mapping[str, Sequence[int]]
    labels: int | None = None
    as_example: bool = False
    #: The columns were found by their names, so the file is surely meant for this signature.
    by_name: bool = True


def feeding_of(table: Table, takes: Takes, labels: str | None) -> Feeding:
    """Raises Misfit unless there is exactly one way to feed the signature."""
    columns, label = table.columns, _label_column(table.columns, labels)
    named = {key: i for key in takes.inputs if (i := _named(columns, key, label)) is not None}
    if not takes.inputs or any(spec.kind for spec in takes.inputs.values()):
        raise Misfit("rows feed only dense inputs")
    spec = takes.only
    if len(named) == len(takes.inputs) and not (spec and _is_one_of_many(columns, named, spec)):
        return Feeding({key: [index] for key, index in named.items()}, label)
    if spec is None:
        raise Misfit(f"no column is called {_quoted(sorted(set(takes.inputs) - set(named)))}")
    is_bare = len(columns) == 1 and not columns[0].name
    if takes.feature_types and not is_bare:
        found = {
            k: [i] for k in takes.feature_types if (i := _named(columns, k, label)) is not None
        }
        if not found:
            raise Misfit(f"no column is called {_quoted(sorted(takes.feature_types), 'or')}")
        return Feeding(found, label, as_example=True)
    (key,), has_header = takes.inputs, any(column.name for column in columns)
    spare = [
        index
        for index, column in enumerate(columns)
        if index != label and column.holds is not Holds.NOTHING
        if not has_header or (column.name and not _NEVER_FED.match(folded(column.name)))
    ]
    if table.strict and takes.takes_text:
        raise Misfit(f"it parses no records, and no feature is called '{key}'")
    chosen = (_text if takes.takes_text else _numbers)(columns, spare, key, spec)
    return Feeding({key: chosen}, label, by_name=False)


def _quoted(names: Sequence[str], word: str = "and") -> str:
    return listed([f"'{name}'" for name in names], word)


def _named(columns: Sequence[Column], name: str, but: int | None = None) -> int | None:
    for spelled in (str, folded):
        found = [i for i, c in enumerate(columns) if c.name and spelled(c.name) == spelled(name)]
        if len(found) > 1:
            raise Misfit(f"two columns have the same name, '{name}'")
        if found and found[0] != but:
            return found[0]
    return None


def _label_column(columns: Sequence[Column], labels: str | None) -> int | None:
    """A file without a header has its columns named by number, from 1."""
    if labels is None:
        return None
    if labels.isdecimal() and len(columns) > 1 and not any(column.name for column in columns):
        return int(labels) - 1 if 1 <= int(labels[:9]) <= len(columns) else None
    return _named(columns, labels)


def _width(spec: TensorSpec) -> int | None:
    """How many values a row has, if the signature says."""
    sizes = [None] if spec.shape is None else spec.shape[1:]
    return None if None in sizes else math.prod(size or 0 for size in sizes)


def _is_one_of_many(columns: Sequence[Column], named: Mapping[str, int], spec: TensorSpec) -> bool:
    """The column `x` beside `y` and `z` is only a part of an input `x` of several values."""
    (index,) = named.values()
    others = sum(column.holds is Holds.NUMBERS for column in columns) > 1
    several = spec.shape is not None and _width(spec) != 1 and spec.dtype != "string"
    return columns[index].holds is Holds.NUMBERS and others and several


def _text(columns: Sequence[Column], spare: Sequence[int], key: str, spec: TensorSpec) -> list[int]:
    texts = [index for index in spare if columns[index].holds is Holds.TEXT]
    likely = [index for index in texts if not _SELDOM_FED.match(folded(columns[index].name))]
    for chosen in (likely, texts, spare if len(columns) == 1 else []):
        if len(chosen) == 1 and _fills(columns[chosen[0]].shape, spec):
            return list(chosen)
    if len(texts) == _width(spec) and len(texts) > 1:
        return texts
    ways = "; name the one to feed after the input, or the label with --labels" * (len(texts) > 1)
    raise Misfit(f"there are {counted(len(texts), 'column')} of text for '{key}'{ways}")


def _numbers(
    columns: Sequence[Column], spare: Sequence[int], key: str, spec: TensorSpec
) -> list[int]:
    lists = [index for index in spare if columns[index].holds is Holds.LISTS]
    if lists:
        fitting = [index for index in lists if _fills(columns[index].shape, spec)]
        if len(fitting) == 1:
            return fitting
        shapes = listed([str(list(columns[index].shape)) for index in lists])
        raise Misfit(f"'{key}' has the shape {spec.shape}, and the rows have {shapes}")
    numbers = [index for index in spare if columns[index].holds is Holds.NUMBERS]
    width, names = _width(spec), {index: folded(columns[index].name) for index in numbers}
    # A column that is empty at first may still be a feature.
    gaps = [
        i
        for i, one in enumerate(columns)
        if one.holds is Holds.NOTHING and _lies_within(i, one, numbers)
    ]
    seldom = {i for i in numbers if _SELDOM_FED.match(names[i])}
    seldom -= {i for i in numbers if names[i] == "y" and "x" in names.values()}
    seldom |= {i for i in numbers[:1] if i == 0 and columns[i].counts and (width or names[i])}
    ways = [sorted([*numbers, *gaps]), numbers]
    ways += [[index for index in way if index not in seldom] for way in ways]
    for chosen in ways if width else ways[2:]:
        if chosen and _fills((len(chosen),), spec):
            return chosen
    takes = f"'{key}' takes {width or spec.shape}"
    advice = "; name the label with --labels, or remove what is spare" * (
        len(numbers) > (width or 0)
    )
    raise Misfit(f"there are {counted(len(numbers), 'column')} of numbers, and {takes}{advice}")


def _lies_within(index: int, column: Column, numbers: Sequence[int]) -> bool:
    if column.name:
        return not _NEVER_FED.match(folded(column.name))
    return bool(numbers) and numbers[0] < index < numbers[-1]


def _fills(row: Sequence[int], spec: TensorSpec) -> bool:
    """A flat row is given the input's shape, if it has as many values."""
    if spec.shape is None:
        return True
    wanted = spec.shape[1:]
    known = math.prod(size for size in wanted if size is not None)
    if len(row) == len(wanted) and all(w in (None, n) for n, w in zip(row, wanted, strict=True)):
        return True
    if len(row) > 1 and [n for n in row if n != 1] != [n for n in wanted if n != 1]:
        return False
    if None not in wanted:
        return math.prod(row) == known
    return wanted.count(None) == 1 and known > 0 and math.prod(row) % known == 0
