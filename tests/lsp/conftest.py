import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient

from tests.lsp.editor import BASE, OPS, SERVER, Buffer, start


@pytest_lsp.fixture(scope="module", config=ClientServerConfig(SERVER))
async def client(lsp_client: LanguageClient):
    """Start one server for many tests, each of which has its own project."""
    await start(lsp_client)
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def project(workspace):
    return workspace.project(OPS, BASE, "")


@pytest.fixture
def open_file(client, project):
    """Open a file, by default a new one in the last layer. Fail if the server shows an error."""
    buffers = []
    client.messages.clear()

    def open_file(text, path="layer1/api_def_Scale.pbtxt", uri=None):
        buffers.append(Buffer(client, path, text, uri))
        return buffers[-1]

    yield open_file
    for buffer in buffers:
        buffer.close()
    (project.path / "apidefgen.yaml").unlink(missing_ok=True)  # The server then drops the project.
    assert [each for each in client.messages if each.type == types.MessageType.Error] == []
