"""Skipped without a GPU and CuPy."""

import pytest
import spacy
import torch
from spacy.util import load_config
from thinc.api import require_cpu
from thinc.compat import has_cupy_gpu

from spacy_idrr.loading import load_pipeline, relation_pipe

pytestmark = pytest.mark.skipif(not (has_cupy_gpu and torch.cuda.is_available()), reason="needs a GPU")


@pytest.fixture(autouse=True)
def back_to_the_cpu():
    yield
    require_cpu()


def classify(nlp, pairs, device):
    pipe = relation_pipe(nlp)
    relations = pipe.classify([pair[:2] for pair in pairs])
    assert pipe.network.device.type == device
    assert len(pipe.explain(relations[0]).arg1) == len(relations[0].arg1)
    return relations


def assert_alike(ours, theirs):
    assert [relation.label for relation in ours] == [relation.label for relation in theirs]
    assert [relation.score for relation in ours] == pytest.approx([rel.score for rel in theirs], abs=0.05)


def test_the_default_weights_give_the_same_labels(pairs):
    on_cpu = classify(load_pipeline(), pairs, "cpu")
    assert_alike(classify(load_pipeline(gpu_id=0), pairs, "cuda"), on_cpu)


@pytest.mark.parametrize("name", ["cross_encoder", "scnn", "c_fullatt", "ca", "csa"])
@pytest.mark.parametrize("devices", [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_pipeline_saved_on_one_device_loads_on_the_other(
    root, train, tiny_config, pairs, tmp_path, name, devices
):
    use = {"cuda": spacy.require_gpu, "cpu": require_cpu}
    model = load_config(root / f"configs/{name}.cfg", interpolate=True)["components"]["implicit_relation"][
        "model"
    ]
    use[devices[0]]()
    nlp = train(tiny_config if name == "cross_encoder" else {"model": model})
    expected = classify(nlp, pairs, devices[0])
    nlp.to_disk(tmp_path)
    use[devices[1]]()
    assert_alike(classify(spacy.load(tmp_path), pairs, devices[1]), expected)
