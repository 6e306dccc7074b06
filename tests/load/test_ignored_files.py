"""Which files below a folder git ignores."""

from pathlib import Path

from apidefgen.git import Repository
from apidefgen.load.files import DISK, files_under, ignored_by_git
from apidefgen.project.revision import Revision


def ignored(folder, files=DISK):
    return list(filter(ignored_by_git(Path(folder), files), files_under(Path(folder), files)))


def test_ignored_files_are_those_that_no_commit_would_have(workspace):
    for name in ("a.py", "a.orig", "forced.orig", "out/x.py", "new/b.py", "new/b.orig"):
        workspace.write(f"modules/{name}", "")
    workspace.write(".gitignore", "*.orig\nout/\n")
    assert ignored("modules") == []

    workspace.git("init")
    assert ignored("modules") == ["a.orig", "forced.orig", "new/b.orig", "out/x.py"]
    workspace.git("add", "--force", "modules/a.py", "modules/forced.orig")
    workspace.commit()
    assert ignored("modules") == ["a.orig", "new/b.orig", "out/x.py"]
    assert ignored("modules/out") == []
    repository = Repository(Path())
    assert ignored("modules", Revision(repository, repository.commit("HEAD"))) == []


def test_a_link_to_an_enclosing_folder_is_not_followed(workspace):
    workspace.write("modules/inner/a.py", "")
    Path("modules/inner/up").symlink_to("..")
    assert files_under(Path("modules"), DISK) == ["inner/a.py"]
