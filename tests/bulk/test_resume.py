import multiprocessing
import os
import shutil
import signal
from itertools import count

import pytest

from spacy_idrr import InputError
from spacy_idrr.bulk import Selection
from spacy_idrr.bulk.checkpoint import Checkpoint, open_checkpoint


def killed(run, step):
    """Runs in a child that gets SIGKILL just before its nth change to the disk. False if it ended first."""

    def child():
        steps = count()

        def fatal(function):
            def call(*args, **kwargs):
                if next(steps) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
                return function(*args, **kwargs)

            return call

        os.fsync, os.unlink = fatal(os.fsync), fatal(os.unlink)
        run()

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(120)
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
@pytest.mark.parametrize("suffix", [".csv.gz", ".parquet", ".spacy"])
def test_a_run_killed_at_any_point_ends_with_the_same_output(predict, tmp_path, suffix):
    predict(f"whole{suffix}", chunk_size=400)
    whole, output = (tmp_path / f"whole{suffix}").read_bytes(), tmp_path / f"out{suffix}"

    def run():
        return predict(output.name, chunk_size=400, overwrite=True)

    resumed = set()
    for step in count():
        output.unlink(missing_ok=True)
        if not killed(run, step):
            break
        assert not output.exists() or output.read_bytes() == whole
        resumed.add(run().resumed)
        assert output.read_bytes() == whole
        assert not list(tmp_path.glob(".*"))
    assert len(resumed) >= 3


@pytest.fixture
def interrupted(predict, monkeypatch):
    """Leaves three chunks of `out.csv`."""
    save = Checkpoint.save

    def save_three(self, *args):
        if self.saved == 3:
            raise KeyboardInterrupt
        save(self, *args)

    def run(**options):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Checkpoint, "save", save_three)
            predict("out.csv", **options)

    return run


@pytest.mark.parametrize("kept", [slice(1, None), slice(2), slice(None, None, -1)])
def test_changed_input_is_refused_until_restart(interrupted, predict, source, essays, write_jsonl, kept):
    interrupted()
    write_jsonl(source, essays[kept])
    with pytest.raises(InputError, match="other input.*--restart"):
        predict("out.csv")
    summary = predict("out.csv", restart=True)
    assert (summary.resumed, summary.documents) == (0, len(essays[kept]))


@pytest.mark.parametrize("options", [{"selection": Selection(min_score=0.5)}, {"keep": ["grade"]}])
def test_changed_options_are_refused_and_lose_no_work(interrupted, predict, options):
    interrupted()
    with pytest.raises(InputError, match="had another --"):
        predict("out.csv", **options)
    assert predict("out.csv").resumed > 0


def test_a_model_retrained_in_place_is_refused(interrupted, predict, tiny_path, tiny_config, train, tmp_path):
    model = shutil.copytree(tiny_path, tmp_path / "model")
    interrupted(model=model)
    train(tiny_config, steps=1).to_disk(model)
    with pytest.raises(InputError, match="another model"):
        predict("out.csv", model=model)


def test_a_damaged_chunk_is_refused(interrupted, predict, tmp_path):
    interrupted()
    part = next(tmp_path.glob(".out.csv.partial/*.part"))
    part.write_bytes(part.read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged"):
        predict("out.csv")


def test_two_runs_cannot_share_an_output(predict, tmp_path):
    with open_checkpoint(tmp_path / "out.csv"), pytest.raises(InputError, match="Another run"):
        predict("out.csv")
