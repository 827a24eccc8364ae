"""`bcemo tokens`: grants a decision maker or a worker access to one run."""

from datetime import timedelta
from typing import cast

import click

from bcemo_client.cli.options import common, groups
from bcemo_client.connecting import connect
from bcemo_client.models.tokens import Role
from bcemo_client.printing import printable

_run_id = click.argument("run_id", metavar="RUN")
_name = click.option("--name", default="", help="Whom or what it is for, as lists will show it.")
_DAYS = click.IntRange(1, 36_500)


@click.group()
def tokens() -> None:
    """Gives others a part in one run."""


@tokens.command()
@_run_id
@click.option(
    "--role", type=click.Choice(["decision-maker", "worker", "invitation"]), required=True
)
@click.option("--days", type=_DAYS, help="How long the token works; by default until revoked.")
@_name
@groups.participant
@common.server
def issue(
    run_id: str,
    role: str,
    days: int | None,
    name: str,
    participant_id: str | None,
    server: str | None,
) -> None:
    """Prints a token that works on RUN alone. Its holder sets it as BCEMO_TOKEN."""
    lifetime = None if days is None else timedelta(days)
    with connect(server) as client:
        run = groups.run_as(client, run_id, participant_id)
        run = groups.one_person(run) if role == "decision-maker" else run
        token = run.create_token(cast(Role, role.replace("-", "_")), lifetime, name)
    click.echo(f"Token {token.id}. It is shown only now.", err=True)
    click.echo(token.secret)


@tokens.command()
@_run_id
@click.option("--days", type=_DAYS, help="How long the link works; by default 30 days.")
@_name
@groups.participant
@click.option("--server", metavar="ADDRESS", required=True, help="The server that has the page.")
def link(run_id: str, days: int | None, name: str, participant_id: str | None, server: str) -> None:
    """Prints a link that lets someone else answer RUN's questions in their browser."""
    with connect(server) as client:
        run = groups.one_person(groups.run_as(client, run_id, participant_id))
        click.echo(run.link(None if days is None else timedelta(days), name))


@tokens.command()
@click.option("--server", metavar="ADDRESS", default="127.0.0.1:50051", show_default=True)
def local(server: str) -> None:
    """Prints the token that your own `bcemo-server` has made, for curl and other clients."""
    from bcemo_client.connection.addresses import read_address  # gRPC is slow to import.

    _, token = read_address(server, None).with_local_token()
    if not token:
        advice = "start `bcemo-server` without BCEMO_TOKEN, or name its address with --server"
        raise click.ClickException(f"no server of yours at {server} has made a token; {advice}")
    click.echo(token)


@tokens.command("list")
@_run_id
@common.server
def list_tokens(run_id: str, server: str | None) -> None:
    """Lists RUN's tokens, oldest first."""
    with connect(server) as client:
        listed = client.get_run(run_id).tokens()
    for token in listed:
        end = f"until {token.expire_time:%Y-%m-%dT%H:%MZ}" if token.expire_time else "no end"
        role = token.role.replace("_", "-")
        name = printable(" ".join(f"{token.participant_id} {token.display_name}".split()))
        click.echo(
            "\t".join(filter(None, (token.id, role, "revoked" if token.revoked else end, name)))
        )
    if not listed:
        click.echo("The run has no tokens.", err=True)


@tokens.command()
@_run_id
@click.argument("token_id", metavar="ID")
@common.server
def revoke(run_id: str, token_id: str, server: str | None) -> None:
    """Ends RUN's token with this ID at once."""
    with connect(server) as client:
        client.get_run(run_id).revoke_token(token_id)
    click.echo(f"Revoked token {token_id}")
