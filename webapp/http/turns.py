"""One thread for the writes of labelling.

They would wait for each other anyway, and twenty threads that do so spend their time on handing over Python's lock.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

_thread = ThreadPoolExecutor(1, "labelling")


async def in_turn[Result](write: Callable[[], Result]) -> Result:
    return await asyncio.get_running_loop().run_in_executor(_thread, write)
