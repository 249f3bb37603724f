import socket

import pytest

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
