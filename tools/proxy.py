"""A proxy on localhost that holds back every byte, to stand in for a distant server."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Thread

HOST = "127.0.0.1"


@dataclass
class Link:
    """`round_trip` may be changed at any time. The link has no limit on bandwidth."""

    round_trip: float = 0  # in seconds
    port: int = 0
    bytes_down: int = 0


async def _carry(
    link: Link, source: asyncio.StreamReader, sink: asyncio.StreamWriter, down: bool
) -> None:
    clock = asyncio.get_running_loop().time
    on_the_way: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

    async def take() -> None:
        with suppress(ConnectionError):
            while data := await source.read(1 << 20):
                link.bytes_down += len(data) if down else 0
                on_the_way.put_nowait((clock() + link.round_trip / 2, data))
        on_the_way.put_nowait((clock(), b""))

    async def deliver() -> None:
        while True:
            due, data = await on_the_way.get()
            await asyncio.sleep(due - clock())
            if not data or sink.is_closing():
                return
            sink.write(data)

    try:
        await asyncio.gather(take(), deliver())
    finally:
        sink.close()


@contextmanager
def delaying(port: int) -> Iterator[Link]:
    """A link to this port of localhost."""
    link, loop = Link(), asyncio.new_event_loop()
    carriers: set[asyncio.Task[None]] = set()

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        from_server, to_server = await asyncio.open_connection(HOST, port)
        for ends in ((reader, to_server, False), (from_server, writer, True)):
            carriers.add(task := loop.create_task(_carry(link, *ends)))
            task.add_done_callback(carriers.discard)

    async def close() -> None:
        server.close()
        for task in carriers:
            task.cancel()
        await asyncio.gather(*carriers, return_exceptions=True)

    thread = Thread(target=loop.run_forever)
    thread.start()
    server = asyncio.run_coroutine_threadsafe(asyncio.start_server(connect, HOST, 0), loop).result()
    link.port = server.sockets[0].getsockname()[1]
    try:
        yield link
    finally:
        asyncio.run_coroutine_threadsafe(close(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
