"""The kernel's side of frames sent ahead."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from course_utils.explorer.ahead import MOST_WAITING, Sender


def run(coroutine):
    # The browser tests may have left a loop running in this thread.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, coroutine).result()


def test_other_work_waits_for_one_frame_at_most_and_the_queue_is_bounded():
    done = []

    def send(position):
        done.append(position)
        asyncio.get_running_loop().call_soon(done.append, "other work")

    async def ask():
        sender = Sender(send)
        for stop in range(100):
            sender.ask((stop,))
        while (99,) not in done[:-1]:
            await asyncio.sleep(0.01)

    run(ask())
    assert done[::2] == [(stop,) for stop in range(100 - MOST_WAITING, 100)]
    assert set(done[1::2]) == {"other work"}


def test_nothing_is_sent_once_cancelled():
    sent = []

    async def ask():
        sender = Sender(sent.append)
        sender.ask((0,))
        sender.cancel()
        sender.ask((1,))
        while not sent:
            await asyncio.sleep(0.01)

    run(ask())
    assert sent == [(1,)]
