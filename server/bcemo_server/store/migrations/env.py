"""Run by Alembic, inside the transaction that `database.migrate` has opened."""

from alembic import context

from bcemo_server.store import schema

context.configure(
    connection=context.config.attributes["connection"],
    transactional_ddl=True,
    version_table=schema.version.name,
)
context.run_migrations()
