"""Dropping or emptying databases, caches, queues and container volumes."""

import re

from agaa_tui.model import Finding
from agaa_tui.policy.guard.call import Call, Findings, for_programs, shorten
from agaa_tui.policy.guard.patterns import hold

_SQL_CLIENTS = """
    psql pgcli mysql mariadb mycli sqlite3 sqlite litecli duckdb sqlcmd osql isql sqlplus usql cqlsh
    clickhouse clickhouse-client cockroach snowsql snow bq trino presto spark-sql beeline influx
    invoke-sqlcmd turso wrangler supabase prisma cypher-shell
"""
_SQL_NOISE = re.compile(r"'(?:[^']|'')*'|--\s[^\n]*|/\*.*?\*/", re.S)
_SQL_LOSS = re.compile(
    r"""\bdrop\s+(?:materialized\s+|foreign\s+)?(?:table|database|schema|keyspace|column|user|role|owned|view|type
        |index|tablespace|partition|sequence|function|trigger|extension|measurement|series)\b
      | \btruncate\s+(?!\()\S | \balter\s+table\b[^;]*?\bdrop\s+(?!not\s+null|default|constraint)
      | \bdelete\s+(?:\w+\s+)?from\b | \bdetach\s+delete\b
      | \bupdate\s+\S+\s+set\b(?![^;]*\bwhere\b(?!\s+(?:1\s*=\s*1|true)\b))""",
    re.I | re.X,
)
_DOCUMENT_LOSS = re.compile(
    r"\.(?:drop(?:Database|Collection|AllUsers|_database|_collection|_all)|flush(?:all|db))\s*\(|\.drop\(\s*\)"
    r"|\.(?:deleteMany|delete_many)\s*\(|\bdb\.\w+\.remove\(|\.all\(\)\.delete\(|\.(?:delete|destroy)_all\b"
)
_REDIS_LOSS = re.compile(r"(?:^|\s)(flushall|flushdb|shutdown|config\s+set|cluster\s+reset|swapdb)\b", re.I)
_GRAPHQL_LOSS = re.compile(r"(?i)\b(\w{0,60}(?:delete|destroy|purge|wipe)\w{0,60})\s*[({]")
_DELETE_BY_POST = re.compile(
    r"(?i)_method=delete|method-override: *delete|^http\S*/(?:delete|destroy|purge)\b"
)
_SEARCH_STORE = re.compile(r":(?:9200|6333|5984|8983)\b|_delete_by_query")

_RESETS = {
    "mix": "ecto.drop|ecto.reset",
    "dotnet": "ef database drop, ef database update 0",
    "mvn mvnw gradle gradlew": "... flyway:clean|*flywayclean|liquibase:dropall",
    "atlas": "schema clean",
    "supabase": "db reset, stop --no-backup",
}
_VOLUMES = {}


def sql_loss(text: str) -> Findings:
    if found := _SQL_LOSS.search(_SQL_NOISE.sub(" ", text)):
        statement = " ".join(found[0].split()[: 1 if found[0].lower().startswith("truncate") else 4])
        yield Finding("data-loss", f"{shorten(statement)} destroys data in a database")


def document_loss(text: str) -> Findings:
    if found := _DOCUMENT_LOSS.search(text):
        call = found[0].rpartition("(")[0] or found[0]
        yield Finding("data-loss", f"{call.strip('. ')} destroys data in a database")


def redis_loss(text: str) -> Findings:
    if found := _REDIS_LOSS.search(text):
        yield Finding("data-loss", f"{found[1]} empties, stops or reconfigures the store")


def graphql_loss(text: str) -> Findings:
    if (start := text.find("mutation")) >= 0 and (found := _GRAPHQL_LOSS.search(text, start)):
        yield Finding("data-loss", f"{shorten(found[1])} asks a server to delete something")


def _received(call: Call) -> list[str]:
    """Each argument, without a flag glued to it, and the standard input."""
    return [*(re.sub(r"^-[ceQq](?=\S)", "", text) for text in call.texts), call.part.stdin or ""]


def _every_container(call: Call) -> Findings:
    removes = {"rm", "rmi", "kill"} & set(call.texts[:2])
    if removes and (call.part.substituted or call.part.more_arguments or call.has("--all")):
        yield Finding("data-loss", "removes every container or image that another command lists")


INSPECTORS = [
    *for_programs("docker podman nerdctl", _every_container),
    *hold("data-loss", "drops or empties stored data", _RESETS),
    *hold("data-loss", "removes containers, machines or volumes with their data", _VOLUMES),
]
