"""Against a real OpenID Connect provider."""

from datetime import datetime
from urllib.parse import parse_qs, urlsplit

import pytest
from pydantic import ValidationError

from graphwright.errors import Refusal
from graphwright.settings import Settings
from graphwright.single_sign_on.provider import Attempt, Provider, identity_in
from tests.support.identity_provider import cookies_in, sign_on
from tests.support.people import PASSWORD, Colleague

START, FINISH = "/api/single-sign-on/start", "/api/single-sign-on/finish"


@pytest.fixture
def provider(identity_provider):
    return identity_provider


@pytest.fixture(scope="module")
def company(sign_on_server):
    sign_on_server.ok("POST", "/api/workspaces", {"name": "Lab"})
    sign_on_server.ok("POST", "/api/groups", {"name": "finance", "members": []})
    return sign_on_server


@pytest.fixture(autouse=True)
def mappings(company):
    rows = [
        {"provider_group": "staff", "role": "member"},
        {"provider_group": "Engineers", "role": "builder", "workspace": "lab"},
        {"provider_group": "accounts", "role": "approver", "group": "finance"},
        {"provider_group": "it", "role": "admin"},
    ]
    return company.ok("PUT", "/api/single-sign-on", {"mappings": rows})["mappings"]


@pytest.fixture
def account_of(company, provider):
    def look(login, **options):
        response = sign_on(company, provider, login, **options)
        assert response.status_code == 200, response.text
        return company.call("GET", "/api/account", headers=cookies_in(response))[1]

    return look


def code_of(response):
    assert "gws_" not in response.headers.get("Set-Cookie", "")
    return response.json()["error"]["code"]


def test_roles_and_groups_are_given_anew_at_each_sign_in(company, provider, mappings, account_of):
    login, lab = provider.employ("staff", "accounts", "Engineers"), mappings[1]["workspace"]
    first = account_of(login)
    assert (first["name"], first["groups"]) == (f"{login}@example.com", ["finance"])
    assert first["workspaces"] == {"default": "approver", lab: "builder"}
    provider.employ("it", login=login)
    assert account_of(login)["role"] == "admin"
    provider.employ("Engineers", login=login, email=f"{login}@new.example.com")
    last = account_of(login)
    assert (last["id"], last["email"]) == (first["id"], f"{login}@new.example.com")
    assert (last["workspaces"], last["groups"]) == ({lab: "builder"}, [])


def test_somebody_without_a_role_is_refused_and_loses_what_they_had(company, provider, mappings, account_of):
    login = provider.employ("staff")
    session = cookies_in(sign_on(company, provider, login))
    token = company.call("POST", "/api/account/tokens", {"name": "script"}, headers=session)[1]["secret"]
    provider.employ("STAFF", login=login)
    assert code_of(sign_on(company, provider, login)) == "no-role"
    for headers in session, {"Authorization": f"Bearer {token}"}:
        assert company.refusal("GET", "/api/account", headers=headers)[0] == 401
    stranger = provider.employ()
    assert code_of(sign_on(company, provider, stranger)) == "no-role"
    assert stranger not in str(company.ok("GET", "/api/people"))
    company.ok("PUT", "/api/single-sign-on", {"mappings": mappings, "default_role": "member"})
    assert account_of(stranger)["workspaces"] == {"default": "member"}


def test_api_tokens_last_for_30_days_after_the_last_sign_in(company, provider):
    def make(headers):
        return company.call("POST", "/api/account/tokens", {"name": "script"}, headers=headers)[1]

    login = provider.employ("staff")
    ann = Colleague(company, "member", f"{login}@example.com")
    assert make(ann.headers)["expires_at"] is None
    first = make(cookies_in(sign_on(company, provider, login, session=ann.headers)))
    ends = datetime.fromisoformat(first["expires_at"])
    assert (ends - datetime.fromisoformat(first["created_at"])).days == 29
    bearer = {"Authorization": f"Bearer {first['secret']}"}
    assert make(bearer)["expires_at"] == first["expires_at"]
    sign_on(company, provider, login)
    renewed = company.call("GET", "/api/account/tokens", headers=bearer)[1]["items"]
    assert [datetime.fromisoformat(each["expires_at"]) > ends for each in renewed] == [True] * 3


def test_no_name_or_address_opens_another_account(company, provider, account_of):
    boss = account_of(provider.employ("it"))
    for claims in (
        {"email": boss["email"], "email_verified": False},
        {"email": boss["email"], "email_verified": None, "preferred_username": "owner"},
        {"email": boss["email"].replace("e", "\N{FULLWIDTH LATIN SMALL LETTER E}")},
    ):
        other = account_of(provider.employ("staff", **claims))
        assert other["name"] not in (boss["name"], "owner")
        assert (other["role"], other["email"]) == ("member", None)
    assert (
        code_of(sign_on(company, provider, provider.employ("staff", email=boss["email"]))) == "address-taken"
    )
    own = account_of(login := provider.employ("staff"))
    provider.employ("staff", login=login, email=boss["email"])
    changed = account_of(login)
    assert (changed["id"], changed["email"]) == (own["id"], None)


def test_an_account_with_a_password_moves_over_only_from_its_own_session(company, provider, account_of):
    login = provider.employ("staff")
    ann = Colleague(company, "builder", f"{login}@example.com")
    id = ann.ok("GET", "/api/account")["id"]
    assert code_of(sign_on(company, provider, login)) == "address-taken"
    linked = account_of(login, session=ann.headers)
    assert (linked["id"], linked["role"], linked["has_password"]) == (id, "member", False)
    password = {"name": ann.name, "password": PASSWORD}
    assert company.refusal("POST", "/api/session", password, headers={})[0] == 401
    session = cookies_in(sign_on(company, provider, login))
    refused = (409, "single-sign-on")
    assert company.refusal("PUT", "/api/account/password", {"password": PASSWORD}, headers=session) == refused
    assert company.refusal("PUT", f"/api/people/{ann.name}", {"role": "builder"}) == refused
    assert company.refusal("POST", "/api/single-sign-on/link", {}) == (409, "owner")


def test_an_answer_works_once_and_only_in_the_browser_that_asked(company, provider):
    login = provider.employ("staff")
    mine, theirs = (company.request("POST", START, {}, headers={}) for _ in range(2))
    asked = parse_qs(urlsplit(mine.json()["url"]).query)
    assert asked["code_challenge_method"] == ["S256"]
    query = urlsplit(provider.visit(mine.json()["url"], login=login)).query
    swapped = query.replace(asked["state"][0], parse_qs(urlsplit(theirs.json()["url"]).query)["state"][0])

    def finish(query, started):
        return company.request("POST", FINISH, {"query": query}, headers=cookies_in(started))

    assert code_of(finish(query, theirs)) == "stale-sign-on"
    assert code_of(finish(swapped, theirs)) == "provider-failed"
    assert finish(query, mine).status_code == 200
    assert code_of(finish(query, mine)) == "provider-failed"
    cancelled = sign_on(company, provider, login, cancel="1").json()["error"]
    assert cancelled["message"].endswith("The person cancelled (access_denied).")


def test_the_return_path_stays_on_this_site(company, provider):
    login, deep = provider.employ("staff"), "/inbox/1?tab=a%20b#top"
    for path in (deep, "//example.com", "/\\example.com", "/\t/example.com", "https://example.com", "/\n"):
        assert sign_on(company, provider, login, return_to=path).json()["url"] == (
            deep if path == deep else "/"
        )


def settings_of(provider, **changes):
    given = {name.removeprefix("GRAPHWRIGHT_").lower(): value for name, value in provider.environment.items()}
    return Settings(**{**given, **changes})


def test_another_server_finishes_a_sign_in_and_checks_its_nonce_and_secret(provider):
    login = provider.employ("staff")

    def identify(nonce=None, **changes):
        url, attempt = Provider(settings_of(provider)).begin("https://flows.example.com/signed-in")
        answer = {
            key: value for key, [value] in parse_qs(urlsplit(provider.visit(url, login=login)).query).items()
        }
        attempt = Attempt(**{**vars(attempt), "nonce": nonce or attempt.nonce})
        return Provider(settings_of(provider, **changes)).identify(attempt, answer)

    assert identify().subject == login
    with pytest.raises(Refusal, match="nonce"):
        identify(nonce="another")
    with pytest.raises(Refusal, match="invalid_client"):
        identify(oidc_client_secret="wrong")


def test_a_provider_that_is_down_or_is_none_is_named(provider, service):
    def refusal():
        with pytest.raises(Refusal) as raised:
            Provider(settings_of(provider, oidc_issuer=service.url)).begin("http://127.0.0.1/signed-in")
        return raised.value.message

    for reply, words in [
        ({"status": 503, "body": b"Down"}, "status 503"),
        ({"body": b"<p>A portal</p>"}, "didn't answer as"),
        ({"json": ["a list"]}, "didn't answer as"),
        ({"json": {"issuer": service.url}}, "didn't answer as"),
        ({"json": {"issuer": provider.issuer}}, "does not match"),
    ]:
        service.script["/.well-known"] = [reply]
        assert words in refusal()
    service.shutdown()
    service.server_close()
    assert "can't be reached" in refusal()


def test_claims_as_providers_send_them(provider):
    def read(claims, more=None, **changes):
        return identity_in({"iss": "i", "sub": "s", **claims}, more or {}, settings_of(provider, **changes))

    assert read({"roles": "one"}, oidc_groups_claim="roles").groups == {"one"}
    assert read({"email": "a@b.c"}, oidc_trust_email=True).email == "a@b.c"
    assert read({"email": "a@b.c", "email_verified": "false"}, oidc_trust_email=True).email is None
    assert read({"email": "a@b.c"}, {"email": "x@b.c", "email_verified": "true"}).email == "x@b.c"
    assert read({"_claim_names": None}).groups == set()
    with pytest.raises(Refusal, match="who you are"):
        read({"sub": ""})
    with pytest.raises(Refusal, match="more groups"):
        read({"_claim_names": {"groups": "src1"}})
    for changes in ({"oidc_issuer": "http://sso.example.com"}, {"oidc_client_id": None}):
        with pytest.raises(ValidationError):
            settings_of(provider, **changes)
