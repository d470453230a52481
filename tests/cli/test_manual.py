"""The manual's examples, run in a copy of the example game's folder."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import BUILD, ROOT, guest, proctor, write

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(kind):
    return [
        pytest.param(text, id=page.stem)
        for page in PAGES
        for text in re.findall(rf"^```{kind}\n(.*?)^```", page.read_text(), re.M | re.S)
    ]


@pytest.fixture(autouse=True)
def example(own_folder):
    shutil.copytree(ROOT / "examples/fourup", ".", dirs_exist_ok=True)
    shutil.copy(BUILD / "fourup.wasm", "game.wasm")
    shutil.copy(guest("plugin"), ".")
    os.symlink(guest("clean").parent, "flaws")


@pytest.mark.parametrize("session", blocks("console"))
def test_commands_print_what_the_manual_shows(session):
    env = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", session, re.M):
        done = subprocess.run(command, shell=True, env=env, capture_output=True, text=True)
        assert done.returncode == int("FAIL" in shown), done.stdout + done.stderr
        pattern = ".*".join(re.escape(part.strip()) for part in shown.split("..."))
        assert re.match(pattern, done.stdout, re.S), done.stdout


@pytest.mark.parametrize("scenario", blocks("yaml scenario"))
def test_scenarios_pass(scenario):
    assert "1 passed" in proctor("test", write("shown.scenario.yaml", scenario)).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_key_of_the_parser_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    keys = re.findall(r'"(\w+)": \{', proctor("schema").stdout)
    structure = {"properties", "items", "definitions", "step", "additionalProperties"}
    assert {key for key in keys if not re.search(rf"[`{{ ]{key}[`:,}}]", manual)} <= structure
