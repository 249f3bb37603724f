"""A server, in this process, on a small vocabulary with a hierarchy and two sources."""

import shutil

import pytest
from fastapi.testclient import TestClient
from server.driving import Job

from cterm.api.live import LiveDatabase
from cterm.server.app import make_app

VISITS = (
    "id,dx\n1,asthma\n2,zorblax\n3,Zorblax\n4,severe asthma\n5,<b>=1+1</b>\n6,heart attack\n7,\n8,zorblax\n"
)


@pytest.fixture
def served(tree_db, tmp_path):
    return shutil.copy(tree_db, tmp_path / "served.duckdb")


@pytest.fixture
def connect(served):
    def client(**options):
        return TestClient(make_app(LiveDatabase(served), **options), base_url="http://localhost")

    return client


@pytest.fixture
def client(connect):
    with connect() as opened:
        yield opened


@pytest.fixture
def job(client):
    """A file that is mapped."""
    return Job(client, VISITS, "<i>visits.csv").mapped(column="dx", to="ICD10CM")
