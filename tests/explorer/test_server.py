"""Whom the explorer's server answers, and how it starts and stops."""

import signal
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest
import requests

import graphdsm
from graphdsm.explorer.routes import ROUTES
from graphdsm.palette import node_colours

EVIDENCE = "api/why?w=dog&with=horse"


def get(address, **headers):
    return requests.get(address, headers={key.replace("_", "-"): x for key, x in headers.items()}, timeout=60)


def test_it_listens_on_loopback_alone(url):
    listening = [x.laddr.ip for x in psutil.Process().net_connections() if x.laddr.port == urlsplit(url).port]
    assert set(listening) == {"127.0.0.1"}


@pytest.mark.parametrize("path", ["", EVIDENCE, "picture?name=dog %230%26.png"])
def test_other_sites_and_host_names_are_refused(url, path):
    assert get(url + path, Sec_Fetch_Site="same-origin", Origin=url.rstrip("/")).status_code == 200
    assert get(url + path, Host="localhost:9000").status_code == 200
    assert get(url + path, Host=f"other.example:{urlsplit(url).port}").status_code == 400
    for origin in ("http://other.example", "http://127.0.0.1:1", "null"):
        assert get(url + path, Origin=origin).status_code == 403
    for site in ("cross-site", "same-site"):
        assert get(url + path, Sec_Fetch_Site=site, Sec_Fetch_Mode="no-cors").status_code == 403
    followed_link = get(url + path, Sec_Fetch_Site="cross-site", Sec_Fetch_Mode="navigate")
    assert followed_link.status_code == (403 if path else 200)
    assert "horse" not in followed_link.text


@pytest.mark.parametrize("route", ROUTES)
def test_a_bad_question_gets_a_reason_and_never_a_crash(url, route):
    for query in ("", "w=zz&q=%00&id=-1&nodes=3", "w=dog&with=dogs&n=²&layers=,", "w=dog&with=hund&layers=no&lang=xx"):
        assert get(f"{url}api/{route}?{query}").status_code == 200
    for query in ("w=hund&with=image:dog %230%26.png&layers=documents&id=0", "w=image:dog %230%26.png&with=dog"):
        assert get(f"{url}api/{route}?{query}").status_code == 200


def test_it_follows_changes_to_a_network_in_memory_and_frees_its_port():
    net = graphdsm.demo.toy()
    with net.explore(browser=False, port=0) as explorer:
        assert get(explorer.url + "api/suggestions?q=fo").json()["nodes"] == []
        net.add(vectors={"mine": (["fox", "dog"], [[1, 0], [1, 1]])})
        assert get(explorer.url + "api/suggestions?q=fo").json()["nodes"][0]["key"] == "fox"
        assert f'src="{explorer.url}"' in explorer._repr_html_()
        with pytest.raises(graphdsm.InputError, match="Choose another"):
            net.explore(browser=False, port=(port := urlsplit(explorer.url).port))
    net.explore(browser=False, port=port).stop()


def test_the_command_prints_its_address_and_stops_at_ctrl_c(world):
    command = [sys.executable, "-m", "graphdsm", "explore", world, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert get(process.stdout.readline().split()[-1] + EVIDENCE).json()["sentences"]
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (0, "Press Ctrl+C to stop it.\n")


def test_any_kind_of_node_has_colours():
    assert node_colours("word") == ("#F3EEE2", "#B9AE92")
    fill, border = (bytes.fromhex(colour[1:]) for colour in node_colours("sound"))
    assert min(fill) > 190 and sum(fill) > sum(border)
