"""Keeps the restore points of all workspaces within their age and their room. The oldest go first."""

import time
from collections.abc import Collection, Sequence

from agaa_tui.config.schema import MEGABYTE, Restore
from agaa_tui.workspace.restore.entries import decode
from agaa_tui.workspace.restore.store import Store

LATEST_STATE = 0  # In place of a step: the workspace's last point, with which its store is emptied.


def prune(stores: Sequence[Store], settings: Restore, in_use: Collection[str]) -> None:
    """A workspace in use keeps its last point, and gives up its newest step only to age."""
    expired, others = [], []
    for store in stores:
        steps = store.run(
            "SELECT max(time) AS latest, step FROM changes GROUP BY step ORDER BY latest"
        ).fetchall()
        if store.root not in in_use and store.value("SELECT 1 FROM folders"):
            steps.append((store.value("SELECT last_point FROM workspace"), LATEST_STATE))
        for at, (latest, step) in enumerate(steps, 1):
            if latest < time.time() - settings.keep_days * 86_400:
                expired.append((latest, store, step))
            elif at < len(steps) or store.root not in in_use:
                others.append((latest, store, step))
    _drop(expired)
    others.sort(key=lambda each: each[0])
    while others and sum(map(_size_of, stores)) > settings.keep_megabytes * MEGABYTE:
        # Finding the unused copies reads a whole store, so many steps go at a time.
        count = len(others) // 10 + 1
        _drop(others[:count])
        del others[:count]


def _size_of(store: Store) -> int:
    return int(store.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))


def _drop(steps: Sequence[tuple[float, Store, int]]) -> None:
    for store in {store for _, store, _ in steps}:
        with store.writing():
            for latest, step in [(latest, step) for latest, its_store, step in steps if its_store is store]:
                store.run("DELETE FROM changes WHERE step = ? AND time <= ?", (step, latest))
                if step == LATEST_STATE and store.value("SELECT last_point FROM workspace") == latest:
                    for table in ("files", "folders", "steps", "claims", "changes", "repositories"):
                        store.run(f"DELETE FROM {table}")
            _drop_unused(store)
        store.run("PRAGMA wal_checkpoint")


def _drop_unused(store: Store) -> None:
    store.drop_empty_steps()
    entries = "SELECT entry FROM files UNION ALL SELECT old FROM changes UNION ALL SELECT new FROM changes"
    used = {decode(entry).digest for (entry,) in store.run(entries)}
    for (digest,) in store.run("SELECT digest FROM copies").fetchall():
        if digest not in used:
            store.run("DELETE FROM copies WHERE digest = ?", (digest,))
