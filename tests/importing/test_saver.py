import asyncio
import json

from langgraph.checkpoint.conformance import checkpointer_test, validate

from graphwright_nodes.project.programs.saver import JournalSaver


class RestartingSaver(JournalSaver):
    """Each read is from a new saver that has only the log, as after a crash."""

    def __init__(self):
        self.log = []
        super().__init__(lambda entry: self.log.append(json.dumps(entry, allow_nan=False)))

    def restarted(self):
        saver = JournalSaver(None)
        saver.play(map(json.loads, self.log))
        return saver

    def get_tuple(self, config):
        return self.restarted().get_tuple(config)

    def list(self, config, **options):
        return self.restarted().list(config, **options)


def test_the_saver_passes_langgraphs_conformance_suite_across_restarts():
    @checkpointer_test(name="journal")
    async def saver():
        yield RestartingSaver()

    report = asyncio.run(validate(saver))
    assert report.passed_all_base(), report.to_dict()
    assert sum(result.tests_passed for result in report.results.values()) > 50
