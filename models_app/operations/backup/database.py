"""Operations on the whole database: its migrations, its list of tables, a snapshot, and rebuilding it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import IntegrityError, InternalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from ml.errors import InputError
from models_app.operations.backup.archive import MigrationKey
from models_app.operations.backup.user_tables import user_tables_detached

# Sessions, worker heartbeats and shards. They would mean nothing after a restore, so they are not backed up.
TRANSIENT_TABLES = {"django_session", "jobs_worker", "jobs_fanout", "jobs_shard"}
# These have rows even in a new database.
_FILLED_BY_MIGRATE = {"django_migrations", "django_content_type", "auth_permission"}


def applied_migrations() -> set[MigrationKey]:
    return set(MigrationRecorder(connection).applied_migrations())


def known_migrations() -> set[MigrationKey]:
    return set(MigrationLoader(None).graph.nodes)


def models_at(migrations: Collection[MigrationKey]) -> dict[str, type[Model]]:
    """The models that a backup holds, by table, as those migrations left them."""
    tables = _tables_at(migrations)
    return {name: tables[name] for name in sorted(tables.keys() - TRANSIENT_TABLES)}


def _tables_at(migrations: Collection[MigrationKey]) -> dict[str, type[Model]]:
    state = MigrationLoader(None).project_state(sorted(migrations))
    models = state.apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if model._meta.managed and not model._meta.proxy}


def migrate_to(migrations: Collection[MigrationKey]) -> None:
    """Applies those of `migrations` that are not yet applied, inside the caller's transaction."""

    def flush_checks(action: str, *arguments: object) -> None:
        # PostgreSQL alters no table that has deferred checks waiting.
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    executor = MigrationExecutor(connection, flush_checks)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    if plan := [(each, back) for each, back in plan if (each.app_label, each.name) in migrations]:
        executor.migrate(None, plan)


def own_tables() -> list[str]:
    """The tables that Axonote's applied migrations made. A user's own table is never included, whatever its name."""
    made = {MigrationRecorder.Migration._meta.db_table, *_tables_at(applied_migrations() & known_migrations())}
    return [name for name in connection.introspection.table_names() if name in made]


def has_data() -> bool:
    with connection.cursor() as cursor:
        for name in set(own_tables()) - TRANSIENT_TABLES - _FILLED_BY_MIGRATE:
            cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(name)} LIMIT 1")
            if cursor.fetchall():
                return True
    return False


def for_each_table(statement: str, tables: Collection[str]) -> None:
    with connection.cursor() as cursor:
        for name in tables:
            cursor.execute(statement.format(connection.ops.quote_name(name)))


@contextmanager
def rebuilt_tables(migrations: Collection[MigrationKey]) -> Iterator[None]:
    """A transaction that begins by replacing all of Axonote's tables with empty ones, as `migrations` define them."""
    ours = own_tables()
    try:
        # SQLite's foreign keys can only be turned off outside a transaction, and its migrations need them off.
        with connection.constraint_checks_disabled(), transaction.atomic(), user_tables_detached(ours):
            _drop(ours)
            migrate_to(migrations)
            yield
    except IntegrityError as error:
        raise InputError(f"Nothing was restored, as a row would refer to one that the backup lacks: {error}") from error


def _drop(tables: Collection[str]) -> None:
    if connection.vendor == "sqlite":
        for_each_table("DROP TABLE {}", tables)
    elif tables:
        try:
            # In one statement and without CASCADE, which would drop a user's views too.
            with connection.cursor() as cursor:
                cursor.execute(f"DROP TABLE {', '.join(map(connection.ops.quote_name, tables))}")
        except InternalError as error:
            detail = str(error).partition("DETAIL:")[2].partition("HINT:")[0].strip() or error
            raise InputError(
                f"Nothing was restored, as something of your own depends on Axonote's tables: {detail}. "
                "Drop it, restore, and create it again."
            ) from error


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside sees the database as the first one did, and no writer waits."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
        return
    with connection.cursor() as cursor:
        # Not atomic(), which takes the write lock here.
        cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.rollback()
