"""A requests session that reaches the network as the user's pip would."""

import ssl
import warnings
from typing import Any
from urllib.parse import urlsplit

import requests
import truststore
from requests.adapters import BaseAdapter, HTTPAdapter, Retry

from tfmatrix.envs.index_settings import IndexSettings
from tfmatrix.errors import BadInput, Problem

RETRIES = 3


def http_session(settings: IndexSettings) -> requests.Session:
    session = _Session(settings)
    session.mount("http://", _Adapter(settings))
    session.mount("https://", _Verifying(settings))
    return session


class _Session(requests.Session):
    """Checks no certificate of a host that pip is told to trust."""

    def __init__(self, settings: IndexSettings) -> None:
        super().__init__()
        self._hosts, self._trusting = settings.trusted_hosts, _Adapter(settings, trusted=True)

    def get_adapter(self, url: str) -> BaseAdapter:
        parts = urlsplit(url)
        if {parts.hostname, f"{parts.hostname}:{parts.port or 443}"}.isdisjoint(self._hosts):
            return super().get_adapter(url)
        warnings.filterwarnings("ignore", "Unverified HTTPS request")
        return self._trusting


class _Adapter(HTTPAdapter):
    """Retries, and goes through pip's proxy in preference to that of the environment."""

    def __init__(self, settings: IndexSettings, trusted: bool = False) -> None:
        self._settings, self._trusted = settings, trusted
        retry = Retry(
            total=RETRIES,
            read=1,
            backoff_factor=0.5,
            status_forcelist=(429, 500, 502, 503, 504),
            raise_on_status=False,
            respect_retry_after_header=False,  # it could ask for hours
        )
        super().__init__(max_retries=retry)

    def send(self, *args: Any, **kwargs: Any) -> requests.Response:
        if self._settings.proxy:
            kwargs["proxies"] = {"all": self._settings.proxy}
        kwargs["verify"] = not self._trusted
        return super().send(*args, **kwargs)


class _Verifying(_Adapter):
    """Trusts the operating system's certificates and the user's too."""

    def init_poolmanager(self, *args: Any, **kwargs: Any) -> None:
        super().init_poolmanager(*args, ssl_context=self._context(), **kwargs)

    def proxy_manager_for(self, proxy: str, **kwargs: Any) -> Any:
        return super().proxy_manager_for(proxy, ssl_context=self._context(), **kwargs)

    def _context(self) -> ssl.SSLContext:
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        for path in self._settings.certs:
            try:
                context.load_verify_locations(*((None, path) if path.is_dir() else (path,)))
            except OSError:
                cause = "no certificate in PEM format can be read from this file"
                hint = "Check pip's `cert`, REQUESTS_CA_BUNDLE and CURL_CA_BUNDLE."
                raise BadInput(Problem(cause, hint, str(path))) from None
        return context
