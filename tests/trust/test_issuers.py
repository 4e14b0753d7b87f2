"""did:web, against an HTTPS server of our own on loopback."""

import json
import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import ip_address

import pytest
import rfc8785
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given
from hypothesis import strategies as st

from toolcustoms import VouchConfigError, VouchRefusedError, generate_key_pair, mint_credential
from toolcustoms.trust.canonical import canonical
from toolcustoms.trust.issuers import Issuers
from toolcustoms.trust.shield import Shield
from toolcustoms.trust.verifier import Verifier

KEY = generate_key_pair()


def self_signed(file):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(secret + builder.sign(key, hashes.SHA256()).public_bytes(pem))
    return file


@pytest.fixture
def site(tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(server.document).encode())

    certificate, context = self_signed(tmp_path / "site.pem"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.asked, server.status, server.did = [], 200, f"did:web:127.0.0.1%3A{server.server_port}:agents:a"
        server.client_context = ssl.create_default_context(cafile=certificate)
        method = {"id": f"{server.did}#key-1", "publicKeyMultibase": KEY.public_key.removeprefix("did:key:")}
        server.document = {"id": server.did, "verificationMethod": [method], "assertionMethod": ["#key-1"]}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def verifier(*trusted, **options):
    return Verifier(Shield({"version": 2}), Issuers(trusted, **options), "files", max_lifetime_seconds=300)


def outcome(checker, issuer):
    try:
        return checker.verify(mint_credential(KEY, tool="t", target="files", args={}, issuer=issuer)).claims.issuer
    except VouchRefusedError as error:
        return error.reason


def test_a_trusted_issuer_is_resolved_once(site):
    checker = verifier(site.did, ssl_context=site.client_context)
    assert outcome(checker, site.did) == outcome(checker, site.did) == site.did
    assert site.asked == ["/agents/a/did.json"]


def test_an_untrusted_or_pinned_issuer_is_never_resolved(site):
    assert outcome(verifier(KEY.public_key, ssl_context=site.client_context), site.did) == "untrusted issuer"
    assert outcome(verifier(site.did, pinned_keys={site.did: KEY.public_key}), site.did) == site.did
    assert site.asked == []


@pytest.mark.parametrize("fault", ["redirect", "another id", "not for assertions", "unknown certificate"])
def test_a_document_that_proves_nothing_gives_no_key(site, fault, caplog):
    site.status = 302 if fault == "redirect" else 200
    site.document |= {"another id": {"id": "did:web:example.com"}, "not for assertions": {"assertionMethod": []}}.get(
        fault, {}
    )
    checker = verifier(site.did, ssl_context=None if fault == "unknown certificate" else site.client_context)
    assert outcome(checker, site.did) == "credential did not verify"
    assert "/elsewhere" not in site.asked
    assert f"no key for the issuer {site.did}" in caplog.text


def test_a_document_whose_key_is_not_text_is_a_refusal(site):
    site.document["verificationMethod"][0]["publicKeyMultibase"] = ["z"]
    assert outcome(verifier(site.did, ssl_context=site.client_context), site.did) == "credential did not verify"


@pytest.mark.parametrize("did", ["did:key:z6Mk", "did:key:", "did:web:a/b", "did:other:a", "acme"])
def test_an_issuer_that_could_never_verify_is_refused_at_the_start(did):
    with pytest.raises(VouchConfigError):
        Issuers([did])


TEXT = st.text(st.characters(codec="utf-8"))
JSON = st.recursive(
    TEXT | st.none() | st.integers(-9, 9), lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=8
)


@given(JSON)
def test_the_quick_canonical_form_is_the_librarys(value):
    assert canonical(value) == rfc8785.dumps(value)


@given(st.data(), JSON)
def test_a_credential_with_any_member_replaced_is_refused_and_nothing_else_is_raised(data, junk):
    document = json.loads(mint_credential(KEY, tool="t", target="files", args={}))
    holder = data.draw(st.sampled_from(["credentialSubject", "proof", None]))
    part = document[holder] if holder else document
    part[data.draw(st.sampled_from(sorted(part)))] = junk
    with pytest.raises(VouchRefusedError):
        verifier(KEY.public_key).verify(json.dumps(document))
