"""Makes pygls answer every request, including those that it would only log and drop."""

import logging
from collections.abc import Callable
from typing import Any, NamedTuple

from lsprotocol import types
from lsprotocol.types import ErrorCodes
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol


class _InvalidMessage(NamedTuple):
    """A message whose parameters do not have the types that the protocol requires."""

    id: int | str | None
    method: str


class AnsweringProtocol(LanguageServerProtocol):
    """Sends an error for a request that is invalid, too early or too late."""

    #: Called before each message is handled.
    before_message: Callable[[], None]

    @property
    def exit_code(self) -> int:
        """Return 0 if the editor sent `shutdown`, and otherwise 1, as the protocol requires."""
        return 0 if self._shutdown else 1

    def structure_message(self, data: dict[str, Any]) -> Any:
        if "jsonrpc" not in data or "method" not in data:
            return super().structure_message(data)
        try:
            return super().structure_message({"params": None} | data)
        except JsonRpcException:
            return _InvalidMessage(data.get("id"), data["method"])

    def handle_message(self, message: Any) -> None:
        self.before_message()
        error = self._error_for(message)
        request_id = (
            message.get("id") if isinstance(message, dict) else getattr(message, "id", None)
        )
        if error is None:
            super().handle_message(message)
        elif request_id is None:
            logging.warning("Ignored a notification: %s", error.message)
        else:
            self._send_response(request_id, error=error)

    def _error_for(self, message: Any) -> types.ResponseError | None:
        """Return why a message cannot be handled, or None if it can."""
        if getattr(message, "method", types.EXIT) == types.EXIT and hasattr(message, "jsonrpc"):
            return None  # A response and `exit` are valid at any time.
        if isinstance(message, _InvalidMessage):
            return _error(ErrorCodes.InvalidParams, f"invalid parameters for {message.method}")
        if getattr(message, "jsonrpc", None) != self.VERSION:
            return _error(ErrorCodes.InvalidRequest, "this is not a JSON-RPC 2.0 message")
        if self._shutdown:
            return _error(ErrorCodes.InvalidRequest, "the server has been shut down")
        if self._workspace is None and message.method != types.INITIALIZE:
            return _error(ErrorCodes.ServerNotInitialized, "the server has not been initialized")
        return None


def request_failed(reason: str) -> JsonRpcException:
    """Return the exception that rejects a valid request. Editors show the reason to the user."""
    return JsonRpcException(reason, types.LSPErrorCodes.RequestFailed.value)


def is_worth_logging(record: logging.LogRecord) -> bool:
    """Return False for the traceback that pygls logs for a rejected request, which is no bug."""
    error = record.exc_info[1] if record.exc_info else None
    return getattr(error, "code", None) != types.LSPErrorCodes.RequestFailed.value


def _error(code: ErrorCodes, message: str) -> types.ResponseError:
    return types.ResponseError(code.value, message)
