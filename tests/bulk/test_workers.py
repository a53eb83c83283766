import os

import pytest
import torch

from spacy_idrr.bulk import labelling
from spacy_idrr.bulk.checkpoint import Checkpoint


@pytest.fixture
def local(predict, tmp_path):
    # Workers compute on one thread, and the last decimal can depend on that.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    predict("local.jsonl", chunk_size=50)
    torch.set_num_threads(threads)
    return (tmp_path / "local.jsonl").read_bytes()


def test_several_processes_give_the_local_output(predict, local, tmp_path):
    predict("out.jsonl", chunk_size=50, n_process=2)
    assert (tmp_path / "out.jsonl").read_bytes() == local


def test_a_cluster_that_loses_a_worker_gives_the_local_output(predict, local, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    psutil = pytest.importorskip("psutil")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path),
    )
    with cluster, distributed.Client(cluster) as client:
        pids = client.run(os.getpid)
        save, lost = Checkpoint.save, []

        def save_and_kill(self, *args):
            save(self, *args)
            if self.saved == 2:
                held = {address: len(keys) for address, keys in client.has_what().items()}
                busy = client.processing()
                lost.append(max(pids, key=lambda address: held[address] + len(busy[address])))
                psutil.Process(pids[lost[0]]).kill()

        monkeypatch.setattr(Checkpoint, "save", save_and_kill)
        predict("out.jsonl", chunk_size=50, scheduler=cluster.scheduler_address)
        loads = client.run(lambda: labelling._load.cache_info().misses)
    assert (tmp_path / "out.jsonl").read_bytes() == local
    assert lost[0] not in loads
    assert max(loads.values()) == 1
