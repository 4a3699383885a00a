"""Database clients and migration tools. rows.py explains the notation."""

import re

from agaa_tui.policy.parts import Word
from agaa_tui.policy.programs.effects import INPUT, Effect, held
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Habit, Inquiry, Program, Row, table
from agaa_tui.text import shorten

_CLUSTER = re.compile(r"-[A-Za-z]{1,8}")  # The start of `-Ne'drop table a'`.
_SHELL_ESCAPE = re.compile(r"(?m)^[ \t]*(?:\\!|\.shell|\.system)\s+(.+)")  # `\! ls`
_INCLUDE = re.compile(r"""(?im)^[ \t]*(?:\\ir?|\.read|source)[ \t]+['"]?([^\s;'"]+)""")  # `.read a.sql`
_SQL_NOISE = re.compile(r"'[^']*'|--\s[^\n]*|/\*.*?\*/", re.S)  # Texts and comments.
_SQL_LOSS = re.compile(
    r"""\bdrop\s+(?:materialized\s+|foreign\s+)?(?:table|database|schema|keyspace|column|user|role|owned|view|type
        |index|tablespace|partition|sequence|function|trigger|extension|measurement|series)\b
      | \btruncate(?=\s+[^\s(]) | \bdelete\s+(?:\w+\s+)?from\b | \bdetach\s+delete\b""",
    re.I | re.X,
)
_DROPS_PART = re.compile(r"(?is)(?>.*?\balter\s+table\b).*?\b(drop)\s+(?!\s|not\s+null|default|constraint)")
_UPDATE = re.compile(r"(?i)\bupdate\s+\S+\s+set\b")
_REAL_CONDITION = re.compile(r"(?i)\bwhere\b(?!\s+(?:1\s*=\s*1|true)\b)")
# `db.dropDatabase()`, `User.objects.all().delete()`
_DOCUMENT_LOSS = re.compile(
    r"\.(?:drop(?:Database|Collection|AllUsers|_database|_collection|_all)|flush(?:all|db))\s*\(|\.drop\(\s*\)"
    r"|\.(?:deleteMany|delete_many)\s*\(|\bdb\.\w+\.remove\(|\.all\(\)\.delete\(|\.(?:delete|destroy)_all\b"
)
_KEYS_LOSS = re.compile(r"(?i)(?:^|\s)(flushall|flushdb|shutdown|config\s+set|cluster\s+reset|swapdb)\b")
_GRAPHQL_LOSS = re.compile(r"(?i)\b(\w{0,60}(?:delete|destroy|purge|wipe)\w{0,60})\s*[({]")  # `deleteRepo(`


def sql_effects(text: str) -> Effects:
    # A search for the end of each `/*` that has none would take quadratic time.
    closed, end, rest = text.rpartition("*/")
    statements = _SQL_NOISE.sub(" ", closed + end + rest.replace("/*", "/ *")).split(";")
    if loss := next(filter(None, map(_loss_in, statements)), ""):
        yield held("data-loss", f"{shorten(' '.join(loss.split()), 80)} destroys data in a database")


def files_included_by(text: str) -> list[tuple[int, str]]:
    """Each with its offset."""
    return [(found.start(), found[1]) for found in _INCLUDE.finditer(text)]


def _loss_in(statement: str) -> str:
    if found := _SQL_LOSS.search(statement):
        return found[0]
    if found := _DROPS_PART.match(statement):
        return f"alter table with {found[1]}"
    updates = list(_UPDATE.finditer(statement))
    return updates[-1][0] if updates and not _REAL_CONDITION.search(statement, updates[-1].end()) else ""


def document_effects(text: str) -> Effects:
    if found := _DOCUMENT_LOSS.search(text):
        name = found[0].rpartition("(")[0] or found[0]
        yield held("data-loss", f"{name.strip('. ')} destroys data in a database")


def key_store_effects(text: str) -> Effects:
    if found := _KEYS_LOSS.search(text):
        yield held("data-loss", f"{found[1]} empties, stops or reconfigures the store")


def graphql_effects(text: str) -> Effects:
    if (start := text.find("mutation")) >= 0 and (found := _GRAPHQL_LOSS.search(text, start)):
        yield held("data-loss", f"{shorten(found[1], 80)} asks a server to delete something")


def _received(call: Invocation) -> list[str]:
    """Any argument may be a statement, and so may the standard input."""
    received = [*call.texts, call.part.stdin or ""]
    for found in filter(None, map(_CLUSTER.match, call.texts)):
        received += (found.string[at + 1 :] for at, letter in enumerate(found[0]) if letter in "ceQq")
    return received


def _sql(call: Invocation) -> Effects:
    files = [*call.role("file"), INPUT]
    for text in _received(call):
        yield from sql_effects(text)
        yield from (Effect("evaluates", Word(line), language="bash") for line in _SHELL_ESCAPE.findall(text))
        files += (Word(name) for _, name in files_included_by(text))
    yield from (Effect("runs", word, language="sql") for word in files)


def _documents(call: Invocation) -> Effects:
    return (effect for text in _received(call) for effect in document_effects(text))


def _keys(call: Invocation) -> Effects:
    yield from key_store_effects(" ".join(_received(call)))
    if (call.part.more_arguments or call.part.substituted) and call.fits("... del|unlink"):
        yield held("data-loss", "deletes every key that another command lists")


ROWS: list[Row] = [
    *table("""
        psql|usql|cqlsh|cockroach|snowsql|spark-sql|beeline|trino|presto: -f|--file=file
        wrangler|supabase|prisma|cypher-shell: --file=file
        sqlcmd|osql|isql: -i=file
        pgcli|mysql|mariadb|mycli|litecli|sqlplus|clickhouse|clickhouse-client|snow|bq|influx|turso:
    """).where(does=_sql),
    Program("invoke-sqlcmd", "-InputFile=file", style="cmdlet", does=_sql),
    Program("sqlite3|sqlite|duckdb", "-init=file", style="word", does=_sql),
    Program("mongo|mongosh", does=_documents),
    Program("redis-cli|valkey-cli|keydb-cli", does=_keys),
    Program("pg_dump", "-f|--file=writes"),
    Program("pg_isready", "-q -hpUd=", complete=True),
    Inquiry("psql|mysql|sqlite3|mongosh|mongod|redis-cli|redis-server|pg_dump", "--version"),
    Inquiry("psql|mysql", "-V --help"),
    Inquiry("sqlite3", "-version"),
    Inquiry("redis-cli", "ping"),
    *held("data-loss", "drops or empties stored data").when("""
        dropdb|dropuser|pg_dropcluster|pg_resetwal:
        pg_restore: -c|--clean
        mysqladmin|mariadb-admin: ... drop|shutdown
        mongorestore|mongoimport: --drop
        prisma: migrate reset, db push --force-reset|--accept-data-loss
        drizzle-kit: drop, push --force
        sequelize|sequelize-cli: db:drop|db:migrate:undo*|db:seed:undo*
        knex: migrate:rollback|migrate:down
        typeorm|typeorm-ts-node-commonjs|mikro-orm: schema:drop|schema:fresh, migration:fresh|migration:revert
        rails|rake: ... db:drop*|db:reset|db:purge*|db:truncate_all,
            ... db:migrate:reset|db:schema:load|db:seed:replant
        manage.py|django-admin|django: flush|reset_db|reset_schema, migrate * zero
        alembic: downgrade
        flask: db downgrade
        artisan: migrate:fresh|migrate:reset|migrate:refresh|db:wipe
        console: doctrine:database:drop|doctrine:schema:drop|doctrine:fixtures:load
        mix: ecto.drop|ecto.reset
        dotnet: ef database drop, ef database update 0
        dotnet-ef: database drop, database update 0
        flyway: clean
        liquibase: dropall|drop-all
        mvn|mvnw|gradle|gradlew: ... flyway:clean|*flywayclean|liquibase:dropall
        diesel|sqlx: database|db drop|reset
        dbmate|goose|migrate: drop|reset, down -all
        atlas: schema clean
        supabase: db reset, stop --no-backup
        wp: db drop|reset|clean, site empty
        drush: sql-drop|sql:drop
        heroku: pg:reset
        bq: rm
        influx: delete, bucket delete
        etcdctl: del|rm
        rabbitmqctl: reset|force_reset|purge_queue|delete_*
        kafka-topics|kafka-topics.sh: --delete
        celery: purge
    """),
    Habit("subcommands", "prisma|alembic"),
    Habit("interprets", "sqlite|sqlite3|psql|mysql|mongosh"),
    Habit("by argument", "psql|mysql|sqlite3|mongosh|redis-cli"),
]
