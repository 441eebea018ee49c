import pytest


@pytest.fixture
def https(serve, authority):
    """Serve routes over HTTPS, with a certificate that the audit trusts."""
    return lambda routes, **options: serve(routes, tls=authority.issue().context(), **options)
