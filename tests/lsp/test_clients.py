"""Other clients and flags, each with its own server, and Neovim with the manual's setup."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.lsp.editor import BASE, OPS, Buffer, server
from tests.support import ROOT, api_def, run_process

WRONG_ARG = api_def("Scale", 'in_arg { description: "\U0001f600" name: "inptu" }')

# It opens a file, types in it, applies the quick fix that it is offered, and says what it saw.
_NEOVIM_SESSION = """
local function diagnostics(count)
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == count end), "no answer")
  return vim.diagnostic.get(0)
end
local function session()
  vim.cmd("edit layer1/defs.pbtxt")
  local found = diagnostics(1)[1]
  local line = vim.api.nvim_buf_get_lines(0, found.lnum, found.lnum + 1, true)[1]
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  vim.ui.select = function(actions, _, choose) choose(actions[1]) end
  vim.lsp.buf.code_action()
  diagnostics(0)
  local fixed = vim.api.nvim_get_current_line()
  vim.cmd("normal! ovisibility: HIDEN")
  return { line:sub(found.col + 1, found.end_col), fixed, diagnostics(1)[1].message }
end
local _, seen = pcall(session)
vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
vim.cmd("qall!")
"""


@pytest.mark.asyncio
async def test_flags_name_the_project_for_a_minimal_client_with_utf8(project):
    Path("apidefgen.yaml").unlink()
    flags = "--ops", "ops.pbtxt", "--layer", "layer0", "--stdio"
    async with server(*flags, is_minimal=True, encodings=["utf-8"]) as client:
        buffer = Buffer(client, "layer0/defs.pbtxt", BASE + WRONG_ARG)
        found = next(each for each in await buffer.findings() if each.code == "unknown-arg")
        line = buffer.text.split("\n")[found.range.start.line].encode()
        assert line[found.range.start.character : found.range.end.character] == b'name: "inptu"'
        summary = (await buffer.type("op { |").completions())["summary"]
        assert (summary.text_edit.new_text, summary.insert_text_format) == ('summary: ""', None)
        symbols = await buffer.type(BASE).symbols()
        assert [(each.name, each.container_name) for each in symbols] == [
            ("Scale", None),
            ("factor", "Scale"),
        ]
        assert await buffer.type(WRONG_ARG.replace("inptu", "in|ptu")).actions()


@pytest.mark.asyncio
async def test_a_layer_outside_the_editors_folder_belongs_to_its_project(workspace):
    workspace.write("ours/apidefgen.yaml", "{ops: ../theirs/ops.pbtxt, layers: ../theirs/api}")
    workspace.write("theirs/ops.pbtxt", OPS)
    path = workspace.write("theirs/api/defs.pbtxt", "")
    async with server(root=workspace.path / "ours") as client:
        assert "unknown-arg" in await Buffer(client, path, WRONG_ARG).rules()


@pytest.mark.asyncio
@pytest.mark.parametrize(
    "flags", [(), ("--ops", "ops.pbtxt", "--layer", "layer0")], ids=["config", "flags"]
)
async def test_the_working_folder_can_be_removed_and_restored(workspace, capfd, flags):
    folder = workspace.path / "project"
    workspace.project(OPS, BASE, at="project")
    shutil.copytree(folder, "copy")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        async with server(*flags) as client:
            patch.undo()
            buffer = Buffer(client, folder / "layer0/defs.pbtxt", WRONG_ARG)
            before = await buffer.rules()
            assert "unknown-arg" in before
            shutil.rmtree(folder)
            await buffer.until_rules_are([])
            assert await buffer.type(f"{BASE}op {{").rules() == ["syntax"]
            Path("copy").rename(folder)
            await buffer.type(WRONG_ARG).until_rules_are(before)
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.skipif(not shutil.which("nvim"), reason="install Neovim")
def test_neovim_with_the_manuals_lines(project):
    major, minor = re.search(r"v(\d+)\.(\d+)", run_process("nvim", "--version").stdout).groups()
    newer, older = re.findall(
        r"```lua\n(.*?)```", (ROOT / "docs/editor.md").read_text("utf-8"), re.S
    )
    project.write("init.lua", newer if (int(major), int(minor)) >= (0, 11) else older)
    project.write("session.lua", _NEOVIM_SESSION)
    project.write("layer1/defs.pbtxt", "\ufeff" + WRONG_ARG.replace("\n", "\r\n"))
    homes = {f"XDG_{kind}_HOME": str(project.path) for kind in ("CACHE", "CONFIG", "DATA", "STATE")}
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = "nvim", "--headless", "-n", "-u", "init.lua", "-c", "luafile session.lua"
    run_process(*command, env=os.environ | homes | path, timeout=200, input="")
    assert json.loads(Path("seen.json").read_text("utf-8")) == [
        'name: "inptu"',
        '  in_arg { description: "\U0001f600" name: "input" }',
        "unknown visibility 'HIDEN'\ndid you mean 'HIDDEN'?",
    ]
