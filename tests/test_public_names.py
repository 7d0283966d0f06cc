"""What users call: it can be found, it is documented, and what an earlier manual showed still works."""

import importlib
import pkgutil
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

import graphdsm
from graphdsm import cli

ATTRIBUTES = """
    __version__ GraphDSMError InputError UnknownWordError StorageError DatabaseError
    align build describe editing embed evaluate_search open to_neo4j train_captioner
    demo.files demo.folder demo.network wordnet.WordNet
    database.environment database.query_text database.run_query database.start database.stop database.write_properties
    loaders.Pictures
    models.centroids.CentroidSpace models.contrastive.ContrastiveSpace models.kcca.KernelCCA
    models.supervised.SupervisedSpace models.topics.PolylingualTopics models.training.Settings
"""
IMPORTS = """
from graphdsm import database, demo
from graphdsm.database import query_text, run_query
from graphdsm.features.pictures import picture_encoder
from graphdsm.loaders import Pictures
from graphdsm.palette import layer_colours
from graphdsm.retrieval import contact_sheet
from graphdsm.wordnet import WordNet
"""
METHODS = """
    activate centrality close communities evaluate explain export fuse graph info layer_graph layers neighbors path
    save search search_many senses similarities similarity stats study translate vectors view zones
"""
COMMANDS = """
    activate align build centrality communities cypher db demo describe embed evaluate evaluate-search export fuse
    info neighbors path search senses similarity stats train-captioner translate zones
"""


def test_the_names_of_the_first_manual_work_after_a_bare_import():
    uses = [f"graphdsm.{name}" for name in ATTRIBUTES.split()] + [f"graphdsm.Network.{x}" for x in METHODS.split()]
    script = "\n".join(["import graphdsm", *uses, IMPORTS])
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert set(COMMANDS.split()) <= set(cli.main.commands)


def test_help_lists_every_command_once_under_its_task():
    names = [module.name for module in pkgutil.iter_modules(cli.__path__)]
    defined = [x.name for name in names for x in cli.commands_of(importlib.import_module(f"graphdsm.cli.{name}"))]
    output = CliRunner().invoke(cli.main, ["--help"]).output
    sections = dict(re.findall(r"^(\w.*):\n((?:  .*\n)+)", output, re.MULTILINE))
    listed = {task: re.findall(r"^  (\S+)", sections[task], re.MULTILINE) for task in cli.TASKS}
    assert sorted(name for names in listed.values() for name in names) == sorted(defined)
    assert "build" in listed["Make a network"] and "neighbors" in listed["Ask about words"]


@pytest.mark.parametrize("package", ["graphdsm", "graphdsm.models"])
def test_each_lazy_name_exists(package):
    module = importlib.import_module(package)
    assert sorted(module.__all__) == dir(module)
    assert all(hasattr(module, name) for name in module.__all__)


def test_the_command_gives_the_packages_version():
    assert graphdsm.__version__ in CliRunner().invoke(cli.main, ["--version"]).output
