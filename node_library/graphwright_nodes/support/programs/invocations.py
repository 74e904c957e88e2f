"""Invokes a program until it ends. An invocation lasts until it ends or waits, and is one recorded call."""

import hashlib
import json
from functools import partial
from itertools import count
from uuid import uuid4

from graphwright_nodes.core.messages import without_made_up_ids
from graphwright_nodes.kit import Context, Json
from graphwright_nodes.support.programs.interrupts import ask_to_go_on, collect_answers
from graphwright_nodes.support.programs.listener import Listener
from graphwright_nodes.support.programs.settings import ProgramConfig, passed_object
from graphwright_nodes.support.project import run_in_project

_SECONDS = 3600


async def run_program(context: Context, config: ProgramConfig, job: dict[str, Json]) -> Json:
    """See `advance` in `project/programs/running.py` for the job and the result."""
    for name, source in ("context", config.context), ("configurable", config.configurable):
        job = {**job, name: passed_object(name, await context.evaluate(source) if source else None)}
    answers: dict[str, Json] = {}
    for number in count(1):
        result = await context.once(f"invocation {number}", partial(_invoke, context, job, number, answers))
        if "interrupts" not in result:
            return result
        answers = await collect_answers(context, config.deciders, number, result["interrupts"])
        if not answers:
            await ask_to_go_on(context, config.deciders, number, result["before"])
    raise AssertionError


async def _invoke(context: Context, job: dict[str, Json], number: int, answers: Json) -> Json:
    async def new_id() -> Json:
        return uuid4().hex

    async def work() -> Json:
        invocation = {"thread": context.thread, "visit": log_id, "number": number, "answers": answers}
        arguments = {"job": job, "invocation": {**invocation, "log": context.read_log()}}
        return await run_in_project(
            context, "advance program", arguments, Listener(context), seconds=_SECONDS
        )

    # A visit that starts over has an empty log. It can't keep an earlier reply, which led up to another one.
    log_id = await context.once("log id", new_id)
    request = {**request_for(job), "answers": list(answers.values())}
    await context.idempotency_key("program", request, context.visit_key, log_id)
    return await context.outside("program", request, work)


def request_for(job: dict[str, Json]) -> dict[str, Json]:
    """The state is there as a hash. Otherwise a chat would store all of its messages at every step."""
    named: dict[str, Json] = {key: job[key] for key in ("program", "node", "input") if key in job}
    rest = without_made_up_ids({key: value for key, value in job.items() if key not in named}, [])
    return {**named, "state": hashlib.sha256(json.dumps(rest, sort_keys=True).encode()).hexdigest()[:16]}
