"""Jobs on a real Ray cluster of two nodes, on loopback."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import numpy as np
import pytest
from huggingface_hub.constants import HF_HOME

from core.progress import silent
from core.zeroshot.vectors import encode, unit_parts
from tests.support import eventually
from webapp.jobs import cluster, train
from webapp.jobs.pool import Pool
from webapp.services import training

pytestmark = pytest.mark.database("postgresql")


@pytest.fixture(scope="module")
def nodes():
    with pytest.MonkeyPatch.context() as patch, TemporaryDirectory(prefix="ray") as folder:
        # Even with its statistics off, Ray reports that they are, and without this file it asks the
        # metadata services which cloud it is in.
        Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
        for name, value in {
            "HOME": folder,
            "HF_HOME": HF_HOME,
            "RAY_TMPDIR": folder,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "nowhere:",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_health_check_period_ms": "500",
            "RAY_health_check_initial_delay_ms": "0",
        }.items():
            patch.setenv(name, value)
        import ray
        from ray.cluster_utils import Cluster

        started = Cluster(True, head_node_args={"num_cpus": 1, "num_gpus": 0, "include_dashboard": False})
        patch.setenv(cluster.ADDRESS_VARIABLE, started.address)
        yield started
        ray.shutdown()
        started.shutdown()
        cluster._ray.cache_clear()


def test_encoding_is_sharded_and_survives_a_dying_node(team, nodes, monkeypatch):
    doomed = nodes.add_node(num_cpus=1, num_gpus=0)
    monkeypatch.setattr(cluster, "PAIRS_PER_SHARD", 40)
    team.import_demo()
    pool = Pool(team.home, team.project)

    def only_the_cluster():
        pool._trade_shards(np.flatnonzero(~pool.encoded))
        return pool.encoded.sum()

    eventually(only_the_cluster)
    assert pool._shards.keys
    nodes.remove_node(doomed, allow_graceful=False)
    eventually(lambda: only_the_cluster() > len(pool.table) - 40)
    pool.encode_all(silent)
    rows = np.arange(len(pool.table))
    assert pool.encoded.all()
    assert (unit_parts(pool.vectors(rows)) - unit_parts(encode(pool.base, pool.pairs(rows)))).norm(dim=-1).max() < 0.06


def test_training_asks_for_the_gpu_node_and_moves_when_that_dies(team, nodes):
    # Ray takes a node's word for its GPUs.
    doomed = nodes.add_node(num_cpus=0, num_gpus=1)
    team.import_demo(40, with_labels=True)
    run = training.request_run(team.home, team.project.id, "test")

    def state():
        return training.find_run(team.home, team.project.id, run.id)

    ray = cluster._ray()
    Thread(target=train.train, args=(team.home, run), daemon=True).start()
    eventually(lambda: state().losses)
    assert "GPU" not in ray.available_resources()
    nodes.remove_node(doomed, allow_graceful=False)
    eventually(lambda: state().state != "running", seconds=360)  # A whole retrain, on a machine that may be busy.
    assert (state().state, team.project.live_run_id) == ("done", run.id)
    assert state().log.count("Reading the labels") == 2


def test_another_machine_is_kept_away_from_a_sqlite_home(tmp_path):
    with pytest.raises(cluster.RelmarkError, match="PostgreSQL"):
        cluster._with_home("elsewhere", os.rmdir, tmp_path)
