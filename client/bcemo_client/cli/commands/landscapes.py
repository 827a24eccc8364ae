"""`bcemo landscape`."""

from pathlib import Path
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.table import Table

from bcemo_client.cli.options import common
from bcemo_client.cli.render import report
from bcemo_client.connecting import connect
from bcemo_client.errors import BcemoError
from bcemo_client.exports.paths import remember
from bcemo_client.landscapes.landscape import Landscape, load_landscape
from bcemo_client.landscapes.results import Analysis, Normalization
from bcemo_formats.requirements import PLOTTING

_MOST_LISTED = 16  # How many solutions of the Pareto set are printed.
_POINTS_DRAWN = 4096  # A larger landscape is sampled for the plot.


def _orders(_context: object, _option: object, value: str | None) -> list[int] | None:
    try:
        return None if value is None else [int(part) for part in value.split(",")]
    except ValueError:
        raise click.BadParameter("give a whole number for each objective, as in 2,3") from None


@click.command()
@click.argument("file", type=common.INPUT_FILE, required=False)
@click.option("--variables", "variable_count", type=int, metavar="N", help="Binary variables.")
@click.option(
    "--orders",
    "max_orders",
    metavar="M,...",
    callback=_orders,
    help="Each objective's maximum order.",
)
@click.option("--sigma", type=float, help="Higher leaves fewer terms that matter.  [default: 10]")
@click.option("--seed", type=int, metavar="N", help="Which landscape to draw.  [default: 0]")
@click.option(
    "--shared",
    "shared_coefficients",
    is_flag=True,
    default=None,
    help="Give the objectives the same coefficients.",
)
@click.option("--terms-per-order", type=int, metavar="N", help="Draw at most this many.")
@click.option("--temperature", type=float, help="Of the Boltzmann distributions.  [default: 1]")
@click.option(
    "--normalization",
    type=click.Choice(["min-max", "maximum", "none"], case_sensitive=False),
    help="How values are scaled for them.  [default: min-max]",
)
@common.output("--plot", [".png", ".svg", ".pdf"], "Draw the paper's three panels in this file.")
@common.server
def landscape(
    file: Path | None,
    temperature: float | None,
    normalization: Normalization | None,
    plot: Path | None,
    force: bool,
    server: str | None,
    **recipe: Any,
) -> None:
    """Analyses the NM-landscape in a problem FILE, or a random one.

    For example: bcemo landscape --variables 10 --orders 2,3 --plot panels.png
    """
    recipe = {name: value for name, value in recipe.items() if value is not None}
    if file is not None and recipe:
        raise click.UsageError("give a FILE or the options of a random landscape, not both")
    if file is None and not {"variable_count", "max_orders"} <= recipe.keys():
        raise click.UsageError("give a FILE, or --variables and --orders")
    chosen = Landscape.random(**recipe) if file is None else load_landscape(file)
    if plot is not None and chosen.objective_count < 2:
        raise click.BadParameter("the panels need at least two objectives", param_hint="--plot")
    if plot is not None:
        PLOTTING.check()
    common.confirm_overwriting(plot, force)
    with connect(server) as client:
        analysis = client.analyze_landscape(
            chosen,
            temperature=temperature,
            normalization=normalization,
            max_points=_POINTS_DRAWN if plot else 0,
        )
    _show(analysis, report.console())
    if plot is not None:
        from bcemo_client.landscapes.plot import three_panels  # Matplotlib is slow to import.

        try:
            three_panels(analysis).savefig(plot, dpi=130)
            remember(plot)
        except OSError as error:
            raise BcemoError(f"cannot write {plot}: {error.strerror}") from None


def _show(analysis: Analysis, console: Console) -> None:
    variable_count = len(analysis.objectives[0].marginals)
    console.print(f"{variable_count} variables, {1 << variable_count:,} solutions", style="bold")
    console.print(_objectives_table(analysis))
    for (first, second), correlation in analysis.correlations.items():
        shown = "undefined" if correlation is None else f"{correlation:z.3f}"
        console.print(f"Correlation of f{first + 1} and f{second + 1}: {shown}")
    console.print(f"\nPareto set: {analysis.pareto_set_size:,} solution(s)", style="bold")
    for solution in analysis.pareto_set[:_MOST_LISTED]:
        console.print(f"  {solution}")
    if (unlisted := analysis.pareto_set_size - _MOST_LISTED) > 0:
        console.print(f"  and {unlisted:,} more")
    kept = analysis.factorized_pareto_set
    console.print(f"\nPareto set of the factorised model: {kept.size:,} solution(s)", style="bold")
    console.print(
        f"  It keeps {kept.shared_size:,} of the true set ({kept.kept_fraction:.0%}); "
        f"Jaccard index {kept.jaccard_index:.3g}"
    )


def _objectives_table(analysis: Analysis) -> Table:
    objectives = analysis.objectives
    table = Table("", box=box.SIMPLE_HEAD, pad_edge=False)
    for i in range(len(objectives)):
        table.add_column(f"f{i + 1}", justify="right", overflow="fold")
    table.add_row("Minimum", *(f"{o.minimum:.5g}" for o in objectives))
    table.add_row("Maximum", *(f"{o.maximum:.5g}" for o in objectives))
    table.add_row("KL divergence (nats)", *(f"{o.kl_divergence:.3g}" for o in objectives))
    table.add_row(
        "Mean mutual information", *(f"{o.mean_mutual_information:.3g}" for o in objectives)
    )
    for i, marginals in enumerate(zip(*(o.marginals for o in objectives), strict=True)):
        table.add_row(f"P(x{i} = 1)", *(f"{marginal:.4f}" for marginal in marginals))
    return table
