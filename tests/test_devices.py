"""Several devices and several processes take the same steps as one."""

import signal
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from conftest import ROOT, python, with_package

sys.path.append(str(ROOT / "benchmarks"))
from workers import cluster_of

SETTINGS = [
    "--model",
    "match-lstm-paper",
    "--hidden",
    "6",
    "--dropout",
    "0",
    "--batch-size",
    "14",
    "--epochs",
    "4",
]
TWO_DEVICES = """
import tensorflow as tf
[cpu] = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
from ansptr.cli.main import main
main()
"""


@pytest.fixture(scope="module")
def alone(tensors, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    assert (
        python("-m", "ansptr", "train", tensors, "model", *SETTINGS, cwd=folder, env=with_package()).code == 0
    )
    return tf.saved_model.load(folder / "model").weights


def assert_same_weights(model, expected):
    found = tf.saved_model.load(model).weights
    for name, weight in expected.items():
        # A softmax ignores it, so its gradient is rounding noise, which Adamax scales up.
        if not name.endswith("pointer/c"):
            np.testing.assert_allclose(found[name], weight, atol=2e-4, err_msg=name)


def test_two_logical_devices_match_one(tensors, alone, tmp_path):
    outcome = python(
        "-c", TWO_DEVICES, "train", tensors, "model", *SETTINGS, cwd=tmp_path, env=with_package()
    )
    assert "on 2 devices, with MirroredStrategy" in outcome.err
    assert outcome.code == 0, outcome.err
    assert_same_weights(tmp_path / "model", alone)


def test_two_workers_match_one_and_restart_after_losing_one(tensors, alone, tmp_path):
    def start():
        command = [sys.executable, "-m", "ansptr", "train", str(tensors), "model", *SETTINGS]
        return [
            subprocess.Popen(
                command, cwd=host, env=with_package() | setting, stderr=subprocess.PIPE, text=True
            )
            for host, setting in zip(hosts, cluster_of(2), strict=True)
        ]

    hosts = [tmp_path / "chief", tmp_path / "other"]
    for host in hosts:
        host.mkdir()
    chief, other = start()
    next(line for line in chief.stderr if "validation" in line)
    other.send_signal(signal.SIGKILL)
    other.communicate()
    assert "The same command goes on" in chief.communicate(timeout=120)[1]
    assert chief.returncode != 0

    chief, other = start()
    log, _ = (run.communicate(timeout=200)[1] for run in (chief, other))
    assert (chief.returncode, other.returncode) == (0, 0), log
    assert "Resuming from step" in log
    assert not list(hosts[1].iterdir())
    assert_same_weights(hosts[0] / "model", alone)
