"""Invalid messages and exit codes, with raw JSON-RPC."""

import json
import re
import subprocess

import pytest
from lsprotocol.types import ErrorCodes

from tests.lsp.editor import SERVER

INITIALIZE = {"id": "initialize", "method": "initialize", "params": {"capabilities": {}}}
DOCUMENT = {"textDocument": {"uri": "file:///none.pbtxt"}}
HOVER = DOCUMENT | {"position": {"line": 0, "character": 0}}


def exchange(*messages):
    """Send messages to a new server. Return its exit code, and each response's error code by id."""
    bodies = (json.dumps({"jsonrpc": "2.0"} | message) for message in messages)
    sent = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    done = subprocess.run(SERVER, input=sent.encode(), capture_output=True, timeout=200)
    received = re.split(rb"Content-Length: .*?\r\n\r\n", done.stdout, flags=re.S)[1:]
    responses = (each for each in map(json.loads, received) if "id" in each)
    return done.returncode, {each["id"]: each.get("error", {}).get("code") for each in responses}


def hover(name, params):
    return {"id": name, "method": "textDocument/hover", "params": params}


def test_every_request_gets_a_response(workspace):
    assert exchange(
        hover("too early", HOVER),
        INITIALIZE,
        {"method": "initialized", "params": {}},
        {"method": "textDocument/didOpen", "params": DOCUMENT},
        hover("no position", DOCUMENT),
        hover("negative", DOCUMENT | {"position": {"line": -1, "character": 0}}),
        hover("a list", []),
        {"id": "no params", "method": "textDocument/hover"},
        {"id": "unknown", "method": "unknown"},
        hover("old", HOVER) | {"jsonrpc": "1.0"},
        hover("valid", HOVER),
        {"id": "shutdown", "method": "shutdown"},
        hover("too late", HOVER),
        {"method": "exit"},
    ) == (
        0,
        {
            "too early": ErrorCodes.ServerNotInitialized,
            "initialize": None,
            "no position": ErrorCodes.InvalidParams,
            "negative": ErrorCodes.InvalidParams,
            "a list": ErrorCodes.InvalidParams,
            "no params": ErrorCodes.InvalidParams,
            "unknown": ErrorCodes.MethodNotFound,
            "old": ErrorCodes.InvalidRequest,
            "valid": None,
            "shutdown": None,
            "too late": ErrorCodes.InvalidRequest,
        },
    )


@pytest.mark.parametrize("last", [[{"method": "exit"}], []], ids=["exit", "end of input"])
def test_the_exit_code_is_1_without_shutdown(workspace, last):
    assert exchange(INITIALIZE, *last) == (1, {"initialize": None})
