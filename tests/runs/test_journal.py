import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from graphwright.runs.journal import Journal


class SlowDisk(ThreadPoolExecutor):
    commits = 0

    def submit(self, write):
        self.commits += 1
        return super().submit(time.sleep, 0.002)


def test_items_that_once_waited_for_the_disk_do_not_go_on_committing_one_by_one():
    async def run(disk):
        journal = Journal(disk, "run", "lease", set())

        async def item(name):
            for step in range(200):
                await journal.keep_up()
                journal.memo(name, str(step), True)
                await asyncio.sleep(0)

        journal.memo("first", "key", True)
        await asyncio.gather(journal.flush(), journal.flush(), *map(item, "abcdefgh"))
        await journal.flush()

    with SlowDisk(1) as disk:
        asyncio.run(run(disk))
    assert 2 <= disk.commits < 100
