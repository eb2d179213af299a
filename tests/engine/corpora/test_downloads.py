"""Against a server that the test runs on this machine."""

import hashlib

import pytest

from groundtree.engine.corpora.downloads import download
from groundtree.engine.corpora.labelled import read_labelled
from groundtree.engine.corpora.published import listing, published
from groundtree.engine.errors import InputError
from groundtree.engine.events import Progress
from publisher import FILES


@pytest.mark.parametrize("path", ["/a.zip", "/a.tar.gz", "/dev.txt"])
def test_a_download_can_then_be_used_by_name(offered, path, tmp_path):
    wanted = offered(path, sha256=hashlib.sha256(FILES[path]).hexdigest())
    events = list(download(wanted))
    assert "SHA-256 is right" in events[-1].text
    assert max(e.done for e in events if isinstance(e, Progress)) == len(FILES[path]) >> 10
    assert [p.name for p in tmp_path.rglob("*")] == ["sst", "dev.txt"]
    assert read_labelled("sst:dev").items[0].label == "positive"
    assert "already" in next(download(offered("/absent"))).text


@pytest.mark.parametrize(
    ("path", "more", "message"),
    [
        ("/a.zip", {"sha256": "0" * 64}, "SHA-256 differs"),
        ("/a.zip", {"kept": ("other/*",)}, "no longer holds"),
        ("/cut.zip", {}, "broke off after 2 of 11 bytes.*put dev.txt in .*sst"),
        ("/page.zip", {}, "not a zip file"),
        ("/absent.zip", {}, "Not Found.*put dev.txt in .*sst"),
    ],
)
def test_a_failed_download_leaves_nothing(offered, path, more, message, tmp_path):
    with pytest.raises(InputError, match=message):
        list(download(offered(path, **more)))
    assert not list(tmp_path.iterdir())


def test_a_cancelled_download_leaves_nothing(offered, tmp_path):
    events = download(offered("/a.zip"))
    next(event for event in events if isinstance(event, Progress))
    events.close()
    assert not list(tmp_path.iterdir())


def test_every_listed_set_has_a_licence_and_a_source(offered):
    assert all(
        each.licence and each.size and "http" in each.instructions for each in published().values()
    )
    assert {row[1] for row in listing().rows} == {"download", "by hand"}
