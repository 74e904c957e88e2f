"""Each test holds one write just before its commit, and lets another process try its own."""

import threading
from functools import partial

import pytest

from graphwright.accounts import accounts, passwords, throttle, tokens
from graphwright.accounts.person import OWNER, Person
from graphwright.approvals.voting import Ballot, Voting
from graphwright.debugging.changes import Changes
from graphwright.debugging.forking import Forker
from graphwright.debugging.history import History
from graphwright.debugging.resuming import Resumer
from graphwright.erasure import selection
from graphwright.erasure.eraser import Eraser
from graphwright.knowledge import documents
from graphwright.knowledge.bases import KnowledgeBases
from graphwright.knowledge.tables import BaseName
from graphwright.publishing.versions import Seen
from graphwright.runs import events, pauses
from graphwright.runs.receipts import IdempotencyKey
from graphwright.runs.starting import Origin, RunRequest
from graphwright.runs.views import require_run
from graphwright.storage.columns import new_id, now
from graphwright.triggers import credentials
from graphwright.triggers.cron import Cron
from graphwright.worker.retention import prune_runs
from graphwright.workspaces import store as workspaces
from tests.support.documents import workflow
from tests.support.races import Rivals, outcome
from tests.support.server import eventually

SHOP = BaseName("default", "Shop")
ADMIN = Person(OWNER, OWNER, "admin")
NOTE = workflow("START -> note", marks=["note"], input=[], output=["log"])
GATE = workflow("START -> gate", nodes={"gate": {"approval": {"message": "Go?"}}})
WAIT = workflow("START -> hold", nodes={"hold": {"wait": {"event": "go"}}})
PER_WORKFLOW = 20
# A job's first commit takes the lease. A short run's second commit ends it.
CLAIM = 1


@pytest.fixture(scope="module")
def shared(postgres, tmp_path_factory):
    rivals = Rivals(tmp_path_factory.mktemp("races"), postgres, max_runs=2 * PER_WORKFLOW)
    for process in rivals.one, rivals.two:  # Loads LangGraph and the sandbox.
        finished(process, process.workflows.create("default", NOTE).id)
    yield rivals
    rivals.close()


@pytest.fixture
def rivals(shared, monkeypatch):
    monkeypatch.setattr("graphwright.storage.postgres.FROZEN_SECONDS", 3600)
    shared.sql("DELETE FROM run")
    return shared


@pytest.fixture
def one(rivals):
    return rivals.one


@pytest.fixture
def two(rivals):
    return rivals.two


def start(process, workflow, origin=None, receipt=None, **options):
    return process.starter.start(RunRequest(workflow, {}, **options), origin or Origin(), receipt)[0]


def execute(process, run):
    generation = process.database.fetch(require_run, run).generation
    process.loop.run(process.executor.execute(run, generation))
    return process.runs.get(run)


def finished(process, workflow, **options):
    return execute(process, start(process, workflow, **options))


def story(process, run):
    log = process.database.fetch(events.read, run, 0, 99)
    assert [event.seq for event in log] == list(range(1, len(log) + 1))
    return [event.type for event in log]


def vote(process, run, person=ADMIN):
    voting = Voting(process.database, process.sandbox, process.loop)
    return voting.vote(person, run.approvals[0].id, Ballot("approved", {}))


def resume(process, run):
    resumer = Resumer(process.database, process.documents, process.sandbox)
    resumer.resume(run, Changes(), by=ADMIN, scope="", step=False, alone=False)


def fork(process, run):
    before = story(process, run).index("node.started") + 1
    forker = Forker(process.database, process.documents, process.starter, process.sandbox)
    return forker.fork(run, before, Changes(), by=ADMIN)


def hire(process, role="builder"):
    _, code = accounts.invite(process.database, f"p{new_id()[:8]}", role)
    _, secret = passwords.accept_invitation(process.database, code, "a long password")
    return process.database.fetch(tokens.find_person, "session", secret)


def key_of(process, workflow, by=ADMIN):
    secret = credentials.create(process.database, by, workflow, "key", "Shop").secret
    return process.database.fetch(credentials.find_caller, secret)


def published(process, document=NOTE):
    id = process.workflows.create("default", document).id
    process.versions.publish(id, "", OWNER, live=True, seen=Seen())
    return id


def test_a_job_stores_nothing_after_a_cancel(rivals, one, two, service):
    gate = threading.Event()
    service.script = {"/": [{"json": 1, "gate": gate}]}
    calling = workflow("START -> call", nodes={"call": {"http": {"url": f"{service.url}/"}}})
    run = start(one, one.workflows.create("default", calling).id)
    job = rivals.threads.submit(execute, two, run)
    eventually(lambda: service.requests["/"])
    rivals.overlap(partial(one.runs.cancel, run), lambda: (gate.set(), job.result()))
    assert story(two, run)[-1] == "run.cancelled"
    assert "node.finished" not in story(two, run)
    assert rivals.sql("SELECT 1 FROM recorded_call") == []


def test_a_cancel_leaves_a_run_that_is_just_ending(rivals, one, two):
    run = start(one, one.workflows.create("default", NOTE).id)
    rivals.overlap(partial(execute, one, run), partial(two.runs.cancel, run), CLAIM)
    assert [type for type in story(two, run) if type in ("run.succeeded", "run.cancelled")] == [
        f"run.{two.runs.get(run).status}"
    ]


def test_the_last_place_goes_to_one_run(rivals, one, two):
    id = one.workflows.create("default", NOTE).id
    for _ in range(PER_WORKFLOW - 1):
        start(one, id)
    assert rivals.overlap(partial(start, one, id), partial(start, two, id))[1] == "queue-full"


def test_a_burst_fills_every_place_and_no_more(rivals, one, two):
    ids = [one.workflows.create("default", NOTE).id for _ in range(3)]
    starts = [partial(start, (one, two)[n % 2], ids[n % 3]) for n in range(4 * PER_WORKFLOW)]
    assert list(rivals.threads.map(outcome, starts)).count("queue-full") == 2 * PER_WORKFLOW


def test_a_repeated_request_gets_the_same_run(rivals, one, two):
    id = one.workflows.create("default", NOTE).id
    receipt = IdempotencyKey(id, "shop", "order 1", {})
    first, second = rivals.overlap(*(partial(start, each, id, receipt=receipt) for each in (one, two)))
    assert first == second


def test_a_new_thread_takes_one_run(rivals, one, two):
    id = one.workflows.create("default", NOTE).id
    assert rivals.overlap(*(partial(start, each, id, thread="t") for each in (one, two)))[1] == "thread-busy"


@pytest.mark.parametrize("ends_first", [True, False])
def test_a_run_is_not_left_in_line_behind_one_that_is_ending(rivals, one, two, ends_first):
    id = one.workflows.create("default", NOTE).id
    earlier = start(one, id, thread="t")
    join = partial(start, workflow=id, thread="t", queue=True)
    if ends_first:
        _, later = rivals.overlap(partial(one.runs.cancel, earlier), partial(join, two))
    else:
        later, _ = rivals.overlap(partial(join, one), partial(execute, two, earlier))
    assert "run.started" in story(two, later)
    assert execute(two, later).output["log"] == ["note"] * (1 if ends_first else 2)


def test_a_cancelled_run_in_line_is_passed_over(rivals, one, two):
    id = one.workflows.create("default", NOTE).id
    first, second, third = (start(one, id, thread="t", queue=True) for _ in range(3))
    rivals.overlap(partial(one.runs.cancel, second), partial(execute, two, first))
    assert story(two, second) == ["run.queued", "run.cancelled"]
    assert story(two, third) == ["run.queued", "run.started"]


@pytest.mark.parametrize("resumes_first", [True, False])
def test_a_resume_and_a_start_never_share_a_thread(rivals, one, two, resumes_first):
    id = one.workflows.create("default", NOTE).id
    one.runs.cancel(run := start(one, id, thread="t"))
    if resumes_first:
        refusal = rivals.overlap(partial(resume, one, run), partial(start, two, id, thread="t"))[1]
    else:
        refusal = rivals.overlap(partial(start, one, id, thread="t"), partial(resume, two, run))[1]
    assert refusal == ("thread-busy" if resumes_first else "superseded")


def test_two_resumes_queue_a_run_once(rivals, one, two):
    one.runs.cancel(run := start(one, one.workflows.create("default", NOTE).id))
    assert rivals.overlap(partial(resume, one, run), partial(resume, two, run))[1] == "not-resumable"


def test_an_approval_takes_one_answer(rivals, one, two):
    run = finished(one, one.workflows.create("default", GATE).id)
    assert rivals.overlap(partial(vote, one, run), partial(vote, two, run))[1] == "already-answered"


def test_two_votes_both_count(rivals, one, two):
    nodes = {"gate": {"approval": {"message": "Go?", "required": 2}}}
    ann, run = (
        hire(one),
        finished(one, one.workflows.create("default", workflow("START -> gate", nodes=nodes)).id),
    )
    rivals.overlap(partial(vote, one, run), partial(vote, two, run, ann))
    assert execute(two, run.id).status == "succeeded"


def test_a_deadline_leaves_an_approval_that_is_being_answered(rivals, one, two):
    run = finished(one, one.workflows.create("default", GATE).id)
    rivals.overlap(partial(vote, one, run), partial(pauses.expire, two.database, run.approvals[0].id))
    assert "approval.closed" not in story(two, run.id)


@pytest.mark.parametrize("waits_first", [True, False])
def test_an_event_reaches_a_run_that_is_just_starting_to_wait(rivals, one, two, waits_first):
    run = start(one, one.workflows.create("default", WAIT).id)
    if waits_first:
        rivals.overlap(
            partial(execute, one, run), partial(pauses.post_signal, two.database, run, "go", 1), CLAIM
        )
    else:
        rivals.overlap(partial(pauses.post_signal, one.database, run, "go", 1), partial(execute, two, run))
    assert execute(two, run).status == "succeeded"


def test_pruning_keeps_what_a_new_run_starts_from(rivals, one, two):
    id = one.workflows.create("default", NOTE).id
    finished(one, id, thread="t"), finished(one, id, thread="t")
    run, _ = rivals.overlap(partial(start, one, id, thread="t"), partial(prune_runs, two.database, now()))
    assert execute(two, run).output["log"] == ["note"] * 3


def test_a_thread_that_is_being_pruned_starts_empty(rivals, one, two):
    id = one.workflows.create("default", NOTE).id
    finished(one, id, thread="t"), finished(one, id, thread="t")
    _, run = rivals.overlap(partial(prune_runs, one.database, now()), partial(start, two, id, thread="t"))
    assert execute(two, run).output["log"] == ["note"]


def test_pruning_keeps_what_a_fork_starts_from(rivals, one, two):
    source = finished(one, one.workflows.create("default", NOTE).id).id
    run, _ = rivals.overlap(partial(fork, one, source), partial(prune_runs, two.database, now()))
    assert History(two.database, two.documents, two.sandbox).state(run, None) == {"log": []}
    assert execute(two, run).output["log"] == ["note"]


def test_pruning_leaves_a_run_that_is_being_resumed(rivals, one, two):
    one.runs.cancel(run := start(one, one.workflows.create("default", NOTE).id))
    assert rivals.overlap(partial(resume, one, run), partial(prune_runs, two.database, now()))[1] == 0
    assert execute(two, run).status == "succeeded"


def erase(process, run, whole_thread=False):
    selected = process.database.fetch(selection.by_run, run, whole_thread=whole_thread)
    return Eraser(process.database, process.documents, process.services.files).erase(selected)


@pytest.mark.parametrize("whole_thread", [False, True])
def test_an_erasure_sees_a_run_that_is_just_starting(rivals, one, two, whole_thread):
    first = finished(one, id := one.workflows.create("default", NOTE).id, thread="t").id
    run, erasure = rivals.overlap(
        partial(start, one, id, thread="t"), partial(erase, two, first, whole_thread)
    )
    assert erasure == "not-ended" if whole_thread else erasure.later_runs == [run]
    assert execute(two, run).output["log"] == ["note"] * 2


def test_a_thread_that_is_being_erased_starts_empty(rivals, one, two):
    first = finished(one, id := one.workflows.create("default", NOTE).id, thread="t").id
    _, run = rivals.overlap(partial(erase, one, first, True), partial(start, two, id, thread="t"))
    assert execute(two, run).output["log"] == ["note"]


def test_an_erasure_reports_a_fork_or_prevents_it(rivals, one, two):
    first, second = (finished(one, one.workflows.create("default", NOTE).id).id for _ in range(2))
    run, erasure = rivals.overlap(partial(fork, one, first), partial(erase, two, first))
    assert (erasure.forks, execute(two, run).output["log"]) == ([run], ["note"])
    assert rivals.overlap(partial(erase, one, second), partial(fork, two, second))[1] == "not-found"


def test_a_run_is_resumed_or_erased_and_never_both(rivals, one, two):
    one.runs.cancel(run := start(one, one.workflows.create("default", NOTE).id))
    assert rivals.overlap(partial(resume, one, run), partial(erase, two, run))[1] == "not-ended"
    one.runs.cancel(run)
    assert rivals.overlap(partial(erase, one, run), partial(resume, two, run))[1] == "not-found"


def test_pruning_keeps_a_document_that_is_being_used_again(rivals, one, two):
    id = one.workflows.create("default", {**NOTE, "name": "Used again"}).id
    start(one, id)
    rivals.sql("DELETE FROM run")
    run, _ = rivals.overlap(partial(start, one, id), partial(prune_runs, two.database, now()))
    assert execute(two, run).status == "succeeded"


def test_two_first_runs_share_their_document(rivals, one, two):
    id = one.workflows.create("default", {**NOTE, "name": "Never run"}).id
    runs = rivals.overlap(partial(start, one, id), partial(start, two, id))
    assert [execute(two, run).status for run in runs] == ["succeeded"] * 2


def test_a_revision_is_saved_once(rivals, one, two):
    id = one.workflows.create("default", NOTE).id
    saves = (partial(each.workflows.update, id, GATE, 1) for each in (one, two))
    assert rivals.overlap(*saves)[1] == "stale-revision"


def test_versions_get_their_own_numbers_and_see_what_is_live(rivals, one, two):
    id = published(one)

    def publish(process, **seen):
        return partial(process.versions.publish, id, "", OWNER, live=True, seen=Seen(**seen))

    assert [version.number for version in rivals.overlap(publish(one), publish(two))] == [2, 3]
    assert rivals.overlap(publish(one, live=3), publish(two, live=3))[1] == "live-changed"


@pytest.mark.parametrize("deletes_first", [True, False])
def test_no_key_outlasts_its_workflow(rivals, one, two, deletes_first):
    id = published(one)
    if deletes_first:
        assert rivals.overlap(partial(one.workflows.delete, id), partial(key_of, two, id))[1] == "not-found"
    else:
        rivals.overlap(partial(key_of, one, id), partial(two.workflows.delete, id))
    assert rivals.sql(f"SELECT 1 FROM credential WHERE workflow = '{id}'") == []


@pytest.mark.parametrize("how", ["revoke", "rotate", "remove its creator"])
def test_a_key_that_is_ending_starts_no_run(rivals, one, two, how):
    id, ann = published(one), hire(one)
    key = key_of(one, id, ann)
    end = {
        "revoke": partial(credentials.revoke, one.database, id, "key", key.id),
        "rotate": partial(credentials.rotate, one.database, ADMIN, id, "key", key.id),
        "remove its creator": partial(accounts.remove, one.database, ann.name, None),
    }[how]
    assert rivals.overlap(end, partial(start, two, id, key.origin))[1] == "unauthorized"


def test_a_person_who_is_being_removed_keeps_no_key(rivals, one, two):
    id, ann, bob = published(one), hire(one), hire(one)
    removal = partial(accounts.remove, one.database, ann.name, None)
    assert rivals.overlap(removal, partial(key_of, two, id, ann))[1] == "unauthorized"
    rivals.overlap(partial(key_of, one, id, bob), partial(accounts.remove, two.database, bob.name, None))
    assert rivals.sql(f"SELECT stopped FROM credential WHERE workflow = '{id}'") == [(True,)]


def test_a_name_is_taken_once_and_an_invitation_is_used_once(rivals, one, two):
    (_, code), refusal = rivals.overlap(
        *(partial(accounts.invite, each.database, "cy", "builder") for each in (one, two))
    )
    uses = (
        partial(passwords.accept_invitation, each.database, code, "a long password") for each in (one, two)
    )
    assert (refusal, rivals.overlap(*uses)[1]) == ("name-taken", "unauthorized")


def test_the_last_password_guess_goes_to_one_request(rivals, one, two):
    def guess(process, address):
        return partial(throttle.count_attempt, process.database, "dee", address, now())

    for _ in range(throttle.MAX_PER_NAME - 1):
        guess(one, "a")()
    assert rivals.overlap(guess(one, "a"), guess(two, "b"))[1] == "too-many-attempts"


def test_a_due_schedule_starts_one_run(rivals, one, two):
    id = published(one)
    due = one.schedules.save(id, None, Cron("0 0 1 1 *", "UTC"), {}, enabled=True).next_times[0]
    rivals.overlap(*(partial(each.schedules.start_due, due) for each in (one, two)))
    assert len(rivals.sql("SELECT 1 FROM run")) == 1


def test_nothing_lands_in_a_workspace_that_is_being_deleted(rivals, one, two):
    kept, gone = (workspaces.create(one.database, name) for name in ("Kept", "Gone"))
    adding, deleting = (
        partial(one.workflows.create, kept, NOTE),
        partial(workspaces.delete, two.database, kept),
    )
    assert rivals.overlap(adding, deleting)[1] == "not-empty"
    adding, deleting = (
        partial(two.workflows.create, gone, NOTE),
        partial(workspaces.delete, one.database, gone),
    )
    assert rivals.overlap(deleting, adding)[1] == "no-workspace"


def test_a_knowledge_base_and_a_document_take_their_names_once(rivals, one, two):
    bases = (KnowledgeBases(each.database, each.services.search, each.loop) for each in (one, two))
    assert rivals.overlap(*(partial(each.create, SHOP, None) for each in bases))[1] == "name-taken"
    uploads = (partial(documents.upload, each.database, SHOP, "a.txt", b"Hi") for each in (one, two))
    assert rivals.overlap(*uploads)[1] == "name-taken"


@pytest.mark.parametrize("write", ["start", "claim", "finish", "answer", "cancel", "save", "prune"])
def test_other_runs_go_on_while_a_process_is_frozen_in_a_write(rivals, one, two, write):
    id = one.workflows.create("default", GATE).id
    key, waiting, queued = key_of(one, id), finished(one, id), start(one, id)
    one.runs.cancel(start(one, id))
    action, skip = {
        "start": (partial(start, one, id, key.origin, IdempotencyKey(id, "", "1", {}), thread="a"), 0),
        "claim": (partial(execute, one, queued), 0),
        "finish": (partial(execute, one, queued), CLAIM),
        "answer": (partial(vote, one, waiting), 0),
        "cancel": (partial(one.runs.cancel, waiting.id), 0),
        "save": (partial(one.workflows.update, id, GATE, 1), 0),
        "prune": (partial(prune_runs, one.database, now()), 0),
    }[write]
    with rivals.frozen(action, skip) as frozen:
        run = finished(two, id, origin=key.origin, receipt=IdempotencyKey(id, "", "2", {}), thread="b")
        assert execute(two, vote(two, run)).status == "succeeded"
    assert frozen.exception() is None
    assert one.runs.get(queued).status == {"claim": "waiting", "finish": "waiting"}.get(write, "queued")


def test_a_locked_run_holds_up_no_other_run_of_its_worker(rivals, one, two):
    id = one.workflows.create("default", NOTE).id
    locked = start(one, id)
    with rivals.frozen(partial(pauses.post_signal, one.database, locked, "go", 1)) as frozen:
        held_up = rivals.threads.submit(execute, two, locked)
        eventually(rivals.waiting)
        assert finished(two, id).status == "succeeded"
    assert (frozen.result(), held_up.result().status) == (None, "succeeded")
