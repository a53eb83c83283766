"""A Dask cluster as a pool of workers."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

from ..errors import InputError
from .workers import Pool

logger = logging.getLogger(__name__)


@contextmanager
def connect(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError as error:
        raise InputError("--scheduler needs Dask: pip install 'spacy-idrr[dask]'.") from error
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        if not client.nthreads():
            logger.warning(f"Waiting for a worker to join {address}.")
        try:
            # Workers come and go, so they are counted anew each time.
            yield Pool(
                lambda call: client.submit(call, pure=False).result, lambda: 3 * len(client.nthreads()) + 1
            )
        except (KilledWorker, CancelledError, CommClosedError) as error:
            raise InputError(
                f"The cluster at {address} failed: {error!r}. Run the same command to go on."
            ) from error
