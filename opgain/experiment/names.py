"""`[names]`: what a paper calls the experiment's designs."""

from collections.abc import Callable, Mapping, Sequence

from opgain.base.errors import InputError
from opgain.base.keys import Value
from opgain.base.wording import listed, shown
from opgain.experiment.axes import Axes, AxisReader

Names = Mapping[str, Mapping[str, Value]]
"""Each name, with the values that mark its design."""

_LONGEST = 80


def read_names(
    table: object, reader: AxisReader, grids: Sequence[Axes], baseline: Mapping[str, Value]
) -> Names:
    if not isinstance(table, Mapping):
        raise InputError('names must be a table of lines such as "Plain C" = { accel = "none" }.')
    names: dict[str, dict[str, Value]] = {}
    for name, given in table.items():
        place = f"names.{shown(name)}"
        is_text = isinstance(name, str) and name.strip() and name.isprintable()
        if not is_text or len(name) > _LONGEST:
            raise InputError(f"{place}: a name is one line of 1 to {_LONGEST} characters.")
        if not isinstance(given, Mapping) or not given:
            raise InputError(
                f"{place} must be a design's values, with the name on the left, as in "
                '"Plain C" = { accel = "none" }.'
            )
        values = reader.point(given, place)
        for column, value in values.items():
            _refuse_setting(place, column, baseline)
            refuse_absent(place, column, value, grids, reader)
        for other, theirs in names.items():
            _refuse_rivals(name, values, other, theirs)
        names[name] = values
    return names


def _refuse_setting(place: str, column: str, baseline: Mapping[str, Value]) -> None:
    is_own_key = column.startswith(("coprocessor.", "extension.")) and column.count(".") > 1
    if not (column == "accel" or is_own_key or isinstance(baseline.get(column), str | bool)):
        raise InputError(
            f"{place} has {column}, which is a setting in which designs are compared. A design "
            "is marked by accel, by its own keys, and by the choices that baseline names."
        )


def refuse_absent(
    place: str, column: str, value: Value, grids: Sequence[Axes], reader: AxisReader
) -> None:
    """A value that no point has. A grid that does not set the column leaves it at its default."""
    values = dict.fromkeys(one for grid in grids for one in grid.get(column, ()))
    if not all(column in grid for grid in grids):
        if column not in reader.parameters():
            return  # the machine or the design decides
        defaults = (key.default for key in reader.parameters()[column])
        values |= dict.fromkeys(one for one in defaults if one is not None)
    if value not in values:
        raise InputError(
            f"{place} has {column} = {shown(value)}, but the experiment runs only "
            f"{listed(map(shown, list(values)[:12]), 'and')}{' and more' * (len(values) > 12)}."
        )


def _refuse_rivals(
    name: str, values: Mapping[str, Value], other: str, theirs: Mapping[str, Value]
) -> None:
    """Two names may fit one point only if one of them is the narrower."""
    differ = any(theirs.get(column, value) != value for column, value in values.items())
    owners = [{key.rpartition(".")[0] for key in one if "." in key} for one in (values, theirs)]
    is_nested = values.keys() < theirs.keys() or theirs.keys() < values.keys()
    if not (differ or is_nested or (all(owners) and owners[0].isdisjoint(owners[1]))):
        raise InputError(
            f"names: {shown(other)} and {shown(name)} could both mean one design; give them "
            "values that tell them apart."
        )


def named(names: Names, cell: Callable[[str], Value | None], usual: str) -> str:
    """The narrowest name that fits a run, with the keys in `usual` that it does not cover."""
    fitting = [
        name
        for name, values in names.items()
        if all(cell(column) == value for column, value in values.items())
    ]
    if not fitting:
        return usual
    name = max(fitting, key=lambda one: len(names[one]))
    covered = [_words(column) for column in names[name] if "." in column]
    listings = (part.rpartition(")")[0] for part in usual.split(" (")[1:])
    rest = [
        item
        for listing in listings
        for item in listing.split(", ")
        if item and not any(_is_about(item, words) for forms in covered for words in forms)
    ]
    return f"{name} ({', '.join(rest)})" if rest else name


def _words(key: str) -> tuple[str, str]:
    """The two ways in which a design's usual name may spell one of its keys."""
    plain = key.replace("_", " ")
    return plain.rpartition(".")[2], plain.partition(".")[2].replace(".", " ")


def _is_about(item: str, words: str) -> bool:
    return words in (item, item.removeprefix("no "), item.rpartition(" ")[0])
