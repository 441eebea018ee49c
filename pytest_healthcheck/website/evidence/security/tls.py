"""The host's certificate and protocol versions, from real handshakes."""

import ssl
import warnings
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from pytest_healthcheck.core.errors import Blocked, CheckError
from pytest_healthcheck.core.evidence import gatherer
from pytest_healthcheck.core.settings import Limits, Settings
from pytest_healthcheck.http.response import Cause, Failure, Response
from pytest_healthcheck.website.crawl.start_page import StartPage
from pytest_healthcheck.website.net import urls
from pytest_healthcheck.website.net.parallel import parallel_map

_OLD_VERSIONS = {"TLS 1.0": ssl.TLSVersion.TLSv1, "TLS 1.1": ssl.TLSVersion.TLSv1_1}
# SSL_OP_LEGACY_SERVER_CONNECT, which Python names from 3.12.
_LEGACY_SERVER_CONNECT = 0x4
_NO_ISSUER = "unable to get local issuer certificate"


class CertificateRejection(Struct, frozen=True):
    """Why OpenSSL does not accept a certificate."""

    number: int
    """One of its X509_V_ERR values."""
    message: str


class Certificate(Struct, frozen=True):
    url: str
    """Where it is served."""
    issuer: str
    hosts: tuple[str, ...]
    last_day: date
    """In UTC."""
    has_expired: bool
    lifetime_days: float
    names_issuer_url: bool
    """It says where to download its issuer's certificate (RFC 5280 4.2.2.1)."""
    rejection: CertificateRejection | None


class Https(Struct, frozen=True):
    subject: str
    """The start page, as site.reachable names it."""
    certificate: Certificate | None
    """None if the site has no HTTPS."""


class OldProtocols(Struct, frozen=True):
    accepted: tuple[str, ...] = ()
    untested: tuple[str, ...] = ()
    """Those that this machine's OpenSSL does not support."""


@gatherer
def https(start_page: StartPage, settings: Settings) -> Https:
    from pytest_healthcheck.http.transport import RequestFailed

    address, problem = start_page.address, start_page.error
    address.require_https()
    if problem is not None and problem.code != "certificate":
        raise Blocked(f"the start page {problem.message}")
    subject = urls.target_of(address.given)
    if not address.is_https and address.port != 80:
        # Port 443 would belong to another site.
        return Https(subject, None)
    try:
        secure = f"https://{address.origin.partition('//')[2]}/"
        return Https(subject, _certificate(secure, settings.limits))
    except RequestFailed as error:
        if address.is_https:
            raise CheckError(f"the host {error.failure.message}") from None
        return Https(subject, None)


@gatherer
def old_protocols(served: Https, settings: Settings) -> OldProtocols:
    from pytest_healthcheck.http.handshake import handshake
    from pytest_healthcheck.http.transport import RequestFailed

    if served.certificate is None:
        return OldProtocols()
    url = served.certificate.url
    contexts = {name: _context_for(version) for name, version in _OLD_VERSIONS.items()}
    supported = {name: context for name, context in contexts.items() if context}

    def is_accepted(context: ssl.SSLContext) -> bool:
        try:
            handshake(url, context, settings.limits)
        except RequestFailed:
            return False
        return True

    verdicts = zip(supported, parallel_map(is_accepted, supported.values()), strict=True)
    return OldProtocols(
        accepted=tuple(name for name, accepted in verdicts if accepted),
        untested=tuple(name for name in contexts if name not in supported),
    )


def unless_browsers_complete_the_chain(response: Response, limits: Limits) -> Response:
    """Make a link unverified if its server only omits an intermediate that browsers download."""
    failure = response.failure
    if failure and failure.cause is Cause.CERTIFICATE and _NO_ISSUER in failure.message:
        from pytest_healthcheck.http.handshake import handshake
        from pytest_healthcheck.http.transport import RequestFailed

        with suppress(RequestFailed, CheckError):
            der = handshake(response.url, _unverified_context(), limits)
            certificate = _parsed(response.url, der, None)
            if certificate.names_issuer_url and not certificate.has_expired:
                message = "omits its intermediate certificate, which browsers can download"
                return replace(response, failure=Failure(Cause.DROPPED, message))
    return response


def _certificate(url: str, limits: Limits) -> Certificate:
    from pytest_healthcheck.http.handshake import handshake
    from pytest_healthcheck.http.transport import RequestFailed, tls_context

    try:
        return _parsed(url, handshake(url, tls_context(), limits), None)
    except RequestFailed as error:
        cause = error.reason
        if not isinstance(cause, ssl.SSLCertVerificationError):
            raise
    rejection = CertificateRejection(cause.verify_code, cause.verify_message)
    return _parsed(url, handshake(url, _unverified_context(), limits), rejection)


def _parsed(url: str, der: bytes, rejection: CertificateRejection | None) -> Certificate:
    from cryptography import x509

    try:
        certificate = x509.load_der_x509_certificate(der)
        hosts = tuple(
            str(name.value)
            for extension in certificate.extensions
            if isinstance(extension.value, x509.SubjectAlternativeName)
            for name in extension.value
        )
        names_issuer_url = any(
            entry.access_method == x509.oid.AuthorityInformationAccessOID.CA_ISSUERS
            for extension in certificate.extensions
            if isinstance(extension.value, x509.AuthorityInformationAccess)
            for entry in extension.value
        )
        names = certificate.issuer.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    except (ValueError, x509.InvalidVersion, x509.DuplicateExtension) as error:
        raise CheckError(f"the certificate of {url} cannot be read: {error}") from None
    issuer = str(names[0].value) if names else certificate.issuer.rfc4514_string()
    end = certificate.not_valid_after_utc
    lifetime = (end - certificate.not_valid_before_utc) / timedelta(days=1)
    has_expired = end < datetime.now(UTC)
    return Certificate(
        url, issuer, hosts, end.date(), has_expired, lifetime, names_issuer_url, rejection
    )


def _unverified_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.options |= _LEGACY_SERVER_CONNECT
    context.set_ciphers("ALL:!aNULL:@SECLEVEL=0")
    return context


def _context_for(version: ssl.TLSVersion) -> ssl.SSLContext | None:
    """Return None if OpenSSL is built without the version, or a system policy forbids it."""
    context = _unverified_context()
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            context.minimum_version = context.maximum_version = version
        context.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO()).do_handshake()
    except ssl.SSLWantReadError:
        # It has written its hello, and is waiting for the server's.
        return context
    except (ssl.SSLError, ValueError):
        pass
    return None
