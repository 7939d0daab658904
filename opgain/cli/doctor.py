"""`opgain doctor`."""

import typer

from opgain.base.errors import InputError
from opgain.base.wording import listed


def doctor() -> None:
    """Name whatever is missing, with the command that installs it."""
    from opgain.cli.health import examine

    missing = []
    for finding in examine():
        state = "ok" if finding.present else "MISSING" if finding.required else "optional"
        typer.echo(f"{state:<9}{finding.subject:<19}{finding.detail}")
        if finding.required and not finding.present:
            missing.append(finding.subject)
    if missing:
        raise InputError(f"opgain cannot run everything without: {listed(missing, 'and')}.")
