"""The manual's examples, and what the package says of itself."""

import ast
import importlib
import inspect
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import clustersim
import pytest


@pytest.fixture
def examples(checkout):
    return re.findall(r"```python\n(.*?)```", (checkout / "docs/python.md").read_text(), re.DOTALL)


@pytest.mark.filterwarnings("ignore::clustersim.SimulationWarning")
def test_examples_run(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(examples), names)
    ours = clustersim.simulate("theta", "theta-like", scheduler=names["FirstCome"]())
    assert ours.summary == clustersim.simulate("theta", "theta-like", scheduler="fcfs").summary


def test_version_is_the_librarys(checkout):
    assert clustersim.__version__ == tomllib.loads((checkout / "pyproject.toml").read_text())["project"]["version"]


def test_importing_needs_no_extra():
    script = "import clustersim, sys; print({'pandas', 'torch', 'gymnasium'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_stub_has_the_extensions_names_and_parameters():
    classes = {}

    def declared(body):
        for node in body:
            if isinstance(node, ast.AnnAssign) and not node.target.id.startswith("_"):
                yield node.target.id, None
            elif isinstance(node, ast.ClassDef):
                inherited = [member for base in node.bases for member in classes[base.id].items()]
                classes[node.name] = dict([*inherited, *declared(node.body)])
                if not node.name.startswith("_"):
                    yield node.name, classes[node.name]
            elif isinstance(node, ast.FunctionDef):
                parameters = [one.arg for one in node.args.args + node.args.kwonlyargs if one.arg != "self"]
                defaults = node.args.defaults + [value for value in node.args.kw_defaults if value]
                is_property = "property" in map(ast.unparse, node.decorator_list)
                yield node.name, None if is_property else (parameters, len(defaults))

    def found(owner):
        for name, member in vars(owner).items():
            if name.startswith("_") and name not in ("__len__", "__init__"):
                continue
            if inspect.isclass(member):
                yield name, dict(found(member))
            elif not callable(member):
                yield name, None
            elif member.__doc__.startswith(name):  # nanobind's signature, which a class without constructor lacks.
                signature = member.__doc__.splitlines()[0]
                parameters = [word for word in re.findall(r"(\w+): ", signature) if word != "self"]
                yield name, (parameters, signature.count(" = "))

    stub = Path(clustersim.__file__).with_name("_core.pyi")
    assert dict(declared(ast.parse(stub.read_text()).body)) == dict(found(importlib.import_module("clustersim._core")))
    assert stub.with_name("py.typed").exists()
