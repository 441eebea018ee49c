"""The gateway's own certificate, and the public key pins that make Chromium accept one."""

import base64
import hashlib
import ssl
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from msgspec import Struct

from pytest_healthcheck.website.browser.processes import temporary_folder


class Identity(Struct, frozen=True):
    context: ssl.SSLContext
    pin: str


def pin_of(certificate: bytes) -> str:
    """Hash a DER certificate's public key, for --ignore-certificate-errors-spki-list."""
    key = x509.load_der_x509_certificate(certificate).public_key()
    info = key.public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    return base64.b64encode(hashlib.sha256(info).digest()).decode()


def new_identity() -> Identity:
    """Make a certificate for one run. Chromium accepts a pinned key under any host name."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "pytest-healthcheck")])
    now, day = datetime.now(UTC), timedelta(days=1)
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now - day, now + day
    ).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with temporary_folder() as folder:
        (folder / "identity.pem").write_bytes(secret + certificate.public_bytes(pem))
        context.load_cert_chain(folder / "identity.pem")
    return Identity(context, pin_of(certificate.public_bytes(serialization.Encoding.DER)))
