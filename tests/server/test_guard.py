import socket

import pytest
from fastapi.testclient import TestClient

TOKEN = "0123456789abcdef"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"host": "127.0.0.1:8642", "origin": "http://127.0.0.1:8642"}, 200),
        ({"host": "[::1]:8642"}, 200),
        ({"host": "clinic.example"}, 403),
        ({"host": "localhost.clinic.example"}, 403),
        ({"origin": "http://clinic.example"}, 403),
        ({"origin": "http://localhost:3333"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
    ],
)
def test_other_hosts_and_sites_are_refused(client, headers, status):
    assert client.post("/api/normalize", json={"terms": []}, headers=headers).status_code == status


@pytest.mark.parametrize(
    ("arrival", "own", "others"),
    [
        ("192.0.2.7", ["192.0.2.7:8642", "localhost", "127.0.0.1", "[::1]:8642"], ["192.0.2.8", "0.0.0.0"]),
        ("192.0.2.7", ["PROXY.example:443", "198.51.100.1"], ["clinic.example", "a.proxy.example", ""]),
        ("::ffff:192.0.2.7", ["192.0.2.7"], ["192.0.2.7.clinic.example", "192.0.2.7%clinic.example"]),
        ("2001:db8::7", ["[2001:DB8:0::7]:8642"], ["[2001:db8::8]", "[2001:db8::]:7"]),
    ],
)
def test_a_token_does_not_admit_other_hosts(connect, arrival, own, others):
    app = connect(token=TOKEN, hosts=["Proxy.example:443", "198.51.100.1"]).app

    async def arriving(scope, receive, send):
        await app(scope | {"server": (arrival, 8642)}, receive, send)

    client = TestClient(arriving, headers={"authorization": f"Bearer {TOKEN}"})
    found = {host: client.get("/api/health", headers={"host": host}).status_code for host in own + others}
    assert found == dict.fromkeys(own, 200) | dict.fromkeys(others, 403)


def test_a_given_address_is_admitted_without_a_token(connect):
    assert connect(hosts=["192.0.2.7"]).get("/api/health", headers={"host": "192.0.2.7"}).status_code == 200


def test_only_local_pages_may_read_reconciliation(client):
    def allowed(path, origin):
        return client.get(path, headers={"origin": origin}).headers.get("access-control-allow-origin")

    assert allowed("/reconcile", "http://127.0.0.1:3333") == "http://127.0.0.1:3333"
    assert allowed("/reconcile", "http://clinic.example") is allowed("/jobs", "http://127.0.0.1:3333") is None


def test_a_token_is_needed_once_it_is_set(connect):
    with connect(token=TOKEN) as client:
        assert [
            client.get(path).status_code for path in ("/", "/api/health", "/fhir/metadata", "/?token=x")
        ] == [401] * 4
        assert client.get("/api/health", headers={"authorization": f"Bearer {TOKEN}"}).status_code == 200
        assert client.get(f"/?token={TOKEN}").url.query == b""
        assert client.get("/jobs").status_code == 200


def test_a_body_of_unstated_length_is_limited_too(client):
    assert client.post("/api/normalize", content=(b" " * 1_000_000 for _ in range(11))).status_code == 413


def test_a_failure_logs_no_term(client, monkeypatch, caplog):
    def fail(self, term, *_):
        raise RuntimeError(term)

    monkeypatch.setattr("cterm.api.normalizer.Normalizer.answer_row", fail)
    assert client.post("/api/normalize", json={"terms": ["private words"]}).status_code == 500
    assert "RuntimeError" in caplog.text and "private words" not in caplog.text


def test_the_command_refuses_an_open_address_and_a_taken_port(cli, served):
    assert "token" in cli("serve", "--db", served, "--host", "0.0.0.0").err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = cli("serve", "--db", served, "--port", taken.getsockname()[1])
    assert run.code == 1 and "is in use" in run.err
