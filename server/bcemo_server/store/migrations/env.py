"""Run by Alembic, inside the transaction that `database.migrate` has opened."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"],
    transactional_ddl=True,
    version_table="bcemo_version",
)
context.run_migrations()
