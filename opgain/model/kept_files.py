"""Names under which a program's files can be saved, whatever it called them."""

from collections.abc import Mapping


def kept_files(own: Mapping[str, bytes], written: Mapping[str, bytes]) -> dict[str, bytes]:
    """The back end's files and the program's, by relative paths that stay inside one folder."""
    kept = dict(own)
    folders: set[str] = set()
    # Plain names go first, so that it is the odd ones that give way.
    for name in sorted(written, key=lambda name: (name.startswith(("/", "../")), name)):
        *parents, last = (part for part in name.split("/") if part not in ("", ".."))
        path = ""
        for part in parents:
            path += part
            while path in kept:
                path += "_"
            folders.add(path)
            path += "/"
        path += last
        while path in kept or path in folders:
            path += "_"
        kept[path] = written[name]
    return kept
