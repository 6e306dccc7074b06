"""Times the language server from a keystroke to its findings, through a real client.

Usage: python -m benchmarks.editor TENSORFLOW_CHECKOUT, for this measurement alone.
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from benchmarks import projects
from benchmarks.measure import Job, measure

APIDEFGEN = [sys.executable, "-m", "apidefgen"]
#: One has names and deprecations, and the other has docs to parse.
TYPED_FILES = ("python_api/api_def_MatrixInverse.pbtxt", "base_api/api_def_Cumsum.pbtxt")
_TYPED = '  in_arg { name: "input" rename_to: "x" }\n  description_suffix: "See `x`, and $x^2$."\n'
_SECONDS_BETWEEN_KEYS = 0.05


class Keystrokes(NamedTuple):
    """The server's response times, in seconds."""

    median: float
    percentile_95: float
    #: From starting the server to the findings of the first file.
    start_up: float


def time_keystrokes(project: Path) -> Keystrokes:
    """Type two lines into each of two files of a copy of the corpus, a character at a time."""
    return asyncio.run(_type(project.resolve()))


async def _type(project: Path) -> Keystrokes:
    client, seconds = LanguageClient("benchmark", "1"), []
    published: asyncio.Queue[types.PublishDiagnosticsParams] = asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda each: published.put_nowait(each))

    async def findings_of(uri: str, version: int) -> list[types.Diagnostic]:
        while True:
            answer = await asyncio.wait_for(published.get(), 600)
            if (answer.uri, answer.version) == (uri, version):
                return list(answer.diagnostics)

    launched, opened = time.perf_counter(), []
    await client.start_io(*APIDEFGEN, "lsp", *projects.FLAGS, cwd=project)
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    client.initialized(types.InitializedParams())
    for name in TYPED_FILES:
        uri, text = (project / name).as_uri(), (project / name).read_text("utf-8")
        item = types.TextDocumentItem(uri, "pbtxt", 0, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await findings_of(uri, 0)
        opened.append(time.perf_counter() - launched)
        head, rules = text.rstrip().removesuffix("}"), set()
        for length in range(1, len(_TYPED) + 1):
            await asyncio.sleep(_SECONDS_BETWEEN_KEYS)
            document = types.VersionedTextDocumentIdentifier(length, uri)
            change = types.TextDocumentContentChangeWholeDocument(f"{head}{_TYPED[:length]}\n}}\n")
            pressed = time.perf_counter()
            client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
            rules |= {found.code for found in await findings_of(uri, length)}
            seconds.append(time.perf_counter() - pressed)
        if name == TYPED_FILES[1] and "unknown-arg" not in rules:
            raise RuntimeError(f"the server did not check {name} against its op")
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return Keystrokes(median(seconds), quantiles(seconds, n=20)[-1], opened[0])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        corpus = projects.copy_corpus(Path(sys.argv[1]), Path(work, "corpus"), times=1)
        lint = Job([*APIDEFGEN, "lint", *projects.FLAGS], corpus, exit_code=1)
        cold = measure({"lint": lint}, rounds=5)["lint"].seconds
        for label, took in time_keystrokes(corpus)._asdict().items():
            print(f"{label}: {took * 1000:.0f} ms, {took / cold:.3f} of a cold lint's {cold:.2f} s")
