"""Keeping patients' rows encrypted on their way to a Dask cluster, and strangers out of it."""

import re
from collections.abc import Iterable
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from riskwright.errors import InputError, shortage_in
from riskwright.results.storage.files import write_new
from riskwright.tools.libraries import how_to_add

ENCRYPTED = ("tls://", "wss://")
_ADDRESS = re.compile(
    r"(?:[a-z]+://)?(?:\[(?P<six>[\da-f:.]+)\]|(?P<host>[\w.-]+))(?::\d+)?/?", re.ASCII | re.I
)
_ADVICE = (
    "Run `riskwright certificate`, which says how to start an encrypted cluster. If the network "
    "is approved for patients' data as it is, add --allow-unencrypted (in Python, "
    "allow_unencrypted=True)."
)


def checked_address(address: str, certificate: Path | None, allow_unencrypted: bool) -> str:
    """The address to connect to. With a certificate, one that names no protocol is given tls://.

    Raises InputError if it is unencrypted and not this machine's loopback, unless that is allowed.
    Only the text is looked at: no name is resolved.
    """
    if not (_ADDRESS.fullmatch(address) or re.fullmatch(r"inproc://[\w./]+", address)):
        raise InputError(
            f"--scheduler: {address!r} is not an address. One looks like tls://host:8786."
        )
    if certificate and "://" not in address:
        address = f"tls://{address}"
    if certificate and not address.startswith(ENCRYPTED):
        raise InputError(
            f"--scheduler: {address} would not use the certificate. Begin the address with tls://."
        )
    if not (allow_unencrypted or _is_safe(address)):
        raise InputError(
            f"--scheduler: {address} is not encrypted, so anyone on the network could read the "
            f"patients' rows, or run programs on the cluster. Nothing was sent. {_ADVICE}"
        )
    return address


def refuse_open_workers(addresses: Iterable[str]) -> None:
    """Stop if the scheduler would pass the rows on to another machine unencrypted."""
    if exposed := [address for address in addresses if not _is_safe(address)]:
        raise InputError(
            f"--scheduler: the worker at {exposed[0]} is not encrypted, so anyone on the network "
            f"could read the patients' rows. None was sent. {_ADVICE}"
        )


def credentials(address: str, certificate: Path | None) -> Any:
    """Dask's `Security`, with which each end proves itself to the other; None if unencrypted.

    With no `certificate`, it comes from Dask's own settings. Raises InputError if there is none.
    """
    security = _security_class("--scheduler")
    if not address.startswith(ENCRYPTED):
        return None
    files = {}
    if certificate:
        files = dict.fromkeys(
            ("tls_ca_file", "tls_client_cert", "tls_client_key"), str(certificate)
        )
    found = security(require_encryption=True, **files)
    try:
        context = found.get_connection_args("client")["ssl_context"]
    except OSError as error:
        raise InputError(
            f"--certificate: {certificate or 'the one in Dask’s settings'} can't be used "
            f"({error.strerror}). Give the file that `riskwright certificate` wrote."
        ) from None
    if context is None:
        raise InputError(
            f"--scheduler: {address} needs a certificate. Give the one that the cluster was "
            "started with as --certificate FILE. `riskwright certificate` makes one."
        )
    return found


def write_certificate(file: Path) -> None:
    """Write a new self-signed certificate and its key to one file, which only its owner can read.

    The scheduler, the workers and riskwright each present it, and each trusts nothing else.
    """
    try:
        made = _security_class("A certificate").temporary()
    except ImportError:
        raise InputError(f"A certificate needs cryptography. {how_to_add('cluster')}") from None
    try:
        write_new(file, (made.tls_client_cert + made.tls_client_key).encode(), mode=0o600)
    except OSError as error:
        raise shortage_in(error, file) or InputError(
            f"Can't write {file}: {error.strerror}. Choose another name."
        ) from None


def _security_class(user: str) -> Any:
    try:
        from distributed import Security
    except ModuleNotFoundError:
        raise InputError(f"{user} needs Dask. {how_to_add('cluster')}") from None
    return Security


def _is_safe(address: str) -> bool:
    if address.startswith((*ENCRYPTED, "inproc://")):
        return True
    if not (parts := _ADDRESS.fullmatch(address)):
        return False
    host = parts["six"] or parts["host"]
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
