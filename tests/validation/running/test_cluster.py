"""Encryption on a cluster. Every connection here is to loopback; other addresses meet a mock."""

import os
import socket
from unittest.mock import MagicMock

import pytest

import riskwright
from helpers import command, study, write_study
from riskwright import InputError
from riskwright.validation.running.cluster import Cluster

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")


@pytest.fixture
def client(monkeypatch):
    """Dask's client, replaced; and no name can be looked up, nor a connection made."""
    monkeypatch.setattr("distributed.Client", mock := MagicMock(side_effect=OSError("a mock")))
    for owner, name in (
        (socket, "getaddrinfo"),
        (socket, "gethostbyname"),
        (socket.socket, "connect"),
    ):
        monkeypatch.setattr(owner, name, lambda *_, **__: pytest.fail("the network was used"))
    return mock


@pytest.mark.parametrize(
    "address",
    [
        "tcp://node.invalid:8786",
        "node.invalid:8786",
        "192.0.2.1:8786",
        "ws://[2001:db8::1]:8786",
        "tcp://0.0.0.0:8786",
        "tcp://127.0.0.1.invalid:8786",
        "tcp://localhost.invalid",
    ],
)
def test_an_unencrypted_address_elsewhere_is_refused_from_its_text(client, address):
    with pytest.raises(InputError, match=r"not encrypted.*--allow-unencrypted"):
        riskwright.run({}, scheduler=address)
    client.assert_not_called()


@pytest.mark.parametrize(
    ("address", "certificate", "said"),
    [
        ("tls://tcp://node.invalid:1", None, "not an address"),
        ("tcp://127.0.0.1:1@node.invalid:1", None, "not an address"),
        ("tls://node.invalid:1", None, "needs a certificate"),
        ("tcp://127.0.0.1:1", "a.pem", "would not use the certificate"),
        ("node.invalid:1", "absent.pem", "can't be used"),
        ("tls://node.invalid:1", __file__, "can't be used"),
        (None, "a.pem", "Add --scheduler"),
    ],
)
def test_settings_that_would_not_encrypt_are_explained(client, address, certificate, said):
    with pytest.raises(InputError, match=said):
        riskwright.run({}, scheduler=address, certificate=certificate)
    client.assert_not_called()


@pytest.mark.parametrize("address", ["tcp://127.0.0.2:1", "localhost:1", "tcp://[::1]:1"])
def test_loopback_needs_no_encryption(client, address):
    assert Cluster(address).address == address


def test_the_user_can_allow_it_by_name(client, cohort, here):
    arguments = "run", write_study(cohort), "--to", "none", "--scheduler", "tcp://node.invalid:1"
    assert "not encrypted" in command(*arguments).err
    assert "(a mock)" in command(*arguments, "--allow-unencrypted").err
    client.assert_called_once()


def test_no_row_goes_through_a_local_scheduler_to_unencrypted_workers(client, cohort):
    client.side_effect = None
    client.return_value.__exit__.return_value = False
    client.return_value.nthreads.return_value = {"tcp://127.0.0.1:2": 1, "tcp://192.0.2.1:2": 1}
    with pytest.raises(InputError, match=r"worker at tcp://192\.0\.2\.1:2 is not encrypted"):
        riskwright.run(study(), cohort, scheduler="tcp://127.0.0.1:1")
    client.return_value.submit.assert_not_called()


def test_a_certificate_admits_its_holder_and_nobody_else(cohort, here):
    import dask
    from distributed import LocalCluster, Security

    assert [command("certificate", name).status for name in ("a.pem", "b.pem", "a.pem")] == [
        0,
        0,
        2,
    ]
    assert os.name == "nt" or (here / "a.pem").stat().st_mode & 0o077 == 0
    files = ("tls_ca_file", "tls_scheduler_cert", "tls_worker_cert", "tls_client_cert")
    with LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tls://",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        security=Security(**dict.fromkeys(files, "a.pem")),
    ) as cluster:
        address = cluster.scheduler_address
        found = riskwright.run(study(), cohort, scheduler=address, certificate="a.pem")
        assert found.estimates.equals(riskwright.run(study(), cohort, jobs=1).estimates)
        # This stranger trusts the scheduler, so it is the scheduler that must refuse.
        stranger = {"tls.ca-file": "a.pem", "tls.client.cert": "b.pem", "timeouts.connect": "1s"}
        with (
            dask.config.set({f"distributed.comm.{key}": v for key, v in stranger.items()}),
            pytest.raises(InputError, match="same certificate"),
        ):
            riskwright.run(study(), cohort, scheduler=address)
