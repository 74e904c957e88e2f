"""What a pull does to the files of one workflow. The draft and each test are compared on their own."""

from dataclasses import dataclass, field
from pathlib import Path

from graphwright.cli.file_names import FileNames
from graphwright.cli.git_history import GitHistory
from graphwright.cli.lock_file import Lock
from graphwright.cli.workflow_file import ID_LINE, WorkflowFile, tests_folder
from graphwright.language.document import write_document
from graphwright.language.spelling import write_yaml
from graphwright.syncing.shapes import Pulled, as_stored, hash_of, hashes_of, stored_test
from graphwright_nodes.kit import Json


@dataclass
class Merge:
    path: Path
    # For the lock.
    seen: list[str]
    # The new text of each file, or None to delete it.
    writes: dict[Path, str | None] = field(default_factory=dict)
    # Where a local change stays, since the server has nothing newer.
    kept: list[Path] = field(default_factory=list)
    conflicts: dict[Path, str] = field(default_factory=dict)


class Merger:
    def __init__(self, pulled: Pulled, lock: Lock, names: FileNames, *, force: bool) -> None:
        self._pulled, self._names, self._force = pulled, names, force
        entry = lock.workflows.get(pulled.id)
        # What came from another server or workspace may be newer than all that this one has.
        self._base = set(entry.seen if entry and entry.workflow == pulled.workflow else ())
        self._folder = lock.folder
        # What the server has that is no news to this folder, and what git shows our files to come after.
        self._known = set(self._base)
        self._behind: set[str] = set()

    def merge(self, local: WorkflowFile, history: GitHistory) -> Merge:
        """`local.own` is empty if there is no file yet."""
        pulled = self._pulled
        merge = Merge(local.path, hashes_of(pulled.document, pulled.tests))
        if history.tracks(local) and pulled.pushed_blobs:
            self._behind.update(pulled.pushed if history.blobs.issuperset(pulled.pushed_blobs) else ())
        elif pulled.pushed_from == self._folder:
            self._known.update(pulled.pushed)
        if pulled.undo_mark:
            merge.seen.append(pulled.undo_mark)
            if pulled.undo_mark not in self._base:
                self._known.discard(hash_of(pulled.document))
        if not local.own:
            self._base = self._known = set()
        draft, inline = as_stored(local.own)
        takes_draft = not local.own or self._takes(merge, local.path, draft, pulled.document)
        own = [(local.path, test) for test in inline]
        own += [(path, stored_test(test)) for path, test in local.beside.items()]
        tests = self._tests(merge, own)
        # Tests in the workflow's own file move out when it is next written.
        if takes_draft or [test for path, test in tests if path == local.path] != inline:
            self._write(
                merge, local.path, pulled.document if takes_draft else draft, f"{ID_LINE}{pulled.id}\n"
            )
            tests = [(None if path == local.path else path, test) for path, test in tests]
        merge.writes.update(dict.fromkeys(local.beside.keys() - {path for path, _ in tests}))
        before = {path: hash_of(test) for path, test in own}
        for path, test in tests:
            if path is None or (path != local.path and before[path] != hash_of(test)):
                self._write(
                    merge, path or self._names.new(tests_folder(local.path), test["name"], "test"), test
                )
        return merge

    def _takes(self, merge: Merge, path: Path, own: Json, theirs: Json) -> bool:
        """Whether the server's part replaces ours. `theirs` is None if the server lacks it."""
        ours, pulled = hash_of(own), self._pulled
        if ours == hash_of(theirs):
            return False
        is_behind = hash_of(theirs) in self._behind
        if self._force or (not is_behind and (ours in self._base or ours in pulled.pushed)):
            return True
        if theirs is None or is_behind or hash_of(theirs) in self._known:
            merge.kept.append(path)
            return False
        if ours not in pulled.pushed_earlier:
            merge.conflicts[path] = "It has a change that the server lacks, and the server has another."
        return True

    def _tests(self, merge: Merge, own: list[tuple[Path, Json]]) -> list[tuple[Path | None, Json]]:
        """The tests to have afterwards, each with the file that it has now."""
        ours, theirs = {hash_of(test) for _, test in own}, set(map(hash_of, self._pulled.tests))
        others = [test for test in self._pulled.tests if hash_of(test) not in ours]
        tests: list[tuple[Path | None, Json]] = []
        for path, test in own:
            if hash_of(test) not in theirs:
                other = next((other for other in others if other["name"] == test["name"]), None)
                others = [each for each in others if each is not other]
                test = other if self._takes(merge, path, test, other) else test
            tests += [(path, test)] if test else []
        had = set() if self._force else self._base | self._behind
        deleted_here = [test for test in others if hash_of(test) in had]
        merge.kept += [tests_folder(merge.path)] * bool(deleted_here)
        return [*tests, *((None, test) for test in others if test not in deleted_here)]

    def _write(self, merge: Merge, path: Path, value: Json, heading: str = "") -> None:
        if path.suffix.lower() == ".json":
            merge.writes[path] = write_document(value)
            return
        merge.writes[path] = heading + write_yaml(value)
