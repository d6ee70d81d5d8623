"""Who may call the server."""

import hmac
import ipaddress
from collections.abc import Callable
from typing import Any

import grpc


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


class TokenCheck(grpc.ServerInterceptor):  # type: ignore[misc]
    """Lets through calls with the bearer token, and health checks."""

    def __init__(self, token: str) -> None:
        self._expected = f"Bearer {token}".encode()

    def intercept_service(
        self, continuation: Callable[[Any], Any], details: grpc.HandlerCallDetails
    ) -> object:
        given = str(dict(details.invocation_metadata).get("authorization", "")).encode()
        if details.method.startswith("/grpc.health.") or hmac.compare_digest(given, self._expected):
            return continuation(details)
        return grpc.unary_unary_rpc_method_handler(
            lambda _, context: context.abort(grpc.StatusCode.UNAUTHENTICATED, "the token is missing or wrong")
        )
