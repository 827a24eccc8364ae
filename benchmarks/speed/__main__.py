"""Times every feature through every interface, on a usual input and on one ten times as large.

Without a SECTION it runs them all. It needs Linux, `make peers`, and Chromium for the page.
"""

import importlib

import click

SECTIONS = (
    "start_up",
    "runs",
    "calls",
    "features",
    "files",
    "reports",
    "page",
    "upload",
    "steering",
    "growth",
    "reads",
)


@click.command(help=__doc__)
@click.argument("sections", metavar="[SECTION]...", type=click.Choice(SECTIONS), nargs=-1)
def main(sections: tuple[str, ...]) -> None:
    for name in sections or SECTIONS:
        section = importlib.import_module(f"benchmarks.speed.sections.{name}")
        click.echo(f"\n## {name}\n\n{(section.__doc__ or '').strip()}")
        section.report()


if __name__ == "__main__":
    main()
