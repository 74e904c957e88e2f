"""Prometheus metrics. Run counts come from the database, so they cover all workers."""

import logging
import time
from collections.abc import Iterator

from flask import Flask, Response, current_app, g, request
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from graphwright.api.access import person
from graphwright.api.shapes import blueprint
from graphwright.runs import listing
from graphwright.storage.database import Database

routes = blueprint("metrics")

log = logging.getLogger("graphwright.requests")


class _Runs(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[GaugeMetricFamily]:
        by_status, approvals = self._database.fetch(listing.totals, listing.counted_for(person()))
        runs = GaugeMetricFamily("graphwright_runs", "Stored runs.", labels=["status"])
        for status, count in by_status.items():
            runs.add_metric([status], count)
        yield runs
        yield GaugeMetricFamily("graphwright_approvals_pending", "Approvals that wait.", approvals)


def measure_requests(app: Flask, database: Database) -> None:
    registry = app.extensions["metrics"] = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Runs(database))
    labels = ["route", "status"]
    seconds = Histogram("graphwright_request_seconds", "Time to answer.", labels, registry=registry)

    @app.before_request
    def begin() -> None:
        g.started_at = time.perf_counter()

    @app.after_request
    def end(response: Response) -> Response:
        # Use the route's name. Its path would make one series per id, and may hold a secret.
        labelled = {"route": request.endpoint or "other", "status": response.status_code}
        took = time.perf_counter() - g.started_at
        seconds.labels(**labelled).observe(took)
        log.info("Answered a request", extra={**labelled, "seconds": round(took, 4)})
        return response


@routes.get("/metrics", responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}})
def get_metrics() -> Response:
    """Metrics in Prometheus's format"""
    return Response(generate_latest(current_app.extensions["metrics"]), content_type=CONTENT_TYPE_LATEST)
